/*
 * hashed_key.c
 *	  The type bloom_key, which X_agg_distributed takes in place of a key.
 *
 * Citus splits an aggregate only if its arguments have exact types.  An overload
 * for text would take citext too, through its implicit cast, and would not see the
 * collation on a worker.  So each type that can be a key has an implicit cast to
 * bloom_key instead.  Casts don't chain, so no other type gets in, and the cast's
 * function sees the key's own type and collation, as X_agg does.
 */
#include "postgres.h"

#include "base/function.h"
#include "keys/reader.h"
#include "values/values.h"

#define TEXT_PREFIX "bloom_key:"

StaticAssertDecl(sizeof(BlfHashedKey) == 16, "must match the type's INTERNALLENGTH");

static BlfKeyReader *
get_reader(FunctionCallInfo fcinfo)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	BlfKeyReader *reader = flinfo->fn_extra;

	if (reader)
		return reader;
	reader = MemoryContextAlloc(flinfo->fn_mcxt, sizeof(BlfKeyReader));
	blf_key_reader_init(reader, get_fn_expr_argtype(flinfo, 0), PG_GET_COLLATION());
	if (reader->key_type.family == BLF_FAMILY_ROW)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a row cannot be the key of a distributed aggregate"),
				errhint("Use cbf_agg, bf_agg or cf_agg."));
	flinfo->fn_extra = reader;
	return reader;
}

BLF_FUNCTION(blf_to_hashed_key)
{
	BlfKeyReader *reader = get_reader(fcinfo);
	BlfHashedKey *key = palloc(sizeof(BlfHashedKey));

	*key = (BlfHashedKey){.family = reader->key_type.family, .is_null = PG_ARGISNULL(0)};
	if (!key->is_null)
		key->hash = blf_hash_key(reader, PG_GETARG_DATUM(0), &reader->key_type, 0);
	PG_RETURN_POINTER(key);
}

static char *
key_to_text(const BlfHashedKey *key)
{
	if (key->is_null)
		return psprintf(TEXT_PREFIX "%u:null", key->family);
	return psprintf(TEXT_PREFIX "%u:%016llx", key->family, (unsigned long long) key->hash);
}

BLF_FUNCTION(blf_hashed_key_out)
{
	PG_RETURN_CSTRING(key_to_text((BlfHashedKey *) PG_GETARG_POINTER(0)));
}

/* Accepts only what key_to_text() writes. */
static bool
key_from_text(BlfHashedKey *key, const char *text)
{
	char *rest;

	if (strncmp(text, TEXT_PREFIX, strlen(TEXT_PREFIX)) != 0)
		return false;
	key->family = (uint32) strtoul(text + strlen(TEXT_PREFIX), &rest, 10);
	if (!blf_is_scalar_family(key->family) || *rest != ':')
		return false;
	key->is_null = strcmp(rest, ":null") == 0;
	key->hash = key->is_null ? 0 : strtoull(rest + 1, NULL, 16);
	return strcmp(text, key_to_text(key)) == 0;
}

/* Citus sends a constant key this way.  An untyped literal or parameter ends up here too. */
BLF_FUNCTION(blf_hashed_key_in)
{
	BlfHashedKey *key = palloc(sizeof(BlfHashedKey));

	if (!key_from_text(key, PG_GETARG_CSTRING(0)))
		ereturn(fcinfo->context, (Datum) 0, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("the key of a distributed aggregate must have a type"),
				errhint("Cast the key, as in 'abc'::text or $1::bigint."));
	PG_RETURN_POINTER(key);
}
