/*
 * write.c
 *	  SQL functions that change a named filter.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/tablecmds.h"
#include "common/shortest_dec.h"
#include "miscadmin.h"

#include "base/base.h"
#include "datum/datum.h"
#include "keys/readings.h"
#include "named/named.h"
#include "relation/relation.h"

#define TO_ADD (ACL_SELECT | ACL_INSERT | ACL_UPDATE)
#define TO_REMOVE (ACL_SELECT | ACL_UPDATE)

/* A NULL name is an error, since returning NULL would drop the keys without a word. */
static text *
name_argument(FunctionCallInfo fcinfo)
{
	return DatumGetTextPP(blf_required(fcinfo->args[0], "filter"));
}

/* Which keys test true under another reading than the usual one.  NULL if none has another. */
static bool *
find_ambiguous(BlfShared *shared, const BlfBatch *batch, const BlfKeyType *key_type)
{
	BlfReadings others = blf_other_readings(batch, key_type, shared->model.shape.seed, 0);
	int64 *lowest;
	bool *is_ambiguous;

	if (others.count == 0)
		return NULL;
	lowest = palloc(others.count * sizeof(int64));
	is_ambiguous = palloc0(batch->count * sizeof(bool));
	shared->methods->probe(shared, others.hashes, others.count, lowest);
	for (size_t i = 0; i < others.count; i++)
		is_ambiguous[others.keys[i]] |= lowest[i] > 0;
	return is_ambiguous;
}

/* A key that is present under another reading is not new, and is not safe to remove. */
static bool *
change_batch(BlfNamed *named, BlfAction action, const BlfBatch *batch)
{
	BlfKeyType key_type = named->shared.model.key_type;
	uint64 *hashes = blf_hash_batch(batch, &key_type, named->shared.model.shape.seed);
	bool *is_ambiguous = find_ambiguous(&named->shared, batch, &key_type);
	bool skips = is_ambiguous && action == BLF_REMOVE;
	size_t count = skips ? blf_drop_ambiguous(hashes, batch->count, is_ambiguous) : batch->count;
	bool *changed = palloc(count * sizeof(bool));
	bool *answers;

	/* The filter then has a key type, so this happens only once. */
	if (!blf_named_change(named, action, &key_type, hashes, count, changed))
		return change_batch(named, action, batch);
	if (action != BLF_REMOVE && batch->count > 0)
		blf_warn_of_hex_digests(batch, &key_type);

	if (!is_ambiguous)
		return changed;
	if (action == BLF_REMOVE && count < batch->count)
		blf_warn_of_kept_keys();

	answers = palloc(batch->count * sizeof(bool));
	for (size_t i = 0; i < batch->count; i++)
	{
		answers[i] = !is_ambiguous[i] && *changed;
		changed += !(skips && is_ambiguous[i]);
	}
	return answers;
}

static Datum
change_keys(FunctionCallInfo fcinfo, BlfAction action, bool is_array)
{
	bool adding = action != BLF_REMOVE;
	BlfNamed *named = blf_named_open_to_write(name_argument(fcinfo), adding ? TO_ADD : TO_REMOVE);
	BlfBatch batch;
	bool *answers;

	if (!adding)
		blf_require_counters(&named->shared);
	if (PG_ARGISNULL(1))
	{
		blf_named_close(named);
		PG_RETURN_NULL();
	}

	batch = blf_read_batch(fcinfo, is_array);
	answers = change_batch(named, action, &batch);
	blf_named_close(named);
	return blf_batch_result(&batch, answers);
}

BLF_FUNCTION(blf_named_add_key)
{
	return change_keys(fcinfo, BLF_ADD, false);
}

BLF_FUNCTION(blf_named_add_keys)
{
	return change_keys(fcinfo, BLF_ADD, true);
}

BLF_FUNCTION(blf_named_add_new_key)
{
	return change_keys(fcinfo, BLF_ADD_NEW, false);
}

BLF_FUNCTION(blf_named_add_new_keys)
{
	return change_keys(fcinfo, BLF_ADD_NEW, true);
}

BLF_FUNCTION(blf_named_remove_key)
{
	return change_keys(fcinfo, BLF_REMOVE, false);
}

BLF_FUNCTION(blf_named_remove_keys)
{
	return change_keys(fcinfo, BLF_REMOVE, true);
}

static void
require_same_arguments(const BlfFilter *model, const BlfFilter *value)
{
	const BlfShape *shape = &model->shape;
	const char *type = blf_kind_name(shape->kind);
	bool counting = shape->kind == BLF_COUNTING;

	blf_require_matching(
		model, value,
		psprintf("Build the value with %s_agg_like(key, %s_empty(" UINT64_FORMAT
				 ", %s, seed => " INT64_FORMAT ", %s => %d)), or load the keys with bloom_add_all.",
				 type, type, shape->capacity, double_to_shortest_decimal(shape->error_rate),
				 (int64) shape->seed, counting ? "counter_bits" : "expansion",
				 counting ? shape->counter_bits : (int) shape->expansion));
}

BLF_FUNCTION(blf_named_merge_value)
{
	BlfNamed *named = blf_named_open_to_merge(name_argument(fcinfo), TO_ADD);

	/* After bloom_clear, skipping a NULL would leave the filter empty without a word. */
	const BlfFilter *value = blf_datum_read(blf_required(fcinfo->args[1], "value"));

	blf_require_like_a_value(&named->shared, "bloom_merge", "Load the keys with bloom_add_all.");
	do
		require_same_arguments(&named->shared.model, value);
	while (!blf_is_empty(value) && !blf_named_record_key_type(named, &value->key_type));

	blf_named_merge(named, value);
	blf_named_check_fill(named);
	blf_named_close(named);
	PG_RETURN_VOID();
}

static void
require_read_committed(const char *call)
{
	if (IsolationUsesXactSnapshot())
		ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
				errmsg("%s needs READ COMMITTED isolation", call),
				errdetail("A rebuild from an older snapshot would lose the keys added since."),
				errhint("Begin the transaction with BEGIN ISOLATION LEVEL READ COMMITTED."));
}

BLF_FUNCTION(blf_named_clear_keys)
{
	BlfNamed *named;

	require_read_committed("bloom_clear");
	named = blf_named_open_to_clear(name_argument(fcinfo));
	blf_named_clear(named);
	blf_named_close(named);
	PG_RETURN_VOID();
}

BLF_FUNCTION(blf_named_reset_size)
{
	bool keeps_rate = PG_ARGISNULL(2);
	NullableDatum any_rate = {Float8GetDatum(BLF_DEFAULT_ERROR_RATE)};
	BlfShape size =
		blf_read_size(BLF_PLAIN, fcinfo->args[1], keeps_rate ? any_rate : fcinfo->args[2]);

	require_read_committed("bloom_reset");
	PreventCommandIfReadOnly("bloom_reset()");
	blf_named_reset(blf_look_up_filter(name_argument(fcinfo), AccessExclusiveLock,
									   RangeVarCallbackOwnsRelation, NULL),
					size.capacity, keeps_rate ? 0 : size.error_rate);
	PG_RETURN_VOID();
}
