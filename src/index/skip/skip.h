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

/*
 * keys.c: From the values in a skip index, and those that a query looks for, to hashes.
 *
 * Values are hashed with the functions that PostgreSQL pairs with the equality operator
 * for hash joins and hash indexes.  So whatever the operator calls equal, under whatever
 * collation, has one hash, and has the same one after pg_upgrade.
 */

/* How the values of one type are hashed for one column. */
typedef struct BlfSkipHasher
{
	AttrNumber column;
	Oid type; /* InvalidOid under an equality that is not built in */
	Oid collation;
	FmgrInfo function;

	/* For an array, the type and the function are those of its elements. */
	bool is_array;
	int16 element_length;
	bool element_by_value;
	char element_alignment;
} BlfSkipHasher;

/* Strategy numbers, which are in the operator classes. */
enum
{
	BLF_SKIP_EQUALS = 1,
	BLF_SKIP_CONTAINS,
	BLF_SKIP_OVERLAPS
};

typedef void (*BlfTakeHash)(uint64 hash, void *state);

/* A hasher for each of the index's columns. */
typedef struct BlfSkipKeys
{
	int ncolumns;
	MemoryContext scratch;
	BlfSkipHasher hashers[FLEXIBLE_ARRAY_MEMBER];
} BlfSkipKeys;

/* Raises an error if a column can't be hashed.  Hashers last as the current memory context does. */
extern BlfSkipKeys *blf_skip_keys(Relation index);

/* What a row's hashes must have of those of a condition's argument. */
typedef enum BlfSkipMatch
{
	BLF_MATCH_UNKNOWN, /* hashes say nothing about the operator, and there is no hasher */
	BLF_MATCH_ALL,
	BLF_MATCH_ANY
} BlfSkipMatch;

extern BlfSkipMatch blf_skip_argument_hasher(BlfSkipHasher *hasher, Relation index,
											 const ScanKeyData *key);

/* Calls back with the hash of the value, or of each of its elements that is not NULL. */
extern void blf_skip_hash(BlfSkipHasher *hasher, Datum value, BlfTakeHash take, void *state);

/* The same for each column of an entry. */
extern void blf_skip_hash_row(BlfSkipKeys *keys, const Datum *values, const bool *isnull,
							  BlfTakeHash take, void *state);

/* insert.c: Recording pairs of a key and a range in a skip index. */

/* Collects the pairs of one segment, so that each page is visited and logged once for many. */
typedef struct BlfSkipLoader
{
	Relation index;
	BlfSkipKeys *keys;

	/*
	 * A build or a rebuild sizes a generation's first layer for the pairs that it
	 * has collected.  Rows that are inserted one by one can only guess.
	 */
	bool sizes_exactly;
	uint32 generation; /* a rebuild's; 0 to write to all that the segment has */

	uint32 segment;
	uint32 range; /* of the row that is being read */
	BlfHashList pairs;
	double rows;
} BlfSkipLoader;

/* The loader lasts as the current memory context does. */
extern BlfSkipLoader *blf_make_skip_loader(Relation index, bool sizes_exactly, int memory_kb);

/* An IndexBuildCallback, whose state is the loader. */
extern void blf_skip_load_row(Relation index, ItemPointer row, Datum *values, bool *isnull,
							  bool is_alive, void *state);

/* Writes the pairs that wait.  Those for a generation that has been retired are dropped. */
extern void blf_skip_flush(BlfSkipLoader *loader);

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
