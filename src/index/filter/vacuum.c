/*
 * vacuum.c
 *	  What VACUUM does to a filter index.  index/README.md says why no key is lost.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "core/estimate.h"
#include "index/filter/am.h"
#include "index/filter/filter.h"

#define SAMPLE_PAGES 4096

typedef struct Rebuild
{
	BlfFilterIndexKeys *keys;
	BlfLoader loader;
} Rebuild;

static void
record_dead_rows(void *argument)
{
	const BlfDeadRows *rows = argument;
	BlfMeta meta;
	double dead;

	if (!blf_meta_is_readable(rows->index))
		return;
	dead = blf_count_dead_rows(rows, 0, InvalidBlockNumber, SAMPLE_PAGES);
	blf_meta_begin_change(rows->index, &meta);
	meta.dead_rows += (uint64) dead;
	blf_meta_end_change(rows->index, &meta);
}

IndexBulkDeleteResult *
blf_filter_index_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
							 IndexBulkDeleteCallback is_dead, void *state)
{
	return blf_bulk_delete(&(BlfDeadRows){info->index, is_dead, state}, stats, record_dead_rows);
}

static void
load_row(Relation index, ItemPointer row, Datum *values, bool *isnull, bool alive, void *state)
{
	Rebuild *rebuild = state;
	uint64 hash;

	if (blf_filter_index_hash(rebuild->keys, values, isnull, &hash))
		blf_load_hash(&rebuild->loader, hash);
}

static void
rebuild(Relation index, double expected_keys, double error_rate)
{
	Rebuild state = {.keys = blf_filter_index_keys(index)};
	FullTransactionId horizon;
	BlfMeta meta;

	blf_meta_begin_change(index, &meta);
	blf_meta_start_next(index, &meta, (uint64) expected_keys, error_rate);
	blf_meta_end_change(index, &meta);

	state.keys->key_type = meta.key_type;
	state.loader = blf_start_loading(index, meta.next.id, blf_rebuild_memory());
	horizon = blf_scan_to_rebuild(index, 0, InvalidBlockNumber, load_row, &state);
	blf_finish_loading(&state.loader);
	if (meta.ring_pages > 0)
		blf_ring_draw_id(index);

	blf_meta_begin_change(index, &meta);
	Assert(meta.next.id == state.loader.generation);
	meta.live = meta.next;
	meta.notes.live = meta.notes.next;
	blf_meta_drop_next(&meta);
	meta.dead_rows = 0;
	meta.horizon = horizon;
	meta.notes.rebuild_has_failed = false;
	blf_meta_end_change(index, &meta);
}

/* Gives up the generation that an unfinished rebuild has left, so that writers stop filling it. */
static void
abandon_rebuild(Relation index, bool has_failed)
{
	BlfMeta meta;

	blf_meta_begin_change(index, &meta);
	blf_meta_drop_next(&meta);
	meta.notes.rebuild_has_failed = has_failed;
	blf_meta_end_change(index, &meta);
}

static void
rebuild_if_stale(void *vacuum)
{
	const IndexVacuumInfo *info = vacuum;
	BlfPart part = {.index = info->index};
	BlfFilter head;
	double keys;
	bool exceeds_share;
	bool is_due;

	blf_meta_read(part.index, &part.meta);
	exceeds_share = blf_rate_exceeds_share(part.index, part.meta.error_rate);

	/* A rebuild that didn't finish may have lowered the rate, which the live layers don't keep. */
	is_due = exceeds_share || part.meta.next.id != 0 || part.meta.notes.rebuild_has_failed;
	if (!is_due && part.meta.dead_rows == 0)
		return;
	if (blf_why_never_rebuilt(part.index))
	{
		/* Release 1.0.0 may have started on one. */
		if (part.meta.next.id != 0)
			abandon_rebuild(part.index, false);
		return;
	}

	head = blf_part_measure(&part);
	keys = blf_estimate_keys(&head);
	if (!is_due &&
		!blf_is_too_stale(part.index, blf_stale_share((double) part.meta.dead_rows, keys)))
		return;

	rebuild(part.index, Min(keys, Max(0, info->num_heap_tuples)),
			exceeds_share ? blf_choose_rate(part.index) : part.meta.error_rate);
	ereport(info->message_level, part.meta.dead_rows > 0
									 ? errmsg("index \"%s\" was rebuilt to forget deleted keys",
											  RelationGetRelationName(part.index))
									 : errmsg("index \"%s\" was rebuilt to lower its error rate",
											  RelationGetRelationName(part.index)));
}

static void
record_failure(void *vacuum)
{
	abandon_rebuild(((IndexVacuumInfo *) vacuum)->index, true);
}

IndexBulkDeleteResult *
blf_filter_index_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	return blf_finish_vacuum(info, stats, rebuild_if_stale, record_failure);
}
