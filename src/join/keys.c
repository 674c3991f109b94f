/*
 * keys.c
 *	  Which of a join's conditions a filter can serve, and the hash of their keys.
 */
#include "postgres.h"

#include "access/detoast.h"

#include "join/keys.h"
#include "keys/operators.h"

/* Longer text may be compressed or out of line.  Reading it would cost more than a filter saves. */
#define MAX_TEXT_BYTES 512

/* The types are those that blf_hash_join_key() knows. */
bool
blf_join_filter_serves(Oid equality, Oid collation)
{
	BlfOperator test = blf_examine_operator(equality, collation);
	Oid type = test.left_type;

	if (type == TEXTOID)
		return test.agrees_with_keys && test.right_type == TEXTOID && OidIsValid(collation);
	return test.agrees_with_keys &&
		   (type == INT2OID || type == INT4OID || type == INT8OID || type == DATEOID ||
			type == TIMESTAMPOID || type == TIMESTAMPTZOID || type == UUIDOID);
}

bool
blf_join_text_is_toasted(Datum key)
{
	Pointer value = DatumGetPointer(key);

	return (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value)) &&
		   toast_raw_datum_size(key) - VARHDRSZ <= MAX_TEXT_BYTES;
}

uint64
blf_hash_join_text(Datum key, uint64 seed)
{
	Size bytes = toast_raw_datum_size(key) - VARHDRSZ;
	text *plain;
	uint64 hash;

	if (bytes > MAX_TEXT_BYTES)
		return blf_hash_integer((int64) bytes, seed);
	plain = DatumGetTextPP(key);
	hash = blf_hash_bytes(VARDATA_ANY(plain), bytes, seed);
	if (PointerGetDatum(plain) != key)
		pfree(plain);
	return hash;
}
