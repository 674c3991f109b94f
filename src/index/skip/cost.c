/*
 * cost.c
 *	  What a scan of a skip index costs.
 */
#include "postgres.h"

#include <math.h>

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "index/skip/skip.h"

/* Searching one page of the index costs as much as so many operators. */
#define OPERATORS_PER_PAGE 25

/* Past this share of the ranges, a scan is much like a sequential one. */
#define MAX_SPARSE_SHARE 0.25

/* A scan that is cheaper than a sequential one by this factor is also the one to take for LIMIT. */
#define CLEAR_ADVANTAGE 3

/*
 * The planner charges a bitmap scan for the rows that the selectivity gives, as if each
 * were on a page of its own.  For a sparse scan we have it charge one row for each range, and
 * add the rest of the ranges here.  A dense one gets its true share, so that it can have workers.
 */
static Cost
price_table(PlannerInfo *root, const RelOptInfo *table, List *conditions, double share,
			Selectivity *selectivity)
{
	double ranges = share * blf_count_table_ranges(table->pages);
	double sequential_cost;
	QualCost recheck;

	if (share > MAX_SPARSE_SHARE)
	{
		*selectivity = share;
		return share * table->tuples * cpu_operator_cost;
	}
	*selectivity = Min(share, ranges / Max(table->tuples, 1));
	get_tablespace_page_costs(table->reltablespace, NULL, &sequential_cost);
	cost_qual_eval(&recheck, conditions, root);
	return Max(0, share * table->pages - ranges) * sequential_cost +
		   (share - *selectivity) * table->tuples * (cpu_tuple_cost + recheck.per_tuple);
}

void
blf_skip_estimate_cost(PlannerInfo *root, IndexPath *path, double loops, Cost *startup, Cost *total,
					   Selectivity *selectivity, double *correlation, double *pages)
{
	IndexOptInfo *index = path->indexinfo;
	List *conditions = get_quals_from_indexclauses(path->indexclauses);
	BlfSkipEstimate all = {1, 0};
	double random_cost;
	ListCell *cell;

	foreach (cell, path->indexclauses)
	{
		BlfSkipEstimate one;

		/* recheck.c adds clauses that have nothing to search by. */
		if (lfirst_node(IndexClause, cell)->indexquals == NIL)
			continue;
		one = blf_estimate_condition(root, index, lfirst(cell));
		all.share *= Min(one.share, 1);
		all.lookups += one.lookups;
	}
	*correlation = 0;
	*pages = all.lookups * ceil(blf_count_table_ranges(index->rel->pages) / BLF_RANGES);

	/* A page that an earlier key or loop has read is likely to be cached. */
	get_tablespace_page_costs(index->reltablespace, &random_cost, NULL);
	*startup = index_other_operands_eval_cost(root, conditions);
	*total = *startup + *pages * OPERATORS_PER_PAGE * cpu_operator_cost +
			 index_pages_fetched(*pages * loops, index->pages, index->pages, root) * random_cost /
				 loops +
			 price_table(root, index->rel, conditions, all.share, selectivity);
}

static void
delay_sequential_scans(List *paths, const Path *bitmap)
{
	ListCell *cell;

	foreach (cell, paths)
	{
		Path *path = lfirst(cell);

		if (path->pathtype == T_SeqScan && path->total_cost > CLEAR_ADVANTAGE * bitmap->total_cost)
			path->startup_cost = Max(path->startup_cost, bitmap->total_cost * 2);
	}
}

/*
 * Under LIMIT or EXISTS, the planner expects a sequential scan to meet its rows at even
 * intervals.  But rows that fill few ranges are far apart, and are often fewer than it thinks.
 */
void
blf_price_first_row(RelOptInfo *rel)
{
	ListCell *cell;

	if (!enable_bitmapscan)
		return;
	foreach (cell, rel->pathlist)
	{
		Path *path = lfirst(cell);

		if (!path->param_info && blf_scans_skip_index(path))
		{
			delay_sequential_scans(rel->pathlist, path);
			delay_sequential_scans(rel->partial_pathlist, path);
			return;
		}
	}
}
