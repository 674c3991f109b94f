/*
 * managed.c
 *	  Keeps our nodes away from tables that another extension manages.
 *
 * Such an extension may count on finding the server's own scans in a plan.  TimescaleDB
 * does, to know which rows it must decompress for an UPDATE.  No catalog says who manages
 * a table, so we go by the traces that this leaves in planning: private data on the
 * relation, a custom path for it, or a custom node anywhere above its scan.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/pathnode.h"
#include "parser/parsetree.h"

#include "plan/plan.h"

static bool
is_our_node(const char *name)
{
	return strncmp(name, BLF_NODE_PREFIX, strlen(BLF_NODE_PREFIX)) == 0;
}

static bool
has_alien_path(List *paths)
{
	ListCell *cell;

	foreach (cell, paths)
	{
		const Path *path = lfirst(cell);

		if (IsA(path, ProjectionPath))
			path = ((const ProjectionPath *) path)->subpath;
		if (IsA(path, CustomPath) && !is_our_node(((const CustomPath *) path)->methods->CustomName))
			return true;
	}
	return false;
}

bool
blf_is_managed(const PlannerInfo *root, const RelOptInfo *rel)
{
	/* The server leaves fdw_private alone, unless the table is foreign. */
	if (rel->fdw_private || has_alien_path(rel->pathlist) || has_alien_path(rel->partial_pathlist))
		return true;
	return rel->reloptkind == RELOPT_OTHER_MEMBER_REL &&
		   blf_is_managed(root,
						  root->simple_rel_array[root->append_rel_array[rel->relid]->parent_relid]);
}

bool
blf_is_plain_table(PlannerInfo *root, const RelOptInfo *rel)
{
	return !blf_is_managed(root, rel) && blf_is_heap(planner_rt_fetch(rel->relid, root)->relid);
}

static void
restore_scans(Plan *plan, bool is_wrapped)
{
	ListCell *cell;

	if (!plan)
		return;
	check_stack_depth();
	if (IsA(plan, CustomScan))
	{
		const CustomScanMethods *methods = ((CustomScan *) plan)->methods;

		/* These two keep all the scan's conditions, and a SeqScan is only their first field. */
		if (is_wrapped && (methods == &blf_guard_methods || methods == &blf_scan_methods))
			NodeSetTag(plan, T_SeqScan);
		is_wrapped = is_wrapped || !is_our_node(methods->CustomName);
	}

	restore_scans(plan->lefttree, is_wrapped);
	restore_scans(plan->righttree, is_wrapped);
	foreach (cell, blf_listed_children(plan))
		restore_scans(lfirst(cell), is_wrapped);
}

void
blf_restore_wrapped_scans(PlannedStmt *statement)
{
	ListCell *cell;

	restore_scans(statement->planTree, false);
	foreach (cell, statement->subplans)
		restore_scans(lfirst(cell), false);
}
