/*
 * array.c
 *	  Arguments that hold many keys.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "core/host.h"
#include "keys/array.h"

/* How many keys' conversions may pile up before their memory is released. */
#define KEYS_PER_RESET 256

void
blf_array_reader_init(BlfArrayReader *reader, Oid type, Oid collation)
{
	Oid base_type = getBaseType(type);
	Oid element_type = get_element_type(base_type);

	reader->literal_type = InvalidOid;
	if (base_type == TEXTOID || base_type == VARCHAROID || base_type == BPCHAROID)
	{
		reader->literal_type = base_type;
		element_type = TEXTOID;
	}
	else if (!OidIsValid(element_type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("keys must be an array, not type %s", format_type_be(type)),
				errhint("Write ARRAY[key], or use the function for a single key."));

	/* An element that can't be a key needs other advice than the reader's. */
	(void) blf_family_of(getBaseType(element_type), collation, BLF_PLACE_KEYS);
	blf_key_reader_init(&reader->element, element_type, collation);
	get_typlenbyvalalign(element_type, &reader->element_length, &reader->element_by_value,
						 &reader->element_align);
}

/* The call has no collation if the key's conflicts with that of a filter's name. */
static Oid
key_collation(FunctionCallInfo fcinfo)
{
	Node *call = fcinfo->flinfo->fn_expr;

	if (call && IsA(call, FuncExpr))
		return exprCollation(lsecond(((FuncExpr *) call)->args));
	return PG_GET_COLLATION();
}

BlfArrayReader *
blf_keys_argument_reader(FunctionCallInfo fcinfo, bool is_array)
{
	FmgrInfo *flinfo = fcinfo->flinfo;

	if (!flinfo->fn_extra)
	{
		BlfArrayReader *reader = MemoryContextAlloc(flinfo->fn_mcxt, sizeof(BlfArrayReader));
		Oid type = get_fn_expr_argtype(flinfo, 1);

		if (is_array)
			blf_array_reader_init(reader, type, key_collation(fcinfo));
		else
			blf_key_reader_init(&reader->element, type, key_collation(fcinfo));
		flinfo->fn_extra = reader;
	}
	return flinfo->fn_extra;
}

/* Immutable functions must not follow the array_nulls setting. */
static Datum
parse_array(char *literal)
{
	bool setting = Array_nulls;
	Datum array;

	Array_nulls = true;
	PG_TRY();
	{
		array = OidInputFunctionCall(F_ARRAY_IN, literal, TEXTOID, -1);
	}
	PG_FINALLY();
	{
		Array_nulls = setting;
	}
	PG_END_TRY();
	return array;
}

ArrayType *
blf_read_array(const BlfArrayReader *reader, Datum argument)
{
	if (OidIsValid(reader->literal_type))
		argument = parse_array(blf_key_cstring(argument, reader->literal_type));
	return DatumGetArrayTypeP(argument);
}

static int
array_length_of(ArrayType *array)
{
	return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

size_t
blf_array_key_count(ArrayType *keys)
{
	const uint8 *present = ARR_NULLBITMAP(keys);
	int length = array_length_of(keys);
	size_t count = 0;

	if (!present)
		return length;
	for (int i = 0; i < length; i++)
		count += (present[i / 8] >> (i % 8)) & 1;
	return count;
}

void
blf_start_keys(BlfKeyCursor *cursor, BlfArrayReader *reader, ArrayType *keys)
{
	cursor->reader = reader;
	cursor->length = array_length_of(keys);
	cursor->next = 0;
	blf_array_iter_setup(&cursor->iterator, (AnyArrayType *) keys, reader->element_length,
						 reader->element_by_value, reader->element_align);
	cursor->key_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter keys", ALLOCSET_DEFAULT_SIZES);
	cursor->outer_context = MemoryContextSwitchTo(cursor->key_context);
}

bool
blf_next_key(BlfKeyCursor *cursor)
{
	while (cursor->next < cursor->length)
	{
		bool isnull;

		if (cursor->next % KEYS_PER_RESET == 0)
		{
			CHECK_FOR_INTERRUPTS();
			MemoryContextReset(cursor->key_context);
		}
		cursor->key = blf_array_iter_next(
			&cursor->iterator, &isnull, cursor->next++, cursor->reader->element_length,
			cursor->reader->element_by_value, cursor->reader->element_align);
		if (!isnull)
			return true;
	}
	MemoryContextSwitchTo(cursor->outer_context);
	MemoryContextDelete(cursor->key_context);
	return false;
}

/* Integers lie side by side, with no gaps for NULLs, and need no cursor. */
static void
hash_integers(const void *data, size_t count, bool are_wide, uint64 seed, uint64 *hashes)
{
	for (size_t i = 0; i < count; i++)
	{
		hashes[i] = blf_hash_integer(
			are_wide ? ((const int64 *) data)[i] : ((const int32 *) data)[i], seed);
		blf_poll_sometimes(i);
	}
}

uint64 *
blf_hash_keys(BlfArrayReader *reader, ArrayType *keys, BlfKeyType *key_type, uint64 seed)
{
	size_t count = blf_array_key_count(keys);
	uint64 *hashes = palloc(count * sizeof(uint64));
	BlfKeyCursor cursor;

	if (blf_keys_are_integers(&reader->element, key_type))
	{
		hash_integers(ARR_DATA_PTR(keys), count, reader->element.type == INT8OID, seed, hashes);
		return hashes;
	}
	blf_start_keys(&cursor, reader, keys);
	for (size_t i = 0; blf_next_key(&cursor); i++)
		hashes[i] = blf_hash_new_key(&reader->element, cursor.key, key_type, seed);
	return hashes;
}

/* An array stores no data for its NULLs, so the answers are its data as they stand. */
ArrayType *
blf_answers_like(ArrayType *keys, const bool *answers)
{
	size_t header_bytes = ARR_DATA_OFFSET(keys);
	size_t count = blf_array_key_count(keys);
	ArrayType *result = palloc(header_bytes + count * sizeof(bool));

	memcpy(result, keys, header_bytes);
	SET_VARSIZE(result, header_bytes + count * sizeof(bool));
	ARR_ELEMTYPE(result) = BOOLOID;
	memcpy(ARR_DATA_PTR(result), answers, count * sizeof(bool));
	return result;
}

Datum
blf_decide_by(FunctionCallInfo fcinfo, ArrayType *keys, const bool *answers, bool decisive)
{
	if (memchr(answers, decisive, blf_array_key_count(keys)))
		PG_RETURN_BOOL(decisive);
	if (array_contains_nulls(keys))
		PG_RETURN_NULL();
	PG_RETURN_BOOL(!decisive);
}
