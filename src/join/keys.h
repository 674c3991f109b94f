/*
 * keys.h
 *	  Which of a join's conditions a filter can serve, and the hash of their keys.
 *
 * A join filter never outlives its query.  So text is hashed as it is, and not as
 * UTF-8, and hashing can't raise an error for a row that the join would have ignored.
 */
#ifndef BLF_JOIN_KEYS_H
#define BLF_JOIN_KEYS_H

#include "catalog/pg_type.h"
#include "utils/uuid.h"

#include "base/compat.h"
#include "core/hash.h"

/* Is the operator strict, and true only of keys to which blf_hash_join_key() gives one hash? */
extern bool blf_join_filter_serves(Oid equality, Oid collation);

/* Every filter has this hash.  It stands for a key that a scan would have to detoast. */
#define BLF_UNREAD_KEY UINT64CONST(0x9E3779B97F4A7C15)

/* Would blf_hash_join_text() have to fetch or decompress it? */
extern bool blf_join_text_is_toasted(Datum key);

/* Of long text, only the length is hashed. */
extern uint64 blf_hash_join_text(Datum key, uint64 seed);

/* The type is that of the operator's argument.  Each column's hash is the seed of the next. */
BLF_SPECIALIZED uint64
blf_hash_join_key(Datum key, Oid type, uint64 seed)
{
	switch (type)
	{
		case INT2OID:
			return blf_hash_integer(DatumGetInt16(key), seed);
		case INT4OID:
		case DATEOID:
			return blf_hash_integer(DatumGetInt32(key), seed);
		case INT8OID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return blf_hash_integer(DatumGetInt64(key), seed);
		case UUIDOID:
			return blf_hash_bytes(DatumGetUUIDP(key), UUID_LEN, seed);
		default:
			Assert(type == TEXTOID);
			return blf_hash_join_text(key, seed);
	}
}

/* For the probing side.  To detoast a key would cost as much as the join spends on its row. */
BLF_SPECIALIZED uint64
blf_hash_probed_key(Datum key, Oid type, uint64 seed)
{
	if (seed == BLF_UNREAD_KEY || (type == TEXTOID && blf_join_text_is_toasted(key)))
		return BLF_UNREAD_KEY;
	return blf_hash_join_key(key, type, seed);
}

#endif
