/*
 * recheck.c
 *	  The order in which a bitmap scan that uses a skip index tests a row.
 *
 * A bitmap scan rechecks an index's conditions, and then its predicate.  On a lossy
 * page, it so computes an expression such as body::int for the very rows that the
 * predicate is there to keep from it.  A B-tree's pages are lossy only when work_mem
 * runs out, but ours always are, and so are those of a bitmap that combines ours with
 * others.  So we list each index's predicate among its path's clauses, with nothing for
 * the index to search by.
 */
#include "postgres.h"

#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"

#include "index/skip/skip.h"

/* Several scans can share the path.  A plain index scan ignores the added clauses. */
static void
recheck_predicate_first(PlannerInfo *root, IndexPath *path)
{
	const IndexOptInfo *index = path->indexinfo;
	List *clauses = NIL;
	ListCell *cell;

	/* Only a clause that we have added has nothing to search by. */
	if (linitial_node(IndexClause, path->indexclauses)->indexquals == NIL)
		return;

	foreach (cell, index->indpred)
	{
		IndexClause *clause = makeNode(IndexClause);

		clause->rinfo = make_simple_restrictinfo(root, lfirst(cell));
		clause->lossy = true;
		clauses = lappend(clauses, clause);
	}
	path->indexclauses = list_concat(clauses, path->indexclauses);
}

static List *
append_index_paths(List *paths, Path *bitmap)
{
	List *parts;
	ListCell *cell;

	if (IsA(bitmap, IndexPath))
		return lappend(paths, bitmap);

	parts = IsA(bitmap, BitmapAndPath) ? castNode(BitmapAndPath, bitmap)->bitmapquals
									   : castNode(BitmapOrPath, bitmap)->bitmapquals;
	foreach (cell, parts)
		paths = append_index_paths(paths, lfirst(cell));
	return paths;
}

bool
blf_scans_skip_index(Path *scan)
{
	ListCell *cell;

	if (!IsA(scan, BitmapHeapPath))
		return false;
	foreach (cell, append_index_paths(NIL, ((BitmapHeapPath *) scan)->bitmapqual))
	{
		if (lfirst_node(IndexPath, cell)->indexinfo->amcostestimate == blf_skip_estimate_cost)
			return true;
	}
	return false;
}

/* The parts of a scan's bitmap whose conditions may fail on rows outside their predicates. */
static List *
paths_at_risk(Path *scan)
{
	List *paths;
	ListCell *cell;

	if (!blf_scans_skip_index(scan))
		return NIL;
	paths = append_index_paths(NIL, ((BitmapHeapPath *) scan)->bitmapqual);
	foreach (cell, paths)
	{
		const IndexPath *path = lfirst(cell);

		if (path->indexinfo->indexprs == NIL || path->indexinfo->indpred == NIL ||
			path->indexclauses == NIL)
			paths = foreach_delete_current(paths, cell);
	}
	return paths;
}

/* Returns the scans that it has kept. */
static List *
reorder_scans(PlannerInfo *root, List *scans, bool may_reorder)
{
	ListCell *scan;

	foreach (scan, scans)
	{
		List *paths = paths_at_risk(lfirst(scan));
		ListCell *path;

		if (paths != NIL && !may_reorder)
		{
			scans = foreach_delete_current(scans, scan);
			continue;
		}
		foreach (path, paths)
			recheck_predicate_first(root, lfirst(path));
	}
	return scans;
}

void
blf_recheck_predicates_first(PlannerInfo *root, RelOptInfo *rel, bool may_reorder)
{
	int count = list_length(rel->pathlist);

	rel->pathlist = reorder_scans(root, rel->pathlist, may_reorder);
	rel->partial_pathlist = reorder_scans(root, rel->partial_pathlist, may_reorder);

	/* The planner may have discarded this scan in favour of one that is now gone. */
	if (list_length(rel->pathlist) < count)
		add_path(rel, create_seqscan_path(root, rel, rel->lateral_relids, 0));
}
