/*
 * scan.c
 *	  Bitmap scans of a skip index.
 */
#include "postgres.h"

#include "access/relscan.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "index/skip/skip.h"

IndexScanDesc
blf_skip_begin_scan(Relation index, int nkeys, int norderbys)
{
	IndexScanDesc scan = RelationGetIndexScan(index, nkeys, norderbys);

	scan->opaque = blf_make_skip_search(index, nkeys);
	return scan;
}

void
blf_skip_rescan(IndexScanDesc scan, ScanKey keys, int nkeys, ScanKey orderbys, int norderbys)
{
	if (keys && scan->numberOfKeys > 0)
		memmove(scan->keyData, keys, scan->numberOfKeys * sizeof(ScanKeyData));
}

void
blf_skip_end_scan(IndexScanDesc scan)
{
	blf_free_skip_search(scan->opaque);
}

/* A page past the table's end would be an error under SERIALIZABLE. */
static int64
add_pages(TIDBitmap *bitmap, uint64 first, uint64 count, BlockNumber table_pages)
{
	int64 added = 0;

	for (uint64 page = first; page < Min(first + count, table_pages); page++, added++)
	{
		CHECK_FOR_INTERRUPTS();
		tbm_add_page(bitmap, page);
	}
	return added;
}

int64
blf_skip_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap)
{
	Relation index = scan->indexRelation;
	BlockNumber table_pages = blf_table_pages(index);
	BlfDirectoryScan directory;
	BlfSegment *segment;
	int64 pages = 0;
	bool can_answer;

	blf_count_index_search(scan);
	can_answer = blf_start_skip_search(scan->opaque, scan->keyData, &directory) &&
				 !blf_index_is_too_new(index, scan->xs_snapshot) &&
				 blf_is_within_horizon(scan->xs_snapshot, directory.meta.horizon);

	while (can_answer && (segment = blf_next_segment(&directory)) != NULL)
	{
		BlfRangeSet ranges = blf_search_segment(scan->opaque, segment, scan->xs_snapshot);

		for (uint32 range = 0; (range = blf_next_range(&ranges, range)) < BLF_RANGES; range++)
			pages += add_pages(bitmap,
							   (uint64) segment->number * BLF_SEGMENT_PAGES +
								   (uint64) range * BLF_RANGE_PAGES,
							   BLF_RANGE_PAGES, table_pages);
	}

	/* For a snapshot that is too old, this lets the scan fail as a plain one would. */
	if (!can_answer || blf_snapshot_is_too_old(scan->xs_snapshot))
		pages = add_pages(bitmap, 0, table_pages, table_pages);

	/* As BRIN does, we report ten rows for each page. */
	return pages * 10;
}
