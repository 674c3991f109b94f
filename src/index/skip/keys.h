/*
 * keys.h
 *	  From the values in a skip index, and those that a query looks for, to keys.
 *
 * A value's key is its hash by the function that PostgreSQL pairs with the equality
 * operator for hash joins and hash indexes.  So whatever the operator calls equal, under
 * whatever collation, has one key, and has the same one after pg_upgrade.  An array has the
 * keys of its elements instead.  A column that is "split" has further keys for the parts of each
 * value: the grams of a text, or the paths of a document.
 *
 * Existing indexes depend on all these keys.
 */
#ifndef BLF_INDEX_SKIP_KEYS_H
#define BLF_INDEX_SKIP_KEYS_H

#include "access/skey.h"
#include "utils/relcache.h"

/* Strategy numbers, which are in the operator classes. */
enum
{
	BLF_SKIP_EQUALS = 1,
	BLF_SKIP_CONTAINS,
	BLF_SKIP_OVERLAPS,
	BLF_SKIP_LIKE,
	BLF_SKIP_ILIKE,
	BLF_SKIP_HAS_KEY,
	BLF_SKIP_HAS_ANY_KEY,
	BLF_SKIP_HAS_ALL_KEYS
};

/* A bit for each split column.  It is stored, since a family can gain operators after a build. */
typedef uint32 BlfSplitColumns;

#define BLF_MAX_SPLIT_COLUMNS 32

static inline bool
blf_is_split(BlfSplitColumns columns, AttrNumber column)
{
	return column > 0 && column <= BLF_MAX_SPLIT_COLUMNS && (columns >> (column - 1) & 1);
}

/*
 * A split column has many keys, so they are "short": their lower half is zero, and no other
 * key's is.  In an index that has such a column, this bit is set in grams alone.
 */
#define BLF_GRAM_BIT (UINT64CONST(1) << 32)

static inline bool
blf_is_short_key(uint64 key)
{
	return (uint32) key == 0;
}

typedef void (*BlfTakeKey)(uint64 key, void *state);

typedef struct BlfSkipHasher BlfSkipHasher;

/* Calls back with each key of the value.  A key can come more than once. */
typedef void (*BlfExtractKeys)(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state);

/* How the values of one column, or the arguments of one condition, give keys. */
struct BlfSkipHasher
{
	BlfExtractKeys extract;
	BlfSplitColumns split_columns;
	AttrNumber column;
	Oid type; /* InvalidOid under an equality that is not built in */
	Oid collation;
	FmgrInfo function;
	bool is_text;

	/* For an array, the type and the function are those of its elements. */
	bool is_array;
	int16 element_length;
	bool element_by_value;
	char element_alignment;
};

/* The key for a hash of anything but a gram.  A pair has its range in place of the lowest bit. */
static inline uint64
blf_make_key(const BlfSkipHasher *hasher, uint64 hash)
{
	if (hasher->split_columns != 0)
		hash &= ~BLF_GRAM_BIT;
	return blf_is_split(hasher->split_columns, hasher->column) ? hash >> 32 << 32 : hash | 1;
}

/* keys.c: Which keys a column and a condition have. */

/* A hasher for each of the index's columns. */
typedef struct BlfSkipKeys
{
	int ncolumns;
	MemoryContext scratch;
	BlfSkipHasher hashers[FLEXIBLE_ARRAY_MEMBER];
} BlfSkipKeys;

/* For a build: the columns whose operators search within a value. */
extern BlfSplitColumns blf_columns_to_split(Relation index);

/* Raises an error if a column can't be hashed.  Hashers last as the current memory context does. */
extern BlfSkipKeys *blf_skip_keys(Relation index, BlfSplitColumns split_columns);

/* Calls back with the keys of each column of an entry. */
extern void blf_extract_row_keys(BlfSkipKeys *keys, const Datum *values, const bool *isnull,
								 BlfTakeKey take, void *state);

/* What a row's keys must have of those of a condition's argument. */
typedef enum BlfSkipMatch
{
	BLF_MATCH_UNKNOWN, /* keys say nothing about the operator, and there is no hasher */
	BLF_MATCH_ALL,
	BLF_MATCH_ANY
} BlfSkipMatch;

extern BlfSkipMatch blf_skip_argument_hasher(BlfSkipHasher *hasher, Relation index,
											 BlfSplitColumns split_columns, const ScanKeyData *key);

/* text_keys.c: The keys of a text, and of a pattern. */

extern void blf_extract_grams(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state);
extern void blf_extract_like(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state);
extern void blf_extract_ilike(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state);

/* json_keys.c: The keys of a jsonb document, and of a name that it may have. */

extern void blf_extract_paths(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state);
extern void blf_extract_name(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state);

#endif
