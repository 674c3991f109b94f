/*
 * manager.c
 *	  Stands in for an extension that manages tables.
 *
 * A table's name says what it gets: "marked" has private data in the planner, "wrapped" a node
 * over each scan, and "written" a node over each write.  The nodes can be explained, but not run.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "fmgr.h"
#include "nodes/extensible.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

static set_rel_pathlist_hook_type previous_scan_hook;
static create_upper_paths_hook_type previous_upper_hook;

static bool
is_named(PlannerInfo *root, Index relid, const char *name)
{
	RangeTblEntry *entry = planner_rt_fetch(relid, root);

	return entry->rtekind == RTE_RELATION && strcmp(get_rel_name(entry->relid), name) == 0;
}

static void
begin_node(CustomScanState *node, EState *executor, int flags)
{
	Plan *child = linitial(((CustomScan *) node->ss.ps.plan)->custom_plans);

	if (!(flags & EXEC_FLAG_EXPLAIN_ONLY))
		elog(ERROR, "a Manager node cannot run");
	node->custom_ps = list_make1(ExecInitNode(child, executor, flags));
}

static void
end_node(CustomScanState *node)
{
	ExecEndNode(linitial(node->custom_ps));
}

static const CustomExecMethods executor_methods = {
	.CustomName = "Manager", .BeginCustomScan = begin_node, .EndCustomScan = end_node};

static Node *
make_state(CustomScan *plan)
{
	CustomScanState *state = makeNode(CustomScanState);

	state->methods = &executor_methods;
	return (Node *) state;
}

static const CustomScanMethods plan_methods = {"Manager", make_state};

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *conditions,
		  List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	if (rel->relid > 0)
	{
		plan->scan.plan.targetlist = target_list;
		plan->custom_scan_tlist = ((Plan *) linitial(children))->targetlist;
	}
	else
	{
		/* The planner expects any top node but a ModifyTable to return these columns. */
		root->processed_tlist = NIL;
	}
	plan->custom_plans = children;
	plan->methods = &plan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "Manager",
											   .PlanCustomPath = make_plan};

static void
wrap_paths(RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, rel->pathlist)
	{
		CustomPath *path = makeNode(CustomPath);

		path->path = *(Path *) lfirst(cell);
		path->path.type = T_CustomPath;
		path->path.pathtype = T_CustomScan;
		path->custom_paths = list_make1(lfirst(cell));
		path->methods = &path_methods;
		lfirst(cell) = path;
	}
}

static void
wrap_scans(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *entry)
{
	if (previous_scan_hook)
		previous_scan_hook(root, rel, relid, entry);
	if (is_named(root, relid, "wrapped"))
		wrap_paths(rel);
}

static void
wrap_writes(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
			void *extra)
{
	Index target = root->parse->resultRelation;

	if (previous_upper_hook)
		previous_upper_hook(root, stage, input, output, extra);
	if (stage == UPPERREL_FINAL && target > 0 && is_named(root, target, "written"))
		wrap_paths(output);
}

static void
#if PG_VERSION_NUM >= 190000
mark(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
#else
mark(PlannerInfo *root, Oid table, bool has_children, RelOptInfo *rel)
#endif
{
	if (is_named(root, rel->relid, "marked"))
		rel->fdw_private = makeInteger(1);
}

void
_PG_init(void)
{
#if PG_VERSION_NUM >= 190000
	build_simple_rel_hook = mark;
#else
	get_relation_info_hook = mark;
#endif
	previous_scan_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = wrap_scans;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = wrap_writes;
}
