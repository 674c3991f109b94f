/*
 * vacuum.c
 *	  What VACUUM does to a skip index: it rebuilds one stale segment at a time.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "index/skip/skip.h"

/* Enough to know a segment's dead rows roughly, at a small cost beside vacuuming it. */
#define SAMPLE_PAGES 128

/* A segment that grew from nothing has five layers.  One with many more is worth folding. */
#define MAX_UNFOLDED_LAYERS 7

/* A search of a split column looks for many keys in each layer, so few are kept once it is full. */
#define MAX_UNFOLDED_SPLIT_LAYERS 2

static void
record_dead_rows(void *argument)
{
	const BlfDeadRows *rows = argument;
	BlfSkipMeta meta;

	if (!blf_directory_is_readable(rows->index))
		return;
	blf_skip_read_meta(rows->index, &meta);
	for (uint32 number = 0; number < meta.nsegments; number++)
	{
		double dead =
			blf_count_dead_rows(rows, number * BLF_SEGMENT_PAGES, BLF_SEGMENT_PAGES, SAMPLE_PAGES);
		BlfSegment segment;

		if (dead == 0)
			continue;
		blf_begin_segment_change(rows->index, number, &segment);
		segment.dead_rows += (float4) dead;
		blf_end_segment_change(rows->index, &segment);
	}
}

IndexBulkDeleteResult *
blf_skip_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
					 IndexBulkDeleteCallback is_dead, void *state)
{
	return blf_bulk_delete(&(BlfDeadRows){info->index, is_dead, state}, stats, record_dead_rows);
}

static void
rebuild(BlfSkipLoader *loader, uint32 number)
{
	Relation index = loader->index;
	FullTransactionId horizon;
	BlfSegment segment;

	blf_begin_segment_change(index, number, &segment);
	blf_start_next_generation(index, &segment);
	blf_end_segment_change(index, &segment);

	loader->generation = segment.next.id;
	horizon = blf_scan_to_rebuild(index, number * BLF_SEGMENT_PAGES, BLF_SEGMENT_PAGES,
								  blf_skip_load_row, loader);
	blf_skip_flush(loader);

	blf_begin_segment_change(index, number, &segment);
	Assert(segment.next.id == loader->generation);
	segment = (BlfSegment){.number = number, .horizon = horizon, .live = segment.next};
	blf_end_segment_change(index, &segment);
}

static bool
needs_folding(const BlfSkipLoader *loader, const BlfSegment *segment, BlockNumber table_pages)
{
	bool is_full = segment->number < table_pages / BLF_SEGMENT_PAGES;
	uint32 tolerated =
		is_full && loader->split_columns != 0 ? MAX_UNFOLDED_SPLIT_LAYERS : MAX_UNFOLDED_LAYERS;

	/* No rebuild can do without these. */
	uint32 needed = (uint32) (blf_generation_pages(&segment->live) / BLF_MAX_LAYER_PAGES);

	return segment->live.nlayers > tolerated + needed;
}

static bool
needs_rebuilding(const BlfSkipLoader *loader, const BlfSegment *segment, BlockNumber table_pages,
				 double table_rows)
{
	return blf_is_too_stale(loader->index,
							blf_segment_stale_share(segment, table_pages, table_rows)) ||
		   needs_folding(loader, segment, table_pages) || segment->next.id != 0;
}

static void
rebuild_if_stale(void *vacuum)
{
	const IndexVacuumInfo *info = vacuum;
	BlockNumber table_pages = blf_table_pages(info->index);
	BlfSkipLoader *loader;
	BlfDirectoryScan directory;
	const BlfSegment *segment;
	int rebuilt = 0;

	blf_start_directory_scan(&directory, info->index);
	if (directory.meta.split_columns != 0)
		blf_empty_inbox(info->index, directory.meta.split_columns);
	if (blf_why_never_rebuilt(info->index))
		return;
	loader = blf_make_skip_loader(info->index, directory.meta.split_columns, BLF_LOAD_FROM_TABLE,
								  blf_batch_limit(blf_rebuild_memory()));
	while ((segment = blf_next_segment(&directory)) != NULL)
	{
		if (!needs_rebuilding(loader, segment, table_pages, info->num_heap_tuples))
			continue;
		rebuild(loader, segment->number);
		rebuilt++;
	}
	blf_record_rebuild_outcome(info->index, false);
	if (rebuilt > 0)
		ereport(info->message_level,
				errmsg("index \"%s\": %d of %u segments were rebuilt",
					   RelationGetRelationName(info->index), rebuilt, directory.meta.nsegments));
}

/* Gives up the generation that the rebuild has left, so that writers stop filling it. */
static void
record_failure(void *vacuum)
{
	Relation index = ((IndexVacuumInfo *) vacuum)->index;
	BlfDirectoryScan directory;
	const BlfSegment *seen;

	blf_record_rebuild_outcome(index, true);
	blf_start_directory_scan(&directory, index);
	while ((seen = blf_next_segment(&directory)) != NULL)
	{
		BlfSegment segment;

		if (seen->next.id == 0)
			continue;
		blf_begin_segment_change(index, seen->number, &segment);
		segment.next = (BlfSkipGeneration){0};
		blf_end_segment_change(index, &segment);
	}
}

IndexBulkDeleteResult *
blf_skip_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	return blf_finish_vacuum(info, stats, rebuild_if_stale, record_failure);
}
