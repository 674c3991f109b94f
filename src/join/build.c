/*
 * build.c
 *	  Runs a BloomBuild.
 *
 * The filter lives in the memory of the join's hash table.  So whether a rescan keeps
 * that table or replaces it, the filter is always of the right keys, or missing.
 *
 * Under a Parallel Hash each process sees a part of the keys.  It adds its part to a
 * pool in shared memory, and makes its filter from the pool once the table is built.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/dsa.h"
#include "utils/ruleutils.h"

#include "base/host.h"
#include "core/bounded.h"
#include "join/internals.h"
#include "join/join.h"
#include "join/keys.h"
#include "plan/plan.h"

/* A filter may take this part of the join's memory. */
#define MEMORY_SHARE 4
#define MAX_FILTER_BYTES ((Size) 256 * 1024 * 1024)

typedef struct Pool
{
	LWLock lock; /* protects the keys */
	dsa_pointer keys;
	Size bytes;
	bool is_table;

	/* Set if a process was not connected or gave up, and so passed rows on unseen. */
	bool lacks_keys;

	Size max_bytes; /* the leader's, since all tables must be of one size */
	BlfReservation reservation;
} Pool;

/* What lives and dies with one hash table. */
typedef struct Build
{
	BlfBounded keys;
	const BlfFilter *filter; /* NULL until it is complete */
	int toasted_keys_left;	 /* negative once it has given up */
	BlfReservation reservation;
	Size reserved_for_bytes;
	int reserved_for_batches;
	MemoryContextCallback on_deletion;
} Build;

typedef struct BuildState
{
	CustomScanState base;
	List *keys;
	List *key_types;
	HashState *parent;
	Pool *pool;
	Build *build;
} BuildState;

static void
begin_scan(CustomScanState *base, EState *executor, int flags)
{
	BuildState *state = (BuildState *) base;
	PlanState *node = &base->ss.ps;
	CustomScan *plan = (CustomScan *) node->plan;

	outerPlanState(node) = ExecInitNode(outerPlan(plan), executor, flags);

	/* The child's slots are handed on as they are. */
	node->resultops = ExecGetResultSlotOps(outerPlanState(node), &node->resultopsfixed);
	node->resultopsset = true;

	state->keys = ExecInitExprList(plan->custom_exprs, node);
	state->key_types = list_nth(plan->custom_private, BLF_BUILD_KEY_TYPES);
}

static Size
max_filter_bytes(void)
{
	return Min(get_hash_memory_limit() / MEMORY_SHARE, MAX_FILTER_BYTES);
}

static void
forget_build(void *state)
{
	((BuildState *) state)->build = NULL;
}

static void
start_build(BuildState *state)
{
	MemoryContext context = blf_hash_table_context(state->parent);
	Build *build = MemoryContextAllocZero(context, sizeof(Build));
	List *plan = ((CustomScan *) state->base.ss.ps.plan)->custom_private;

	blf_bounded_init(&build->keys, state->pool ? state->pool->max_bytes : max_filter_bytes(),
					 intVal(list_nth(plan, BLF_BUILD_EXPECTED_KEYS)), blf_arena(context));
	build->toasted_keys_left = intVal(list_nth(plan, BLF_BUILD_MAX_TOASTED));
	build->on_deletion = (MemoryContextCallback){.func = forget_build, .arg = state};
	MemoryContextRegisterResetCallback(context, &build->on_deletion);
	state->build = build;
}

static void
reserve_memory(BuildState *state)
{
	Build *build = state->build;
	Size bytes = blf_bounded_bytes(&build->keys);
	int batches = blf_hash_table_batches(state->parent);

	if (bytes == build->reserved_for_bytes && batches == build->reserved_for_batches)
		return;
	blf_reserve_join_memory(state->parent,
							blf_hash_table_is_shared(state->parent) ? &state->pool->reservation
																	: &build->reservation,
							bytes);
	build->reserved_for_bytes = bytes;
	build->reserved_for_batches = batches;
}

static void
add_row(BuildState *state, TupleTableSlot *row)
{
	ExprContext *context = state->base.ss.ps.ps_ExprContext;
	uint64 hash = 0;
	ListCell *key;
	ListCell *type;

	ResetExprContext(context);
	context->ecxt_outertuple = row;
	forboth (key, state->keys, type, state->key_types)
	{
		bool isnull;
		Datum value = ExecEvalExprSwitchContext(lfirst(key), context, &isnull);

		if (isnull)
			return;
		if (lfirst_oid(type) == TEXTOID && blf_join_text_is_toasted(value) &&
			--state->build->toasted_keys_left < 0)
			return;
		hash = blf_hash_join_key(value, lfirst_oid(type), hash);
	}
	blf_bounded_add(&state->build->keys, hash);
	reserve_memory(state);
}

static void
finish_build(BuildState *state)
{
	Build *build = state->build;

	blf_bounded_add(&build->keys, BLF_UNREAD_KEY);
	build->filter = blf_bounded_finish(&build->keys);
	blf_count_build(state, blf_bounded_bytes(&build->keys));
}

static void
take_from_pool(BuildState *state)
{
	Pool *pool = state->pool;
	void *keys = dsa_get_address(state->base.ss.ps.state->es_query_dsa, pool->keys);

	blf_bounded_merge(&state->build->keys, (BlfBoundedKeys){keys, pool->bytes, pool->is_table});
}

static void
empty_pool(Pool *pool, dsa_area *area)
{
	if (DsaPointerIsValid(pool->keys))
		dsa_free(area, pool->keys);
	pool->keys = InvalidDsaPointer;
	pool->bytes = 0;
	pool->is_table = false;
}

static void
add_to_pool(BuildState *state)
{
	dsa_area *area = state->base.ss.ps.state->es_query_dsa;
	Pool *pool = state->pool;
	BlfBoundedKeys all;

	LWLockAcquire(&pool->lock, LW_EXCLUSIVE);
	take_from_pool(state);
	empty_pool(pool, area);
	all = blf_bounded_keys(&state->build->keys);
	if (all.bytes > 0)
	{
		pool->keys = dsa_allocate(area, all.bytes);
		pool->bytes = all.bytes;
		pool->is_table = all.is_table;
		memcpy(dsa_get_address(area, pool->keys), all.data, all.bytes);
	}
	LWLockRelease(&pool->lock);
	blf_bounded_clear(&state->build->keys);
}

static TupleTableSlot *
next_row(CustomScanState *base)
{
	BuildState *state = (BuildState *) base;
	TupleTableSlot *row = ExecProcNode(outerPlanState(base));

	if (unlikely(!state->parent || (state->build && state->build->toasted_keys_left < 0)))
	{
		if (state->pool)
			state->pool->lacks_keys = true;
		return row;
	}
	if (unlikely(!state->build))
		start_build(state);
	Assert(!state->build->filter);

	if (!TupIsNull(row))
		add_row(state, row);
	else if (blf_hash_table_is_shared(state->parent))
		add_to_pool(state);
	else
		finish_build(state);
	return row;
}

const BlfFilter *
blf_built_filter(PlanState *node)
{
	BuildState *state = (BuildState *) node;

	if (state->build && state->build->filter)
		return state->build->filter;
	if (!blf_shared_hash_table_is_built(state->parent) || state->pool->lacks_keys)
		return NULL;

	/* Nobody writes to the pool any more, so it needs no lock. */
	if (!state->build)
		start_build(state);
	take_from_pool(state);
	finish_build(state);
	return state->build->filter;
}

void
blf_connect_build(PlanState *node, HashState *parent)
{
	((BuildState *) node)->parent = parent;
}

int
blf_build_number(const Plan *plan)
{
	const CustomScan *scan = (const CustomScan *) plan;

	if (!IsA(plan, CustomScan) || scan->methods != &blf_build_methods)
		return 0;
	return intVal(list_nth(scan->custom_private, BLF_BUILD_NUMBER));
}

/* A child whose parameters have changed restarts by itself. */
static void
restart_scan(CustomScanState *node)
{
	if (!outerPlanState(node)->chgParam)
		ExecReScan(outerPlanState(node));
}

static Size
estimate_pool(CustomScanState *node, ParallelContext *context)
{
	return sizeof(Pool);
}

static void
attach_to_pool(CustomScanState *node, shm_toc *contents, void *shared)
{
	((BuildState *) node)->pool = shared;
}

static void
initialize_pool(CustomScanState *node, ParallelContext *context, void *shared)
{
	Pool *pool = shared;

	*pool = (Pool){.keys = InvalidDsaPointer, .max_bytes = max_filter_bytes()};
	blf_initialize_join_lock(&pool->lock);
	attach_to_pool(node, NULL, pool);
}

static void
reset_pool(CustomScanState *node, ParallelContext *context, void *shared)
{
	empty_pool(shared, node->ss.ps.state->es_query_dsa);
	initialize_pool(node, context, shared);
}

static void
explain_scan(CustomScanState *base, List *ancestors, ExplainState *output)
{
	PlanState *node = &base->ss.ps;
	List *context = set_deparse_context_plan(output->deparse_cxt, node->plan, ancestors);
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, ((CustomScan *) node->plan)->custom_exprs)
		keys = lappend(keys, deparse_expression(lfirst(cell), context, true, false));
	ExplainPropertyInteger("Bloom Filter", NULL, blf_build_number(node->plan), output);
	ExplainPropertyList("Bloom Key", keys, output);
	if (!output->analyze || !blf_was_built(node))
		return;
	ExplainPropertyFloat("Bloom Size", "kB", ceil(blf_mean_bytes_built(node) / 1024), 0, output);
	ExplainPropertyFloat("Rows Removed from Scans", NULL, blf_rows_removed(node), 0, output);
}

static const CustomExecMethods executor_methods = {
	.CustomName = BLF_BUILD_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = next_row,
	.EndCustomScan = blf_end_child,
	.ReScanCustomScan = restart_scan,
	.EstimateDSMCustomScan = estimate_pool,
	.InitializeDSMCustomScan = initialize_pool,
	.ReInitializeDSMCustomScan = reset_pool,
	.InitializeWorkerCustomScan = attach_to_pool,
	.ExplainCustomScan = explain_scan,
};

BLF_DEFINE_NODE(blf_build_methods, BLF_BUILD_NAME, BuildState, executor_methods);
