/*
 * filter.h
 *	  What the rest of the extension asks of a filter index.
 */
#ifndef BLF_INDEX_FILTER_H
#define BLF_INDEX_FILTER_H

#include "index/filter/part.h"
#include "index/index.h"

/* open.c: A filter index as a shared filter, for bloom_contains() and its kin. */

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
extern bool blf_equality_fits_column(Relation index, int column, Oid operator, Oid collation);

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
