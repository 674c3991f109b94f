/*
 * aggregate.c
 *	  X_agg and X_agg_like: transition, inverse and final functions.
 *
 * The arguments after the key are the "request": nothing, a capacity, a capacity
 * and an error rate, or a filter to imitate.
 */
#include "postgres.h"

#include "nodes/execnodes.h"
#include "parser/parsetree.h"

#include "base/base.h"
#include "base/function.h"
#include "core/algebra.h"
#include "core/kinds.h"
#include "datum/cache.h"
#include "datum/datum.h"
#include "keys/encoding.h"
#include "keys/readings.h"
#include "values/aggregate.h"

/* Positions among a transition function's arguments. */
#define STATE_ARGUMENT 0
#define KEY_ARGUMENT 1
#define REQUEST_ARGUMENT 2

typedef struct Request
{
	BlfKind kind;
	bool is_filter;
	int narguments;
	const NullableDatum *arguments;
} Request;

typedef struct AggregateSite
{
	BlfKeyReader keys;
	bool request_is_filter;
	bool request_can_vary;
	bool is_partial;
	bool has_many_states;
	BlfCache shape_cache;
} AggregateSite;

MemoryContext
blf_aggregate_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "aggregate support function called outside an aggregate");
	return context;
}

static bool
request_is_constant(const Aggref *aggref)
{
	for (int i = 1; i < list_length(aggref->aggargtypes); i++)
	{
		if (!IsA(list_nth_node(TargetEntry, aggref->args, i)->expr, Const))
			return false;
	}
	return true;
}

/* A hash table holds many groups at once, and partial groups may be on their way to one. */
static bool
has_many_states(FunctionCallInfo fcinfo, bool is_partial)
{
	AggStrategy strategy;

	if (AggCheckCallContext(fcinfo, NULL) != AGG_CONTEXT_AGGREGATE)
		return false;
	strategy = castNode(AggState, fcinfo->context)->aggstrategy;
	return strategy != AGG_PLAIN && (strategy != AGG_SORTED || is_partial);
}

static pg_noinline AggregateSite *
make_site(FunctionCallInfo fcinfo)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	AggregateSite *site = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(AggregateSite));
	Aggref *aggref = AggGetAggref(fcinfo);
	bool has_request = PG_NARGS() > REQUEST_ARGUMENT;

	blf_key_reader_init(&site->keys, get_fn_expr_argtype(flinfo, KEY_ARGUMENT), PG_GET_COLLATION());
	site->request_is_filter =
		has_request && get_fn_expr_argtype(flinfo, REQUEST_ARGUMENT) != FLOAT8OID;
	site->request_can_vary = has_request && !(aggref && request_is_constant(aggref));
	site->is_partial = aggref && DO_AGGSPLIT_SKIPFINAL(aggref->aggsplit);
	site->has_many_states = has_many_states(fcinfo, site->is_partial);
	blf_cache_init_for_call(&site->shape_cache, BLF_NEED_HEAD, flinfo, REQUEST_ARGUMENT);
	flinfo->fn_extra = site;
	return site;
}

static inline AggregateSite *
get_site(FunctionCallInfo fcinfo)
{
	return likely(fcinfo->flinfo->fn_extra) ? fcinfo->flinfo->fn_extra : make_site(fcinfo);
}

BlfShape
blf_requested_size(BlfKind kind, int narguments, const NullableDatum *arguments)
{
	NullableDatum no_capacity = {.isnull = true};
	NullableDatum default_rate = {Float8GetDatum(BLF_DEFAULT_ERROR_RATE)};

	return blf_read_size(kind, narguments > 0 ? arguments[0] : no_capacity,
						 narguments > 1 ? arguments[1] : default_rate);
}

static const BlfFilter *
requested_pattern(const Request *request, BlfCache *cache)
{
	const char *name = blf_kind_name(request->kind);
	Datum datum = blf_required(request->arguments[0], "shape");
	const BlfFilter *pattern = cache ? blf_cache_open(cache, datum, 0) : blf_datum_read(datum);

	if (!blf_is_empty(pattern))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("shape must be an empty filter"),
				errdetail("Its keys would be lost if there were no rows to aggregate."),
				errhint("To add rows to a filter f, write f || (SELECT %s_agg_like(key, "
						"%s_clear(f)) FROM ...).",
						name, name));
	return pattern;
}

static BlfBuildMode
choose_mode(const BlfFilter *pattern, const AggregateSite *site, bool is_moving)
{
	if (is_moving)
		return BLF_BUILD_REVERSIBLE;

	/* Where a key goes, or whether it is refused, must not depend on which worker saw it. */
	if (site && site->is_partial && blf_depends_on_order(pattern))
		return BLF_BUILD_GATHERED;
	return site && site->has_many_states ? BLF_BUILD_DEFERRED : BLF_BUILD_DIRECT;
}

/* "site" is NULL if no transition function has run. */
static BlfBuilder *
make_builder(const Request *request, AggregateSite *site, bool is_moving, MemoryContext context)
{
	BlfBuilder *builder = MemoryContextAlloc(context, sizeof(BlfBuilder));
	BlfFilter sized;
	const BlfFilter *pattern = &sized;
	BlfShape shape;

	if (request->is_filter)
	{
		pattern = requested_pattern(request, site ? &site->shape_cache : NULL);
		shape = pattern->shape;
	}
	else
	{
		BlfShape unsized = blf_default_shape(request->kind);

		shape = blf_requested_size(request->kind, request->narguments, request->arguments);
		blf_create(&sized, shape.capacity > 0 ? &shape : &unsized, blf_current_arena());
	}
	blf_builder_init(builder, pattern,
					 shape.capacity == 0 && !request->is_filter
						 ? BLF_BUILD_SELF_SIZED
						 : choose_mode(pattern, site, is_moving),
					 shape.error_rate, blf_arena(context));
	return builder;
}

BlfBuilder *
blf_builder_for_size(const BlfShape *shape, MemoryContext context)
{
	NullableDatum arguments[] = {{Float8GetDatum((double) shape->capacity), shape->capacity == 0},
								 {Float8GetDatum(shape->error_rate)}};
	Request request = {shape->kind, false, lengthof(arguments), arguments};

	return make_builder(&request, NULL, false, context);
}

/* The key type must not hinge on whether some row has a key that is not NULL. */
static void
learn_declared_type(BlfBuilder *builder, Oid type)
{
	BlfKeyType declared;

	if (blf_key_type_is_known(&builder->filter.key_type))
		return;
	declared = blf_key_type_of(type, BLF_PLACE_KEY);
	if (blf_key_types_agree(&builder->filter.key_type, &declared))
		blf_key_type_learn(&builder->filter.key_type, &declared);
}

static void
report_varying_request(void)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("capacity, error_rate and shape must be the same for all rows of a group"),
			errhint("Pass a constant, a subquery, or a column of the GROUP BY clause."));
}

void
blf_require_same_request(const BlfBuilder *builder, const BlfShape *shape, double error_rate)
{
	BlfShape ours = builder->filter.shape;
	BlfShape theirs = *shape;

	ours.error_rate = builder->error_rate;
	theirs.error_rate = error_rate;
	if (!blf_shapes_equal(&ours, &theirs))
		report_varying_request();
}

/* Makes the state on the first row, and on later ones checks that the request is the same. */
static pg_noinline BlfBuilder *
apply_request(FunctionCallInfo fcinfo, AggregateSite *site, BlfKind kind, bool is_moving)
{
	Request request = {kind, site->request_is_filter, PG_NARGS() - REQUEST_ARGUMENT,
					   fcinfo->args + REQUEST_ARGUMENT};
	BlfBuilder *builder;
	BlfShape shape;

	if (PG_ARGISNULL(STATE_ARGUMENT))
	{
		builder = make_builder(&request, site, is_moving, blf_aggregate_context(fcinfo));
		learn_declared_type(builder, site->keys.type);
		return builder;
	}
	builder = (BlfBuilder *) PG_GETARG_POINTER(STATE_ARGUMENT);
	if (request.is_filter)
	{
		const BlfFilter *pattern = requested_pattern(&request, &site->shape_cache);

		/* In another library's format, only the table tells the size. */
		if (blf_compare_shapes(&builder->filter, pattern) == BLF_SHAPES_DIFFER)
			report_varying_request();
		shape = pattern->shape;
	}
	else
		shape = blf_requested_size(kind, request.narguments, request.arguments);
	blf_require_same_request(builder, &shape, shape.error_rate);
	return builder;
}

BLF_SPECIALIZED Datum
advance(FunctionCallInfo fcinfo, BlfKind kind, bool is_moving)
{
	AggregateSite *site = get_site(fcinfo);
	BlfBuilder *builder = (BlfBuilder *) PG_GETARG_POINTER(STATE_ARGUMENT);

	if (unlikely(PG_ARGISNULL(STATE_ARGUMENT) || site->request_can_vary))
		builder = apply_request(fcinfo, site, kind, is_moving);
	if (PG_ARGISNULL(KEY_ARGUMENT))
		PG_RETURN_POINTER(builder);

	if (unlikely(blf_is_foreign(&builder->filter)))
	{
		BlfDigest digest =
			blf_digest_new_key(&site->keys, PG_GETARG_DATUM(KEY_ARGUMENT), &builder->filter.shape);

		blf_builder_add_digest(builder, &digest);
	}
	else
		blf_builder_add(builder,
						blf_hash_new_key(&site->keys, PG_GETARG_DATUM(KEY_ARGUMENT),
										 &builder->filter.key_type, builder->filter.shape.seed));
	if (unlikely(blf_may_be_bare_hex(&site->keys, &builder->filter.key_type)))
		blf_warn_of_hex_digest(&site->keys, PG_GETARG_DATUM(KEY_ARGUMENT),
							   &builder->filter.key_type);
	PG_RETURN_POINTER(builder);
}

BLF_SPECIALIZED Datum
step(FunctionCallInfo fcinfo, BlfKind kind)
{
	return advance(fcinfo, kind, false);
}

BLF_FUNCTION_FOR_EACH_KIND(agg_step, step);

bool
blf_is_transition(PGFunction function, BlfKind *kind)
{
	*kind = function == blf_cbf_agg_step  ? BLF_COUNTING
			: function == blf_bf_agg_step ? BLF_PLAIN
										  : BLF_CUCKOO;
	return *kind != BLF_CUCKOO || function == blf_cf_agg_step;
}

BLF_FUNCTION(blf_cbf_agg_moving_step)
{
	return advance(fcinfo, BLF_COUNTING, true);
}

/* Returning NULL makes the executor aggregate the frame afresh. */
BLF_FUNCTION(blf_cbf_agg_inverse)
{
	BlfBuilder *builder = (BlfBuilder *) PG_GETARG_POINTER(STATE_ARGUMENT);

	/* Some servers let SQL pass NULL for "internal". */
	blf_aggregate_context(fcinfo);
	if (!PG_ARGISNULL(KEY_ARGUMENT) &&
		!blf_builder_remove(builder,
							blf_hash_key(&get_site(fcinfo)->keys, PG_GETARG_DATUM(KEY_ARGUMENT),
										 &builder->filter.key_type, builder->filter.shape.seed)))
		PG_RETURN_NULL();
	PG_RETURN_POINTER(builder);
}

/* Any child will do for an Append, since they all compute the same aggregates. */
static Plan *
first_child(Plan *plan)
{
	List *children;

	if (IsA(plan, Append))
		children = ((Append *) plan)->appendplans;
	else if (IsA(plan, MergeAppend))
		children = ((MergeAppend *) plan)->mergeplans;
	else
		return outerPlan(plan);
	return children == NIL ? NULL : linitial(children);
}

/*
 * The argument of a finalizing aggregate is only the partial aggregate's result.
 * Follow that down the plan, as EXPLAIN does, so that an aggregate over no rows
 * has the same shape whichever plan ran it.
 */
static Aggref *
original_aggref(FunctionCallInfo fcinfo)
{
	Aggref *aggref = AggGetAggref(fcinfo);
	Plan *plan;
	Expr *source;

	if (!aggref || !DO_AGGSPLIT_COMBINE(aggref->aggsplit))
		return aggref;

	plan = castNode(AggState, fcinfo->context)->ss.ps.plan;
	source = linitial_node(TargetEntry, aggref->args)->expr;
	while (IsA(source, Var) && ((Var *) source)->varno == OUTER_VAR && (plan = first_child(plan)))
	{
		TargetEntry *entry = get_tle_by_resno(plan->targetlist, ((Var *) source)->varattno);

		if (!entry)
			break;
		source = entry->expr;
	}
	if (IsA(source, Var) && plan && IsA(plan, CustomScan) && ((Var *) source)->varno == INDEX_VAR)
		source =
			get_tle_by_resno(((CustomScan *) plan)->custom_scan_tlist, ((Var *) source)->varattno)
				->expr;
	return IsA(source, Aggref) ? (Aggref *) source : NULL;
}

/* No transition function has run, so only the query itself can say what was asked for. */
static BlfBuilder *
builder_for_no_rows(FunctionCallInfo fcinfo, BlfKind kind)
{
	Aggref *aggref = original_aggref(fcinfo);
	NullableDatum arguments[2];
	Request request = {.kind = kind, .arguments = arguments};
	BlfBuilder *builder;

	if (aggref && request_is_constant(aggref))
		request.narguments = Min(list_length(aggref->aggargtypes) - 1, lengthof(arguments));
	for (int i = 0; i < request.narguments; i++)
	{
		Const *constant = (Const *) list_nth_node(TargetEntry, aggref->args, i + 1)->expr;

		arguments[i] = (NullableDatum){constant->constvalue, constant->constisnull};
		request.is_filter = constant->consttype != FLOAT8OID;
	}
	builder = make_builder(&request, NULL, false, CurrentMemoryContext);
	if (aggref)
		learn_declared_type(builder, linitial_oid(aggref->aggargtypes));
	return builder;
}

/* Windows go on adding, and a hash table of groups is finalized again on a rescan. */
static bool
is_last_use_of_state(FunctionCallInfo fcinfo)
{
	return !AggStateIsShared(fcinfo) &&
		   castNode(AggState, fcinfo->context)->aggstrategy == AGG_PLAIN;
}

/*
 * The executor may add more rows after this, or call it again, since it is declared
 * READ_ONLY.  Settling the state does no harm then.  Where we know that the executor
 * will do neither, we destroy the state as we write it, to halve the peak of memory.
 */
static Datum
finish(FunctionCallInfo fcinfo, BlfKind kind)
{
	BlfBuilder *builder = PG_ARGISNULL(STATE_ARGUMENT)
							  ? builder_for_no_rows(fcinfo, kind)
							  : (BlfBuilder *) PG_GETARG_POINTER(STATE_ARGUMENT);
	bool is_last = is_last_use_of_state(fcinfo);
	BlfFilter *filter;

	filter = blf_builder_result(builder, is_last, blf_current_arena());
	blf_warn_once_of_result(fcinfo, filter);
	if (filter != &builder->filter || is_last)
		return blf_filter_into_datum(filter);
	return blf_filter_get_datum(filter);
}

BLF_FUNCTION_FOR_EACH_KIND(agg_final, finish);
