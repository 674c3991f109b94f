/*
 * inspect.c
 *	  A skip index as bloom_info() and bloom_verify() see it.
 */
#include "postgres.h"

#include "access/table.h"
#include "miscadmin.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "core/kinds.h"
#include "index/skip/skip.h"

/* A larger index is described from a sample of its segments. */
#define SAMPLE_SEGMENTS 64

typedef struct Totals
{
	double pages;
	double bits_set;
	double segments;
	double error_rates;
	double stale_shares;
} Totals;

static BlfHashList
read_waiting(Relation part, const BlfSkipMeta *meta)
{
	return meta->split_columns != 0 ? blf_read_inbox(part, meta->split_columns, NULL)
									: blf_make_hash_list(SIZE_MAX);
}

static double
count_waiting(Relation part, const BlfSkipMeta *meta)
{
	BlfHashList waiting = read_waiting(part, meta);
	double pairs = blf_weigh_pairs(true, waiting.items, waiting.count);

	pfree(waiting.items);
	return pairs;
}

static void
count_part(Relation part, BlfCensus *census, Totals *totals)
{
	Relation table = table_open(part->rd_index->indrelid, NoLock);
	BlockNumber table_pages = RelationGetNumberOfBlocks(table);
	BlfDirectoryScan directory;
	BlfSegment *segment;
	double stale_shares = 0;
	uint32 stride;

	blf_start_directory_scan(&directory, part);
	census->keys += count_waiting(part, &directory.meta);
	stride = directory.meta.nsegments / SAMPLE_SEGMENTS + 1;
	while ((segment = blf_next_segment(&directory)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		census->layers = Max(census->layers, (int) segment->live.nlayers);
		stale_shares += blf_segment_stale_share(segment, table_pages, table->rd_rel->reltuples);
		if (segment->number % stride == 0)
		{
			BlfSegmentUse use = blf_measure_segment(part, segment);
			uint32 weight = Min(stride, directory.meta.nsegments - segment->number);

			census->keys += weight * use.pairs;
			totals->pages += weight * use.pages;
			totals->bits_set += weight * use.bits_set;
			totals->error_rates += weight * use.error_rate;
		}
	}
	table_close(table, NoLock);

	totals->segments += directory.meta.nsegments;
	totals->stale_shares += stale_shares;
	if (!census->advice)
		census->advice =
			blf_advise_on_stale_keys(part, stale_shares / Max(directory.meta.nsegments, 1),
									 directory.meta.rebuild_has_failed);
}

static void
take_census(BlfShared *shared, BlfCensus *census)
{
	BlfOpenIndex *index = (BlfOpenIndex *) shared;
	Totals totals = {0};

	census->kind = "skip index";
	census->bytes = blf_index_bytes(index);
	if (!shared->ready)
		return;

	for (int i = 0; i < index->nparts; i++)
		count_part(index->parts[i], census, &totals);
	if (!census->advice)
	{
		BlfSkipAdvice advice = blf_check_usual_operators(index->root);

		census->advice = advice.fault ? psprintf("%s %s", advice.fault, advice.remedy) : NULL;
	}
	census->hashes = BLF_SHIFTING_HASHES;
	census->fill = totals.bits_set / Max(totals.pages, 1) / BLF_SKIP_RUN_BYTES / 8;
	census->error_rate = totals.error_rates / Max(totals.segments, 1);
	census->stale = totals.stale_shares / Max(totals.segments, 1);
}

typedef struct Check
{
	Relation index;
	BlfSkipKeys *keys;
	BlfHashList waiting;
	BlfSegment segment; /* of the latest row */
	bool has_segment;
	uint32 range;
	bool row_is_missed;
	int64 missed;
} Check;

static void
check_key(uint64 key, void *state)
{
	Check *check = state;
	BlfRangeSet ranges = {0};

	if (check->has_segment)
		ranges = blf_find_ranges(check->index, &check->segment, &check->waiting,
								 GetActiveSnapshot(), key);
	check->row_is_missed |= !blf_has_range(&ranges, check->range);
}

static void
check_row(Relation index, ItemPointer row, Datum *values, bool *isnull, bool alive, void *state)
{
	Check *check = state;
	BlockNumber page = ItemPointerGetBlockNumber(row);

	if (!check->has_segment || check->segment.number != page / BLF_SEGMENT_PAGES)
		check->has_segment = blf_read_segment(index, page / BLF_SEGMENT_PAGES, &check->segment);
	check->range = blf_range_of_page(page);
	check->row_is_missed = false;
	blf_extract_row_keys(check->keys, values, isnull, check_key, check);
	check->missed += check->row_is_missed;
}

static int64
count_missed(BlfShared *shared)
{
	BlfOpenIndex *index = (BlfOpenIndex *) shared;
	int64 missed = 0;

	for (int i = 0; i < index->nparts; i++)
	{
		Check check = {index->parts[i]};
		BlfSkipMeta meta;

		blf_skip_read_meta(check.index, &meta);
		check.keys = blf_skip_keys(check.index, meta.split_columns);
		check.waiting = read_waiting(check.index, &meta);
		blf_scan_to_verify(check.index, check_row, &check);
		missed += check.missed;
		pfree(check.waiting.items);
		MemoryContextDelete(check.keys->scratch);
	}
	return missed;
}

static const BlfSharedMethods methods = {NULL, take_census, NULL, count_missed,
										 blf_close_index_parts};

BlfShared *
blf_open_skip_index(Relation root)
{
	BlfOpenIndex *index = palloc(sizeof(BlfOpenIndex));
	BlfShape shape = blf_default_shape(BLF_PLAIN);

	blf_open_index_parts(index, root, &methods);
	for (int i = 0; i < index->nparts && index->shared.ready; i++)
	{
		BlfSkipMeta meta;

		blf_skip_read_meta(index->parts[i], &meta);
		if (!blf_is_within_horizon(GetActiveSnapshot(), meta.horizon))
			blf_set_not_ready(index, NULL);
	}
	blf_create_layerless(&index->shared.model, BLF_MODEL, &shape, &(BlfKeyType){0},
						 blf_current_arena());
	return &index->shared;
}
