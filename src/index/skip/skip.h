/*
 * skip.h
 *	  The skip index: its access method, and what the rest of the extension asks of it.
 */
#ifndef BLF_INDEX_SKIP_H
#define BLF_INDEX_SKIP_H

#include "access/amapi.h"
#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"
#include "nodes/tidbitmap.h"
#include "utils/snapshot.h"

#include "index/index.h"
#include "index/skip/directory.h"

/* handler.c, vacuum.c, scan.c and cost.c: The callbacks of the bloomskip index access method. */

extern IndexBuildResult *blf_skip_build(Relation table, Relation index, IndexInfo *info);

extern IndexBulkDeleteResult *blf_skip_bulk_delete(IndexVacuumInfo *info,
												   IndexBulkDeleteResult *stats,
												   IndexBulkDeleteCallback is_dead, void *state);
extern IndexBulkDeleteResult *blf_skip_vacuum_cleanup(IndexVacuumInfo *info,
													  IndexBulkDeleteResult *stats);

extern IndexScanDesc blf_skip_begin_scan(Relation index, int nkeys, int norderbys);
extern void blf_skip_rescan(IndexScanDesc scan, ScanKey keys, int nkeys, ScanKey orderbys,
							int norderbys);
extern int64 blf_skip_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap);
extern void blf_skip_end_scan(IndexScanDesc scan);

extern void blf_skip_estimate_cost(PlannerInfo *root, IndexPath *path, double loops, Cost *startup,
								   Cost *total, Selectivity *selectivity, double *correlation,
								   double *pages);

/* Makes LIMIT no reason to scan a table whose skip index is far cheaper. */
extern void blf_price_first_row(RelOptInfo *rel);

/* estimate.c: How much of a table a condition leaves to be read. */

typedef struct BlfSkipEstimate
{
	double share;	/* of the table's ranges; that of a list can come out above 1 */
	double lookups; /* in each segment */
} BlfSkipEstimate;

extern BlfSkipEstimate blf_estimate_condition(PlannerInfo *root, const IndexOptInfo *index,
											  const IndexClause *condition);

/* load.c: Recording pairs of a key and a range in the segments of a skip index. */

typedef enum BlfLoadSource
{
	BLF_LOAD_FROM_TABLE, /* a build or a rebuild, which can size a layer for what it has read */
	BLF_LOAD_FROM_INBOX,
	BLF_LOAD_FROM_WRITER
} BlfLoadSource;

/* Collects the pairs of one segment, so that each page is visited and logged once for many. */
typedef struct BlfSkipLoader
{
	Relation index;
	BlfSplitColumns split_columns;
	BlfLoadSource source;
	BlfSkipKeys *keys; /* NULL for the inbox, which has keys and no rows */
	uint32 generation; /* a rebuild's; 0 to write to all that the segment has */

	uint32 segment;
	uint32 range; /* of the row that is being read */
	BlfHashList pairs;
	double rows;

	/* The upper halves of short keys that the range has had, each in the slot that it picks. */
	uint32 *recent;
	uint32 nrecent;
} BlfSkipLoader;

/* The loader lasts as the current memory context does.  It holds at most "limit" pairs. */
extern BlfSkipLoader *blf_make_skip_loader(Relation index, BlfSplitColumns split_columns,
										   BlfLoadSource source, size_t limit);

/* The keys that follow are those of a row on this page. */
extern void blf_skip_move_to(BlfSkipLoader *loader, BlockNumber page);

/* Has the loader just had this short key for the range?  If not, it has now. */
static inline bool
blf_is_repeated(BlfSkipLoader *loader, uint64 key)
{
	uint32 half = key >> 32;
	uint32 *slot = &loader->recent[half >> 1 & (loader->nrecent - 1)];
	bool is_repeated = *slot == half && half != 0;

	*slot = half;
	return is_repeated;
}

/* A BlfTakeKey and an IndexBuildCallback, whose state is the loader. */
extern void blf_skip_load_key(uint64 key, void *state);
extern void blf_skip_load_row(Relation index, ItemPointer row, Datum *values, bool *isnull,
							  bool is_alive, void *state);

/* Writes the pairs that wait.  Those for a generation that has been retired are dropped. */
extern void blf_skip_flush(BlfSkipLoader *loader);

/* insert.c: Adding one row to a skip index. */

extern bool blf_skip_insert(Relation index, Datum *values, bool *isnull, ItemPointer row,
							Relation table, IndexUniqueCheck unique_check, bool key_unchanged,
							IndexInfo *info);

/* inbox.c: Where the keys of split columns wait.  Only an index with such columns has one. */

/* The metapage is the fork's only page so far. */
extern void blf_create_inbox(Relation index, ForkNumber fork, BlfSplitColumns split_columns);

/* Takes the upper halves of a row's short keys.  The directory must have the row's segment. */
extern void blf_post_keys(Relation index, BlfSplitColumns split_columns, BlockNumber table_page,
						  const uint32 *keys, uint32 count);

/* Moves all the keys that are there to their segments. */
extern void blf_empty_inbox(Relation index, BlfSplitColumns split_columns);

/* The pairs that wait, sorted: at least those with the wanted keys, or all if that is NULL. */
extern BlfHashList blf_read_inbox(Relation index, BlfSplitColumns split_columns,
								  const BlfHashList *wanted);

/* Adds the ranges of one segment in which those pairs have the key. */
extern void blf_add_waiting_ranges(const BlfHashList *pairs, uint32 segment, uint64 key,
								   BlfRangeSet *ranges);

/* search.c: Finding the ranges of a table that may meet some conditions. */

typedef struct BlfSkipSearch BlfSkipSearch;

extern BlfSkipSearch *blf_make_skip_search(Relation index, int nconditions);
extern void blf_free_skip_search(BlfSkipSearch *search);

/*
 * Takes the conditions, and starts a scan of the directory.  Returns false if they rule no
 * range out.  The operators and the snapshot must be the same each time.
 */
extern bool blf_start_skip_search(BlfSkipSearch *search, const ScanKeyData *keys,
								  BlfDirectoryScan *directory);

/* The segment was read after the search started.  The snapshot is as for blf_find_ranges(). */
extern BlfRangeSet blf_search_segment(BlfSkipSearch *search, BlfSegment *segment,
									  Snapshot snapshot);

/* How often it has looked for a key in a segment since it started. */
extern uint64 blf_count_lookups(const BlfSkipSearch *search);

/* segment.c: Reading the filter of one segment of a skip index. */

/* What a sample of a segment's pages says about its live generation. */
typedef struct BlfSegmentUse
{
	double pages;
	double bits_set;
	double pairs;
	double error_rate; /* for one range and an absent key */
} BlfSegmentUse;

/*
 * The ranges in which the snapshot may see a row with this key: all of them if the
 * segment can't tell.  The waiting pairs were read after the snapshot, and the segment after
 * them; it may be read again.  For an estimate, the snapshot can be NULL.
 */
extern BlfRangeSet blf_find_ranges(Relation index, BlfSegment *segment, const BlfHashList *waiting,
								   Snapshot snapshot, uint64 key);

/* It may read the segment again. */
extern BlfSegmentUse blf_measure_segment(Relation index, BlfSegment *segment);

/* At most this share of the segment's rows were removed by VACUUM since it was last built. */
extern double blf_segment_stale_share(const BlfSegment *segment, BlockNumber table_pages,
									  double table_rows);

/* inspect.c: A skip index as bloom_info() and bloom_verify() see it. */

/* The caller has locked the table, and has opened the index. */
extern BlfShared *blf_open_skip_index(Relation root);

/* usable.c: Whether queries, as people write them, can use a skip index. */

/* What is wrong with a column, and what to do about it.  Both are NULL if nothing is. */
typedef struct BlfSkipAdvice
{
	const char *fault;
	const char *remedy;
} BlfSkipAdvice;

extern BlfSkipAdvice blf_check_usual_operators(Relation index);

/* recheck.c: The order in which a bitmap scan that uses a skip index tests a row. */

/* Is this a bitmap scan that a skip index has a part in? */
extern bool blf_scans_skip_index(Path *scan);

/*
 * In each bitmap that a skip index has a part in, puts every predicate before its conditions.
 * If it may not, a scan that needs this gives way to a sequential scan.
 */
extern void blf_recheck_predicates_first(PlannerInfo *root, RelOptInfo *rel, bool may_reorder);

#endif
