/*
 * batch.c
 *	  Lets a call treat one key and an array of keys alike.
 */
#include "postgres.h"

#include "keys/array.h"

BlfBatch
blf_read_batch(FunctionCallInfo fcinfo, bool is_array)
{
	BlfBatch batch = {.reader = blf_keys_argument_reader(fcinfo, is_array),
					  .key = PG_GETARG_DATUM(1),
					  .count = 1};

	if (is_array)
	{
		batch.array = blf_read_array(batch.reader, batch.key);
		batch.count = blf_array_key_count(batch.array);
	}
	return batch;
}

uint64 *
blf_hash_batch(const BlfBatch *batch, BlfKeyType *key_type, uint64 seed)
{
	uint64 *hash;

	if (batch->array)
		return blf_hash_keys(batch->reader, batch->array, key_type, seed);
	hash = palloc(sizeof(uint64));
	*hash = blf_hash_new_key(&batch->reader->element, batch->key, key_type, seed);
	return hash;
}

Datum
blf_batch_result(const BlfBatch *batch, const bool *answers)
{
	if (batch->array)
		return PointerGetDatum(blf_answers_like(batch->array, answers));
	return BoolGetDatum(answers[0]);
}
