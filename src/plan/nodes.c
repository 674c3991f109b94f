/*
 * nodes.c
 *	  What our plan nodes have in common.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"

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

Node *
blf_make_node_state(size_t size, const CustomExecMethods *methods)
{
	CustomScanState *state = (CustomScanState *) newNode(size, T_CustomScanState);

	state->methods = methods;
	return (Node *) state;
}
