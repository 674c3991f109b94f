/*
 * bloomagg_path.c
 *	  Offers the planner a BloomAggregate for a query that only builds filters from one table.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "plan/plan.h"
#include "values/aggregate.h"

/* Reading a row's key from its page costs this share of handing the row on. */
#define PAGE_READ_SHARE 0.3

/* Adding a hash to the filter costs this share of an operator. */
#define ADD_SHARE 0.5

bool blf_enable_bloomagg = true;

/* The node evaluates expressions on a bare heap tuple, which has only the ordinary columns. */
static bool
needs_more_than_columns(Node *node, void *context)
{
	if (!node)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varattno <= 0;
	return IsA(node, PlaceHolderVar) || expression_tree_walker(node, needs_more_than_columns, NULL);
}

static bool
is_served(Node *node)
{
	Aggref *aggregate = (Aggref *) node;
	Node *request;
	BlfKind kind;

	if (!IsA(node, Aggref) || aggregate->aggorder || aggregate->aggdistinct ||
		aggregate->aggfilter || !blf_takes_batches(aggregate, &kind))
		return false;

	/* The request is evaluated once, and a row's fields are known only from the first key. */
	request = (Node *) list_copy_tail(aggregate->args, 1);
	return !contain_var_clause(request) && !contain_volatile_functions(request) &&
		   !contain_subplans((Node *) aggregate->args) &&
		   !type_is_rowtype(linitial_oid(aggregate->aggargtypes));
}

/* The partial forms of the query's aggregates, or NIL unless it is served for all of them. */
static List *
partial_aggregates(RelOptInfo *output, Node *having)
{
	List *found = pull_var_clause((Node *) list_make2(output->reltarget->exprs, having),
								  PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS);
	List *partials = NIL;
	ListCell *cell;

	foreach (cell, found)
	{
		Aggref *partial;

		if (!is_served(lfirst(cell)))
			return NIL;
		partial = copyObjectImpl(lfirst(cell));
		mark_partial_aggref(partial, AGGSPLIT_INITIAL_SERIAL);
		partials = list_append_unique(partials, partial);
	}
	return partials;
}

static Expr *
column_or_null(List *columns, AttrNumber number)
{
	ListCell *cell;

	foreach (cell, columns)
	{
		if (lfirst_node(Var, cell)->varattno == number)
			return lfirst(cell);
	}
	return (Expr *) makeBoolConst(false, true);
}

/*
 * The scan's own columns come first, each in its place in the table.  The planner
 * then leaves their numbers as they are, and expressions can read the heap tuple.
 */
static List *
describe_scan_tuple(RelOptInfo *rel, List *expressions, List *aggregates)
{
	List *columns = pull_var_clause((Node *) expressions, 0);
	List *entries = NIL;
	ListCell *cell;

	for (AttrNumber number = 1; number <= rel->max_attr; number++)
		entries =
			lappend(entries, makeTargetEntry(column_or_null(columns, number), number, NULL, false));
	foreach (cell, aggregates)
		entries =
			lappend(entries, makeTargetEntry(lfirst(cell), (AttrNumber) (list_length(entries) + 1),
											 NULL, false));
	return entries;
}

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *conditions,
		  List *children)
{
	CustomScan *plan =
		blf_make_scan(&blf_aggregate_methods, path, rel->relid, target_list, conditions);
	List *aggregates = path->path.pathtarget->exprs;
	ListCell *cell;

	foreach (cell, aggregates)
		plan->custom_exprs =
			lappend(plan->custom_exprs, get_tlist_exprs(lfirst_node(Aggref, cell)->args, false));
	plan->custom_scan_tlist =
		describe_scan_tuple(rel, list_make2(plan->scan.plan.qual, plan->custom_exprs), aggregates);
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BLF_AGGREGATE_NAME,
											   .PlanCustomPath = make_plan};

static PathTarget *
make_target(List *aggregates)
{
	PathTarget *target = create_empty_pathtarget();

	target->exprs = aggregates;
	target->width = list_length(aggregates) * (int) sizeof(BlfHashBatch);
	return target;
}

static Path *
replace_scan(const Path *plain, List *aggregates)
{
	List *conditions = extract_actual_clauses(plain->parent->baserestrictinfo, false);
	CustomPath *path = blf_make_path_like(plain, &path_methods, 0);

	if (needs_more_than_columns((Node *) list_make2(conditions, aggregates), NULL))
		return NULL;
	path->path.pathtarget = make_target(aggregates);
	path->path.rows = ceil(plain->rows / BLF_BATCH_HASHES);
	if (conditions == NIL)
		path->path.total_cost -= (1 - PAGE_READ_SHARE) * cpu_tuple_cost * plain->rows;
	return &path->path;
}

/* From the columns of the table that the query names to those of one of its descendants. */
static List *
translate(PlannerInfo *root, List *aggregates, Index relid, Index named)
{
	AppendRelInfo *child;

	if (relid == named)
		return aggregates;
	child = root->append_rel_array[relid];
	return (List *) adjust_appendrel_attrs(
		root, (Node *) translate(root, aggregates, child->parent_relid, named), 1, &child);
}

/* A copy of the path that yields batches, or NULL unless all its scans are sequential. */
static Path *
replace_scans(PlannerInfo *root, const Path *path, List *aggregates, Index named)
{
	RelOptInfo *rel = path->parent;
	AppendPath *append;
	ListCell *cell;

	if (IsA(path, ProjectionPath))
		return replace_scans(root, ((ProjectionPath *) path)->subpath, aggregates, named);
	if (path->param_info)
		return NULL;
	if (path->pathtype == T_SeqScan && blf_is_plain_table(root, rel))
		return replace_scan(path, translate(root, aggregates, rel->relid, named));
	if (!IsA(path, AppendPath) || ((AppendPath *) path)->subpaths == NIL)
		return NULL;

	append = makeNode(AppendPath);
	*append = *(AppendPath *) path;
	append->subpaths = list_copy(append->subpaths);
	append->path.pathtarget = make_target(translate(root, aggregates, rel->relid, named));
	append->path.pathkeys = NIL;
	foreach (cell, append->subpaths)
	{
		lfirst(cell) = replace_scans(root, lfirst(cell), aggregates, named);
		if (!lfirst(cell))
			return NULL;
	}
	blf_cost_append(append, root);
	return &append->path;
}

static Path *
replace_cheapest(PlannerInfo *root, RelOptInfo *input, List *paths, List *aggregates)
{
	ListCell *cell;

	foreach (cell, paths)
	{
		Path *path = replace_scans(root, lfirst(cell), aggregates, input->relid);

		if (path)
			return path;
	}
	return NULL;
}

static void
add_finalizing_path(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output, Path *batches,
					Node *having)
{
	AggClauseCosts costs = {0};

	get_agg_clause_costs(root, AGGSPLIT_FINAL_DESERIAL, &costs);
	costs.transCost.startup +=
		ADD_SHARE * cpu_operator_cost * input->rows * list_length(batches->pathtarget->exprs);
	add_path(output,
			 (Path *) create_agg_path(root, output, batches, output->reltarget, AGG_PLAIN,
									  AGGSPLIT_FINAL_DESERIAL, NIL, (List *) having, &costs, 1));
}

void
blf_add_bloomagg_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output, Node *having)
{
	List *aggregates;
	Path *batches;

	if (!blf_enable_bloomagg || input->reloptkind != RELOPT_BASEREL || root->parse->groupClause ||
		root->parse->groupingSets)
		return;
	aggregates = partial_aggregates(output, having);
	if (aggregates == NIL)
		return;

	batches = replace_cheapest(root, input, input->pathlist, aggregates);
	if (batches)
		add_finalizing_path(root, input, output, batches, having);

	batches = replace_cheapest(root, input, input->partial_pathlist, aggregates);
	if (batches && output->consider_parallel)
	{
		double rows = ceil(input->rows / BLF_BATCH_HASHES);

		batches = (Path *) create_gather_path(root, output, batches, make_target(aggregates), NULL,
											  &rows);
		add_finalizing_path(root, input, output, batches, having);
	}
}
