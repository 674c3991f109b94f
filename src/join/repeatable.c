/*
 * repeatable.c
 *	  Whether every process that runs a plan gets the same rows from it.
 *
 * The processes share a snapshot, but a scan may start anywhere in its table.  So no
 * node is listed whose rows can depend on the order of its input, as those of a limit,
 * a window or a group do.  Nor is a sample, or a source outside the database's tables.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "join/join.h"
#include "plan/plan.h"

static bool
is_stable(const void *expressions)
{
	return !contain_volatile_functions((Node *) expressions) &&
		   !contain_subplans((Node *) expressions);
}

/* Checks what only this kind of node has. */
static bool
is_repeatable_kind(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_SeqScan:
		case T_Append:
		case T_Hash:
		case T_Material:
		case T_Memoize:
		case T_Sort:
		case T_SubqueryScan:
			return true;
		case T_IndexScan:
			return is_stable(((const IndexScan *) plan)->indexqualorig);
		case T_IndexOnlyScan:
			return is_stable(((const IndexOnlyScan *) plan)->indexqual);
		case T_BitmapHeapScan:
			return is_stable(((const BitmapHeapScan *) plan)->bitmapqualorig);
		case T_ValuesScan:
			return is_stable(((const ValuesScan *) plan)->values_lists);
		case T_Result:
			return is_stable(((const Result *) plan)->resconstantqual);
		case T_NestLoop:
			return is_stable(((const Join *) plan)->joinqual);
		case T_HashJoin:
			return is_stable(((const Join *) plan)->joinqual) &&
				   is_stable(((const HashJoin *) plan)->hashclauses);
		case T_MergeJoin:
			return is_stable(((const Join *) plan)->joinqual) &&
				   is_stable(((const MergeJoin *) plan)->mergeclauses);
		default:
			return false;
	}
}

static bool
has_repeatable_nodes(const Plan *plan)
{
	ListCell *cell;

	if (!plan)
		return true;
	check_stack_depth();
	if (plan->parallel_aware || plan->initPlan != NIL || !is_repeatable_kind(plan) ||
		!is_stable(plan->targetlist) || !is_stable(plan->qual))
		return false;
	foreach (cell, blf_listed_children(plan))
	{
		if (!has_repeatable_nodes(lfirst(cell)))
			return false;
	}

	/* The nodes that make a bitmap only apply the conditions of its scan. */
	return IsA(plan, BitmapHeapScan) ||
		   (has_repeatable_nodes(plan->lefttree) && has_repeatable_nodes(plan->righttree));
}

/* A parameter may come from a subquery that each process runs for itself. */
bool
blf_is_repeatable(const Plan *plan)
{
	return bms_is_empty(plan->extParam) && has_repeatable_nodes(plan);
}
