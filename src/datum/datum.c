/*
 * datum.c
 *	  Filters as datums: flat, toasted or expanded.
 *
 * values/README.md says when an argument may be changed in place.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

#include "core/codec.h"
#include "core/kinds.h"
#include "datum/datum.h"

void
blf_open_head(BlfFilter *filter, const void *stored, uint64 size, BlfArena *arena)
{
	const char *problem = blf_read_head(filter, stored, size, arena);

	if (problem)
		blf_fail(BLF_DAMAGED, "%s", problem);
}

void
blf_open_flat(BlfFilter *filter, const struct varlena *value, BlfArena *arena)
{
	blf_open_head(filter, VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value), arena);
	blf_attach(filter, (const uint8 *) VARDATA_ANY(value));
}

const BlfFilter *
blf_datum_read(Datum datum)
{
	BlfFilter *filter;

	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum)))
		return &blf_datum_get_expanded(datum)->filter;

	filter = palloc(sizeof(BlfFilter));
	blf_open_flat(filter, PG_DETOAST_DATUM_PACKED(datum), blf_current_arena());
	return filter;
}

static Size
flat_size(const BlfFilter *filter)
{
	uint64 size = blf_stored_size(filter);

	blf_check_size(size);
	return VARHDRSZ + size;
}

Datum
blf_filter_get_datum(const BlfFilter *filter)
{
	Size size = flat_size(filter);
	struct varlena *result = blf_alloc(blf_current_arena(), size);

	SET_VARSIZE(result, size);
	blf_write(filter, (uint8 *) VARDATA(result));
	return PointerGetDatum(result);
}

Datum
blf_filter_into_datum(BlfFilter *filter)
{
	Size size = flat_size(filter);
	uint8 *result = blf_write_and_destroy(filter, VARHDRSZ, blf_current_arena());

	SET_VARSIZE(result, size);
	return PointerGetDatum(result);
}

Datum
blf_unsized_datum(BlfKind kind)
{
	BlfShape shape = blf_default_shape(kind);
	BlfFilter filter;

	blf_create(&filter, &shape, blf_current_arena());
	return blf_filter_get_datum(&filter);
}

static Size
expanded_flat_size(ExpandedObjectHeader *header)
{
	return flat_size(&((BlfExpanded *) header)->filter);
}

static void
expanded_flatten(ExpandedObjectHeader *header, void *result, Size size)
{
	SET_VARSIZE(result, size);
	blf_write(&((BlfExpanded *) header)->filter, (uint8 *) VARDATA(result));
}

static const ExpandedObjectMethods expanded_methods = {expanded_flat_size, expanded_flatten};

static BlfExpanded *
expand_copy(Datum datum, MemoryContext parent)
{
	MemoryContext context =
		AllocSetContextCreate(parent, "bloomfilter value", ALLOCSET_START_SMALL_SIZES);
	BlfExpanded *expanded = MemoryContextAllocZero(context, sizeof(BlfExpanded));

	EOH_init_header(&expanded->header, &expanded_methods, context);

	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum)))
		blf_copy(&expanded->filter, &blf_datum_get_expanded(datum)->filter, blf_arena(context));
	else
	{
		/* Detoasting has to make a copy anyway, so work in that. */
		MemoryContext outer = MemoryContextSwitchTo(context);

		blf_open_flat(&expanded->filter, PG_DETOAST_DATUM_COPY(datum), blf_arena(context));
		MemoryContextSwitchTo(outer);
	}
	return expanded;
}

/* The executor keeps an aggregate's state as it is if it lies under the aggregate's context. */
static MemoryContext
result_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	return AggCheckCallContext(fcinfo, &context) ? context : CurrentMemoryContext;
}

Oid
blf_called_function(const Node *expression)
{
	if (expression && IsA(expression, FuncExpr))
		return ((const FuncExpr *) expression)->funcid;
	if (expression && IsA(expression, OpExpr))
		return ((const OpExpr *) expression)->opfuncid;
	return InvalidOid;
}

List *
blf_call_arguments(const Node *expression)
{
	if (expression && IsA(expression, FuncExpr))
		return ((const FuncExpr *) expression)->args;
	return expression && IsA(expression, OpExpr) ? ((const OpExpr *) expression)->args : NIL;
}

Node *
blf_argument_expression(const FmgrInfo *flinfo, int argument)
{
	List *arguments = blf_call_arguments(flinfo->fn_expr);

	return argument < list_length(arguments) ? list_nth(arguments, argument) : NULL;
}

static bool
may_modify_argument(FunctionCallInfo fcinfo, MemoryContext own_context)
{
	Datum datum = PG_GETARG_DATUM(0);
	Node *source = blf_argument_expression(fcinfo->flinfo, 0);
	BlfExpanded *expanded;
	MemoryContext owner;

	if (!VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum)))
		return false;
	expanded = blf_datum_get_expanded(datum);
	if (OidIsValid(expanded->made_for) && expanded->made_for == blf_called_function(source))
		return true;
	if (!VARATT_IS_EXTERNAL_EXPANDED_RW(DatumGetPointer(datum)))
		return false;

	/* The second case is a PL/pgSQL variable, which is writable only in an assignment to it. */
	owner = MemoryContextGetParent(expanded->header.eoh_context);
	return owner == own_context ||
		   (source && IsA(source, Param) && ((Param *) source)->paramkind == PARAM_EXTERN &&
			strcmp(owner->name, "SPI Proc") == 0);
}

BlfExpanded *
blf_argument_to_modify(FunctionCallInfo fcinfo)
{
	MemoryContext context = result_context(fcinfo);

	if (may_modify_argument(fcinfo, context))
		return blf_datum_get_expanded(PG_GETARG_DATUM(0));
	return expand_copy(PG_GETARG_DATUM(0), context);
}

/* Does the expression have a part that only a query can evaluate? */
static bool
needs_query(Node *node, void *context)
{
	if (!node)
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind != PARAM_EXTERN;
	return IsA(node, Var) || IsA(node, SubPlan) || IsA(node, Aggref) || IsA(node, WindowFunc) ||
		   expression_tree_walker(node, needs_query, context);
}

static bool
has_variable(Node *node, void *context)
{
	return node && (IsA(node, Param) || expression_tree_walker(node, has_variable, context));
}

Datum
blf_return_modified(FunctionCallInfo fcinfo, BlfExpanded *expanded)
{
	Node *call = fcinfo->flinfo->fn_expr;

	expanded->made_for = fcinfo->flinfo->fn_oid;

	/* A query may pass one result to many calls, and any of them could take a writable one over. */
	if (!AggCheckCallContext(fcinfo, NULL) &&
		(needs_query(call, NULL) || !has_variable(call, NULL)))
		return EOHPGetRODatum(&expanded->header);
	return EOHPGetRWDatum(&expanded->header);
}

Datum
blf_return_unmodified(FunctionCallInfo fcinfo)
{
	Datum datum = PG_GETARG_DATUM(0);
	BlfExpanded *expanded;

	fcinfo->isnull = PG_ARGISNULL(0);
	if (PG_ARGISNULL(0) || !VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum)))
		return datum;
	expanded = blf_datum_get_expanded(datum);
	if (may_modify_argument(fcinfo, result_context(fcinfo)))
		return blf_return_modified(fcinfo, expanded);
	expanded->made_for = InvalidOid;
	return EOHPGetRODatum(&expanded->header);
}
