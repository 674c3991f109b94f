/*
 * order.c
 *	  In which order a BloomProbe checks its conditions and probes its filters.
 *
 * The next step is always the one that removes a row at the least cost.  What a step
 * removes is counted as the scan runs.  What it costs is estimated and not timed, so
 * that a query does the same work each time.
 *
 * Only the probes move, since they raise no errors.  The conditions keep the planner's
 * order, and see a row only when the scan is asked for one.  So none of them meets a
 * row that it would not meet in a plain scan.
 */
#include "postgres.h"

#include <math.h>

#include "access/detoast.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "join/join.h"
#include "join/order.h"
#include "plan/pages.h"
#include "plan/plan.h"

/* Costs are for one row, and roughly in machine instructions. */
#define KEY_COST 50		   /* to hash a key and look it up, with the others of its page */
#define LONE_PROBE_COST 50 /* what that takes more for a row by itself */
#define STORE_COST 60	   /* to put the row in a slot */
#define COLUMN_COST 25	   /* to deform a column, or to step over it */
#define OPERATOR_COST 60
#define FETCH_COST 5000 /* to fetch a value that is stored out of line */
#define JOIN_COST 200	/* the least that a join spends on a row */

/* Conditions that cost less than this join the run before them, since each run has an overhead. */
#define MIN_RUN_COST (4 * OPERATOR_COST)

#define REVIEW_ROWS 4096
#define MIN_SAMPLE_ROWS 128
#define INSPECTED_ROWS 4

/* What a probe may cost before it is first judged. */
#define TRIAL_COST (REVIEW_ROWS * KEY_COST)

/*
 * A probe that doesn't pay takes a rest.  Later parts of a table often differ, so it
 * is tried again, and rests twice as long each time that it fails.
 */
#define MAX_REST_ROWS (32 * REVIEW_ROWS)

/* How far a row has come, after some steps. */
typedef struct Progress
{
	int conditions; /* the number of runs that it has passed */
	bool is_stored;
	int deformed;
} Progress;

/* Lists the columns of variable length that are passed to a function. */
static bool
find_detoasted_columns(Node *node, void *columns)
{
	List *arguments = NIL;
	ListCell *cell;

	if (!node)
		return false;

	/* Texts of different lengths are told apart without being read. */
	if (IsA(node, OpExpr) && ((OpExpr *) node)->opfuncid != F_TEXTEQ &&
		((OpExpr *) node)->opfuncid != F_TEXTNE)
		arguments = ((OpExpr *) node)->args;
	else if (IsA(node, FuncExpr))
		arguments = ((FuncExpr *) node)->args;
	else if (IsA(node, SubscriptingRef))
		arguments = list_make1(((SubscriptingRef *) node)->refexpr);

	foreach (cell, arguments)
	{
		Var *column = (Var *) blf_without_relabeling(lfirst(cell));

		if (IsA(column, Var) && column->varattno > 0 && get_typlen(column->vartype) == -1)
			*(List **) columns = lappend_int(*(List **) columns, column->varattno);
	}
	return expression_tree_walker(node, find_detoasted_columns, columns);
}

/* All but the compiled conditions. */
static BlfStep *
describe_conditions(List *conditions, const ScanState *scan)
{
	BlfStep *step = palloc0(sizeof(BlfStep));
	Bitmapset *columns = NULL;
	QualCost cost;

	cost_qual_eval_node(&cost, (Node *) conditions, NULL);
	step->work = OPERATOR_COST * (cpu_operator_cost > 0 ? cost.per_tuple / cpu_operator_cost : 0);
	step->work = Max(step->work, OPERATOR_COST);
	find_detoasted_columns((Node *) conditions, &step->columns);

	pull_varattnos((Node *) conditions, ((Scan *) scan->ps.plan)->scanrelid, &columns);
	if (bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, columns))
		step->last_column = RelationGetNumberOfAttributes(scan->ss_currentRelation);
	else
		step->last_column =
			Max(bms_prev_member(columns, -1) + FirstLowInvalidHeapAttributeNumber, 0);
	return step;
}

static double
cost_to_deform(Progress progress, const BlfStep *step)
{
	return COLUMN_COST * Max(step->last_column - progress.deformed, 0);
}

static void
add_run(BlfOrder *order, List *conditions, ScanState *scan)
{
	BlfStep *step = describe_conditions(conditions, scan);

	step->conditions = ExecInitQual(conditions, &scan->ps);
	order->conditions = lappend(order->conditions, step);
}

/* A probe can come before any condition that may be costly. */
static void
add_conditions(BlfOrder *order, ScanState *scan)
{
	Progress progress = {0};
	List *run = NIL;
	ListCell *cell;

	foreach (cell, scan->ps.plan->qual)
	{
		BlfStep *next = describe_conditions(list_make1(lfirst(cell)), scan);

		if (run != NIL &&
			(next->columns != NIL || next->work + cost_to_deform(progress, next) >= MIN_RUN_COST))
		{
			add_run(order, run, scan);
			run = NIL;
		}
		run = lappend(run, lfirst(cell));
		progress.deformed = Max(progress.deformed, next->last_column);
	}
	if (run != NIL)
		add_run(order, run, scan);
}

static void
add_probe(BlfOrder *order, List *filter, const ScanState *scan)
{
	BlfStep *probe = palloc0(sizeof(BlfStep));
	ListCell *column;
	ListCell *type;

	probe->number = intVal(list_nth(filter, BLF_PROBE_NUMBER));
	probe->columns = list_nth(filter, BLF_PROBE_COLUMNS);
	probe->key_types = list_nth(filter, BLF_PROBE_KEY_TYPES);

	/* A projection deforms the keys of all rows, wherever they end. */
	probe->reach = scan->ps.ps_ProjInfo ? 1 : intVal(list_nth(filter, BLF_PROBE_REACH)) / 100.0;
	forboth (column, probe->columns, type, probe->key_types)
	{
		probe->last_column = Max(probe->last_column, lfirst_int(column));
		probe->work += lfirst_oid(type) == TEXTOID ? 2 * KEY_COST : KEY_COST;
	}
	order->probes = lappend(order->probes, probe);
}

void
blf_begin_order(BlfOrder *order, CustomScanState *scan)
{
	List *plan = ((CustomScan *) scan->ss.ps.plan)->custom_private;
	ListCell *cell;

	*order = (BlfOrder){.conditions_first = intVal(list_nth(plan, BLF_PROBE_CONDITIONS_FIRST)),
						.rows_since_review = REVIEW_ROWS};
	add_conditions(order, &scan->ss);
	foreach (cell, (List *) list_nth(plan, BLF_PROBE_FILTERS))
		add_probe(order, lfirst(cell), &scan->ss);
}

/* A column has a known place unless a NULL or a value of variable length comes before it. */
static double
cost_to_find(HeapTuple row, TupleDesc table, int column)
{
	for (int i = 1; i < column; i++)
	{
		if (TupleDescAttr(table, i - 1)->attlen < 0 ||
			(HeapTupleHasNulls(row) && heap_attisnull(row, i, table)))
			return COLUMN_COST * column;
	}
	return 0;
}

static double
cost_to_detoast(HeapTuple row, TupleDesc table, int column)
{
	bool isnull;
	Datum value = heap_getattr(row, column, table, &isnull);

	if (isnull)
		return 0;
	if (VARATT_IS_EXTERNAL(DatumGetPointer(value)))
		return FETCH_COST + (double) toast_raw_datum_size(value);
	return VARATT_IS_COMPRESSED(DatumGetPointer(value)) ? (double) toast_raw_datum_size(value) : 0;
}

/* How values are stored shows only in the rows themselves, so this looks at a few of the page. */
static double
cost_of_reading(const BlfStep *step, HeapScanDesc scan)
{
	TupleDesc table = RelationGetDescr(scan->rs_base.rs_rd);
	double cost = 0;
	ListCell *cell;

	for (int i = 0; i < INSPECTED_ROWS; i++)
	{
		HeapTupleData row =
			blf_row_on_page(BufferGetPage(scan->rs_cbuf),
							scan->rs_vistuples[i * scan->rs_ntuples / INSPECTED_ROWS]);

		foreach (cell, step->columns)
			cost +=
				(step->conditions ? cost_to_detoast : cost_to_find)(&row, table, lfirst_int(cell));
	}
	return cost / INSPECTED_ROWS;
}

static void
update_estimates(List *steps, HeapScanDesc scan)
{
	ListCell *cell;

	foreach (cell, steps)
	{
		BlfStep *step = lfirst(cell);

		step->reading = cost_of_reading(step, scan);
		if (step->sampled < MIN_SAMPLE_ROWS)
			continue;
		step->pass_rate = (double) step->passed / (double) step->sampled;
		step->has_rate = true;
		step->sampled = step->passed = 0;
	}
}

/* Brings the step's columns into the slot, and returns what that costs. */
static double
advance(Progress *progress, const BlfStep *step)
{
	double cost = (progress->is_stored ? 0 : STORE_COST) + cost_to_deform(*progress, step);

	progress->is_stored = true;
	progress->deformed = Max(progress->deformed, step->last_column);
	progress->conditions += step->conditions != NULL;
	return cost;
}

/* A step's price is what it costs to remove one row. */
static double
price_of(double cost, double pass_rate)
{
	return pass_rate < 1 ? cost / (1 - pass_rate) : INFINITY;
}

/* The rows that pass must be deformed anyway, so each removed row pays only for its own. */
static double
price_in_slot(Progress progress, const BlfStep *probe)
{
	double wasted = (1 - probe->reach) * cost_to_deform(progress, probe);

	return price_of(probe->work + LONE_PROBE_COST + wasted, probe->pass_rate) +
		   advance(&progress, probe) - wasted;
}

/* The next run may be worth its cost only for the sake of a later one. */
static double
price_of_conditions(const BlfOrder *order, Progress progress)
{
	double best = INFINITY;
	double cost = 0;
	double shared = 0;
	double pass_rate = 1;
	ListCell *cell;

	for_each_from(cell, order->conditions, progress.conditions)
	{
		const BlfStep *run = lfirst(cell);

		cost += pass_rate * (run->work + run->reading);
		shared += pass_rate * advance(&progress, run);
		pass_rate *= run->pass_rate;
		best = Min(best, price_of(cost, pass_rate) + shared);
	}
	return best;
}

/* What is yet to be spent on a row that the probe could remove. */
static double
saving_of(const BlfOrder *order, Progress progress, const BlfStep *probe)
{
	double cost = progress.is_stored ? 0 : STORE_COST;
	double pass_rate = 1;
	ListCell *cell;

	progress.is_stored = true;
	for_each_from(cell, order->conditions, progress.conditions)
	{
		const BlfStep *run = lfirst(cell);

		cost += pass_rate * (advance(&progress, run) + run->work + run->reading);
		pass_rate *= run->pass_rate;
	}

	/* The join hashes the keys too, and the first is in its least cost. */
	return cost + pass_rate * (JOIN_COST + probe->reach * (cost_to_deform(progress, probe) +
														   probe->work - KEY_COST));
}

/* The probe that should come next, or NULL if none pays before the next conditions. */
static BlfStep *
choose_probe(const BlfOrder *order, Progress progress, List *probes, bool *by_page)
{
	double best_price = price_of_conditions(order, progress);
	BlfStep *best = NULL;
	ListCell *cell;

	if (order->conditions_first && progress.conditions < list_length(order->conditions))
		return NULL;
	foreach (cell, probes)
	{
		BlfStep *probe = lfirst(cell);
		double on_page = progress.is_stored
							 ? INFINITY
							 : price_of(probe->work + probe->reading, probe->pass_rate);
		double in_slot = price_in_slot(progress, probe);
		double price = Min(on_page, in_slot);

		if (price < best_price && price <= saving_of(order, progress, probe))
		{
			best = probe;
			best_price = price;
			*by_page = on_page <= in_slot;
		}
	}
	return best;
}

/* Lists the steps anew, and returns the probes that have no place among them. */
static List *
arrange(BlfOrder *order, List *probes)
{
	Progress progress = {0};

	list_free(order->page_steps);
	list_free(order->row_steps);
	order->page_steps = order->row_steps = NIL;
	for (;;)
	{
		bool by_page = false;
		BlfStep *step = choose_probe(order, progress, probes, &by_page);

		if (step)
		{
			probes = list_delete_ptr(probes, step);
			if (step->has_rate)
				step->rest_length = 0;
		}
		else if (progress.conditions < list_length(order->conditions))
			step = list_nth(order->conditions, progress.conditions);
		else
			return probes;

		if (by_page)
			order->page_steps = lappend(order->page_steps, step);
		else
		{
			order->row_steps = lappend(order->row_steps, step);
			advance(&progress, step);
		}
	}
}

static List *
rested_probes(const BlfOrder *order)
{
	List *probes = NIL;
	ListCell *cell;

	foreach (cell, order->probes)
	{
		BlfStep *probe = lfirst(cell);

		probe->rows_to_rest = Max(probe->rows_to_rest - order->rows_since_review, 0);
		if (probe->rows_to_rest == 0)
			probes = lappend(probes, probe);
	}
	return probes;
}

static void
start_rest(BlfStep *probe)
{
	probe->rest_length = Min(Max(2 * probe->rest_length, REVIEW_ROWS), MAX_REST_ROWS);
	probe->rows_to_rest = probe->rest_length;
	probe->sampled = probe->passed = 0;
	probe->pass_rate = 0;
	probe->has_rate = false;
}

static bool
is_due(const BlfOrder *order)
{
	ListCell *cell;

	foreach (cell, order->probes)
	{
		const BlfStep *probe = lfirst(cell);

		if (!probe->has_rate && probe->sampled >= MIN_SAMPLE_ROWS &&
			(double) probe->sampled * (probe->work + probe->reading) >= TRIAL_COST)
			return true;
	}
	return order->rows_since_review >= REVIEW_ROWS;
}

void
blf_review_order(BlfOrder *order, HeapScanDesc scan)
{
	if (is_due(order))
	{
		List *unused;
		ListCell *cell;

		update_estimates(order->conditions, scan);
		update_estimates(order->probes, scan);
		unused = arrange(order, rested_probes(order));
		foreach (cell, unused)
			start_rest(lfirst(cell));
		list_free(unused);
		order->rows_since_review = 0;
	}
	order->rows_since_review += (int) scan->rs_ntuples;
}
