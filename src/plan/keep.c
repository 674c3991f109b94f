/*
 * keep.c
 *	  Runs a BloomKeep.
 *
 * A CTE Scan copies each row that it returns, since other scans share its store.
 * On a join's inner side, that is a whole filter for each probe.  This node takes
 * one copy, and hands that out on every later scan.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "plan/plan.h"

typedef struct KeepState
{
	CustomScanState base;
	MemoryContext context;
	List *rows; /* slots, with all that the child has returned so far */
	int position;
	bool has_all_rows;
	bool may_keep;	 /* false once the rows have proved too many */
	bool is_keeping; /* if not, the scan is left to the child */
} KeepState;

static void
begin_scan(CustomScanState *node, EState *executor, int flags)
{
	KeepState *state = (KeepState *) node;

	outerPlanState(node) = ExecInitNode(outerPlan(node->ss.ps.plan), executor, flags);
	state->context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter kept rows", ALLOCSET_SMALL_SIZES);
	state->may_keep = true;
}

static void
forget_rows(KeepState *state)
{
	MemoryContextReset(state->context);
	state->rows = NIL;
	state->has_all_rows = false;
}

/* The last row may pass work_mem, so that a single filter is kept whatever its size. */
static void
keep_row(KeepState *state, TupleTableSlot *row)
{
	MemoryContext outer;
	TupleTableSlot *copy;

	if (MemoryContextMemAllocated(state->context, false) > (Size) work_mem * 1024)
	{
		forget_rows(state);
		state->is_keeping = state->may_keep = false;
		return;
	}
	outer = MemoryContextSwitchTo(state->context);
	copy = MakeSingleTupleTableSlot(state->base.ss.ss_ScanTupleSlot->tts_tupleDescriptor,
									&TTSOpsVirtual);
	state->rows = lappend(state->rows, ExecCopySlot(copy, row));
	state->position++;
	MemoryContextSwitchTo(outer);
}

static TupleTableSlot *
fetch_row(KeepState *state)
{
	TupleTableSlot *slot = ExecClearTuple(state->base.ss.ss_ScanTupleSlot);
	int columns = slot->tts_tupleDescriptor->natts;
	TupleTableSlot *row;

	if (state->position < list_length(state->rows))
		row = list_nth(state->rows, state->position++);
	else if (state->has_all_rows)
		return slot;
	else
	{
		row = ExecProcNode(outerPlanState(state));
		if (TupIsNull(row))
		{
			state->has_all_rows = state->is_keeping;
			return slot;
		}
		if (state->is_keeping)
			keep_row(state, row);
	}

	slot_getallattrs(row);
	memcpy(slot->tts_values, row->tts_values, columns * sizeof(Datum));
	memcpy(slot->tts_isnull, row->tts_isnull, columns * sizeof(bool));
	return ExecStoreVirtualTuple(slot);
}

/* Not ExecScan(), which takes a node without a table for a join when it rechecks a locked row. */
static TupleTableSlot *
next_row(CustomScanState *base)
{
	PlanState *node = &base->ss.ps;

	for (;;)
	{
		TupleTableSlot *slot;

		CHECK_FOR_INTERRUPTS();
		ResetExprContext(node->ps_ExprContext);
		slot = fetch_row((KeepState *) base);
		if (TupIsNull(slot))
			return NULL;
		node->ps_ExprContext->ecxt_scantuple = slot;
		if (ExecQual(node->qual, node->ps_ExprContext))
			return node->ps_ProjInfo ? ExecProject(node->ps_ProjInfo) : slot;
		InstrCountFiltered1(node, 1);
	}
}

static void
restart_scan(CustomScanState *node)
{
	KeepState *state = (KeepState *) node;
	PlanState *child = outerPlanState(node);

	ExecClearTuple(node->ss.ss_ScanTupleSlot);
	state->position = 0;

	/* A child whose parameters have changed restarts by itself. */
	if (child->chgParam)
		forget_rows(state);
	else if (!state->is_keeping)
		ExecReScan(child);

	/* A join's outer side never gets here, and so takes no copy. */
	state->is_keeping = state->may_keep;
}

static const CustomExecMethods executor_methods = {
	.CustomName = BLF_KEEP_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = next_row,
	.EndCustomScan = blf_end_child,
	.ReScanCustomScan = restart_scan,
};

BLF_DEFINE_NODE(blf_keep_methods, BLF_KEEP_NAME, KeepState, executor_methods);
