/*
 * bloomscan_path.c
 *	  Offers the planner a BloomScan in place of a sequential scan that probes a filter.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"

#include "datum/datum.h"
#include "plan/plan.h"
#include "values/values.h"

/* A smaller table has too little to gain. */
#define MIN_ROWS 10000

/* All rows are probed, which is a loss if the other conditions would have let few through. */
#define MIN_OTHER_SELECTIVITY 0.25

bool blf_enable_bloomscan = true;

/* Such as bf_snapshot('name'), whose result is the same for all of a page's rows. */
static bool
is_stable_call(Node *node)
{
	return IsA(node, FuncExpr) && !contain_var_clause(node) && !contain_subplans(node) &&
		   !contain_volatile_functions(node);
}

bool
blf_match_probe_clause(Expr *clause, Index relid, BlfProbeClause *result)
{
	List *arguments;
	Expr *key;
	int filter_argument;

	result->negated = is_notclause(clause);
	if (result->negated)
		clause = get_notclausearg(clause);

	filter_argument = blf_filter_argument_of(blf_called_function((Node *) clause));
	arguments = blf_call_arguments((Node *) clause);
	if (filter_argument < 0)
		return false;

	/* A relabeled key is hashed as the type that the function is told of. */
	key = list_nth(arguments, 1 - filter_argument);
	result->key_type = exprType((Node *) key);
	result->key = (Var *) blf_without_relabeling(key);
	result->filter = blf_without_relabeling(list_nth(arguments, filter_argument));
	result->collation = exprInputCollation((Node *) clause);

	return blf_is_column_of((Expr *) result->key, relid) && result->key->varattno > 0 &&
		   (IsA(result->filter, Const) || IsA(result->filter, Param) ||
			is_stable_call((Node *) result->filter) ||
			(IsA(result->filter, Var) && !blf_is_column_of(result->filter, relid)));
}

static bool
is_probe(const RestrictInfo *condition, const RelOptInfo *rel)
{
	BlfProbeClause probe;

	return blf_match_probe_clause(condition->clause, rel->relid, &probe);
}

static ListCell *
find_probe(List *conditions, const RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, conditions)
	{
		if (is_probe(lfirst(cell), rel))
			return cell;
	}
	return NULL;
}

/* The probe stays among the conditions, where the executor finds it and EXPLAIN shows it. */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *conditions,
		  List *children)
{
	return &blf_make_scan(&blf_scan_methods, path, rel->relid, target_list, conditions)->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BLF_SCAN_NAME,
											   .PlanCustomPath = make_plan};

/* A probe in a batch costs half as much, but the first row waits for all on its page. */
static Path *
make_path(const Path *plain)
{
	const RelOptInfo *rel = plain->parent;
	CustomPath *path = blf_make_path_like(
		plain, &path_methods, CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_PROJECTION);

	path->path.startup_cost += cpu_operator_cost * rel->tuples / Max(rel->pages, 1);
	path->path.total_cost -= cpu_operator_cost * rel->tuples / (plain->parallel_workers + 1);
	return &path->path;
}

static bool
is_worth_batching(PlannerInfo *root, const Path *plain)
{
	RelOptInfo *rel = plain->parent;
	List *conditions = list_concat_copy(rel->baserestrictinfo,
										plain->param_info ? plain->param_info->ppi_clauses : NIL);
	ListCell *probe = find_probe(conditions, rel);

	return probe &&
		   clauselist_selectivity(root, list_delete_cell(conditions, probe), (int) rel->relid,
								  JOIN_INNER, NULL) >= MIN_OTHER_SELECTIVITY;
}

/* In a join to a table of filters, the scan is the inner side of a nested loop. */
static void
add_join_paths(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	foreach (cell, rel->joininfo)
	{
		RestrictInfo *condition = lfirst(cell);
		Relids outer;
		Path *plain;

		if (!is_probe(condition, rel) || !join_clause_is_movable_to(condition, rel))
			continue;
		outer = bms_del_members(bms_union(condition->required_relids, rel->lateral_relids),
								rel->relids);
		plain = create_seqscan_path(root, rel, outer, 0);
		if (is_worth_batching(root, plain))
			add_path(rel, make_path(plain));
	}
}

void
blf_add_bloomscan_paths(PlannerInfo *root, RelOptInfo *rel)
{
	const Path *plain;

	if (!blf_enable_bloomscan || rel->tuples < MIN_ROWS || !blf_only_reads_rows(root) ||
		!(find_probe(rel->baserestrictinfo, rel) || find_probe(rel->joininfo, rel)))
		return;

	plain = blf_find_sequential_scan(rel->pathlist);
	if (!plain || !blf_is_plain_table(root, rel))
		return;

	if (is_worth_batching(root, plain))
	{
		const Path *partial = blf_find_sequential_scan(rel->partial_pathlist);

		add_path(rel, make_path(plain));
		if (partial)
			add_partial_path(rel, make_path(partial));

		/*
		 * A join that uses other partitions' indexes must parameterize this one's
		 * scan too, and the planner can't do that to a custom path.
		 */
		if (IS_OTHER_REL(rel) && !blf_find_sequential_scan(rel->pathlist))
			rel->pathlist =
				lappend(rel->pathlist, create_seqscan_path(root, rel, rel->lateral_relids, 0));
	}
	add_join_paths(root, rel);
}
