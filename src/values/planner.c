/*
 * planner.c
 *	  What the planner and PL/pgSQL ask about our functions.
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "core/estimate.h"
#include "datum/datum.h"
#include "values/values.h"

/*
 * People filter in order to drop most rows.  Guessing as low as other @>
 * operators do would invite nested loops over what is often a large result.
 */
#define DEFAULT_SELECTIVITY 0.1

/* Assumes, as for a semi-join, that the filter's keys are among the column's values. */
static Selectivity
selectivity_of_constant(PlannerInfo *root, const Const *constant, Node *key, int varRelid)
{
	const BlfFilter *filter;
	VariableStatData statistics;
	double distinct;
	bool is_guess;
	double present;

	if (constant->constisnull)
		return 0;
	examine_variable(root, key, varRelid, &statistics);
	distinct = get_variable_numdistinct(&statistics, &is_guess);
	ReleaseVariableStats(statistics);
	if (is_guess)
		return DEFAULT_SELECTIVITY;

	filter = blf_datum_read(constant->constvalue);
	present = Min(1, blf_estimate_keys(filter) / distinct);
	return present + (1 - present) * blf_estimate_error_rate(filter);
}

static Selectivity
selectivity(PlannerInfo *root, Oid function, List *arguments, int varRelid)
{
	int filter_argument = blf_filter_argument_of(function);
	Node *filter;

	/* Users can name an estimator in operators of their own, whose operands are no filters. */
	if (!root || filter_argument < 0)
		return DEFAULT_SELECTIVITY;

	/* Not estimate_expression_value(): it could run the function that builds the filter. */
	filter = list_nth(arguments, filter_argument);
	if (!IsA(filter, Const))
		return DEFAULT_SELECTIVITY;
	return selectivity_of_constant(root, (Const *) filter, list_nth(arguments, 1 - filter_argument),
								   varRelid);
}

BLF_FUNCTION(blf_contains_selectivity)
{
	PG_RETURN_FLOAT8(selectivity((PlannerInfo *) PG_GETARG_POINTER(0), get_opcode(PG_GETARG_OID(1)),
								 (List *) PG_GETARG_POINTER(2), PG_GETARG_INT32(3)));
}

BLF_FUNCTION(blf_join_selectivity)
{
	PG_RETURN_FLOAT8(DEFAULT_SELECTIVITY);
}

BLF_FUNCTION(blf_contains_support)
{
	Node *node = (Node *) PG_GETARG_POINTER(0);
	SupportRequestSelectivity *request;

	if (!IsA(node, SupportRequestSelectivity))
		PG_RETURN_POINTER(NULL);
	request = (SupportRequestSelectivity *) node;
	request->selectivity =
		selectivity(request->root, request->funcid, request->args, request->varRelid);
	PG_RETURN_POINTER(request);
}

/* Lets PL/pgSQL run f := X_add(f, key) without copying f, from PostgreSQL 18 on. */
BLF_FUNCTION(blf_modify_support)
{
	int paramid;
	List *arguments = blf_in_place_request((Node *) PG_GETARG_POINTER(0), &paramid);
	Param *filter = arguments == NIL ? NULL : linitial(arguments);

	if (filter && IsA(filter, Param) && filter->paramkind == PARAM_EXTERN &&
		filter->paramid == paramid)
		PG_RETURN_POINTER(filter);
	PG_RETURN_POINTER(NULL);
}
