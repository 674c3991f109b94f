/*
 * filter.h
 *	  Reading and writing a filter index.
 */
#ifndef BLF_INDEX_FILTER_H
#define BLF_INDEX_FILTER_H

#include "index/filter/meta.h"
#include "index/index.h"

/* part.c: Reading a part of a filter index: one partition's index, or the only one. */

typedef struct BlfPart
{
	Relation index;
	BlfMeta meta; /* must be read after the snapshot was taken */
} BlfPart;

/* Does the live generation have the keys of all the rows that the snapshot sees? */
static inline bool
blf_part_is_complete(const BlfPart *part, Snapshot snapshot)
{
	return blf_is_within_horizon(snapshot, part->meta.horizon);
}

/* Release 1.0.0 ran any expression in VACUUM, where it may have given other keys. */
extern bool blf_part_was_rebuilt_unsafely(const BlfPart *part);

/*
 * A false answer stands in for a scan of the table, so it must conflict with inserts
 * too.  Read the metapage after this.
 */
extern void blf_part_lock_predicate(const BlfPart *part, Snapshot snapshot);

extern bool blf_part_contains(BlfPart *part, Snapshot snapshot, uint64 hash);

/* The same, but it counts in the index's statistics. */
extern bool blf_part_probe(BlfPart *part, Snapshot snapshot, uint64 hash);

/* Describes the live generation as a filter without cells, from a sample of its pages. */
extern BlfFilter blf_part_measure(BlfPart *part);

/* Appends the live generation's layers to a filter that is not sparse. */
extern void blf_part_copy_layers(BlfPart *part, BlfFilter *into);

/* insert.c: Setting keys' bits in a generation. */

/* Fills a generation for a build or a rebuild. */
typedef struct BlfLoader
{
	Relation index;
	uint32 generation;
	BlfHashList hashes;
} BlfLoader;

/* Does nothing if the generation has been retired.  It may read "meta" again. */
extern void blf_insert_hash(Relation index, BlfMeta *meta, uint32 generation, uint64 hash);

extern BlfLoader blf_start_loading(Relation index, uint32 generation, int memory_kb);
extern void blf_load_hash(BlfLoader *loader, uint64 hash);
extern void blf_finish_loading(BlfLoader *loader);

/* shared.c: A filter index as a shared filter, for bloom_contains() and its kin. */

typedef struct BlfIndex
{
	BlfOpenIndex base;
	BlfPart *parts; /* of use only if the filter is ready */
} BlfIndex;

/* The caller has locked the table, and has opened the index. */
extern BlfShared *blf_open_filter_index(Relation root);

extern const BlfSharedMethods blf_index_methods;

/*
 * lookup.c: Asking one table's filter index about the values that a query compares its columns
 * with.
 *
 * Unlike bloom_contains(), this refuses nothing: whatever it can't answer is "maybe".
 */

/* The values that one column may equal.  None is NULL. */
typedef struct BlfSought
{
	Oid type;
	int count;
	Datum *values;
} BlfSought;

typedef struct BlfLookup
{
	BlfPart part;
	Snapshot snapshot;
	bool has_started;
	bool is_ready; /* known once it has started */
} BlfLookup;

/* A scan is likely to be quicker than probing more keys than this. */
#define BLF_MAX_SOUGHT_KEYS 10000

extern bool blf_is_filter_index(Relation index);

/* Do values that the operator calls equal have one hash, with the column on its left? */
extern bool blf_equality_fits_column(Relation index, int column, Oid opno, Oid collation);

/* The caller has locked the index's table.  Returns NULL if the index is gone. */
extern BlfLookup *blf_begin_lookup(Oid oid, Snapshot snapshot);
extern void blf_end_lookup(BlfLookup *lookup);

/* If this is false, no values can be ruled out. */
extern bool blf_lookup_is_ready(BlfLookup *lookup);

/* False only if no row that the snapshot sees has one of the values in each column. */
extern bool blf_lookup_may_find(BlfLookup *lookup, const BlfSought *columns);

/* token.c: Tokens, which say how far a copy of a filter index has followed it. */

typedef struct BlfToken BlfToken;

/* Call this before copying the index.  NULL unless all its parts remember recent keys. */
extern BlfToken *blf_begin_token(BlfIndex *index);

/*
 * Appends the hashes added since these bytes were given out, and returns their successor.
 * Returns NULL if the caller needs a new copy.
 */
extern BlfToken *blf_follow_token(BlfIndex *index, const bytea *bytes, StringInfo hashes);

/* Call this after copying or following. */
extern bytea *blf_finish_token(BlfIndex *index, BlfToken *token);

#endif
