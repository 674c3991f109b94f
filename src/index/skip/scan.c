/*
 * scan.c
 *	  Bitmap scans of a skip index.
 */
#include "postgres.h"

#include "access/relscan.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "index/skip/skip.h"

/* The hashes that one of the scan's conditions looks for. */
typedef struct Condition
{
	BlfSkipHasher hasher;
	BlfSkipMatch match;
	bool needs_all; /* and otherwise any one of them */
	BlfHashList hashes;
} Condition;

typedef struct SkipScan
{
	MemoryContext context;
	MemoryContext scratch;
	Condition conditions[FLEXIBLE_ARRAY_MEMBER];
} SkipScan;

IndexScanDesc
blf_skip_begin_scan(Relation index, int nkeys, int norderbys)
{
	IndexScanDesc scan = RelationGetIndexScan(index, nkeys, norderbys);
	SkipScan *state = palloc0(offsetof(SkipScan, conditions) + nkeys * sizeof(Condition));

	state->context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomskip scan", ALLOCSET_SMALL_SIZES);
	state->scratch = AllocSetContextCreate(state->context, "bloomskip keys", ALLOCSET_SMALL_SIZES);
	scan->opaque = state;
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
	MemoryContextDelete(((SkipScan *) scan->opaque)->context);
	pfree(scan->opaque);
}

static void
take_hash(uint64 hash, void *hashes)
{
	blf_append_hash(hashes, hash);
}

/*
 * A NULL leaves a condition that needs any one of no hashes, which nothing meets.
 * An unknown operator leaves one that needs all of no hashes, which everything meets.
 */
static void
hash_conditions(IndexScanDesc scan)
{
	SkipScan *state = scan->opaque;
	MemoryContext outer = CurrentMemoryContext;

	for (int i = 0; i < scan->numberOfKeys; i++)
	{
		const ScanKeyData *key = &scan->keyData[i];
		Condition *condition = &state->conditions[i];
		bool isnull = key->sk_flags & SK_ISNULL;

		if (!condition->hashes.items)
		{
			MemoryContextSwitchTo(state->context);
			condition->match =
				blf_skip_argument_hasher(&condition->hasher, scan->indexRelation, key);
			condition->hashes = blf_make_hash_list(SIZE_MAX);
		}
		MemoryContextSwitchTo(state->scratch);
		condition->needs_all = !isnull && condition->match != BLF_MATCH_ANY;
		condition->hashes.count = 0;
		if (!isnull && condition->match != BLF_MATCH_UNKNOWN)
			blf_skip_hash(&condition->hasher, key->sk_argument, take_hash, &condition->hashes);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextReset(state->scratch);
}

/* A row meets all the conditions only in a range that meets each. */
static BlfRangeSet
search_segment(IndexScanDesc scan, BlfSegment *segment)
{
	const Condition *conditions = ((SkipScan *) scan->opaque)->conditions;
	BlfRangeSet ranges = blf_all_ranges();

	for (const Condition *condition = conditions; condition < conditions + scan->numberOfKeys;
		 condition++)
	{
		BlfRangeSet any = {0};

		for (size_t i = 0; i < condition->hashes.count && blf_has_any_range(&ranges); i++)
		{
			BlfRangeSet found;

			CHECK_FOR_INTERRUPTS();
			found = blf_find_ranges(scan->indexRelation, segment, scan->xs_snapshot,
									condition->hashes.items[i]);
			if (condition->needs_all)
				blf_keep_ranges(&ranges, &found);
			else
				blf_add_ranges(&any, &found);
		}
		if (!condition->needs_all)
			blf_keep_ranges(&ranges, &any);
	}
	return ranges;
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

/* Rows with no key at all, such as an empty array, leave no trace in the index. */
static bool
asks_for_a_key(IndexScanDesc scan)
{
	const Condition *conditions = ((SkipScan *) scan->opaque)->conditions;

	for (int i = 0; i < scan->numberOfKeys; i++)
	{
		if (conditions[i].hashes.count > 0 || !conditions[i].needs_all)
			return true;
	}
	return false;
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
	hash_conditions(scan);
	blf_start_directory_scan(&directory, index);
	can_answer = asks_for_a_key(scan) && !blf_index_is_too_new(index, scan->xs_snapshot) &&
				 blf_is_within_horizon(scan->xs_snapshot, directory.meta.horizon);

	while (can_answer && (segment = blf_next_segment(&directory)) != NULL)
	{
		BlfRangeSet ranges = search_segment(scan, segment);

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
