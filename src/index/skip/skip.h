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
#include "index/skip/keys.h"

/* handler.c: The callbacks of the bloomskip index access method. */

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

/* insert.c: Recording pairs of a key and a range in a skip index. */

/* Collects the pairs of one segment, so that each page is visited and logged once for many. */
typedef struct BlfSkipLoader
{
	Relation index;
	BlfSkipHasher *hashers;
	MemoryContext scratch;

	/*
	 * A build or a rebuild sizes a generation's first layer for the pairs that it
	 * has collected.  Rows that are inserted one by one can only guess.
	 */
	bool sizes_exactly;
	uint32 generation; /* a rebuild's; 0 to write to all that the segment has */

	uint32 segment;
	uint32 range; /* of the row that is being read */
	uint64 *pairs;
	size_t count;
	size_t room;
	size_t limit;
	double rows;
	BlfBuiltRows *built; /* NULL unless it is a concurrent build */
} BlfSkipLoader;

/* The loader lasts as the current memory context does. */
extern BlfSkipLoader *blf_make_skip_loader(Relation index, bool sizes_exactly, int memory_kb);

/* An IndexBuildCallback, whose state is the loader. */
extern void blf_skip_load_row(Relation index, ItemPointer row, Datum *values, bool *isnull,
							  bool is_alive, void *state);

/* Writes the pairs that wait.  Those for a generation that has been retired are dropped. */
extern void blf_skip_flush(BlfSkipLoader *loader);

/* read.c: Reading the filter of one segment of a skip index. */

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
 * segment can't tell.  The segment was read after the snapshot, and may be read again.
 */
extern BlfRangeSet blf_find_ranges(Relation index, BlfSegment *segment, Snapshot snapshot,
								   uint64 hash);

/* It may read the segment again. */
extern BlfSegmentUse blf_measure_segment(Relation index, BlfSegment *segment);

/* At most this share of the segment's rows were removed by VACUUM since it was last built. */
extern double blf_segment_stale_share(const BlfSegment *segment, BlockNumber table_pages,
									  double table_rows);

/* inspect.c: A skip index as bloom_info() and bloom_verify() see it. */

/* The caller has locked the table, and has opened the index. */
extern BlfShared *blf_open_skip_index(Relation root);

/* recheck.c: The order in which a bitmap scan that uses a skip index tests a row. */

/*
 * In each bitmap that a skip index has a part in, puts every predicate before its conditions.
 * If it may not, a scan that needs this gives way to a sequential scan.
 */
extern void blf_recheck_predicates_first(PlannerInfo *root, RelOptInfo *rel, bool may_reorder);

#endif
