/*
 * json_keys.c
 *	  The keys of a jsonb document, and of a name that it may have.
 *
 * Each scalar gives a key, together with the names of the members that lead to it.  Arrays
 * are no part of that path, since @> ignores positions, and lets an array contain a lone
 * scalar.  So a document has every key of one that it contains.
 *
 * The ? operators treat the names of a top-level object as they do the strings of a
 * top-level array, so such a name has the key of such a string.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/jsonb.h"

#include "base/compat.h"
#include "core/hash.h"
#include "index/skip/keys.h"

/* Numbers are hashed as for a hash index, which gives 1.0 the hash of 1. */
static uint64
hash_scalar(const JsonbValue *scalar, uint64 path)
{
	switch (scalar->type)
	{
		case jbvString:
			return blf_hash_bytes(scalar->val.string.val, scalar->val.string.len, path);
		case jbvNumeric:
			return blf_hash_integer(
				DatumGetInt64(DirectFunctionCall2(
					hash_numeric_extended, NumericGetDatum(scalar->val.numeric), Int64GetDatum(0))),
				path);
		case jbvBool:
			return blf_hash_integer(scalar->val.boolean ? 't' : 'f', path);
		case jbvNull:
			return blf_hash_integer('n', path);
		default:
			elog(ERROR, "unexpected jsonb value type %d", (int) scalar->type);
	}
}

/* This doesn't recurse, so no document is nested too deeply. */
void
blf_extract_paths(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	JsonbIterator *iterator = JsonbIteratorInit(&DatumGetJsonbP(value)->root);
	size_t room = 8;
	uint64 *enclosing = palloc(room * sizeof(uint64)); /* the path of each open container */
	size_t depth = 0;
	uint64 path = hasher->column; /* of the next value */
	JsonbIteratorToken token;
	JsonbValue item;

	while ((token = JsonbIteratorNext(&iterator, &item, false)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		switch (token)
		{
			case WJB_BEGIN_ARRAY:
			case WJB_BEGIN_OBJECT:
				if (depth == room)
					enclosing = repalloc(enclosing, (room *= 2) * sizeof(uint64));
				enclosing[depth++] = path;
				break;
			case WJB_END_ARRAY:
			case WJB_END_OBJECT:
				Assert(depth > 0);
				if (--depth > 0)
					path = enclosing[depth - 1];
				break;
			case WJB_KEY:
				path = hash_scalar(&item, enclosing[depth - 1]);
				if (depth == 1)
					take(blf_make_key(hasher, path), state);
				break;
			default:
				take(blf_make_key(hasher, hash_scalar(&item, path)), state);
		}
	}
}

void
blf_extract_name(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	const text *name = DatumGetTextPP(value);

	take(blf_make_key(hasher,
					  blf_hash_bytes(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name), hasher->column)),
		 state);
}
