/*
 * probe.c
 *	  SQL functions that look keys up in a filter.
 */
#include "postgres.h"

#include "keys/array.h"
#include "values/cache.h"

typedef struct ProbeSite
{
	BlfCache cache;
	BlfKeyReader keys;
	size_t sweep;
} ProbeSite;

typedef struct ArrayProbeSite
{
	BlfCache cache;
	BlfArrayReader keys;
} ArrayProbeSite;

typedef struct Answers
{
	ArrayType *keys;
	bool *found; /* for the keys that are not NULL */
	size_t count;
} Answers;

static pg_noinline ProbeSite *
make_site(FunctionCallInfo fcinfo, int filter_argument, BlfNeed need)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	ProbeSite *site = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(ProbeSite));

	blf_key_reader_init(&site->keys, get_fn_expr_argtype(flinfo, 1 - filter_argument),
						PG_GET_COLLATION());
	blf_cache_init(&site->cache, flinfo, filter_argument, need);
	flinfo->fn_extra = site;
	return site;
}

BLF_SPECIALIZED const BlfFilter *
open_probe(FunctionCallInfo fcinfo, int filter_argument, BlfNeed need, uint64 *hash)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;
	const BlfFilter *filter;

	if (unlikely(!site))
		site = make_site(fcinfo, filter_argument, need);
	filter = blf_cache_open(&site->cache, PG_GETARG_DATUM(filter_argument), 1);
	blf_keep_warm(filter, &site->sweep);
	*hash = blf_hash_key(&site->keys, PG_GETARG_DATUM(1 - filter_argument), &filter->key_type,
						 filter->shape.seed);
	return filter;
}

BLF_SPECIALIZED bool
contains(FunctionCallInfo fcinfo, int filter_argument)
{
	uint64 hash;
	const BlfFilter *filter = open_probe(fcinfo, filter_argument, BLF_NEED_MEMBERSHIP, &hash);

	return blf_contains(filter, hash);
}

BLF_FUNCTION(blf_value_contains)
{
	PG_RETURN_BOOL(contains(fcinfo, 0));
}

BLF_FUNCTION(blf_value_contained)
{
	PG_RETURN_BOOL(contains(fcinfo, 1));
}

BLF_FUNCTION(blf_value_count)
{
	uint64 hash;
	const BlfFilter *filter = open_probe(fcinfo, 0, BLF_NEED_COUNTS, &hash);

	PG_RETURN_INT64((int64) blf_count(filter, hash));
}

static ArrayProbeSite *
array_site(FunctionCallInfo fcinfo)
{
	FmgrInfo *flinfo = fcinfo->flinfo;

	if (!flinfo->fn_extra)
	{
		ArrayProbeSite *site = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(ArrayProbeSite));

		blf_array_reader_init(&site->keys, get_fn_expr_argtype(flinfo, 1), PG_GET_COLLATION());
		blf_cache_init(&site->cache, flinfo, 0, BLF_NEED_MEMBERSHIP);
		flinfo->fn_extra = site;
	}
	return flinfo->fn_extra;
}

static Answers
probe_array(FunctionCallInfo fcinfo)
{
	ArrayProbeSite *site = array_site(fcinfo);
	ArrayType *keys = blf_read_array(&site->keys, PG_GETARG_DATUM(1));
	size_t count = blf_array_key_count(keys);
	const BlfFilter *filter = blf_cache_open(&site->cache, PG_GETARG_DATUM(0), count);
	BlfKeyType key_type = filter->key_type;
	uint64 *hashes = blf_hash_keys(&site->keys, keys, &key_type, filter->shape.seed);
	Answers answers = {keys, palloc(count * sizeof(bool)), count};

	blf_contains_many(filter, hashes, count, answers.found);
	pfree(hashes);
	return answers;
}

BLF_FUNCTION(blf_value_contains_each)
{
	Answers answers = probe_array(fcinfo);

	PG_RETURN_ARRAYTYPE_P(blf_answers_like(answers.keys, answers.found));
}

/* As with ANY and ALL, a NULL key makes the result NULL unless another key decides it. */
static Datum
decide_by(FunctionCallInfo fcinfo, bool decisive)
{
	Answers answers = probe_array(fcinfo);

	if (memchr(answers.found, decisive, answers.count))
		PG_RETURN_BOOL(decisive);
	if (array_contains_nulls(answers.keys))
		PG_RETURN_NULL();
	PG_RETURN_BOOL(!decisive);
}

BLF_FUNCTION(blf_value_contains_any)
{
	return decide_by(fcinfo, true);
}

BLF_FUNCTION(blf_value_contains_all)
{
	return decide_by(fcinfo, false);
}
