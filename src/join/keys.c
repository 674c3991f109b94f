/*
 * keys.c
 *	  Which of a join's conditions a filter can serve, and the hash of their keys.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "join/keys.h"

/* Longer text may be compressed or out of line.  Reading it would cost more than a filter saves. */
#define MAX_TEXT_BYTES 512

static bool
is_integer(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

/* Anyone can make an operator for other types out of these functions, so the types count too. */
bool
blf_join_filter_serves(Oid equality, Oid collation)
{
	Oid left;
	Oid right;

	op_input_types(equality, &left, &right);
	switch (get_opcode(equality))
	{
		case F_INT2EQ:
		case F_INT24EQ:
		case F_INT28EQ:
		case F_INT4EQ:
		case F_INT42EQ:
		case F_INT48EQ:
		case F_INT8EQ:
		case F_INT82EQ:
		case F_INT84EQ:
			return is_integer(left) && is_integer(right);
		case F_DATE_EQ:
			return left == DATEOID && right == DATEOID;
		case F_TIMESTAMP_EQ:
			return left == TIMESTAMPOID && right == TIMESTAMPOID;
		case F_TIMESTAMPTZ_EQ:
			return left == TIMESTAMPTZOID && right == TIMESTAMPTZOID;
		case F_UUID_EQ:
			return left == UUIDOID && right == UUIDOID;
		case F_TEXTEQ:
			return left == TEXTOID && right == TEXTOID && OidIsValid(collation) &&
				   get_collation_isdeterministic(collation);
		default:
			return false;
	}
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
