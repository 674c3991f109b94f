/*
 * rewrite.c
 *	  Adds join filters to a finished plan.
 *
 * The planner has made all its choices, and they stand.  A BloomBuild goes between a
 * Hash and its child, and a BloomProbe takes the place of each scan that it serves.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "join/join.h"
#include "join/keys.h"
#include "plan/plan.h"

/* In operators.  The planner, too, calls an expression that costs more than this expensive. */
#define MAX_KEY_COST 10

/* Adding a key takes about half the time that dropping a row saves. */
#define MAX_KEYS_PER_ROW 2

/* Detoasting a key takes about as long as joining ten rows, and may add a tenth to the whole. */
#define ROWS_PER_TOASTED_KEY 100

typedef struct Rewrite
{
	BlfDescent descent;
	bool hides_rows;
	List *joins;
	int last_node_id;
	int last_filter;
} Rewrite;

/* The conditions of a join that its filter serves. */
typedef struct Keys
{
	List *outer;
	List *outer_types;
	List *inner;
	List *inner_types;
} Keys;

static void survey(Rewrite *rewrite, Plan *plan, bool may_change);

static void
survey_all(Rewrite *rewrite, List *plans, bool may_change)
{
	ListCell *cell;

	foreach (cell, plans)
		survey(rewrite, lfirst(cell), may_change);
}

/*
 * These only ask the plans below them for rows.  A custom or foreign scan is not among
 * them, since its extension may count on the plans that it has put there.
 */
static bool
allows_changes_below(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Agg:
		case T_Append:
		case T_Gather:
		case T_GatherMerge:
		case T_Group:
		case T_Hash:
		case T_HashJoin:
		case T_IncrementalSort:
		case T_Limit:
		case T_LockRows:
		case T_Material:
		case T_Memoize:
		case T_MergeAppend:
		case T_MergeJoin:
		case T_ModifyTable:
		case T_NestLoop:
		case T_ProjectSet:
		case T_RecursiveUnion:
		case T_Result:
		case T_SetOp:
		case T_Sort:
		case T_SubqueryScan:
		case T_Unique:
		case T_WindowAgg:
			return true;
		default:
			return false;
	}
}

/* Lists the hash joins, and finds the highest number that a node has. */
static void
survey(Rewrite *rewrite, Plan *plan, bool may_change)
{
	if (!plan)
		return;
	check_stack_depth();
	rewrite->last_node_id = Max(rewrite->last_node_id, plan->plan_node_id);
	may_change = may_change && allows_changes_below(plan);

	survey_all(rewrite, blf_listed_children(plan), may_change);
	survey(rewrite, plan->lefttree, may_change);
	if (IsA(plan, HashJoin) && may_change)
		rewrite->joins = lappend(rewrite->joins, plan);
	survey(rewrite, plan->righttree, may_change);
}

/* A Hash stops at a NULL key, so computing any but the first could raise a new error. */
static bool
can_compute_again(Expr *inner_key, int position)
{
	QualCost cost;

	if (IsA(blf_without_relabeling(inner_key), Var))
		return true;
	if (position > 0 || contain_subplans((Node *) inner_key))
		return false;
	cost_qual_eval_node(&cost, (Node *) inner_key, NULL);
	return cost.per_tuple <= MAX_KEY_COST * cpu_operator_cost;
}

static Keys
choose_keys(const Rewrite *rewrite, HashJoin *join)
{
	Keys keys = {0};

	for (int i = 0; i < list_length(join->hashkeys); i++)
	{
		Oid equality = list_nth_oid(join->hashoperators, i);
		Expr *outer = list_nth(join->hashkeys, i);
		Expr *inner = list_nth(castNode(Hash, innerPlan(join))->hashkeys, i);
		Oid outer_type;
		Oid inner_type;

		if (!blf_join_filter_serves(equality, list_nth_oid(join->hashcollations, i)) ||
			!can_compute_again(inner, i) ||
			blf_find_targets(&rewrite->descent, &outerPlan(join), list_make1(outer)) == NIL)
			continue;
		op_input_types(equality, &outer_type, &inner_type);
		keys.outer = lappend(keys.outer, outer);
		keys.outer_types = lappend_oid(keys.outer_types, outer_type);
		keys.inner = lappend(keys.inner, copyObject(inner));
		keys.inner_types = lappend_oid(keys.inner_types, inner_type);
	}
	return keys;
}

/* It returns its child's rows as a Hash does, and so starts as a copy of that. */
static void
insert_build(Rewrite *rewrite, Plan *hash, const Keys *keys, double probed_rows)
{
	CustomScan *build = makeNode(CustomScan);
	Plan *plan = &build->scan.plan;
	double rows = hash->parallel_aware ? castNode(Hash, hash)->rows_total : hash->plan_rows;

	*plan = *hash;
	plan->type = T_CustomScan;
	plan->startup_cost = outerPlan(hash)->startup_cost;
	plan->plan_node_id = ++rewrite->last_node_id;
	plan->targetlist = copyObject(hash->targetlist);
	plan->initPlan = NIL;
	plan->extParam = bms_copy(hash->allParam);
	plan->allParam = bms_copy(hash->allParam);
	build->custom_exprs = keys->inner;
	build->custom_private = list_make4(
		makeInteger(rewrite->last_filter), makeInteger((int) Min(rows, INT_MAX)), keys->inner_types,
		makeInteger((int) Min(probed_rows / ROWS_PER_TOASTED_KEY, INT_MAX)));
	build->methods = &blf_build_methods;
	outerPlan(hash) = plan;
}

static Plan *
make_probe_scan(const Rewrite *rewrite, const Scan *plain)
{
	CustomScan *scan = makeNode(CustomScan);
	bool conditions_first = (rewrite->hides_rows && plain->plan.qual != NIL) ||
							!blf_has_no_effects(&rewrite->descent, plain->plan.qual);

	scan->scan = *plain;
	scan->scan.plan.type = T_CustomScan;
	scan->custom_relids = bms_make_singleton((int) plain->scanrelid);
	scan->custom_private = list_make2(makeInteger(conditions_first), NIL);
	scan->methods = &blf_probe_methods;
	return &scan->scan.plan;
}

static void
add_probe(const Rewrite *rewrite, const BlfTarget *target, const Keys *keys)
{
	ListCell *filters;

	if (IsA(*target->scan, SeqScan))
		*target->scan = make_probe_scan(rewrite, (Scan *) *target->scan);
	filters = list_nth_cell(castNode(CustomScan, *target->scan)->custom_private, BLF_PROBE_FILTERS);
	lfirst(filters) = lappend(
		lfirst(filters), list_make4(makeInteger(rewrite->last_filter), target->columns,
									keys->outer_types, makeInteger((int) (100 * target->reach))));
}

/* The most rows that a filter could remove. */
static double
rows_to_probe(const HashJoin *join, List *targets)
{
	double rows = 0;
	ListCell *cell;

	foreach (cell, targets)
		rows += (*((BlfTarget *) lfirst(cell))->scan)->plan_rows;
	return Max(rows, outerPlan(join)->plan_rows);
}

static bool
drops_unmatched_outer_rows(JoinType type)
{
	switch (type)
	{
		case JOIN_INNER:
		case JOIN_SEMI:
		case JOIN_RIGHT:
			return true;
		default:
			return blf_is_right_anti_or_semi(type);
	}
}

static void
add_filter(Rewrite *rewrite, HashJoin *join)
{
	Plan *hash = innerPlan(join);
	Keys keys;
	List *targets;
	double rows;
	ListCell *cell;

	if (!drops_unmatched_outer_rows(join->join.jointype))
		return;
	rewrite->descent.is_same_everywhere = hash->parallel_aware || blf_is_repeatable(hash);
	keys = choose_keys(rewrite, join);
	targets = blf_find_targets(&rewrite->descent, &outerPlan(join), keys.outer);
	rows = rows_to_probe(join, targets);
	if (targets == NIL || hash->plan_rows > MAX_KEYS_PER_ROW * rows)
		return;

	rewrite->last_filter++;
	insert_build(rewrite, hash, &keys, rows);
	foreach (cell, targets)
		add_probe(rewrite, lfirst(cell), &keys);
}

static bool
has_barrier(List *range_table)
{
	ListCell *cell;

	foreach (cell, range_table)
	{
		if (lfirst_node(RangeTblEntry, cell)->security_barrier)
			return true;
	}
	return false;
}

void
blf_add_join_filters(PlannedStmt *statement, BlfQueryFacts facts)
{
	Rewrite rewrite = {.descent = {statement->rtable, facts.managed_tables,
								   facts.has_volatile_calls, has_barrier(statement->rtable)}};
	ListCell *cell;

	/*
	 * A probe leaks nothing by itself, but EXPLAIN would count hidden rows by their keys.
	 * Row security within an inlined function shows only as a dependency on the role.
	 */
	rewrite.hides_rows =
		rewrite.descent.has_barrier || facts.has_security_conditions || statement->dependsOnRole;

	survey(&rewrite, statement->planTree, true);
	survey_all(&rewrite, statement->subplans, true);
	foreach (cell, rewrite.joins)
		add_filter(&rewrite, lfirst(cell));
}
