/*
 * read.c
 *	  SQL functions that read a shared filter.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "calls/calls.h"
#include "keys/readings.h"

/* As X_snapshot is declared. */
#define SNAPSHOT_COST 10000

/* A bit for each column of the type.  Only an index knows more of its keys than their family. */
static uint32
fields_of_type(const BlfShared *shared, Oid type)
{
	const BlfKeyType *key_type = &shared->model.key_type;
	uint32 fields = 0;

	if ((key_type->family != BLF_FAMILY_TEXT && key_type->family != BLF_FAMILY_ROW) ||
		get_rel_relkind(shared->relation) == RELKIND_RELATION)
		return 0;
	for (int i = 0; i < Max(key_type->nfields, 1); i++)
	{
		if (getBaseType(get_atttype(shared->relation, (AttrNumber) (i + 1))) == type)
			fields |= 1U << i;
	}
	return fields;
}

/* Raises each key's answer to the highest for any of its readings. */
static void
probe_other_readings(BlfShared *shared, const BlfBatch *batch, int64 *lowest)
{
	BlfReadings others = blf_other_readings(
		batch, &shared->model.key_type, shared->model.shape.seed, fields_of_type(shared, NAMEOID));
	int64 *answers;

	if (others.count == 0)
		return;
	answers = palloc(others.count * sizeof(int64));
	shared->methods->probe(shared, others.hashes, others.count, answers);
	for (size_t i = 0; i < others.count; i++)
		lowest[others.keys[i]] = Max(lowest[others.keys[i]], answers[i]);
}

static int64 *
probe_batch(BlfShared *shared, const BlfBatch *batch)
{
	BlfKeyType key_type = shared->model.key_type;
	uint64 *hashes = blf_hash_batch(batch, &key_type, shared->model.shape.seed);
	int64 *lowest = palloc(batch->count * sizeof(int64));

	if (batch->reader->element.type == BPCHAROID || key_type.family == BLF_FAMILY_ROW)
		blf_refuse_padded_keys(batch, &key_type, fields_of_type(shared, VARCHAROID));
	if (shared->ready)
	{
		shared->methods->probe(shared, hashes, batch->count, lowest);
		probe_other_readings(shared, batch, lowest);
	}
	blf_recheck_ready(shared);
	for (size_t i = 0; !shared->ready && i < batch->count; i++)
		lowest[i] = 1;
	return lowest;
}

static bool *
find_keys(FunctionCallInfo fcinfo, const BlfBatch *batch)
{
	BlfShared *shared = blf_open_to_probe(PG_GETARG_TEXT_PP(0));
	int64 *lowest = probe_batch(shared, batch);
	bool *found = palloc(batch->count * sizeof(bool));

	blf_close_shared(shared);
	for (size_t i = 0; i < batch->count; i++)
		found[i] = lowest[i] > 0;
	return found;
}

BLF_FUNCTION(blf_stored_contains)
{
	BlfBatch batch = blf_read_batch(fcinfo, false);

	return blf_batch_result(&batch, find_keys(fcinfo, &batch));
}

BLF_FUNCTION(blf_stored_contains_each)
{
	BlfBatch batch = blf_read_batch(fcinfo, true);

	return blf_batch_result(&batch, find_keys(fcinfo, &batch));
}

BLF_FUNCTION(blf_stored_contains_any)
{
	BlfBatch batch = blf_read_batch(fcinfo, true);

	return blf_decide_by(fcinfo, batch.array, find_keys(fcinfo, &batch), true);
}

BLF_FUNCTION(blf_stored_contains_all)
{
	BlfBatch batch = blf_read_batch(fcinfo, true);

	return blf_decide_by(fcinfo, batch.array, find_keys(fcinfo, &batch), false);
}

BLF_FUNCTION(blf_stored_count)
{
	BlfBatch batch = blf_read_batch(fcinfo, false);
	BlfShared *shared = blf_open_to_probe(PG_GETARG_TEXT_PP(0));
	int64 count;

	blf_require_counters(shared);
	count = *probe_batch(shared, &batch);
	blf_require_ready(shared);
	blf_close_shared(shared);
	PG_RETURN_INT64(count);
}

BLF_FUNCTION(blf_cbf_snapshot)
{
	return blf_current_copy(fcinfo, BLF_COUNTING, blf_copy_shared);
}

BLF_FUNCTION(blf_bf_snapshot)
{
	return blf_current_copy(fcinfo, BLF_PLAIN, blf_copy_shared);
}

/* A name that is the same for every row is paid for once.  Otherwise, the declared cost holds. */
BLF_FUNCTION(blf_snapshot_support)
{
	SupportRequestCost *request = (SupportRequestCost *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestCost) || !request->node || contain_var_clause(request->node))
		PG_RETURN_POINTER(NULL);
	request->startup = SNAPSHOT_COST * cpu_operator_cost;
	request->per_tuple = cpu_operator_cost;
	PG_RETURN_POINTER(request);
}
