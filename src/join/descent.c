/*
 * descent.c
 *	  How far down a finished plan a join's filter may go.
 *
 * It passes only nodes that are known to treat each row by itself and to keep none for
 * a rescan, when the filter may be another.  That leaves out limits, windows, groups,
 * sorts and the hashed side of a join.  Nor can it cross a Gather to other processes.
 */
#include "postgres.h"

#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "miscadmin.h"
#include "parser/parsetree.h"

#include "join/join.h"
#include "plan/plan.h"

/* A finished subplan no longer shows what it calls. */
bool
blf_has_no_effects(const BlfDescent *descent, List *expressions)
{
	return !contain_volatile_functions((Node *) expressions) &&
		   !(descent->has_volatile_calls && contain_subplans((Node *) expressions));
}

/* The column numbers, if each expression is a column of that source.  Otherwise NIL. */
static List *
as_columns(List *expressions, Index source)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, expressions)
	{
		Expr *expression = blf_without_relabeling(lfirst(cell));

		if (!blf_is_column_of(expression, source) || ((Var *) expression)->varattno <= 0)
			return NIL;
		columns = lappend_int(columns, ((Var *) expression)->varattno);
	}
	return columns;
}

/* For some columns of a node's result, the columns of that source that it copies. */
static List *
trace_columns(const Plan *plan, List *columns, Index source)
{
	List *expressions = NIL;
	ListCell *cell;

	foreach (cell, columns)
		expressions = lappend(
			expressions, list_nth_node(TargetEntry, plan->targetlist, lfirst_int(cell) - 1)->expr);
	return as_columns(expressions, source);
}

/* If a right or full join lost an outer row, it would make up another for the inner one. */
static bool
can_pass_join(const BlfDescent *descent, const Join *join)
{
	return (join->jointype == JOIN_INNER || join->jointype == JOIN_SEMI ||
			join->jointype == JOIN_LEFT || join->jointype == JOIN_ANTI) &&
		   blf_has_no_effects(descent, join->joinqual);
}

/*
 * A Parallel Hash Join with several batches hands rows from one process to another.  A
 * row that one process's filter rules out could then have matched in another's table.
 */
static bool
can_pass_hash_join(const BlfDescent *descent, const HashJoin *join)
{
	return can_pass_join(descent, &join->join) && blf_has_no_effects(descent, join->hashclauses) &&
		   (!join->join.plan.parallel_aware || descent->is_same_everywhere);
}

/* The rows that a join with a filter would drop are mostly gone before another probe sees them. */
static double
share_passed(const Plan *plan)
{
	if (!innerPlan(plan) ||
		(IsA(plan, HashJoin) && blf_build_number(outerPlan(innerPlan(plan))) > 0))
		return 1;
	return Min(plan->plan_rows / Max(outerPlan(plan)->plan_rows, 1), 1);
}

static List *
scan_target(const BlfDescent *descent, Plan **scan, List *columns, double reach)
{
	Index relid = ((Scan *) *scan)->scanrelid;
	Oid table = rt_fetch(relid, descent->range_table)->relid;
	BlfTarget *target = palloc(sizeof(BlfTarget));

	*target = (BlfTarget){scan, trace_columns(*scan, columns, relid), reach};
	if (target->columns == NIL || !blf_is_heap(table) ||
		list_member_oid(descent->managed_tables, table))
		return NIL;
	return list_make1(target);
}

static List *
descend(const BlfDescent *descent, Plan **pointer, List *columns, double reach)
{
	Plan *plan = *pointer;
	List *targets = NIL;
	ListCell *cell;

	check_stack_depth();
	if (columns == NIL || !plan || !blf_has_no_effects(descent, plan->targetlist))
		return NIL;

	/* A scan can check its conditions before it probes. */
	if (IsA(plan, SeqScan) || blf_is_probe_scan(plan))
		return scan_target(descent, pointer, columns, reach);
	if (!blf_has_no_effects(descent, plan->qual))
		return NIL;

	/* The plan doesn't show where a barrier is, so any condition or join may be hiding rows. */
	if (descent->has_barrier && (plan->qual != NIL || plan->righttree))
		return NIL;

	switch (nodeTag(plan))
	{
		case T_Append:
			foreach (cell, ((Append *) plan)->appendplans)
				targets =
					list_concat(targets, descend(descent, (Plan **) &lfirst(cell), columns, reach));
			return targets;
		case T_SubqueryScan:
			return descend(descent, &((SubqueryScan *) plan)->subplan,
						   trace_columns(plan, columns, ((Scan *) plan)->scanrelid), reach);
		case T_HashJoin:
			if (!can_pass_hash_join(descent, (HashJoin *) plan))
				return NIL;
			break;
		case T_NestLoop:
			/* Its whole inner side runs once for each row. */
			if (!can_pass_join(descent, (Join *) plan) || descent->has_volatile_calls)
				return NIL;
			break;
		case T_Result:
			break;
		default:
			return NIL;
	}
	return descend(descent, &plan->lefttree, trace_columns(plan, columns, OUTER_VAR),
				   reach * share_passed(plan));
}

List *
blf_find_targets(const BlfDescent *descent, Plan **child, List *keys)
{
	return descend(descent, child, as_columns(keys, OUTER_VAR), 1);
}
