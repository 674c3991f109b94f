/*
 * keep_path.c
 *	  Puts a BloomKeep over the scan of a CTE that yields filters.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"

#include "base/compat.h"
#include "plan/plan.h"
#include "values/values.h"

bool blf_enable_bloomkeep = true;

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *conditions,
		  List *children)
{
	CustomScan *plan = blf_make_scan(&blf_keep_methods, path, 0, target_list, conditions);
	Plan *child = linitial(children);

	plan->scan.plan.lefttree = child;
	plan->custom_scan_tlist = copyObject(child->targetlist);
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BLF_KEEP_NAME,
											   .PlanCustomPath = make_plan};

static PathTarget *
columns_read(const RelOptInfo *rel)
{
	List *conditions = extract_actual_clauses(rel->baserestrictinfo, false);
	List *uses = list_concat(conditions, rel->reltarget->exprs);
	PathTarget *columns = create_empty_pathtarget();

	add_new_columns_to_pathtarget(columns,
								  pull_var_clause((Node *) uses, PVC_RECURSE_PLACEHOLDERS));
	return columns;
}

static bool
is_worth_keeping(const PathTarget *columns)
{
	bool has_filter = false;
	ListCell *cell;

	foreach (cell, columns->exprs)
	{
		Oid type = lfirst_node(Var, cell)->vartype;

		/* EXPLAIN can name a record's fields only at the CTE's own scan. */
		if (type == RECORDOID)
			return false;
		has_filter = has_filter || blf_is_filter_type(type);
	}
	return has_filter;
}

/* Conditions can change with each scan, so the rows are kept before any is checked. */
static Path *
without_conditions(const Path *plain, PathTarget *columns)
{
	Path *path = makeNode(Path);

	*path = *plain;
	path->parent = blf_make_roomy_node(RelOptInfo);
	*path->parent = *plain->parent;
	path->parent->baserestrictinfo = NIL;
	path->pathtarget = columns;
	path->rows = plain->parent->tuples;
	return path;
}

/* Is the query a join, or does it depend on an outer query's row? */
static bool
can_be_rescanned(const PlannerInfo *root)
{
	for (const PlannerInfo *outer = root->parent_root; outer; outer = outer->parent_root)
	{
		if (outer->plan_params != NIL)
			return true;
	}
	return bms_membership(root->all_baserels) == BMS_MULTIPLE;
}

void
blf_add_keep_path(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	const Path *plain;
	PathTarget *columns;
	CustomPath *path;

	if (!blf_enable_bloomkeep || entry->rtekind != RTE_CTE || !can_be_rescanned(root) ||
		root->rowMarks != NIL || list_length(rel->pathlist) != 1 || blf_is_managed(root, rel))
		return;
	plain = linitial(rel->pathlist);
	if (plain->pathtype != T_CteScan || plain->param_info)
		return;
	columns = columns_read(rel);
	if (!is_worth_keeping(columns))
		return;

	path = blf_make_path_like(plain, &path_methods, CUSTOMPATH_SUPPORT_PROJECTION);
	path->custom_paths = list_make1(without_conditions(plain, columns));

	/*
	 * The planner charges a custom path in full for each rescan.  At any more than a
	 * Materialize costs, it would add one, and that spills a large filter to disk.
	 */
	path->path.total_cost = plain->startup_cost + cpu_operator_cost * plain->rows;
	rel->pathlist = list_make1(path);
}
