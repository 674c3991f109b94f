/*
 * batches.c
 *	  Batches of hashes, which a plan node passes to X_agg as partial states.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "utils/syscache.h"

#include "datum/datum.h"
#include "values/aggregate.h"
#include "values/values.h"

bool
blf_takes_batches(const Aggref *aggregate, BlfKind *kind)
{
	HeapTuple row;
	FormData_pg_aggregate functions;

	if (aggregate->aggfnoid < FirstNormalObjectId || aggregate->aggtranstype != INTERNALOID ||
		(list_length(aggregate->aggargtypes) > 1 &&
		 lsecond_oid(aggregate->aggargtypes) != FLOAT8OID))
		return false;
	row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate->aggfnoid));
	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate->aggfnoid);
	functions = *(Form_pg_aggregate) GETSTRUCT(row);
	ReleaseSysCache(row);

	return blf_address_of(functions.aggcombinefn) == blf_agg_combine &&
		   blf_address_of(functions.aggdeserialfn) == blf_agg_deserialize &&
		   blf_is_transition(blf_address_of(functions.aggtransfn), kind);
}

/* The length word of a bytea goes just before it. */
BlfHashBatch *
blf_allocate_batch(void)
{
	return (BlfHashBatch *) ((char *) palloc0(MAXALIGN(VARHDRSZ) + sizeof(BlfHashBatch)) +
							 MAXALIGN(VARHDRSZ));
}

void
blf_start_batch(BlfHashBatch *batch, const Aggref *aggregate, const NullableDatum *request,
				const BlfKeyType *key_type)
{
	BlfKind kind;

	if (!blf_takes_batches(aggregate, &kind))
		elog(ERROR, "aggregate %u takes no batches", aggregate->aggfnoid);
	Assert(blf_key_type_is_known(key_type));
	batch->kind = BLF_PARTIAL_BATCH;
	batch->shape = blf_requested_size(kind, list_length(aggregate->aggargtypes) - 1, request);
	batch->noted_capacity = blf_noted_capacity();
	batch->key_type = *key_type;
}

Datum
blf_batch_get_datum(BlfHashBatch *batch)
{
	char *datum = (char *) batch - VARHDRSZ;

	Assert(batch->count <= BLF_BATCH_HASHES);
	SET_VARSIZE(datum, VARHDRSZ + offsetof(BlfHashBatch, hashes) + batch->count * sizeof(uint64));
	return PointerGetDatum(datum);
}

/* The planner's question loads this library, which is all that is wanted of it. */
BLF_FUNCTION(blf_agg_support)
{
	PG_RETURN_POINTER(NULL);
}
