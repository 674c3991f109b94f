/*
 * reader.h
 *	  From a SQL argument to a key's hash.
 */
#ifndef BLF_KEYS_READER_H
#define BLF_KEYS_READER_H

#include "catalog/pg_type.h"

#include "base/compat.h"
#include "core/hash.h"
#include "keys/scalar.h"
#include "keys/types.h"

/* What one call site knows about its keys.  It holds no pointers. */
typedef struct BlfKeyReader
{
	Oid type; /* a base type */
	BlfKeyType key_type;

	/* Rows tell their own type, so these describe the latest. */
	uint64 row_identifier;
	BlfRowLayout row;

	bool has_warned; /* of a digest in bare hex */
} BlfKeyReader;

/* The fields of a row key.  Any other key is its own only field. */
typedef struct BlfKeyFields
{
	int count;
	Datum values[BLF_MAX_KEY_FIELDS];
	bool isnull[BLF_MAX_KEY_FIELDS];
	BlfRowLayout layout;
} BlfKeyFields;

extern void blf_key_reader_init(BlfKeyReader *reader, Oid type, Oid collation);

/*
 * The canonical bytes of a key, as one of a filter's keys.  Raises an error for
 * a key that can't be.  If the filter's key type is not known yet, it is set.
 */
extern void blf_key_bytes(BlfKeyReader *reader, Datum key, BlfKeyType *key_type,
						  BlfKeyBytes *result);

/* The key must be known to fit the key type. */
extern void blf_split_key(BlfKeyReader *reader, Datum key, const BlfKeyType *key_type,
						  BlfKeyFields *result);

extern uint64 blf_hash_any_key(BlfKeyReader *reader, Datum key, const BlfKeyType *key_type,
							   uint64 seed);

/* The hash of a row with these fields, which have the layout's types. */
extern uint64 blf_hash_fields(const Datum *values, const bool *isnull, const BlfRowLayout *layout,
							  const BlfKeyType *key_type, uint64 seed);

/* Are the keys scalars of the filter's own family, which it can't refuse? */
static inline bool
blf_keys_need_no_parsing(const BlfKeyReader *reader, const BlfKeyType *key_type)
{
	return key_type->family == reader->key_type.family && key_type->family != BLF_FAMILY_ROW;
}

static inline bool
blf_keys_are_integers(const BlfKeyReader *reader, const BlfKeyType *key_type)
{
	return key_type->family == BLF_FAMILY_NUMBER &&
		   (reader->type == INT8OID || reader->type == INT4OID);
}

/* The hash of blf_key_bytes(), but this leaves the key type as it is. */
BLF_SPECIALIZED uint64
blf_hash_key(BlfKeyReader *reader, Datum key, const BlfKeyType *key_type, uint64 seed)
{
	if (blf_keys_are_integers(reader, key_type))
		return blf_hash_integer(reader->type == INT8OID ? DatumGetInt64(key) : DatumGetInt32(key),
								seed);
	return blf_hash_any_key(reader, key, key_type, seed);
}

/* For a key that is being added: sets the key type, if this is the filter's first. */
BLF_SPECIALIZED uint64
blf_hash_new_key(BlfKeyReader *reader, Datum key, BlfKeyType *key_type, uint64 seed)
{
	uint64 hash = blf_hash_key(reader, key, key_type, seed);

	blf_key_type_learn(key_type, &reader->key_type);
	return hash;
}

#endif
