/*
 * modify.c
 *	  SQL functions that make filters, and add and remove keys.
 *
 * Adding or removing one key either succeeds or leaves the filter as it was,
 * which is what lets PL/pgSQL hand us its variable to change in place.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/function.h"
#include "core/estimate.h"
#include "core/kinds.h"
#include "datum/cache.h"
#include "datum/datum.h"
#include "keys/encoding.h"
#include "keys/readings.h"

static Datum
make_empty(FunctionCallInfo fcinfo, BlfKind kind)
{
	BlfKeyType key_type;
	BlfShape shape = blf_read_shape(kind, fcinfo->args, &key_type);
	BlfFilter filter;

	if (kind == BLF_PLAIN)
		blf_read_format_options(&shape, &key_type, fcinfo->args[5], fcinfo->args[6]);
	blf_create(&filter, &shape, blf_current_arena());
	blf_key_type_learn(&filter.key_type, &key_type);
	return blf_filter_get_datum(&filter);
}

BLF_FUNCTION_FOR_EACH_KIND(empty, make_empty);

BLF_FUNCTION(blf_value_clear)
{
	BlfFilter filter;

	blf_create_like(&filter, blf_first_argument_head(fcinfo), blf_current_arena());
	return blf_filter_get_datum(&filter);
}

static BlfArrayReader *
array_reader(FunctionCallInfo fcinfo)
{
	return blf_keys_argument_reader(fcinfo, true);
}

/* The key array, or NULL if it holds no key. */
static ArrayType *
keys_argument(FunctionCallInfo fcinfo)
{
	ArrayType *keys;

	if (PG_ARGISNULL(1))
		return NULL;
	keys = blf_read_array(array_reader(fcinfo), PG_GETARG_DATUM(1));
	return blf_array_key_count(keys) > 0 ? keys : NULL;
}

static void
add_key(BlfFilter *filter, BlfKeyReader *reader, Datum key)
{
	if (blf_is_foreign(filter))
	{
		BlfDigest digest = blf_digest_new_key(reader, key, &filter->shape);

		blf_foreign_add(filter, &digest);
	}
	else
		blf_add(filter, blf_hash_new_key(reader, key, &filter->key_type, filter->shape.seed));
}

static void
add_keys(BlfFilter *filter, BlfArrayReader *reader, ArrayType *keys)
{
	if (blf_is_foreign(filter))
	{
		BlfKeyCursor cursor;

		blf_start_keys(&cursor, reader, keys);
		while (blf_next_key(&cursor))
			add_key(filter, &reader->element, cursor.key);
	}
	else
		blf_add_many(filter, blf_hash_keys(reader, keys, &filter->key_type, filter->shape.seed),
					 blf_array_key_count(keys));
}

/* Adds the keys of the array or, without one, the single key of the call. */
static Datum
add_to_argument(FunctionCallInfo fcinfo, ArrayType *keys)
{
	BlfBatch batch = {.array = keys, .key = PG_GETARG_DATUM(1)};
	BlfExpanded *expanded;
	BlfFilter *filter;
	bool was_overfilled;

	/* Returning NULL would drop the key without a word. */
	if (PG_ARGISNULL(0))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("cannot add a key to a NULL filter"),
				errhint("Start from an empty filter, as in coalesce(f, %s_empty(1e6)).",
						format_type_be(get_fn_expr_rettype(fcinfo->flinfo))));

	expanded = blf_argument_to_modify(fcinfo);
	filter = &expanded->filter;
	was_overfilled = blf_is_overfilled(filter);
	batch.reader = blf_keys_argument_reader(fcinfo, keys != NULL);
	if (keys)
		add_keys(filter, batch.reader, keys);
	else
		add_key(filter, &batch.reader->element, batch.key);
	blf_settle(filter);
	blf_warn_of_hex_digests(&batch, &filter->key_type);
	blf_check_size(blf_stored_size(filter));
	if (!was_overfilled)
		blf_warn_if_overfilled(filter);
	return blf_return_modified(fcinfo, expanded);
}

BLF_FUNCTION(blf_value_add)
{
	return PG_ARGISNULL(1) ? blf_return_unmodified(fcinfo) : add_to_argument(fcinfo, NULL);
}

BLF_FUNCTION(blf_value_add_all)
{
	ArrayType *keys = keys_argument(fcinfo);

	return keys ? add_to_argument(fcinfo, keys) : blf_return_unmodified(fcinfo);
}

/* Drops the hashes of the keys that test true under another reading, and counts the rest. */
static size_t
keep_removable(const BlfFilter *filter, const BlfBatch *batch, uint64 *hashes)
{
	BlfReadings others = blf_other_readings(batch, &filter->key_type, filter->shape.seed, 0);
	bool *is_ambiguous;
	size_t left;

	if (others.count == 0)
		return batch->count;
	is_ambiguous = palloc0(batch->count * sizeof(bool));
	for (size_t i = 0; i < others.count; i++)
	{
		is_ambiguous[others.keys[i]] |= blf_contains(filter, others.hashes[i]);
		blf_poll_sometimes(i);
	}
	left = blf_drop_ambiguous(hashes, batch->count, is_ambiguous);
	if (left < batch->count)
		blf_warn_of_kept_keys();
	return left;
}

BLF_FUNCTION(blf_value_remove)
{
	BlfExpanded *expanded;
	BlfFilter *filter;
	BlfBatch batch;
	uint64 hash;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return blf_return_unmodified(fcinfo);

	expanded = blf_argument_to_modify(fcinfo);
	filter = &expanded->filter;
	batch = blf_read_batch(fcinfo, false);
	hash = blf_hash_key(&batch.reader->element, batch.key, &filter->key_type, filter->shape.seed);
	if (keep_removable(filter, &batch, &hash) > 0)
		blf_remove(filter, hash);
	blf_settle(filter);
	return blf_return_modified(fcinfo, expanded);
}

BLF_FUNCTION(blf_value_remove_all)
{
	ArrayType *keys = keys_argument(fcinfo);
	BlfExpanded *expanded;
	BlfFilter *filter;
	BlfKeyType key_type;
	BlfBatch batch;
	uint64 *hashes;

	if (PG_ARGISNULL(0) || !keys)
		return blf_return_unmodified(fcinfo);

	expanded = blf_argument_to_modify(fcinfo);
	filter = &expanded->filter;
	key_type = filter->key_type;
	batch = (BlfBatch){
		.reader = array_reader(fcinfo), .array = keys, .count = blf_array_key_count(keys)};
	hashes = blf_hash_batch(&batch, &key_type, filter->shape.seed);
	blf_remove_many(filter, hashes, keep_removable(filter, &batch, hashes));
	blf_settle(filter);
	return blf_return_modified(fcinfo, expanded);
}
