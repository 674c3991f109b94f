/*
 * bloomagg.c
 *	  Runs a BloomAggregate.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "keys/reader.h"
#include "plan/pages.h"
#include "plan/plan.h"
#include "values/aggregate.h"

StaticAssertDecl(BLF_BATCH_HASHES >= MaxHeapTuplesPerPage, "a batch must hold a page's keys");

/* What the node knows about one aggregate. */
typedef struct Feed
{
	const Aggref *aggregate;
	List *arguments;   /* as ExprStates: the key, and then the request */
	AttrNumber column; /* 0 if the key is an expression */
	BlfKeyReader keys;
	BlfHashBatch *batch;
} Feed;

typedef struct BloomAggState
{
	CustomScanState base;
	ExprState *conditions;
	bool reads_pages; /* no expression needs the rows one at a time */
	bool has_started;
	bool has_finished;
	int nfeeds;
	Feed *feeds;
} BloomAggState;

static void
begin_scan(CustomScanState *node, EState *executor, int flags)
{
	BloomAggState *state = (BloomAggState *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	int ncolumns = list_length(plan->custom_scan_tlist) - list_length(plan->custom_exprs);

	blf_begin_page_scan(node);
	state->conditions = ExecInitQual(plan->scan.plan.qual, &node->ss.ps);
	state->reads_pages = !state->conditions;
	state->nfeeds = list_length(plan->custom_exprs);
	state->feeds = palloc0(state->nfeeds * sizeof(Feed));

	/* The node can't project, so the planner asks for just the aggregates, in order. */
	Assert(list_length(plan->scan.plan.targetlist) == state->nfeeds);
	for (int i = 0; i < state->nfeeds; i++)
	{
		Feed *feed = &state->feeds[i];
		List *arguments = list_nth(plan->custom_exprs, i);
		Expr *key = blf_without_relabeling(linitial(arguments));

		feed->aggregate = castNode(
			Aggref, list_nth_node(TargetEntry, plan->custom_scan_tlist, ncolumns + i)->expr);
		feed->arguments = ExecInitExprList(arguments, &node->ss.ps);
		feed->column = IsA(key, Var) ? ((Var *) key)->varattno : 0;
		feed->batch = blf_allocate_batch();
		state->reads_pages &= feed->column > 0;
	}
}

/* As in the ordinary aggregate, a bad request or key type is an error only once there is a row. */
static void
start_feeds(BloomAggState *state, ExprContext *context)
{
	for (Feed *feed = state->feeds; feed < state->feeds + state->nfeeds; feed++)
	{
		NullableDatum request[2];

		Assert(list_length(feed->arguments) <= 1 + lengthof(request));
		for (int i = 1; i < list_length(feed->arguments); i++)
			request[i - 1].value =
				ExecEvalExpr(list_nth(feed->arguments, i), context, &request[i - 1].isnull);
		blf_key_reader_init(&feed->keys, linitial_oid(feed->aggregate->aggargtypes),
							feed->aggregate->inputcollid);
		blf_start_batch(feed->batch, feed->aggregate, request, &feed->keys.key_type);
	}
	state->has_started = true;
}

static void
hash_row(Feed *feed, ExprContext *context)
{
	BlfHashBatch *batch = feed->batch;
	bool isnull;
	Datum key = ExecEvalExpr(linitial(feed->arguments), context, &isnull);

	if (!isnull)
		batch->hashes[batch->count++] = blf_hash_key(&feed->keys, key, &batch->key_type, 0);
}

static void
hash_page(Feed *feed, HeapScanDesc scan)
{
	BlfHashBatch *batch = feed->batch;
	bool isnull[MaxHeapTuplesPerPage];
	uint64 *hashes = batch->hashes + batch->count;
	int count = (int) scan->rs_ntuples;
	int kept = count;

	if (blf_hash_page(scan, feed->column, &feed->keys, &batch->key_type, 0, hashes, isnull))
	{
		kept = 0;
		for (int i = 0; i < count; i++)
		{
			hashes[kept] = hashes[i];
			kept += !isnull[i];
		}
	}
	batch->count += kept;
}

/* Returns how many rows it took, which is none only at the end of the scan. */
static int
fill_batches(BloomAggState *state)
{
	ExprContext *context = state->base.ss.ps.ps_ExprContext;
	HeapScanDesc scan = blf_page_scan(&state->base);
	bool by_page = state->reads_pages && blf_scan_lists_rows(scan);
	int room = BLF_BATCH_HASHES - (by_page ? MaxHeapTuplesPerPage - 1 : 0);
	int rows = 0;

	while (rows < room && !state->has_finished)
	{
		HeapTuple tuple = heap_getnext(&scan->rs_base, ForwardScanDirection);
		MemoryContext outer;

		state->has_finished = !tuple;
		if (!tuple)
			break;
		CHECK_FOR_INTERRUPTS();
		ResetExprContext(context);
		if (!by_page)
			context->ecxt_scantuple =
				ExecStoreBufferHeapTuple(tuple, state->base.ss.ss_ScanTupleSlot, scan->rs_cbuf);
		if (!ExecQual(state->conditions, context))
		{
			InstrCountFiltered1(&state->base, 1);
			continue;
		}

		outer = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
		if (unlikely(!state->has_started))
			start_feeds(state, context);
		for (Feed *feed = state->feeds; feed < state->feeds + state->nfeeds; feed++)
		{
			if (by_page)
				hash_page(feed, scan);
			else
				hash_row(feed, context);
		}
		MemoryContextSwitchTo(outer);
		rows += by_page ? blf_finish_page(scan) : 1;
	}
	return rows;
}

static TupleTableSlot *
next_batches(CustomScanState *node)
{
	BloomAggState *state = (BloomAggState *) node;
	TupleTableSlot *result = ExecClearTuple(node->ss.ps.ps_ResultTupleSlot);
	int rows;

	for (int i = 0; i < state->nfeeds; i++)
		state->feeds[i].batch->count = 0;
	rows = fill_batches(state);
	if (rows == 0)
		return NULL;

	InstrCountTuples2(node, rows);
	for (int i = 0; i < state->nfeeds; i++)
	{
		result->tts_values[i] = blf_batch_get_datum(state->feeds[i].batch);
		result->tts_isnull[i] = false;
	}
	return ExecStoreVirtualTuple(result);
}

static void
restart_scan(CustomScanState *node)
{
	BloomAggState *state = (BloomAggState *) node;

	state->has_started = state->has_finished = false;
	blf_restart_page_scan(node);
}

/* The node's own rows are batches, so say how many of the table's went into them. */
static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	const NodeInstrumentation *counts = node->ss.ps.instrument;

	if (counts && counts->nloops > 0)
		ExplainPropertyFloat("Rows Aggregated", NULL, counts->ntuples2 / counts->nloops, 0,
							 explain);
}

static const CustomExecMethods executor_methods = {
	.CustomName = BLF_AGGREGATE_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = next_batches,
	.ReScanCustomScan = restart_scan,
	.ExplainCustomScan = explain_scan,
	BLF_PAGE_SCAN_METHODS,
};

BLF_DEFINE_NODE(blf_aggregate_methods, BLF_AGGREGATE_NAME, BloomAggState, executor_methods);
