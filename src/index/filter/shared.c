/*
 * shared.c
 *	  How a filter index answers the calls that all shared filters take.
 *
 * A partitioned index acts as one filter with all its partitions' layers.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "core/estimate.h"
#include "core/kinds.h"
#include "index/filter/am.h"
#include "index/filter/filter.h"

static void
probe(BlfShared *shared, const uint64 *hashes, size_t count, int64 *lowest)
{
	BlfIndex *index = (BlfIndex *) shared;
	Snapshot snapshot = GetActiveSnapshot();

	Assert(shared->ready);
	memset(lowest, 0, count * sizeof(int64));
	for (int i = 0; i < index->base.nparts; i++)
	{
		BlfPart *part = &index->parts[i];

		/* A concurrent insert either finds this lock, or has set its bits by the time we look. */
		if (IsolationIsSerializable())
		{
			blf_part_lock_predicate(part, snapshot);
			blf_meta_read(part->index, &part->meta);
		}
		for (size_t key = 0; key < count; key++)
		{
			if (lowest[key] > 0)
				continue;
			blf_poll();
			lowest[key] = blf_part_probe(part, snapshot, hashes[key]);
		}
	}
}

static void
take_census(BlfShared *shared, BlfCensus *census)
{
	BlfIndex *index = (BlfIndex *) shared;
	BlfFilter *head = &census->head;
	double dead_rows = 0;

	census->kind = "index";
	census->bytes = blf_index_bytes(&index->base);
	if (!shared->ready)
		return;

	head->shape.capacity = 0;
	for (int i = 0; i < index->base.nparts; i++)
	{
		BlfFilter part = blf_part_measure(&index->parts[i]);

		for (uint32 layer = 0; layer < part.nlayers; layer++)
			blf_record_layer(head, part.layers[layer].geometry, part.layers[layer].used);
		head->shape.capacity += part.shape.capacity;
		census->keys += blf_estimate_keys(&part);
		dead_rows += (double) index->parts[i].meta.dead_rows;
		if (!census->advice)
			census->advice = blf_advise_on_stale_keys(
				index->parts[i].index,
				blf_stale_share((double) index->parts[i].meta.dead_rows, blf_estimate_keys(&part)),
				index->parts[i].meta.notes.rebuild_has_failed);
	}
	census->stale = blf_stale_share(dead_rows, census->keys);
	if (!census->advice && index->base.nparts > 1)
		census->advice = blf_advise_on_rate(index->base.root, head->shape.error_rate,
											blf_estimate_error_rate(head));
}

static void
copy_layers(BlfShared *shared, BlfFilter *into)
{
	BlfIndex *index = (BlfIndex *) shared;

	for (int i = 0; i < index->base.nparts; i++)
	{
		if (IsolationIsSerializable())
			blf_part_lock_predicate(&index->parts[i], GetActiveSnapshot());
		blf_part_copy_layers(&index->parts[i], into);

		/* A rebuild may have finished meanwhile. */
		shared->ready = blf_part_is_complete(&index->parts[i], GetActiveSnapshot());
		blf_require_ready(shared);
	}
}

typedef struct Check
{
	BlfPart *part;
	Snapshot snapshot;
	BlfFilterIndexKeys *keys;
	int64 missed;
} Check;

static void
check_row(Relation index, ItemPointer row, Datum *values, bool *isnull, bool alive, void *state)
{
	Check *check = state;
	uint64 hash;

	if (blf_filter_index_hash(check->keys, values, isnull, &hash))
		check->missed += !blf_part_contains(check->part, check->snapshot, hash);
}

static int64
count_missed(BlfShared *shared)
{
	BlfIndex *index = (BlfIndex *) shared;
	Check check = {.snapshot = GetActiveSnapshot()};

	for (int i = 0; i < index->base.nparts; i++)
	{
		check.part = &index->parts[i];
		check.keys = blf_filter_index_keys(check.part->index);
		check.keys->key_type = check.part->meta.key_type;
		blf_scan_to_verify(check.part->index, check_row, &check);
	}
	return check.missed;
}

static void
close_index(BlfShared *shared)
{
	pfree(((BlfIndex *) shared)->parts);
	blf_close_index_parts(shared);
}

const BlfSharedMethods blf_index_methods = {probe, take_census, copy_layers, count_missed,
											close_index};

static void
read_part(BlfIndex *index, BlfPart *part)
{
	blf_meta_read(part->index, &part->meta);
	if (blf_part_was_rebuilt_unsafely(part))
		blf_set_not_ready(&index->base,
						  "Release 1.0.0 rebuilt it in VACUUM, where its expressions may have "
						  "given other keys. REINDEX it.");
	else if (!blf_part_is_complete(part, GetActiveSnapshot()))
		blf_set_not_ready(&index->base, NULL);
}

static void
describe_model(BlfIndex *index)
{
	const BlfMeta *meta =
		index->base.shared.ready && index->base.nparts > 0 ? &index->parts->meta : NULL;
	BlfShape shape = meta ? blf_generation_shape(meta, &meta->live) : blf_default_shape(BLF_PLAIN);

	/* A part may have only its share of the rate, or one of its own. */
	if (index->base.root->rd_rel->relkind == RELKIND_PARTITIONED_INDEX)
		shape.error_rate = blf_rate_of_whole(index->base.root);
	blf_create_layerless(&index->base.shared.model, BLF_MODEL, &shape,
						 meta ? &meta->key_type
							  : &blf_filter_index_keys(index->base.root)->key_type,
						 blf_current_arena());
}

BlfShared *
blf_open_filter_index(Relation root)
{
	BlfIndex *index = palloc(sizeof(BlfIndex));

	blf_open_index_parts(&index->base, root, &blf_index_methods);
	index->parts = palloc(index->base.nparts * sizeof(BlfPart));
	for (int i = 0; i < index->base.nparts && index->base.shared.ready; i++)
	{
		index->parts[i].index = index->base.parts[i];
		read_part(index, &index->parts[i]);
	}
	describe_model(index);
	return &index->base.shared;
}
