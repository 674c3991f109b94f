/*
 * keys.h
 *	  From the values in a skip index, and those that a query looks for, to hashes.
 *
 * Values are hashed with the functions that PostgreSQL pairs with the equality operator
 * for hash joins and hash indexes.  So whatever the operator calls equal, under whatever
 * collation, has one hash, and has the same one after pg_upgrade.
 */
#ifndef BLF_INDEX_SKIP_KEYS_H
#define BLF_INDEX_SKIP_KEYS_H

#include "access/skey.h"
#include "fmgr.h"
#include "utils/relcache.h"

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

/*
 * One for each of the index's columns, or an error if one can't be hashed.
 * Hashers last as the current memory context does.
 */
extern BlfSkipHasher *blf_skip_hashers(Relation index);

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
extern void blf_skip_hash_row(Relation index, BlfSkipHasher *hashers, const Datum *values,
							  const bool *isnull, BlfTakeHash take, void *state);

#endif
