/*
 * hooks.c
 *	  Where the server calls on us, and the settings that switch each change to a plan.
 *
 * Nothing need be preloaded.  The planner loads this library when it asks about one
 * of our functions or indexes, which is before it calls the hook that they need.
 */
#include "postgres.h"

#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "utils/guc.h"

#include "base/compat.h"
#include "index/skip/skip.h"
#include "plan/plan.h"

static bool enable_predicate_first = true;

static set_rel_pathlist_hook_type previous_scan_hook;
static create_upper_paths_hook_type previous_upper_hook;
static ExecutorStart_hook_type previous_start_hook;
static ExecutorRun_hook_type previous_run_hook;

static void
add_scan_paths(PlannerInfo *root, RelOptInfo *rel, Index relid, RangeTblEntry *entry)
{
	/* These come first, since another hook may hide the server's paths under its own. */
	blf_recheck_predicates_first(root, rel, enable_predicate_first && !blf_is_managed(root, rel));
	blf_price_first_row(rel);
	if (previous_scan_hook)
		previous_scan_hook(root, rel, relid, entry);
	blf_add_bloomscan_paths(root, rel);
	blf_add_keep_path(root, rel, entry);
	blf_guard_scans(root, rel, entry);
	blf_share_constants(root, rel, entry);
}

static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
				void *extra)
{
	if (previous_upper_hook)
		previous_upper_hook(root, stage, input, output, extra);
	if (stage == UPPERREL_GROUP_AGG)
		blf_add_bloomagg_paths(root, input, output, ((GroupPathExtraData *) extra)->havingQual);
}

/*
 * Only a finished plan shows all that other extensions have added.  A planner_hook would
 * miss the statement that loads this library.  A cached plan stays as we leave it.
 */
static void
start_plan(QueryDesc *query, int flags)
{
	blf_restore_wrapped_scans(query->plannedstmt);
	(previous_start_hook ? previous_start_hook : standard_ExecutorStart)(query, flags);
}

static void
run_plan(BLF_RUN_PARAMETERS)
{
	if (query->plannedstmt->parallelModeNeeded)
		blf_spare_workers(query->planstate);
	(previous_run_hook ? previous_run_hook : standard_ExecutorRun)(BLF_RUN_ARGUMENTS);
}

void
blf_define_switch(const char *name, const char *description, bool *variable)
{
	DefineCustomBoolVariable(name, description, NULL, variable, *variable, PGC_USERSET, GUC_EXPLAIN,
							 NULL, NULL, NULL);
}

void
blf_register_plan_nodes(void)
{
	blf_define_switch("bloomfilter.enable_bloomscan",
					  "Enables the planner's use of scans that probe a filter in batches.",
					  &blf_enable_bloomscan);
	blf_define_switch(
		"bloomfilter.enable_bloomagg",
		"Enables the planner's use of scans that hash an aggregate's keys in batches.",
		&blf_enable_bloomagg);
	RegisterCustomScanMethods(&blf_scan_methods);
	RegisterCustomScanMethods(&blf_aggregate_methods);
	blf_define_switch("bloomfilter.enable_bloomkeep",
					  "Enables the planner's use of nodes that keep a CTE's filters in memory.",
					  &blf_enable_bloomkeep);
	RegisterCustomScanMethods(&blf_keep_methods);
	blf_define_switch("bloomfilter.enable_guards",
					  "Enables the planner's use of filter indexes to skip sequential scans.",
					  &blf_enable_guards);
	RegisterCustomScanMethods(&blf_guard_methods);
	blf_define_switch("bloomfilter.enable_worker_saving",
					  "Enables running a parallel plan without workers if guards skip its scans.",
					  &blf_enable_worker_saving);
	blf_define_switch("bloomfilter.enable_shared_constants",
					  "Enables the planner's use of one copy of a large constant filter.",
					  &blf_enable_shared_constants);
	blf_define_switch("bloomfilter.enable_predicate_first",
					  "Enables skip index scans that must test an index's predicate first.",
					  &enable_predicate_first);

	previous_scan_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_scan_paths;
	previous_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = add_upper_paths;
	previous_start_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_plan;
	previous_run_hook = ExecutorRun_hook;
	ExecutorRun_hook = run_plan;
}
