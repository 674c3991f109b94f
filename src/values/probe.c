/*
 * probe.c
 *	  SQL functions that look keys up in a filter.
 */
#include "postgres.h"

#include "access/transam.h"

#include "datum/cache.h"
#include "datum/datum.h"
#include "keys/encoding.h"
#include "keys/readings.h"
#include "values/values.h"

typedef struct ProbeSite
{
	BlfCache cache;
	BlfArrayReader keys; /* for single keys, only its element is used */
	size_t sweep;
} ProbeSite;

typedef struct Answers
{
	ArrayType *keys;
	bool *found; /* for the keys that are not NULL */
	size_t count;
} Answers;

static pg_noinline ProbeSite *
make_site(FunctionCallInfo fcinfo, int filter_argument, BlfNeed need, bool is_array)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	ProbeSite *site = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(ProbeSite));
	Oid type = get_fn_expr_argtype(flinfo, 1 - filter_argument);

	if (is_array)
		blf_array_reader_init(&site->keys, type, PG_GET_COLLATION());
	else
		blf_key_reader_init(&site->keys.element, type, PG_GET_COLLATION());
	blf_cache_init_for_call(&site->cache, need, flinfo, filter_argument);
	flinfo->fn_extra = site;
	return site;
}

BLF_SPECIALIZED uint64
probe_hash(const BlfFilter *filter, uint64 hash, BlfNeed need)
{
	return need == BLF_NEED_COUNTS ? blf_count(filter, hash) : blf_contains(filter, hash);
}

/* The highest answer for any reading of the key. */
static pg_noinline uint64
probe_readings(const BlfFilter *filter, ProbeSite *site, Datum key, uint64 hash, BlfNeed need)
{
	BlfBatch batch = {.reader = &site->keys, .key = key, .count = 1};
	BlfReadings others = blf_other_readings(&batch, &filter->key_type, filter->shape.seed, 0);
	uint64 highest = probe_hash(filter, hash, need);

	for (size_t i = 0; i < others.count; i++)
	{
		uint64 answer = probe_hash(filter, others.hashes[i], need);

		highest = Max(highest, answer);
	}
	return highest;
}

BLF_SPECIALIZED uint64
probe(FunctionCallInfo fcinfo, int filter_argument, BlfNeed need)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;
	Datum key = PG_GETARG_DATUM(1 - filter_argument);
	const BlfFilter *filter;
	uint64 hash;

	if (unlikely(!site))
		site = make_site(fcinfo, filter_argument, need, false);
	filter = blf_cache_open(&site->cache, PG_GETARG_DATUM(filter_argument), 1);
	blf_keep_warm(filter, &site->sweep);
	if (unlikely(blf_is_foreign(filter)))
		return blf_foreign_contains_key(filter, &site->keys.element, key);

	hash = blf_hash_key(&site->keys.element, key, &filter->key_type, filter->shape.seed);
	if (unlikely(blf_may_be_bare_hex(&site->keys.element, &filter->key_type)))
		return probe_readings(filter, site, key, hash, need);
	return probe_hash(filter, hash, need);
}

BLF_FUNCTION(blf_value_contains)
{
	PG_RETURN_BOOL(probe(fcinfo, 0, BLF_NEED_MEMBERSHIP));
}

BLF_FUNCTION(blf_value_contained)
{
	PG_RETURN_BOOL(probe(fcinfo, 1, BLF_NEED_MEMBERSHIP));
}

PGFunction
blf_address_of(Oid function)
{
	FmgrInfo info = {0};

	if (function >= FirstNormalObjectId)
		fmgr_info(function, &info);
	return info.fn_addr;
}

int
blf_filter_argument_of(Oid function)
{
	PGFunction address = blf_address_of(function);

	return address == blf_value_contains ? 0 : address == blf_value_contained ? 1 : -1;
}

BLF_FUNCTION(blf_value_count)
{
	PG_RETURN_INT64((int64) probe(fcinfo, 0, BLF_NEED_COUNTS));
}

static Answers
probe_array(FunctionCallInfo fcinfo)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra ? fcinfo->flinfo->fn_extra
											   : make_site(fcinfo, 0, BLF_NEED_MEMBERSHIP, true);
	ArrayType *keys = blf_read_array(&site->keys, PG_GETARG_DATUM(1));
	size_t count = blf_array_key_count(keys);
	const BlfFilter *filter = blf_cache_open(&site->cache, PG_GETARG_DATUM(0), count);
	Answers answers = {keys, palloc(count * sizeof(bool)), count};

	if (blf_is_foreign(filter))
	{
		BlfKeyCursor cursor;

		blf_start_keys(&cursor, &site->keys, keys);
		for (size_t i = 0; blf_next_key(&cursor); i++)
			answers.found[i] = blf_foreign_contains_key(filter, &site->keys.element, cursor.key);
	}
	else
	{
		BlfKeyType key_type = filter->key_type;
		uint64 *hashes = blf_hash_keys(&site->keys, keys, &key_type, filter->shape.seed);
		BlfBatch batch = {.reader = &site->keys, .array = keys, .count = count};
		BlfReadings others = blf_other_readings(&batch, &key_type, filter->shape.seed, 0);

		blf_contains_many(filter, hashes, count, answers.found);
		for (size_t i = 0; i < others.count; i++)
		{
			answers.found[others.keys[i]] |= blf_contains(filter, others.hashes[i]);
			blf_poll_sometimes(i);
		}
		pfree(hashes);
	}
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

	return blf_decide_by(fcinfo, answers.keys, answers.found, decisive);
}

BLF_FUNCTION(blf_value_contains_any)
{
	return decide_by(fcinfo, true);
}

BLF_FUNCTION(blf_value_contains_all)
{
	return decide_by(fcinfo, false);
}

ListCell *
blf_probed_filter(Node *node)
{
	PGFunction address = blf_address_of(blf_called_function(node));

	if (address == blf_value_contained)
		return list_second_cell(blf_call_arguments(node));
	if (address == blf_value_contains || address == blf_value_count ||
		address == blf_value_contains_each || address == blf_value_contains_any ||
		address == blf_value_contains_all)
		return list_head(blf_call_arguments(node));
	return NULL;
}
