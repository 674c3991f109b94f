/*
 * workers.c
 *	  Keeps a parallel plan from starting workers for scans that its guards will skip.
 *
 * The planner puts a Gather wherever it likes above a guard, and has no hook for that.
 * So when a Gather is first asked for a row, we ask the guards below it.  If they leave
 * too little to share out, the leader runs the plan alone, as it does when no worker is
 * free.  A wrong guess here can cost time, but not rows.
 */
#include "postgres.h"

#include <math.h>

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "storage/bufmgr.h"

#include "plan/plan.h"

bool blf_enable_worker_saving = true;

/* Stands in for a Gather's plan, which other runs may share. */
typedef struct GatherCopy
{
	union
	{
		Gather gather;
		GatherMerge merge;
	} plan;
	ExecProcNodeMtd next_row;
} GatherCopy;

static bool
has_guard(PlanState *node, void *context)
{
	return blf_is_guard(node->plan) || planstate_tree_walker(node, has_guard, context);
}

static double pages_to_read(PlanState *node, bool is_sure_to_run, bool *skips);

static double
pages_of_all(PlanState **nodes, int count, bool is_sure_to_run, bool *skips)
{
	double pages = 0;

	for (int i = 0; i < count && !isinf(pages); i++)
		pages += pages_to_read(nodes[i], is_sure_to_run, skips);
	return pages;
}

/* A join stops early at an empty outer side or hash table, unless it keeps the other's rows. */
static double
pages_of_join(PlanState *node, bool is_sure_to_run, bool *skips)
{
	JoinType type = ((JoinState *) node)->jointype;
	bool is_hashed = IsA(node, HashJoinState);
	bool needs_both = type == JOIN_INNER || type == JOIN_SEMI;

	if ((needs_both || type == JOIN_LEFT || type == JOIN_ANTI) &&
		pages_to_read(outerPlanState(node), is_sure_to_run && !is_hashed, skips) == 0)
		return 0;
	if (is_hashed && (needs_both || type == JOIN_RIGHT) &&
		pages_to_read(innerPlanState(node), false, skips) == 0)
		return 0;
	return INFINITY;
}

static double
pages_of_table(PlanState *scan)
{
	return RelationGetNumberOfBlocks(((ScanState *) scan)->ss_currentRelation);
}

/* Besides guards, there are nodes that pass a child's rows on, and others that scan a heap. */
static double
pages_of_custom_scan(PlanState *node, bool is_sure_to_run, bool *skips)
{
	CustomScanState *scan = (CustomScanState *) node;

	if (blf_is_guard(node->plan))
	{
		if (!blf_guard_skips(node, is_sure_to_run))
			return pages_of_table(node);
		*skips = true;
		return 0;
	}
	if (scan->custom_ps != NIL)
		return INFINITY;
	if (outerPlanState(node))
		return pages_to_read(outerPlanState(node), false, skips);
	return scan->ss.ss_currentRelation ? pages_of_table(node) : INFINITY;
}

/* Infinite if we can't tell.  Sets "skips" if a guard has ruled anything out. */
static double
pages_to_read(PlanState *node, bool is_sure_to_run, bool *skips)
{
	check_stack_depth();
	switch (nodeTag(node))
	{
		case T_CustomScanState:
			return pages_of_custom_scan(node, is_sure_to_run, skips);
		case T_SeqScanState:
			return pages_of_table(node);
		case T_ResultState:
			if (((ResultState *) node)->resconstantqual)
				is_sure_to_run = false;
			return outerPlanState(node) ? pages_to_read(outerPlanState(node), is_sure_to_run, skips)
										: INFINITY;
		case T_AppendState:
			/* Once it has chosen its partitions for good, it lists them as valid. */
			return pages_of_all(((AppendState *) node)->appendplans,
								((AppendState *) node)->as_nplans,
								is_sure_to_run && ((AppendState *) node)->as_valid_subplans, skips);
		case T_SubqueryScanState:
			return pages_to_read(((SubqueryScanState *) node)->subplan, is_sure_to_run, skips);
		case T_NestLoopState:
		case T_MergeJoinState:
		case T_HashJoinState:
			return pages_of_join(node, is_sure_to_run, skips);
		case T_AggState:
		case T_GroupState:
		case T_HashState:
		case T_ProjectSetState:
		case T_SortState:
		case T_UniqueState:
			return pages_to_read(outerPlanState(node), is_sure_to_run, skips);
		default:
			return INFINITY;
	}
}

/* The choice holds for rescans too, since a node can't change between shared and private state. */
static TupleTableSlot *
first_row(PlanState *node)
{
	GatherCopy *copy = (GatherCopy *) node->plan;
	bool skips = false;
	double pages = pages_to_read(outerPlanState(node), true, &skips);

	if (skips && pages < Max(min_parallel_table_scan_size, 1))
	{
		if (IsA(node, GatherState))
			copy->plan.gather.num_workers = 0;
		else
			copy->plan.merge.num_workers = 0;
	}
	ExecSetExecProcNode(node, copy->next_row);
	return copy->next_row(node);
}

static bool
intercept_gathers(PlanState *node, void *context)
{
	GatherCopy *copy;

	if (!IsA(node, GatherState) && !IsA(node, GatherMergeState))
		return planstate_tree_walker(node, intercept_gathers, context);

	/* A cursor runs its plan many times, and the walk can meet a subplan twice. */
	if (node->ExecProcNodeReal != first_row && has_guard(outerPlanState(node), NULL) &&
		!(IsA(node, GatherState) ? ((GatherState *) node)->initialized
								 : ((GatherMergeState *) node)->initialized))
	{
		copy = MemoryContextAlloc(node->state->es_query_cxt, sizeof(GatherCopy));
		memcpy(copy, node->plan, IsA(node, GatherState) ? sizeof(Gather) : sizeof(GatherMerge));
		copy->next_row = node->ExecProcNodeReal;
		node->plan = (Plan *) copy;
		ExecSetExecProcNode(node, first_row);
	}
	return planstate_tree_walker(node, intercept_gathers, context);
}

void
blf_spare_workers(PlanState *top)
{
	if (blf_enable_worker_saving)
		intercept_gathers(top, NULL);
}
