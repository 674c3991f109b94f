/*
 * segment.c
 *	  Reading the filter of one segment of a skip index.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "index/skip/skip.h"

/* Enough to know a layer's pairs within a few percent, unless keys repeat a great deal. */
#define SAMPLE_PAGES 32

/* A key can be in other ranges in each layer, so a hit doesn't end the search. */
BlfRangeSet
blf_find_ranges(Relation index, BlfSegment *segment, const BlfHashList *waiting, Snapshot snapshot,
				uint64 key)
{
	const BlfSkipGeneration *live = &segment->live;
	BlfRangeSet ranges = {0};
	int hashes = blf_hashes_of_key(blf_is_short_key(key), key);
	bool goes_on = true;
	uint32 number = 0;

	while (goes_on && number < live->nlayers)
	{
		Buffer buffer =
			blf_lock_skip_page(index, segment, live, number,
							   blf_run_of_key(&live->layers[number], key), BUFFER_LOCK_SHARE);

		if (!BufferIsValid(buffer))
		{
			number = 0;
			continue;
		}
		blf_shifting_find(blf_run_cells(BufferGetPage(buffer)), BLF_SKIP_RUN_BYTES, key, hashes,
						  &ranges);
		goes_on = blf_run_head(BufferGetPage(buffer))->closed;
		UnlockReleaseBuffer(buffer);
		number++;
	}
	if (blf_is_short_key(key))
		blf_add_waiting_ranges(waiting, segment->number, key, &ranges);
	return !snapshot || blf_is_within_horizon(snapshot, segment->horizon) ? ranges
																		  : blf_all_ranges();
}

/* Returns false if the generation has been retired. */
static bool
measure_layer(Relation index, BlfSegment *segment, uint32 number, BlfSegmentUse *use)
{
	uint32 pages = segment->live.layers[number].pages;
	uint32 sample = Min(pages, SAMPLE_PAGES);

	for (uint32 run = 0; run < sample; run++)
	{
		Buffer buffer =
			blf_lock_skip_page(index, segment, &segment->live, number, run, BUFFER_LOCK_SHARE);
		double weight = (double) pages / sample;
		uint32 used;
		double fill;

		if (!BufferIsValid(buffer))
			return false;
		used = blf_run_head(BufferGetPage(buffer))->used;
		if (pg_popcount((const char *) blf_run_cells(BufferGetPage(buffer)), BLF_SKIP_RUN_BYTES) !=
			used)
			blf_report_damaged_page(index, BufferGetBlockNumber(buffer));
		UnlockReleaseBuffer(buffer);

		fill = used / (BLF_SKIP_RUN_BYTES * 8.0);
		use->bits_set += weight * used;
		use->pairs += weight * blf_shifting_pairs(BLF_SKIP_RUN_BYTES, fill);
		use->error_rate += blf_shifting_error_rate(fill) / sample;
	}
	use->pages += pages;
	return true;
}

BlfSegmentUse
blf_measure_segment(Relation index, BlfSegment *segment)
{
	BlfSegmentUse use = {0};
	uint32 number = 0;

	while (number < segment->live.nlayers)
	{
		if (!measure_layer(index, segment, number++, &use))
		{
			use = (BlfSegmentUse){0};
			number = 0;
		}
	}
	return use;
}

double
blf_segment_stale_share(const BlfSegment *segment, BlockNumber table_pages, double table_rows)
{
	double pages = (double) table_pages - (double) segment->number * BLF_SEGMENT_PAGES;
	double live_rows =
		Max(table_rows, 0) * Max(0, Min(pages, BLF_SEGMENT_PAGES)) / Max(table_pages, 1);

	return blf_stale_share(segment->dead_rows, segment->dead_rows + live_rows);
}
