/*
 * guard.c
 *	  Runs a BloomGuard.
 *
 * The scan checks all its conditions itself, so an index only ever decides whether the
 * table is read.  ExecScan() rechecks a locked row without coming to us for it.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "jit/jit.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "index/filter/filter.h"
#include "plan/pages.h"
#include "plan/plan.h"

typedef struct GuardIndex
{
	BlfLookup *lookup;
	List *values; /* an ExprState for each column */
	List *types;
} GuardIndex;

typedef struct GuardState
{
	CustomScanState base;
	List *indexes;
	bool values_may_fail; /* where a plain scan would not have */
	bool has_decided;	  /* for this scan; a rescan decides again */
	bool skips;
	int64 scans_skipped;
} GuardState;

bool
blf_is_guard(const Plan *plan)
{
	return IsA(plan, CustomScan) && ((CustomScan *) plan)->methods == &blf_guard_methods;
}

static Cost
cost_of_guarded_scans(const Plan *plan)
{
	Cost cost;
	ListCell *cell;

	if (!plan)
		return 0;
	if (blf_is_guard(plan))
		return plan->total_cost;

	cost = cost_of_guarded_scans(plan->lefttree) + cost_of_guarded_scans(plan->righttree);
	foreach (cell, blf_listed_children(plan))
		cost += cost_of_guarded_scans(lfirst(cell));
	return cost;
}

/* A guard is costed as if it always scanned.  Compiling would take far longer than a miss. */
static void
reconsider_jit(EState *executor)
{
	const Plan *top = executor->es_plannedstmt->planTree;

	if (executor->es_jit_flags != PGJIT_NONE && !IsParallelWorker() &&
		top->total_cost - cost_of_guarded_scans(top) < jit_above_cost)
		executor->es_jit_flags = PGJIT_NONE;
}

static void
begin_scan(CustomScanState *node, EState *executor, int flags)
{
	GuardState *state = (GuardState *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	ListCell *oid;
	ListCell *types;
	ListCell *values;

	reconsider_jit(executor);
	blf_begin_page_scan(node);
	ExecAssignScanProjectionInfo(&node->ss);
	node->ss.ps.qual = ExecInitQual(plan->scan.plan.qual, &node->ss.ps);

	if (flags & EXEC_FLAG_EXPLAIN_ONLY)
		return;
	state->values_may_fail = intVal(list_nth(plan->custom_private, BLF_GUARD_MAY_FAIL));
	forthree(oid, list_nth(plan->custom_private, BLF_GUARD_INDEXES), types,
			 list_nth(plan->custom_private, BLF_GUARD_TYPES), values, plan->custom_exprs)
	{
		GuardIndex *index = palloc(sizeof(GuardIndex));

		index->lookup = blf_begin_lookup(lfirst_oid(oid), executor->es_snapshot);
		index->values = ExecInitExprList(lfirst(values), &node->ss.ps);
		index->types = lfirst(types);
		if (index->lookup)
			state->indexes = lappend(state->indexes, index);
	}
}

/* A NULL equals nothing, and is left out.  Returns false if there are too many values. */
static bool
compute_values(ExprState *expression, ExprContext *context, BlfSought *sought)
{
	bool isnull;
	Datum value = ExecEvalExpr(expression, context, &isnull);
	ArrayType *array;
	ArrayIterator elements;
	int length;

	sought->count = 0;
	if (isnull)
		return true;

	/* No key is an array itself. */
	if (!type_is_array_domain(exprType((Node *) expression->expr)))
	{
		sought->values = palloc(sizeof(Datum));
		sought->values[sought->count++] = value;
		return true;
	}
	array = DatumGetArrayTypeP(value);
	length = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	if (length > BLF_MAX_SOUGHT_KEYS)
		return false;
	sought->values = palloc(length * sizeof(Datum));
	elements = array_create_iterator(array, 0, NULL);
	while (array_iterate(elements, &value, &isnull))
	{
		if (!isnull)
			sought->values[sought->count++] = value;
	}
	return true;
}

/*
 * Reading a PL/pgSQL variable fails if its record is unassigned, lacks the field, or has
 * changed its type.  A speculative fetch tells us so without the error.
 */
static bool
has_unreadable_parameter(Node *node, void *context)
{
	ParamListInfo parameters = context;
	const Param *wanted = (const Param *) node;
	ParamExternData workspace;
	const ParamExternData *found;

	if (!node)
		return false;
	if (!IsA(node, Param) || wanted->paramkind != PARAM_EXTERN)
		return expression_tree_walker(node, has_unreadable_parameter, context);
	if (!parameters || wanted->paramid > parameters->numParams)
		return true;
	found = parameters->paramFetch
				? parameters->paramFetch(parameters, wanted->paramid, true, &workspace)
				: &parameters->params[wanted->paramid - 1];
	return found->ptype != wanted->paramtype;
}

static bool
may_find(GuardIndex *index, ExprContext *context)
{
	BlfSought columns[INDEX_MAX_KEYS];

	if (!blf_lookup_is_ready(index->lookup))
		return true;
	for (int i = 0; i < list_length(index->values); i++)
	{
		ExprState *value = list_nth(index->values, i);

		columns[i].type = list_nth_oid(index->types, i);
		if (has_unreadable_parameter((Node *) value->expr, context->ecxt_param_list_info) ||
			!compute_values(value, context, &columns[i]))
			return true;
	}
	return blf_lookup_may_find(index->lookup, columns);
}

static bool
has_rows(ScanState *node)
{
	TableScanDesc scan = table_beginscan_strat(node->ss_currentRelation,
											   node->ps.state->es_snapshot, 0, NULL, true, false);
	bool found = table_scan_getnextslot(scan, ForwardScanDirection, node->ss_ScanTupleSlot);

	ExecClearTuple(node->ss_ScanTupleSlot);
	table_endscan(scan);
	return found;
}

static bool
finds_nothing(GuardState *state)
{
	ExprContext *context = state->base.ss.ps.ps_ExprContext;
	MemoryContext outer;
	bool is_absent = false;
	ListCell *cell;

	/* Such a value is in the scan's only condition, so a plain scan computes it at its first row.
	 */
	if (state->values_may_fail && !has_rows(&state->base.ss))
		return true;
	state->values_may_fail = false;

	outer = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	foreach (cell, state->indexes)
		is_absent = is_absent || !may_find(lfirst(cell), context);
	MemoryContextSwitchTo(outer);
	ResetExprContext(context);
	return is_absent;
}

bool
blf_guard_skips(PlanState *node, bool is_sure_to_run)
{
	GuardState *state = (GuardState *) node;

	if (!state->has_decided && (is_sure_to_run || !state->values_may_fail))
	{
		state->skips = finds_nothing(state);
		state->has_decided = true;
		state->scans_skipped += state->skips;
	}
	return state->has_decided && state->skips;
}

static TupleTableSlot *
fetch_row(ScanState *node)
{
	TupleTableSlot *slot = node->ss_ScanTupleSlot;

	if (blf_guard_skips(&node->ps, true))
		return ExecClearTuple(slot);
	table_scan_getnextslot(&blf_page_scan((CustomScanState *) node)->rs_base,
						   node->ps.state->es_direction, slot);
	return slot;
}

static bool
recheck_row(ScanState *node, TupleTableSlot *slot)
{
	return true;
}

static TupleTableSlot *
next_row(CustomScanState *node)
{
	return ExecScan(&node->ss, fetch_row, recheck_row);
}

static void
restart_scan(CustomScanState *node)
{
	((GuardState *) node)->has_decided = false;
	blf_restart_page_scan(node);
}

static void
end_scan(CustomScanState *node)
{
	ListCell *cell;

	foreach (cell, ((GuardState *) node)->indexes)
		blf_end_lookup(((GuardIndex *) lfirst(cell))->lookup);
	blf_end_page_scan(node);
}

static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *output)
{
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	List *names = NIL;
	ListCell *cell;

	foreach (cell, (List *) list_nth(plan->custom_private, BLF_GUARD_INDEXES))
	{
		char *name = get_rel_name(lfirst_oid(cell));

		if (name)
			names = lappend(names, name);
	}
	ExplainPropertyList("Guarded By", names, output);
	if (output->analyze)
		ExplainPropertyInteger("Scans Skipped", NULL, ((GuardState *) node)->scans_skipped, output);
}

static const CustomExecMethods executor_methods = {
	.CustomName = BLF_GUARD_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = next_row,
	.ReScanCustomScan = restart_scan,
	.EndCustomScan = end_scan,
	.ExplainCustomScan = explain_scan,
	BLF_SHARED_SCAN_METHODS,
};

BLF_DEFINE_NODE(blf_guard_methods, BLF_GUARD_NAME, GuardState, executor_methods);
