/*
 * am.h
 *	  The filter index as an access method: its options, its callbacks and their helpers.
 */
#ifndef BLF_INDEX_FILTER_AM_H
#define BLF_INDEX_FILTER_AM_H

#include "access/amapi.h"
#include "common/relpath.h"
#include "lib/stringinfo.h"
#include "nodes/execnodes.h"
#include "storage/block.h"
#include "utils/relcache.h"

#include "index/index.h"
#include "keys/reader.h"

/* handler.c, build.c and vacuum.c: The callbacks of the bloomfilter index access method. */

typedef struct BlfFilterIndexOptions
{
	BlfVacuumOptions vacuum;
	double error_rate; /* NaN unless it was given; see rate.c */
	double capacity;
	int recent_keys;
} BlfFilterIndexOptions;

extern void blf_register_index_options(void);

extern IndexBuildResult *blf_filter_index_build(Relation table, Relation index, IndexInfo *info);
extern void blf_filter_index_build_empty(Relation index);

extern IndexBulkDeleteResult *blf_filter_index_bulk_delete(IndexVacuumInfo *info,
														   IndexBulkDeleteResult *stats,
														   IndexBulkDeleteCallback is_dead,
														   void *state);
extern IndexBulkDeleteResult *blf_filter_index_vacuum_cleanup(IndexVacuumInfo *info,
															  IndexBulkDeleteResult *stats);

/* keys.c: The key of an index entry: its one column, or a row of all its columns. */

typedef struct BlfFilterIndexKeys
{
	int ncolumns;
	BlfKeyType key_type;
	BlfKeyReader reader; /* for one column */
	BlfRowLayout row;	 /* for several */
	MemoryContext scratch;
} BlfFilterIndexKeys;

/* Raises an error if the columns can't be a key. */
extern BlfFilterIndexKeys *blf_filter_index_keys(Relation index);

/* Returns false for a NULL key. */
extern bool blf_filter_index_hash(BlfFilterIndexKeys *keys, const Datum *values, const bool *isnull,
								  uint64 *hash);

/* rate.c: The error rate of a filter index, and how partitions share it. */

/* The rate that a partitioned index was given, or the default. */
extern double blf_rate_of_whole(Relation root);

/* The rate for a filter that is made now. */
extern double blf_choose_rate(Relation index);

/* Is this rate more than the index may take, as a part of a partitioned one? */
extern bool blf_rate_exceeds_share(Relation index, double rate);

/* What to do about a partitioned index whose parts add up to the estimate, or NULL. */
extern const char *blf_advise_on_rate(Relation root, double rate, double estimate);

/*
 * ring.c: The hashes of a filter index's latest rows, for copies that follow it.
 *
 * "Following an index" in index/README.md says why a copy misses no key.
 */

/* Its pages come straight after the metapage, and are counted in 16 bits. */
#define BLF_MAX_RECENT_KEYS (1 << 24)

/* A moment in the ring's history. */
typedef struct BlfRingMark
{
	uint64 id;		 /* random, and drawn again for each rebuild */
	uint64 position; /* entries so far */
	uint64 digest;	 /* of them all, in order */
} BlfRingMark;

extern BlockNumber blf_ring_pages(int recent_keys);

/* Call this when the fork has just its metapage. */
extern void blf_ring_create(Relation index, ForkNumber fork, int recent_keys);

/* Call this after setting the key's bits. */
extern void blf_ring_append(Relation index, uint64 hash);

extern void blf_ring_draw_id(Relation index);

extern BlfRingMark blf_ring_mark(Relation index);

/*
 * Appends the entries since the mark, and advances it.  Returns false, with nothing of
 * use, if they are more than "limit" or forgotten, or the mark is of another history.
 */
extern bool blf_ring_read(Relation index, BlfRingMark *mark, uint64 limit, StringInfo hashes);

#endif
