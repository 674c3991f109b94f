/*
 * guard_path.c
 *	  Puts a BloomGuard in place of a sequential scan that a filter index may rule out.
 *
 * Nothing tells us how often the key will be absent, so a guard must never be the reason
 * for a plan.  It offers no path of its own, but takes over one that the server has made,
 * with its costs.  It thus runs only where that scan would have.
 */
#include "postgres.h"

#include "access/genam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "index/filter/filter.h"
#include "plan/plan.h"

bool blf_enable_guards = true;

/* What the indexes can be asked, given a scan's conditions.  See plan.h for the lists. */
typedef struct Questions
{
	List *indexes;
	List *types;
	List *values;
	bool may_fail;
} Questions;

/* A condition "column = value", or "column = ANY (value)". */
typedef struct Comparison
{
	Node *value;
	Oid type;
} Comparison;

static List *
usable_indexes(const RelOptInfo *rel)
{
	List *indexes = NIL;
	ListCell *cell;

	foreach (cell, rel->indexlist)
	{
		IndexOptInfo *info = lfirst(cell);
		Relation index;

		if (info->amhasgettuple || info->amhasgetbitmap || info->hypothetical ||
			(info->indpred != NIL && !info->predOK))
			continue;
		index = index_open(info->indexoid, NoLock);
		if (blf_is_filter_index(index))
			indexes = lappend(indexes, info);
		index_close(index, NoLock);
	}
	return indexes;
}

static bool
is_from_initplan(const PlannerInfo *root, const Param *parameter)
{
	ListCell *cell;

	for (; root && parameter->paramkind == PARAM_EXEC; root = root->parent_root)
	{
		foreach (cell, root->init_plans)
		{
			if (list_member_int(lfirst_node(SubPlan, cell)->setParam, parameter->paramid))
				return true;
		}
	}
	return false;
}

/*
 * Might computing it raise an error?  A leakproof function can't, whatever its arguments.
 * Whether the query's own parameters can be read is known only when it runs.
 */
static bool
may_fail(Node *node, void *root)
{
	if (!node)
		return false;
	switch (nodeTag(node))
	{
		case T_Param:
			return is_from_initplan(root, (Param *) node);
		case T_FuncExpr:
			if (!get_func_leakproof(((FuncExpr *) node)->funcid))
				return true;
			break;
		case T_ArrayExpr:
			if (((ArrayExpr *) node)->multidims)
				return true;
			break;
		case T_ArrayCoerceExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_Const:
		case T_RelabelType:
		case T_SQLValueFunction:
		case T_Var:
		case T_List:
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, may_fail, root);
}

static bool
is_same_for_all_rows(PlannerInfo *root, const RelOptInfo *rel, Node *value)
{
	return !bms_is_member((int) rel->relid, pull_varnos(root, value)) &&
		   !contain_volatile_functions(value) && !contain_subplans(value);
}

static bool
match_comparison(PlannerInfo *root, IndexOptInfo *info, int column, RestrictInfo *condition,
				 Comparison *result)
{
	Node *clause = (Node *) condition->clause;
	List *operands;
	Oid operator;
	Oid column_type;
	Relation index;
	bool fits;

	if (is_opclause(clause) && list_length(((OpExpr *) clause)->args) == 2)
	{
		operands = ((OpExpr *) clause)->args;
		operator=((OpExpr *) clause)->opno;
		if (match_index_to_operand(lsecond(operands), column, info))
		{
			operands = list_make2(lsecond(operands), linitial(operands));
			operator= get_commutator(operator);
		}
	}
	else if (IsA(clause, ScalarArrayOpExpr) && ((ScalarArrayOpExpr *) clause)->useOr)
	{
		operands = ((ScalarArrayOpExpr *) clause)->args;
		operator=((ScalarArrayOpExpr *) clause)->opno;
	}
	else
		return false;

	/* Row security allows a guard the conditions that it allows a B-tree. */
	result->value = lsecond(operands);
	if (!OidIsValid(operator) || !match_index_to_operand(linitial(operands), column, info) ||
		!is_same_for_all_rows(root, info->rel, result->value) ||
		!restriction_is_securely_promotable(condition, info->rel))
		return false;

	index = index_open(info->indexoid, NoLock);
	fits = blf_equality_fits_column(index, column, operator, exprInputCollation(clause));
	index_close(index, NoLock);
	op_input_types(operator, & column_type, &result->type);
	return fits;
}

/*
 * Among other conditions, a plain scan might never get as far as computing a value.
 * So one that may fail is used only if it stands alone.
 */
static bool
find_comparison(PlannerInfo *root, IndexOptInfo *index, int column, List *conditions,
				Comparison *result)
{
	ListCell *cell;

	foreach (cell, conditions)
	{
		if (match_comparison(root, index, column, lfirst(cell), result) &&
			(!may_fail(result->value, root) ||
			 list_length(extract_actual_clauses(conditions, false)) == 1))
			return true;
	}
	return false;
}

static Questions
find_questions(PlannerInfo *root, List *indexes, List *conditions)
{
	Questions questions = {0};
	ListCell *cell;

	foreach (cell, indexes)
	{
		IndexOptInfo *index = lfirst(cell);
		List *types = NIL;
		List *values = NIL;
		Comparison comparison;

		while (list_length(values) < index->nkeycolumns &&
			   find_comparison(root, index, list_length(values), conditions, &comparison))
		{
			types = lappend_oid(types, comparison.type);
			values = lappend(values, comparison.value);
		}
		if (list_length(values) < index->nkeycolumns)
			continue;
		questions.indexes = lappend_oid(questions.indexes, index->indexoid);
		questions.types = lappend(questions.types, types);
		questions.values = lappend(questions.values, values);
		questions.may_fail |= may_fail((Node *) values, root);
	}
	return questions;
}

/* A join between partitions rewrites a path's conditions, so the questions are found afresh. */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *conditions,
		  List *children)
{
	CustomScan *plan = blf_make_scan(&blf_guard_methods, path, rel->relid, target_list, conditions);
	Questions questions = find_questions(root, usable_indexes(rel), conditions);

	plan->custom_exprs = copyObject(questions.values);
	plan->custom_private =
		list_make3(questions.indexes, questions.types, makeInteger(questions.may_fail));
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BLF_GUARD_NAME,
											   .PlanCustomPath = make_plan};

static bool
can_guard(PlannerInfo *root, const Path *plain)
{
	RelOptInfo *rel = plain->parent;
	List *indexes = usable_indexes(rel);
	List *joins = plain->param_info ? plain->param_info->ppi_clauses : NIL;

	return indexes != NIL && blf_is_plain_table(root, rel) &&
		   find_questions(root, indexes, list_concat_copy(rel->baserestrictinfo, joins)).indexes !=
			   NIL;
}

/* Returns whether it has replaced any path of the list itself. */
static bool
guard_paths(PlannerInfo *root, List *paths)
{
	bool has_changed = false;
	ListCell *cell;

	foreach (cell, paths)
	{
		Path *path = lfirst(cell);

		if (IsA(path, AppendPath))
			guard_paths(root, ((AppendPath *) path)->subpaths);
		else if (IsA(path, MergeAppendPath))
			guard_paths(root, ((MergeAppendPath *) path)->subpaths);
		else if (path->pathtype == T_SeqScan && can_guard(root, path))
		{
			lfirst(cell) = blf_make_path_like(path, &path_methods,
											  CUSTOMPATH_SUPPORT_BACKWARD_SCAN |
												  CUSTOMPATH_SUPPORT_PROJECTION);
			has_changed = true;
		}
	}
	return has_changed;
}

static void
guard_relation(PlannerInfo *root, RelOptInfo *rel)
{
	guard_paths(root, rel->partial_pathlist);
	if (guard_paths(root, rel->pathlist))
		set_cheapest(rel);
}

/*
 * Partitions wait for their topmost parent.  To make its paths, the planner may have to
 * parameterize their scans, which it can't do to a custom path.
 */
void
blf_guard_scans(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	if (!blf_enable_guards || rel->reloptkind != RELOPT_BASEREL)
		return;
	guard_relation(root, rel);
	if (!entry->inh)
		return;

	/* The planner makes a parent's paths afresh from these, and may join them one by one. */
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		RelOptInfo *part = root->simple_rel_array[i];

		if (part && bms_is_member((int) rel->relid, part->top_parent_relids))
			guard_relation(root, part);
	}
}
