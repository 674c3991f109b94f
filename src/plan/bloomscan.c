/*
 * bloomscan.c
 *	  Runs a BloomScan.
 *
 * Called row by row, a probe waits for its own cache miss.  This node probes
 * for all the visible rows of a page as the scan reaches it, so that the misses
 * overlap, and drops the rows that fail before the executor handles them.
 *
 * Probing ahead must not raise an error for a key that the query would never
 * have probed.  So where a key might have to be parsed, converted or refused,
 * the node checks its conditions one row at a time, as a plain scan does.  Nor
 * does it compute the filter until some row has met the earlier conditions.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "datum/cache.h"
#include "keys/reader.h"
#include "plan/pages.h"
#include "plan/plan.h"

typedef struct BloomScanState
{
	CustomScanState base;

	/* Each is compiled once, or two copies of a hashed subplan could disagree after a rescan. */
	ExprState *earlier_conditions;
	ExprState *probe_condition;
	ExprState *later_conditions;

	BlfProbeClause probe;
	ExprState *filter; /* NULL if no condition is a probe */
	bool filter_is_needed;
	BlfCache cache;
	BlfKeyReader keys; /* zeroed until the first probe */
	MemoryContext key_context;

	BlockNumber block;
	bool block_is_probed;

	/* For each of the block's visible rows. */
	uint64 hashes[MaxHeapTuplesPerPage];
	bool passes[MaxHeapTuplesPerPage];
} BloomScanState;

static void
prepare_conditions(BloomScanState *state, List *conditions, Index relid)
{
	PlanState *node = &state->base.ss.ps;
	List *earlier = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		if (blf_match_probe_clause(lfirst(cell), relid, &state->probe))
			break;
		earlier = lappend(earlier, lfirst(cell));
	}
	state->earlier_conditions = ExecInitQual(earlier, node);
	if (!cell)
		return;
	state->probe_condition = ExecInitQual(list_make1(lfirst(cell)), node);
	state->later_conditions =
		ExecInitQual(list_copy_tail(conditions, list_length(earlier) + 1), node);

	state->filter = ExecInitExpr(state->probe.filter, node);
	blf_cache_init(&state->cache, BLF_NEED_MEMBERSHIP,
				   blf_expression_is_constant((Node *) state->probe.filter), CurrentMemoryContext);
	state->key_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter keys", ALLOCSET_DEFAULT_SIZES);
}

static void
begin_scan(CustomScanState *node, EState *executor, int flags)
{
	Scan *plan = (Scan *) node->ss.ps.plan;

	blf_begin_page_scan(node);
	ExecAssignScanProjectionInfo(&node->ss);
	prepare_conditions((BloomScanState *) node, plan->plan.qual, plan->scanrelid);
	((BloomScanState *) node)->block = InvalidBlockNumber;
}

/* NULL if the keys can't be probed ahead. */
static const BlfFilter *
open_filter(BloomScanState *state, size_t probes)
{
	const BlfFilter *filter;
	bool isnull;
	Datum datum = ExecEvalExpr(state->filter, state->base.ss.ps.ps_ExprContext, &isnull);

	if (isnull)
		return NULL;
	if (!OidIsValid(state->keys.type))
		blf_key_reader_init(&state->keys, state->probe.key_type, state->probe.collation);

	filter = blf_cache_open(&state->cache, datum, probes);
	if (blf_is_foreign(filter) || !blf_keys_need_no_parsing(&state->keys, &filter->key_type) ||
		blf_family_needs_converting(filter->key_type.family))
		return NULL;
	return filter;
}

static void
probe_rows(BloomScanState *state, HeapScanDesc scan, const BlfFilter *filter)
{
	int count = (int) scan->rs_ntuples;
	uint64 *hashes = state->hashes;
	bool isnull[MaxHeapTuplesPerPage];

	MemoryContextSwitchTo(state->key_context);
	blf_hash_page(scan, state->probe.key->varattno, &state->keys, &filter->key_type,
				  filter->shape.seed, hashes, isnull);
	blf_contains_many(filter, hashes, count, state->passes);
	for (int i = 0; i < count; i++)
		state->passes[i] = (state->passes[i] != state->probe.negated) & !isnull[i];
}

static pg_noinline void
enter_block(BloomScanState *state, HeapScanDesc scan)
{
	ExprContext *context = state->base.ss.ps.ps_ExprContext;
	const BlfFilter *filter = NULL;
	MemoryContext outer;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(context);
	outer = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	if (state->filter && state->filter_is_needed && blf_scan_lists_rows(scan))
		filter = open_filter(state, scan->rs_ntuples);
	if (filter)
		probe_rows(state, scan, filter);
	MemoryContextSwitchTo(outer);

	state->block = scan->rs_cblock;
	state->block_is_probed = filter != NULL;
}

static inline bool
meets_conditions(BloomScanState *state, HeapScanDesc scan, ExprContext *context)
{
	if (!ExecQual(state->earlier_conditions, context))
		return false;
	if (unlikely(!state->filter_is_needed))
	{
		state->filter_is_needed = true;
		enter_block(state, scan);
	}
	return (state->block_is_probed ? state->passes[scan->rs_cindex]
								   : ExecQual(state->probe_condition, context)) &&
		   ExecQual(state->later_conditions, context);
}

static TupleTableSlot *
next_row(CustomScanState *base)
{
	BloomScanState *state = (BloomScanState *) base;
	PlanState *node = &base->ss.ps;
	TupleTableSlot *slot = base->ss.ss_ScanTupleSlot;
	HeapScanDesc scan = blf_page_scan(base);
	HeapTuple tuple;

	while ((tuple = heap_getnext(&scan->rs_base, node->state->es_direction)) != NULL)
	{
		if (unlikely(scan->rs_cblock != state->block))
			enter_block(state, scan);
		if (!state->block_is_probed || state->passes[scan->rs_cindex])
		{
			CHECK_FOR_INTERRUPTS();
			ResetExprContext(node->ps_ExprContext);
			node->ps_ExprContext->ecxt_scantuple =
				ExecStoreBufferHeapTuple(tuple, slot, scan->rs_cbuf);
			if (meets_conditions(state, scan, node->ps_ExprContext))
				return node->ps_ProjInfo ? ExecProject(node->ps_ProjInfo) : slot;
		}
		InstrCountFiltered1(node, 1);
	}

	/* A cursor can turn round, and find that the last page's rows have been listed anew. */
	state->block = InvalidBlockNumber;
	ExecClearTuple(slot);
	return NULL;
}

static void
restart_scan(CustomScanState *node)
{
	BloomScanState *state = (BloomScanState *) node;

	state->block = InvalidBlockNumber;
	state->filter_is_needed = false;
	blf_restart_page_scan(node);
}

static const CustomExecMethods executor_methods = {
	.CustomName = BLF_SCAN_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = next_row,
	.ReScanCustomScan = restart_scan,
	BLF_PAGE_SCAN_METHODS,
};

static Node *
make_state(CustomScan *plan)
{
	return blf_make_node_state(sizeof(BloomScanState), &executor_methods);
}

const CustomScanMethods blf_scan_methods = {BLF_SCAN_NAME, make_state};
