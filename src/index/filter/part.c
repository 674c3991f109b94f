/*
 * part.c
 *	  Reading a part of a filter index: one partition's index, or the only one.
 */
#include "postgres.h"

#include "access/table.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/rel.h"

#include "base/host.h"
#include "core/cells.h"
#include "core/kinds.h"
#include "index/filter/filter.h"

/* Pages fill within a few percent of each other, so this many tell a layer's fill well. */
#define SAMPLE_PAGES 256

bool
blf_part_was_rebuilt_unsafely(const BlfPart *part)
{
	return blf_was_rebuilt(&part->meta) && !blf_keys_are_repeatable(part->index);
}

void
blf_part_lock_predicate(const BlfPart *part, Snapshot snapshot)
{
	Relation table = table_open(part->index->rd_index->indrelid, NoLock);

	PredicateLockRelation(table, snapshot);
	table_close(table, NoLock);
}

bool
blf_part_contains(BlfPart *part, Snapshot snapshot, uint64 hash)
{
	const BlfGeneration *live = &part->meta.live;
	uint32 number = 0;

	while (number < live->nlayers)
	{
		BlfRuns runs = blf_index_runs(&live->layers[number]);
		Buffer buffer = blf_lock_run(part->index, &part->meta, live, number,
									 blf_run_of(&runs, hash), BUFFER_LOCK_SHARE);
		Page page;
		bool found;
		bool closed;

		if (!BufferIsValid(buffer))
		{
			if (!blf_part_is_complete(part, snapshot))
				return true;
			number = 0;
			continue;
		}
		page = BufferGetPage(buffer);
		found = blf_block_count(&runs.geometry,
								blf_run_cells(page) + blf_offset_in_run(&runs, hash), hash);
		closed = blf_run_head(page)->closed;
		UnlockReleaseBuffer(buffer);

		if (found || !closed)
			return found || !blf_part_is_complete(part, snapshot);
		number++;
	}
	return !blf_part_is_complete(part, snapshot);
}

bool
blf_part_probe(BlfPart *part, Snapshot snapshot, uint64 hash)
{
	bool found = blf_part_contains(part, snapshot, hash);

	pgstat_count_index_scan(part->index);
	pgstat_count_index_tuples(part->index, found);
	return found;
}

/*
 * Counts the bits in a layer's first pages, and copies them if it has a table.
 * Returns false if the generation has been retired.
 */
static bool
read_layer(BlfPart *part, uint32 number, uint64 max_pages, BlfLayer *layer)
{
	BlfRuns runs = blf_index_runs(&part->meta.live.layers[number]);
	uint64 bytes_read = 0;

	for (uint64 run = 0; run < Min(runs.count, max_pages); run++)
	{
		size_t bytes = blf_run_bytes(&runs, run);
		Buffer buffer;
		Page page;

		CHECK_FOR_INTERRUPTS();
		buffer = blf_lock_run(part->index, &part->meta, &part->meta.live, number, run,
							  BUFFER_LOCK_SHARE);
		if (!BufferIsValid(buffer))
			return false;
		page = BufferGetPage(buffer);
		if (blf_cells_used(blf_run_cells(page), bytes, 1) != blf_run_head(page)->used)
			blf_report_damaged_page(part->index, BufferGetBlockNumber(buffer));
		if (layer->cells)
			memcpy(layer->cells + bytes_read, blf_run_cells(page), bytes);
		layer->used += blf_run_head(page)->used;
		bytes_read += bytes;
		UnlockReleaseBuffer(buffer);
	}
	if (runs.count > max_pages)
		layer->used =
			(uint64) ((double) layer->used * (double) blf_table_bytes(BLF_PLAIN, &runs.geometry) /
					  (double) bytes_read);
	return true;
}

BlfFilter
blf_part_measure(BlfPart *part)
{
	const BlfGeneration *live = &part->meta.live;
	BlfShape shape = blf_generation_shape(&part->meta, live);
	BlfFilter census;

	blf_create_layerless(&census, BLF_CENSUS, &shape, &part->meta.key_type, blf_current_arena());
	for (uint32 number = 0; number < live->nlayers; number++)
	{
		BlfLayer layer = {.geometry = blf_index_runs(&live->layers[number]).geometry};

		/* Start again on the generation that has replaced this one. */
		if (!read_layer(part, number, SAMPLE_PAGES, &layer))
			return blf_part_measure(part);
		blf_record_layer(&census, layer.geometry, layer.used);
	}
	return census;
}

void
blf_part_copy_layers(BlfPart *part, BlfFilter *into)
{
	const BlfGeneration *live = &part->meta.live;
	uint32 first = into->nlayers;

	while (into->nlayers - first < live->nlayers)
	{
		uint32 number = into->nlayers - first;
		BlfLayer plan = {.geometry = blf_index_runs(&live->layers[number]).geometry};

		if (!read_layer(part, number, PG_UINT64_MAX, blf_append_layer(into, &plan)))
			blf_truncate_layers(into, first);
	}
}
