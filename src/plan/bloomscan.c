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
	BlfSieve sieve;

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

	bool page_is_probed;
	bool passes[MaxHeapTuplesPerPage]; /* if so, for each of the sieve's rows */
} BloomScanState;

static void
prepare_conditions(BloomScanState *state, List *conditions, Index relid)
{
	PlanState *node = &state->sieve.base.ss.ps;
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
}

/* NULL if the keys can't be probed ahead. */
static const BlfFilter *
open_filter(BloomScanState *state, size_t probes)
{
	const BlfFilter *filter;
	bool isnull;
	Datum datum = ExecEvalExpr(state->filter, state->sieve.base.ss.ps.ps_ExprContext, &isnull);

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
	uint64 hashes[MaxHeapTuplesPerPage];
	bool isnull[MaxHeapTuplesPerPage];
	bool has_null;

	MemoryContextSwitchTo(state->key_context);
	has_null = blf_hash_page(scan, state->probe.key->varattno, &state->keys, &filter->key_type,
							 filter->shape.seed, hashes, isnull);
	blf_contains_many(filter, hashes, count, state->passes);
	if (!has_null && !state->probe.negated)
		return;
	for (int i = 0; i < count; i++)
		state->passes[i] = (state->passes[i] != state->probe.negated) & !isnull[i];
}

static pg_noinline void
probe_page(BloomScanState *state, HeapScanDesc scan)
{
	ExprContext *context = state->sieve.base.ss.ps.ps_ExprContext;
	const BlfFilter *filter = NULL;
	MemoryContext outer;

	ResetExprContext(context);
	outer = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	if (state->filter && state->filter_is_needed && blf_scan_lists_rows(scan))
		filter = open_filter(state, scan->rs_ntuples);
	if (filter)
		probe_rows(state, scan, filter);
	MemoryContextSwitchTo(outer);

	state->page_is_probed = filter != NULL;
}

static void
sift_page(BlfSieve *sieve, HeapScanDesc scan)
{
	BloomScanState *state = (BloomScanState *) sieve;
	int kept = 0;

	probe_page(state, scan);
	if (!state->page_is_probed)
		return;
	for (int i = 0; i < sieve->count; i++)
	{
		sieve->rows[kept] = sieve->rows[i];
		kept += state->passes[i];
	}
	InstrCountFiltered1(state, sieve->count - kept);
	sieve->count = kept;
	memset(state->passes, true, kept);
}

BLF_SPECIALIZED bool
meets_conditions(BlfSieve *sieve)
{
	BloomScanState *state = (BloomScanState *) sieve;
	ExprContext *context = sieve->base.ss.ps.ps_ExprContext;

	CHECK_FOR_INTERRUPTS();
	if (ExecQual(state->earlier_conditions, context))
	{
		if (unlikely(!state->filter_is_needed))
		{
			state->filter_is_needed = true;
			probe_page(state, blf_page_scan(&sieve->base));
		}
		if ((state->page_is_probed ? state->passes[sieve->position]
								   : ExecQual(state->probe_condition, context)) &&
			ExecQual(state->later_conditions, context))
			return true;
	}
	InstrCountFiltered1(state, 1);
	return false;
}

static TupleTableSlot *
next_row(CustomScanState *node)
{
	return blf_next_sifted_row((BlfSieve *) node, node->ss.ps.state->es_direction, sift_page,
							   meets_conditions);
}

static void
restart_scan(CustomScanState *node)
{
	BloomScanState *state = (BloomScanState *) node;

	state->sieve.count = 0;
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

BLF_DEFINE_NODE(blf_scan_methods, BLF_SCAN_NAME, BloomScanState, executor_methods);
