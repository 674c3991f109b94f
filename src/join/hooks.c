/*
 * hooks.c
 *	  Where the server calls on join filters, and the setting that turns them on.
 *
 * A join names nothing of ours, so nothing makes the planner load this library for it.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "join/internals.h"
#include "join/join.h"
#include "plan/plan.h"

/* A filter on its way down to its scans. */
typedef struct Connection
{
	PlanState *build;
	List *hashes; /* of the joins that it has passed */
} Connection;

static bool enable_join_filters = false;

/* Of the innermost statement that is being planned with join filters, or NULL. */
static BlfQueryFacts *current_facts;

static planner_hook_type previous_planner_hook;
static create_upper_paths_hook_type previous_upper_hook;
static ExecutorStart_hook_type previous_start_hook;

static bool
has_security_conditions(Node *node, void *context)
{
	if (!node)
		return false;
	if (IsA(node, RangeTblEntry))
		return ((RangeTblEntry *) node)->securityQuals != NIL;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, has_security_conditions, context,
								 QTW_EXAMINE_RTES_BEFORE);
	return expression_tree_walker(node, has_security_conditions, context);
}

/* By the last stage of a query, all other extensions have seen its tables. */
static void
note_managed_tables(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
					RelOptInfo *output, void *extra)
{
	MemoryContext caller;

	if (previous_upper_hook)
		previous_upper_hook(root, stage, input, output, extra);
	if (!current_facts || stage != UPPERREL_FINAL)
		return;

	caller = MemoryContextSwitchTo(GetMemoryChunkContext(current_facts));
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RelOptInfo *rel = root->simple_rel_array[i];

		if (rel && rel->rtekind == RTE_RELATION && blf_is_managed(root, rel))
			current_facts->managed_tables =
				lappend_oid(current_facts->managed_tables, root->simple_rte_array[i]->relid);
	}
	MemoryContextSwitchTo(caller);
}

static PlannedStmt *
plan_query(BLF_PLAN_PARAMETERS)
{
	planner_hook_type plan = previous_planner_hook ? previous_planner_hook : standard_planner;
	BlfQueryFacts *outer_facts = current_facts;
	BlfQueryFacts *facts;
	PlannedStmt *statement;

	if (!enable_join_filters)
		return plan(BLF_PLAN_ARGUMENTS);

	facts = palloc0(sizeof(BlfQueryFacts));
	facts->has_volatile_calls = contain_volatile_functions((Node *) query);
	facts->has_security_conditions = has_security_conditions((Node *) query, NULL);
	current_facts = facts;
	PG_TRY();
	{
		statement = plan(BLF_PLAN_ARGUMENTS);
	}
	PG_FINALLY();
	{
		current_facts = outer_facts;
	}
	PG_END_TRY();
	blf_add_join_filters(statement, *facts);
	return statement;
}

static bool
connect_probes(PlanState *node, void *context)
{
	Connection below = *(Connection *) context;
	HashState *hash = blf_hash_node_of(node);

	if (blf_is_probe_scan(node->plan))
		blf_connect_probe(node, below.build, below.hashes);
	if (hash)
		below.hashes = lappend(list_copy(below.hashes), hash);
	return planstate_tree_walker(node, connect_probes, &below);
}

static bool
connect_filters(PlanState *node, void *context)
{
	HashState *hash = blf_hash_node_of(node);

	if (hash && blf_build_number(outerPlanState(hash)->plan) > 0)
	{
		blf_connect_build(outerPlanState(hash), hash);
		connect_probes(outerPlanState(node), &(Connection){outerPlanState(hash), NIL});
	}
	return planstate_tree_walker(node, connect_filters, context);
}

/* Nodes that are not connected filter nothing, so turning it off holds for cached plans too. */
static void
start_executor(QueryDesc *query, int flags)
{
	(previous_start_hook ? previous_start_hook : standard_ExecutorStart)(query, flags);
	if (enable_join_filters)
		connect_filters(query->planstate, NULL);
}

void
blf_register_join_filters(void)
{
	blf_define_switch("bloomfilter.enable_join_filters",
					  "Enables filters that drop rows from a scan before they reach a hash join.",
					  &enable_join_filters);
	RegisterCustomScanMethods(&blf_build_methods);
	RegisterCustomScanMethods(&blf_probe_methods);

	previous_planner_hook = planner_hook;
	planner_hook = plan_query;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = note_managed_tables;
	previous_start_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
