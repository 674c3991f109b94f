/*
 * constants.c
 *	  Keeps one copy of a large constant filter in a plan.
 *
 * Each partition's scan has its own conditions.  The plan cache copies their
 * constants one by one, and parallel workers are sent them as text, a number for
 * each byte.  So we move such a filter to an InitPlan, as if the query had said
 * (SELECT filter).  Its result is sent to the workers once, and as it is.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/subselect.h"

#include "base/compat.h"
#include "datum/cache.h"
#include "plan/plan.h"
#include "values/values.h"

/* Copies that come to less than this cost little beside starting a worker. */
#define MIN_COPIED_BYTES ((size_t) 64 * 1024)

bool blf_enable_shared_constants = true;

typedef struct Sharing
{
	PlannerInfo *top; /* an InitPlan any lower could keep its subquery out of the workers */
	size_t min_bytes;
} Sharing;

/* The partitions' constants all point at the same bytes. */
static bool
is_same_constant(const void *a, const void *b)
{
	return IsA(a, Const) && ((const Const *) a)->constvalue == ((const Const *) b)->constvalue;
}

static TargetEntry *
result_of(PlannerInfo *root, const SubPlan *initplan)
{
	return linitial_node(TargetEntry, planner_subplan_get_plan(root, initplan)->targetlist);
}

static SubPlan *
add_initplan(PlannerInfo *root, Expr *value)
{
	Const *placeholder = makeNullConst(exprType((Node *) value), BLF_CONSTANT_TYPMOD, InvalidOid);
	Query *query = makeNode(Query);
	SubLink *link = makeNode(SubLink);
	List *pending_parameters = root->plan_params;
	SubPlan *initplan;

	query->commandType = CMD_SELECT;
	query->jointree = makeFromExpr(NIL, NULL);
	query->targetList = list_make1(makeTargetEntry((Expr *) placeholder, 1, NULL, false));
	link->subLinkType = EXPR_SUBLINK;
	link->subselect = (Node *) query;
	link->location = -1;

	/* We may be in the midst of planning another subquery, whose parameters these are. */
	root->plan_params = NIL;
	SS_process_sublinks(root, (Node *) link, false);
	root->plan_params = pending_parameters;

	/* Planning copies the query, and would have given a constant another address. */
	initplan = llast_node(SubPlan, root->init_plans);
	result_of(root, initplan)->expr = value;

	/* Workers are sent every subplan that is safe for them, needed or not. */
	initplan->parallel_safe = false;
	planner_subplan_get_plan(root, initplan)->parallel_safe = false;
	return initplan;
}

static SubPlan *
find_initplan(PlannerInfo *root, Expr *value)
{
	ListCell *cell;

	foreach (cell, root->init_plans)
	{
		SubPlan *initplan = lfirst(cell);

		if (initplan->firstColType == exprType((Node *) value) &&
			initplan->firstColTypmod == BLF_CONSTANT_TYPMOD &&
			is_same_constant(result_of(root, initplan)->expr, value))
			return initplan;
	}
	return NULL;
}

/* Returns a parameter to stand for the constant, marked with BLF_CONSTANT_TYPMOD. */
static Param *
move_to_initplan(PlannerInfo *root, Expr *value)
{
	SubPlan *initplan = find_initplan(root, value);
	Param *parameter = makeNode(Param);

	if (!initplan)
		initplan = add_initplan(root, value);
	parameter->paramkind = PARAM_EXEC;
	parameter->paramid = linitial_int(initplan->setParam);
	parameter->paramtype = exprType((Node *) value);
	parameter->paramtypmod = BLF_CONSTANT_TYPMOD;
	parameter->location = -1;
	return parameter;
}

static bool
is_large_constant(const Node *node, const Sharing *sharing)
{
	const Const *constant = (const Const *) node;

	return IsA(node, Const) && constant->constlen == -1 && !constant->constisnull &&
		   VARSIZE_ANY(DatumGetPointer(constant->constvalue)) >= sharing->min_bytes;
}

static bool
has_large_constant(Node *node, void *sharing)
{
	return node && (is_large_constant(node, sharing) ||
					expression_tree_walker(node, has_large_constant, sharing));
}

static Node *
replace_filters(Node *node, void *context)
{
	Sharing *sharing = context;
	ListCell *filter;

	node = expression_tree_mutator(node, replace_filters, context);
	filter = node ? blf_probed_filter(node) : NULL;
	if (filter && is_large_constant(lfirst(filter), sharing))
		lfirst(filter) = move_to_initplan(sharing->top, lfirst(filter));
	return node;
}

void
blf_share_constants(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	Sharing sharing = {root, MIN_COPIED_BYTES};
	ListCell *cell;

	if (!blf_enable_shared_constants || entry->rtekind != RTE_RELATION || entry->inh ||
		entry->relkind == RELKIND_FOREIGN_TABLE)
		return;
	if (IS_OTHER_REL(rel))
		sharing.min_bytes /= Max(1, list_length(root->append_rel_list));
	else if (rel->partial_pathlist == NIL)
		return;
	if (blf_is_managed(root, rel))
		return;
	while (sharing.top->parent_root)
		sharing.top = sharing.top->parent_root;

	foreach (cell, rel->baserestrictinfo)
	{
		RestrictInfo *condition = lfirst(cell);

		if (has_large_constant((Node *) condition->clause, &sharing))
			condition->clause = (Expr *) replace_filters((Node *) condition->clause, &sharing);
	}
}
