/*
 * setops.c
 *	  SQL functions that combine and convert whole filters.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/pg_proc.h"
#include "utils/memutils.h"

#include "base/function.h"
#include "core/algebra.h"
#include "core/codec.h"
#include "core/estimate.h"
#include "datum/datum.h"

typedef void (*Combiner)(BlfFilter *into, const BlfFilter *from);

static void
apply(Combiner operation, BlfExpanded *into, const BlfFilter *from)
{
	blf_require_matching(&into->filter, from, NULL);
	operation(&into->filter, from);
	blf_check_size(blf_stored_size(&into->filter));
}

static Datum
combine_arguments(FunctionCallInfo fcinfo, Combiner operation)
{
	BlfExpanded *a = blf_argument_to_modify(fcinfo);

	apply(operation, a, blf_datum_read(PG_GETARG_DATUM(1)));
	return blf_return_modified(fcinfo, a);
}

BLF_FUNCTION(blf_value_union)
{
	BlfExpanded *a = blf_argument_to_modify(fcinfo);
	const BlfFilter *b = blf_datum_read(PG_GETARG_DATUM(1));
	bool was_overfilled = blf_is_overfilled(&a->filter) || blf_is_overfilled(b);

	apply(blf_union, a, b);
	if (!was_overfilled)
		blf_warn_if_overfilled(&a->filter);
	return blf_return_modified(fcinfo, a);
}

BLF_FUNCTION(blf_value_intersect)
{
	return combine_arguments(fcinfo, blf_intersect);
}

BLF_FUNCTION(blf_value_subtract)
{
	return combine_arguments(fcinfo, blf_subtract);
}

/*
 * The state of X_union_agg once its tally is long.  It flattens to a filter, but it is
 * no BlfExpanded, so no function outside this file may be given it as it is.
 */
typedef struct MergerState
{
	ExpandedObjectHeader header;
	BlfMerger merger;
} MergerState;

static Size
merger_flat_size(ExpandedObjectHeader *header)
{
	uint64 size = blf_stored_size(blf_merger_result(&((MergerState *) header)->merger));

	blf_check_size(size);
	return VARHDRSZ + size;
}

static void
merger_flatten(ExpandedObjectHeader *header, void *result, Size size)
{
	SET_VARSIZE(result, size);
	blf_write(blf_merger_result(&((MergerState *) header)->merger), (uint8 *) VARDATA(result));
}

static const ExpandedObjectMethods merger_methods = {merger_flat_size, merger_flatten};

/* NULL if the state is an ordinary filter. */
static BlfMerger *
merger_of(Datum state)
{
	if (!VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(state)) ||
		DatumGetEOHP(state)->eoh_methods != &merger_methods)
		return NULL;
	return &((MergerState *) DatumGetEOHP(state))->merger;
}

static const BlfFilter *
read_state(Datum state)
{
	BlfMerger *merger = merger_of(state);

	return merger ? blf_merger_result(merger) : blf_datum_read(state);
}

static Datum
make_merger_state(const BlfFilter *filter, MemoryContext parent)
{
	MemoryContext context =
		AllocSetContextCreate(parent, "bloomfilter union", ALLOCSET_START_SMALL_SIZES);
	MergerState *state = MemoryContextAlloc(context, sizeof(MergerState));

	EOH_init_header(&state->header, &merger_methods, context);
	blf_merger_init(&state->merger, filter, blf_arena(context));
	return EOHPGetRWDatum(&state->header);
}

/* Someone else's aggregate can use our transition function, and give its state to any function. */
static bool
state_is_private(FunctionCallInfo fcinfo)
{
	FmgrInfo *flinfo = fcinfo->flinfo;

	if (!flinfo->fn_extra)
	{
		Aggref *aggref = AggGetAggref(fcinfo);
		Oid ours = getExtensionOfObject(ProcedureRelationId, flinfo->fn_oid);
		bool *is_private = MemoryContextAlloc(flinfo->fn_mcxt, sizeof(bool));

		*is_private = aggref && !AggStateIsShared(fcinfo) && OidIsValid(ours) &&
					  getExtensionOfObject(ProcedureRelationId, aggref->aggfnoid) == ours;
		flinfo->fn_extra = is_private;
	}
	return *(bool *) flinfo->fn_extra;
}

/*
 * The transition and combine function of X_union_agg.  Its state is a filter
 * rather than "internal", which lets Citus split the aggregate over shards.
 */
BLF_FUNCTION(blf_union_agg_step)
{
	BlfMerger *merger = merger_of(PG_GETARG_DATUM(0));
	const BlfFilter *from = read_state(PG_GETARG_DATUM(1));
	BlfExpanded *into;
	MemoryContext context;

	if (merger)
	{
		blf_require_matching(&merger->filter, from, NULL);
		blf_merger_add(merger, from);
		blf_check_size(blf_stored_size(&merger->filter));
		return PG_GETARG_DATUM(0);
	}

	into = blf_argument_to_modify(fcinfo);
	apply(blf_union, into, from);
	if (blf_needs_merger(&into->filter) && AggCheckCallContext(fcinfo, &context) &&
		state_is_private(fcinfo))
	{
		Datum state = make_merger_state(&into->filter, context);

		/* The executor frees the old state, but knows nothing of a copy that we made of it. */
		if (EOHPGetRWDatum(&into->header) != PG_GETARG_DATUM(0))
			DeleteExpandedObject(EOHPGetRWDatum(&into->header));
		return state;
	}
	return blf_return_modified(fcinfo, into);
}

static Datum
finish_union(FunctionCallInfo fcinfo, BlfKind kind)
{
	const BlfFilter *filter;

	if (PG_ARGISNULL(0))
		return blf_unsized_datum(kind);
	filter = read_state(PG_GETARG_DATUM(0));
	blf_warn_once_of_result(fcinfo, filter);
	return blf_filter_get_datum(filter);
}

BLF_FUNCTION_FOR_EACH_KIND(union_agg_final, finish_union);

BLF_FUNCTION(blf_value_shrink)
{
	BlfFilter result;

	blf_shrink(&result, blf_datum_read(PG_GETARG_DATUM(0)), blf_current_arena());
	return blf_filter_into_datum(&result);
}

BLF_FUNCTION(blf_value_to_bf)
{
	BlfFilter result;

	blf_drop_counters(&result, blf_datum_read(PG_GETARG_DATUM(0)), blf_current_arena());
	return blf_filter_into_datum(&result);
}
