/*
 * cost.c
 *	  What a scan of a skip index costs.
 *
 * The planner charges a bitmap scan for the matching rows, as if the index pointed at
 * them.  We return whole ranges, so we charge for the rest of their pages and rows here.
 * A higher selectivity would have those rows priced as scattered over the table.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_statistic.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "base/compat.h"
#include "index/skip/skip.h"

/* Of the ranges that lack a key, about this share test true. */
#define FALSE_RANGE_SHARE 3e-5

/* Searching one page of the index costs as much as so many operators. */
#define OPERATORS_PER_PAGE 25

/* How closely the column's order follows the table's, from 0 to 1. */
static double
clustering_of(PlannerInfo *root, const IndexOptInfo *index, int column)
{
	VariableStatData statistics;
	AttStatsSlot slot;
	double correlation = 0;

	examine_variable(root, (Node *) list_nth_node(TargetEntry, index->indextlist, column)->expr, 0,
					 &statistics);
	if (HeapTupleIsValid(statistics.statsTuple) &&
		get_attstatsslot(&slot, statistics.statsTuple, STATISTIC_KIND_CORRELATION, InvalidOid,
						 ATTSTATSSLOT_NUMBERS))
	{
		correlation = slot.nnumbers > 0 ? slot.numbers[0] : 0;
		free_attstatsslot(&slot);
	}
	ReleaseVariableStats(statistics);
	return correlation * correlation;
}

/* How many keys a condition looks for. */
static double
keys_of(PlannerInfo *root, const IndexOptInfo *index, const IndexClause *condition)
{
	Expr *clause = linitial_node(RestrictInfo, condition->indexquals)->clause;

	if (IsA(clause, ScalarArrayOpExpr))
		return blf_estimate_array_length(root, lsecond(((ScalarArrayOpExpr *) clause)->args));
	if (IsA(clause, OpExpr) && index->opcintype[condition->indexcol] == ANYARRAYOID)
		return blf_estimate_array_length(root, lsecond(((OpExpr *) clause)->args));
	return 1;
}

/* The share of the table's ranges that a condition leaves to be read. */
static double
share_of_ranges(PlannerInfo *root, const IndexOptInfo *index, const IndexClause *condition,
				double ranges, double keys)
{
	double selectivity = clauselist_selectivity(root, condition->indexquals,
												(int) index->rel->relid, JOIN_INNER, NULL);
	double scattered = -expm1(-selectivity * index->rel->tuples / ranges);
	double clustered = Min(scattered, selectivity + keys / ranges);

	/* An empty array has no key to look for, so the scan returns every page. */
	if (keys == 0)
		return 1;
	scattered -= clustering_of(root, index, condition->indexcol) * (scattered - clustered);
	return Min(1, scattered + keys * FALSE_RANGE_SHARE);
}

void
blf_skip_estimate_cost(PlannerInfo *root, IndexPath *path, double loops, Cost *startup, Cost *total,
					   Selectivity *selectivity, double *correlation, double *pages)
{
	IndexOptInfo *index = path->indexinfo;
	const RelOptInfo *table = index->rel;
	List *conditions = get_quals_from_indexclauses(path->indexclauses);
	double ranges = Max(1, ceil((double) table->pages / BLF_RANGE_PAGES));
	double share = 1;
	double keys = 0;
	double matches;
	double random_cost;
	double sequential_cost;
	QualCost recheck;
	ListCell *cell;

	foreach (cell, path->indexclauses)
	{
		double own_keys = keys_of(root, index, lfirst(cell));

		share *= share_of_ranges(root, index, lfirst(cell), ranges, own_keys);
		keys += own_keys;
	}
	*selectivity = clauselist_selectivity(root, add_predicate_to_index_quals(index, conditions),
										  (int) table->relid, JOIN_INNER, NULL);
	*correlation = 0;
	*pages = keys * ceil(ranges / BLF_RANGES);
	matches = *selectivity * table->tuples;
	share = Max(share, *selectivity);

	/* A page that an earlier key or loop has read is likely to be cached. */
	get_tablespace_page_costs(index->reltablespace, &random_cost, NULL);
	*startup = index_other_operands_eval_cost(root, conditions);
	*total =
		*startup + *pages * OPERATORS_PER_PAGE * cpu_operator_cost +
		index_pages_fetched(*pages * loops, index->pages, index->pages, root) * random_cost / loops;

	get_tablespace_page_costs(table->reltablespace, NULL, &sequential_cost);
	cost_qual_eval(&recheck, conditions, root);
	*total += Max(0, share * table->pages - matches) * sequential_cost +
			  (share * table->tuples - matches) * (cpu_tuple_cost + recheck.per_tuple);
}
