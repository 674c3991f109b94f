/*
 * probe.c
 *	  Runs a BloomProbe.
 *
 * As the scan reaches a page, it puts the visible rows through the filters that come
 * first.  Those that remain meet the conditions and the other filters one by one.  A
 * join may ask for a row before it builds its table, so a filter that is not ready
 * lets everything pass.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "core/filter.h"
#include "join/internals.h"
#include "join/join.h"
#include "join/keys.h"
#include "join/order.h"
#include "plan/pages.h"
#include "plan/plan.h"

typedef struct ProbeState
{
	BlfSieve sieve;
	BlfOrder order;
	bool page_was_probed;
} ProbeState;

static void
begin_scan(CustomScanState *base, EState *executor, int flags)
{
	Assert(!(flags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)));
	blf_begin_page_scan(base);
	ExecAssignScanProjectionInfo(&base->ss);
	blf_begin_order(&((ProbeState *) base)->order, base);
}

/* Mixes a column into the rows' hashes, drops those where it is NULL, and counts the rest. */
BLF_SPECIALIZED int
hash_column_as(Oid type, HeapScanDesc scan, AttrNumber column, OffsetNumber *restrict rows,
			   uint64 *restrict hashes, int count)
{
	TupleDesc descriptor = RelationGetDescr(scan->rs_base.rs_rd);
	Page page = BufferGetPage(scan->rs_cbuf);
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		bool isnull;
		Datum key = blf_value_on_page(page, rows, i, count, column, descriptor, &isnull);

		if (isnull)
			continue;
		hashes[kept] = blf_hash_probed_key(key, type, hashes[i]);
		rows[kept++] = rows[i];
	}
	return kept;
}

static int
hash_column(Oid type, HeapScanDesc scan, AttrNumber column, OffsetNumber *rows, uint64 *hashes,
			int count)
{
	if (type == INT4OID)
		return hash_column_as(INT4OID, scan, column, rows, hashes, count);
	if (type == INT8OID)
		return hash_column_as(INT8OID, scan, column, rows, hashes, count);
	return hash_column_as(type, scan, column, rows, hashes, count);
}

static int
keep_matches(const BlfStep *probe, const BlfFilter *filter, HeapScanDesc scan, OffsetNumber *rows,
			 int count)
{
	uint64 hashes[MaxHeapTuplesPerPage];
	bool found[MaxHeapTuplesPerPage];
	int kept = 0;
	ListCell *column;
	ListCell *type;

	memset(hashes, 0, count * sizeof(uint64));
	forboth (column, probe->columns, type, probe->key_types)
	{
		count = hash_column(lfirst_oid(type), scan, (AttrNumber) lfirst_int(column), rows, hashes,
							count);
	}
	blf_contains_many(filter, hashes, count, found);
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += found[i];
	}
	return kept;
}

static bool
row_matches(const BlfStep *probe, const BlfFilter *filter, TupleTableSlot *slot)
{
	uint64 hash = 0;
	ListCell *column;
	ListCell *type;

	forboth (column, probe->columns, type, probe->key_types)
	{
		bool isnull;
		Datum key = slot_getattr(slot, lfirst_int(column), &isnull);

		if (isnull)
			return false;
		hash = blf_hash_probed_key(key, lfirst_oid(type), hash);
	}
	return blf_contains(filter, hash);
}

/*
 * A join further down may read one row, find its own table empty, and read no more.  If
 * a filter kept rows from it until then, the scan would go on where a plain one stops.
 */
static const BlfFilter *
filter_of(const BlfStep *probe)
{
	ListCell *cell;

	foreach (cell, probe->hashes_between)
	{
		if (!blf_has_hash_table(lfirst(cell)))
			return NULL;
	}
	return probe->build ? blf_built_filter(probe->build) : NULL;
}

static void
count_probes(ProbeState *state, BlfStep *probe, int probed, int passed)
{
	probe->sampled += probed;
	probe->passed += passed;
	blf_count_removed(probe->build, probed - passed);
	blf_count_removed(state, probed - passed);
}

/* Flattened, or else heap_getattr() is a call for each row. */
static pg_noinline __attribute__((flatten)) void
probe_page(BlfSieve *sieve, HeapScanDesc scan)
{
	ProbeState *state = (ProbeState *) sieve;
	ListCell *cell;

	blf_review_order(&state->order, scan);
	state->page_was_probed = false;
	foreach (cell, state->order.page_steps)
	{
		BlfStep *probe = lfirst(cell);
		const BlfFilter *filter = filter_of(probe);
		int count = sieve->count;

		if (!filter)
			continue;
		if (!state->page_was_probed)
			blf_count_probed(state, count);
		state->page_was_probed = true;
		sieve->count = keep_matches(probe, filter, scan, sieve->rows, count);
		count_probes(state, probe, count, sieve->count);
	}
}

static pg_noinline bool
probe_row(ProbeState *state, BlfStep *probe, bool *was_probed)
{
	const BlfFilter *filter = filter_of(probe);
	bool passes;

	if (!filter)
		return true;
	if (!*was_probed)
		blf_count_probed(state, 1);
	*was_probed = true;
	passes = row_matches(probe, filter, state->sieve.base.ss.ss_ScanTupleSlot);
	count_probes(state, probe, 1, passes);
	return passes;
}

BLF_SPECIALIZED bool
passes_steps(ProbeState *state, List *steps)
{
	ExprContext *context = state->sieve.base.ss.ps.ps_ExprContext;
	bool was_probed = state->page_was_probed;
	ListCell *cell;

	foreach (cell, steps)
	{
		BlfStep *step = lfirst(cell);

		if (!step->conditions)
		{
			if (!probe_row(state, step, &was_probed))
				return false;
			continue;
		}
		step->sampled++;
		if (!ExecQual(step->conditions, context))
		{
			InstrCountFiltered1(state, 1);
			return false;
		}
		step->passed++;
	}
	return true;
}

BLF_SPECIALIZED bool
passes_row_steps(BlfSieve *sieve)
{
	return passes_steps((ProbeState *) sieve, ((ProbeState *) sieve)->order.row_steps);
}

static bool
meets_conditions(ScanState *node, TupleTableSlot *slot)
{
	ProbeState *state = (ProbeState *) node;

	ResetExprContext(node->ps.ps_ExprContext);
	node->ps.ps_ExprContext->ecxt_scantuple = slot;
	return passes_steps(state, state->order.conditions);
}

static TupleTableSlot *
fetch_unfiltered(ScanState *node)
{
	TableScanDesc scan = &blf_page_scan((CustomScanState *) node)->rs_base;
	TupleTableSlot *slot = node->ss_ScanTupleSlot;

	while (table_scan_getnextslot(scan, ForwardScanDirection, slot) &&
		   !meets_conditions(node, slot))
		CHECK_FOR_INTERRUPTS();
	return slot;
}

/* The recheck of a locked row reads no pages, and only an ordinary snapshot lists their rows. */
static TupleTableSlot *
next_row(CustomScanState *node)
{
	EState *executor = node->ss.ps.state;

	if (unlikely(executor->es_epq_active || !blf_scan_lists_rows(blf_page_scan(node))))
		return ExecScan(&node->ss, fetch_unfiltered, meets_conditions);
	return blf_next_sifted_row((BlfSieve *) node, ForwardScanDirection, probe_page,
							   passes_row_steps);
}

static void
restart_scan(CustomScanState *node)
{
	((BlfSieve *) node)->count = 0;
	blf_restart_page_scan(node);
}

bool
blf_is_probe_scan(const Plan *plan)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == &blf_probe_methods;
}

void
blf_connect_probe(PlanState *scan, PlanState *build, List *hashes_between)
{
	ListCell *cell;

	foreach (cell, ((ProbeState *) scan)->order.probes)
	{
		BlfStep *probe = lfirst(cell);

		if (probe->number != blf_build_number(build->plan))
			continue;
		probe->build = build;
		probe->hashes_between = hashes_between;
	}
}

/* Such as "1 (customer, day)". */
static char *
describe_filter(List *filter, TupleDesc table)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	appendStringInfo(&text, "%d (", (int) intVal(list_nth(filter, BLF_PROBE_NUMBER)));
	foreach (cell, (List *) list_nth(filter, BLF_PROBE_COLUMNS))
	{
		appendStringInfo(
			&text, "%s%s", foreach_current_index(cell) > 0 ? ", " : "",
			quote_identifier(NameStr(TupleDescAttr(table, lfirst_int(cell) - 1)->attname)));
	}
	appendStringInfoChar(&text, ')');
	return text.data;
}

static void
explain_scan(CustomScanState *base, List *ancestors, ExplainState *output)
{
	PlanState *node = &base->ss.ps;
	List *filters = NIL;
	ListCell *cell;

	foreach (cell,
			 (List *) list_nth(((CustomScan *) node->plan)->custom_private, BLF_PROBE_FILTERS))
	{
		filters = lappend(
			filters, describe_filter(lfirst(cell), RelationGetDescr(base->ss.ss_currentRelation)));
	}
	ExplainPropertyList("Bloom Filters", filters, output);
	if (!output->analyze)
		return;
	ExplainPropertyFloat("Rows Probed", NULL, blf_rows_probed(node), 0, output);
	ExplainPropertyFloat("Rows Removed by Bloom Filters", NULL, blf_rows_removed(node), 0, output);
}

static const CustomExecMethods executor_methods = {
	.CustomName = BLF_PROBE_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = next_row,
	.ReScanCustomScan = restart_scan,
	.ExplainCustomScan = explain_scan,
	BLF_PAGE_SCAN_METHODS,
};

BLF_DEFINE_NODE(blf_probe_methods, BLF_PROBE_NAME, ProbeState, executor_methods);
