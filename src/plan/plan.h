/*
 * plan.h
 *	  Our plan nodes, and where the planner and the executor call on them.
 */
#ifndef BLF_PLAN_H
#define BLF_PLAN_H

#include "nodes/execnodes.h"
#include "nodes/extensible.h"
#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* hooks.c: Where the planner calls on us. */

/* A setting that any user may change, and whose default is the variable's value. */
extern void blf_define_switch(const char *name, const char *description, bool *variable);

extern void blf_register_plan_nodes(void);

/* nodes.c: What our plan nodes have in common. */

/* The names of all our paths and nodes start with this. */
#define BLF_NODE_PREFIX "Bloom"

extern Expr *blf_without_relabeling(Expr *expression);
extern bool blf_is_column_of(Expr *expression, Index relid);

/* NULL if there is none, as when another extension keeps the table's rows elsewhere. */
extern const Path *blf_find_sequential_scan(List *paths);

extern bool blf_is_heap(Oid relid);

/* Rows that are locked or changed may need rechecking, and row security must see rows first. */
extern bool blf_only_reads_rows(const PlannerInfo *root);

/* A path of ours that starts with the plain one's rows and costs. */
extern CustomPath *blf_make_path_like(const Path *plain, const CustomPathMethods *methods,
									  uint32 flags);

/* For a path's PlanCustomPath.  The plan checks all the conditions itself. */
extern CustomScan *blf_make_scan(const CustomScanMethods *methods, const CustomPath *path,
								 Index relid, List *target_list, List *conditions);

/* Defines a node's CustomScanMethods.  The struct of its state starts with a CustomScanState. */
#define BLF_DEFINE_NODE(plan_methods, name, State, executor_methods)                               \
	static Node *make_state(CustomScan *plan)                                                      \
	{                                                                                              \
		CustomScanState *state = (CustomScanState *) newNode(sizeof(State), T_CustomScanState);    \
                                                                                                   \
		state->methods = &(executor_methods);                                                      \
		return (Node *) state;                                                                     \
	}                                                                                              \
	const CustomScanMethods plan_methods = {name, make_state}

/* The plans right below this one, other than its outer and inner ones. */
extern List *blf_listed_children(const Plan *plan);

/* The EndCustomScan of a node that holds nothing but its child. */
extern void blf_end_child(CustomScanState *node);

/* managed.c: Keeps our nodes away from tables that another extension manages. */

/* Has another extension taken a hand in planning the table, or any that it is a part of? */
extern bool blf_is_managed(const PlannerInfo *root, const RelOptInfo *rel);

/* Is it a heap that is not managed?  Only then may a node of ours replace its scan. */
extern bool blf_is_plain_table(PlannerInfo *root, const RelOptInfo *rel);

/* Turns each BloomGuard and BloomScan below another extension's node into a sequential scan. */
extern void blf_restore_wrapped_scans(PlannedStmt *statement);

/*
 * bloomagg.c: BloomAggregate: a sequential scan that hashes the keys of X_agg a page at a time.
 *
 * Most of an ordinary build's time goes to handing rows from the scan to the aggregate.
 * This node takes the place of a partial aggregate and its scan.  Each of its rows is
 * a partial state that holds a batch of hashes, and PostgreSQL's own Finalize Aggregate
 * combines them, through any Append and Gather.  So there is one filter, in the leader,
 * however many partitions and workers there are.
 */

#define BLF_AGGREGATE_NAME "BloomAggregate"

extern const CustomScanMethods blf_aggregate_methods;

extern bool blf_enable_bloomagg;

extern void blf_add_bloomagg_paths(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output,
								   Node *having);

/* bloomscan.c: BloomScan: a sequential scan that probes a filter for a page of rows at once. */

#define BLF_SCAN_NAME "BloomScan"

/* A condition of the form [NOT] X_contains(filter, column), or an operator that means the same. */
typedef struct BlfProbeClause
{
	Expr *filter; /* a constant, a parameter, a stable call, or a column of another table */
	Var *key;
	Oid key_type;
	Oid collation;
	bool negated;
} BlfProbeClause;

/* Is the clause such a condition on a column of this range table entry? */
extern bool blf_match_probe_clause(Expr *clause, Index relid, BlfProbeClause *result);

extern const CustomScanMethods blf_scan_methods;

extern bool blf_enable_bloomscan;

extern void blf_add_bloomscan_paths(PlannerInfo *root, RelOptInfo *rel);

/*
 * guard.c: BloomGuard: a sequential scan that first asks a filter index whether it can find
 * anything.
 */

#define BLF_GUARD_NAME "BloomGuard"

/*
 * The plan's custom_exprs has a list for each index, of the value or the array of values
 * that each column is compared with.  Its custom_private has these:
 */
enum
{
	BLF_GUARD_INDEXES, /* their OIDs */
	BLF_GUARD_TYPES,   /* for each index, the types that its operators take the values as */
	BLF_GUARD_MAY_FAIL /* an Integer: might computing a value raise an error? */
};

extern const CustomScanMethods blf_guard_methods;

extern bool blf_enable_guards;

/* Call this once the relation has all its paths. */
extern void blf_guard_scans(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

extern bool blf_is_guard(const Plan *plan);

/*
 * Will the guard skip its table?  If the plan might never get to this node, say
 * so, and it will answer false rather than risk an error.
 */
extern bool blf_guard_skips(PlanState *node, bool is_sure_to_run);

/* workers.c: Keeps a parallel plan from starting workers for scans that its guards will skip. */

extern bool blf_enable_worker_saving;

/* Call this before the plan runs. */
extern void blf_spare_workers(PlanState *top);

/* keep.c: BloomKeep: holds a CTE's filters in memory from one scan of it to the next. */

#define BLF_KEEP_NAME "BloomKeep"

extern const CustomScanMethods blf_keep_methods;

extern bool blf_enable_bloomkeep;

extern void blf_add_keep_path(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

/* constants.c: Keeps one copy of a large constant filter in a plan. */

extern bool blf_enable_shared_constants;

/* Call this once the table has its paths, since their estimates look at the constants. */
extern void blf_share_constants(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

#endif
