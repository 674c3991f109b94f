/*
 * nodes.c
 *	  What our plan nodes have in common.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "executor/executor.h"
#include "optimizer/restrictinfo.h"

#include "plan/plan.h"

Expr *
blf_without_relabeling(Expr *expression)
{
	while (IsA(expression, RelabelType))
		expression = ((RelabelType *) expression)->arg;
	return expression;
}

bool
blf_is_column_of(Expr *expression, Index relid)
{
	return IsA(expression, Var) && (Index) ((Var *) expression)->varno == relid;
}

const Path *
blf_find_sequential_scan(List *paths)
{
	ListCell *cell;

	foreach (cell, paths)
	{
		if (((Path *) lfirst(cell))->pathtype == T_SeqScan)
			return lfirst(cell);
	}
	return NULL;
}

bool
blf_is_heap(Oid relid)
{
	Relation table = table_open(relid, NoLock);
	bool result = table->rd_tableam == GetHeapamTableAmRoutine();

	table_close(table, NoLock);
	return result;
}

bool
blf_only_reads_rows(const PlannerInfo *root)
{
	return (root->parse->commandType == CMD_SELECT || root->parse->commandType == CMD_INSERT) &&
		   root->rowMarks == NIL && root->qual_security_level == 0;
}

CustomPath *
blf_make_path_like(const Path *plain, const CustomPathMethods *methods, uint32 flags)
{
	CustomPath *path = makeNode(CustomPath);

	path->path = *plain;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->flags = flags;
	path->methods = methods;
	return path;
}

CustomScan *
blf_make_scan(const CustomScanMethods *methods, const CustomPath *path, Index relid,
			  List *target_list, List *conditions)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->scan.plan.qual = extract_actual_clauses(conditions, false);
	plan->scan.scanrelid = relid;
	plan->flags = path->flags;
	plan->methods = methods;
	return plan;
}

List *
blf_listed_children(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Append:
			return ((const Append *) plan)->appendplans;
		case T_MergeAppend:
			return ((const MergeAppend *) plan)->mergeplans;
		case T_BitmapAnd:
			return ((const BitmapAnd *) plan)->bitmapplans;
		case T_BitmapOr:
			return ((const BitmapOr *) plan)->bitmapplans;
		case T_SubqueryScan:
			return list_make1(((const SubqueryScan *) plan)->subplan);
		case T_CustomScan:
			return ((const CustomScan *) plan)->custom_plans;
		default:
			return NIL;
	}
}

void
blf_end_child(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}
