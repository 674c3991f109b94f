/*
 * join.h
 *	  Join filters: adding their nodes to a plan, and connecting those when it starts.
 */
#ifndef BLF_JOIN_H
#define BLF_JOIN_H

#include "nodes/extensible.h"
#include "nodes/plannodes.h"

#include "core/state.h"

/* hooks.c: Where the server calls on join filters. */

extern void blf_register_join_filters(void);

/* rewrite.c: Adds join filters to a finished plan. */

/* What a finished plan no longer shows. */
typedef struct BlfQueryFacts
{
	bool has_volatile_calls;
	bool has_security_conditions; /* of a policy, or of a barrier view that is written to */
	List *managed_tables;		  /* the OIDs of those that another extension has a hand in */
} BlfQueryFacts;

extern void blf_add_join_filters(PlannedStmt *statement, BlfQueryFacts facts);

/* repeatable.c: Whether every process that runs a plan gets the same rows from it. */

/* The rows may come in any order.  False if it is not known. */
extern bool blf_is_repeatable(const Plan *plan);

/* descent.c: How far down a finished plan a join's filter may go. */

typedef struct BlfDescent
{
	List *range_table;
	List *managed_tables;	 /* their scans must stay as they are */
	bool has_volatile_calls; /* anywhere in the statement */
	bool has_barrier;		 /* is any of its subqueries a security barrier? */

	/* Is the filter of the join at hand the same in all processes that run it? */
	bool is_same_everywhere;
} BlfDescent;

/* A heap scan, by the pointer that its parent has, and some columns of its table. */
typedef struct BlfTarget
{
	Plan **scan;
	List *columns;
	double reach; /* the share of its rows that joins without a filter are expected to pass up */
} BlfTarget;

/*
 * The keys are expressions over the child's row.  Returns a BlfTarget for each scan
 * that supplies them all, and whose rows have no effect but on the rows that have
 * their keys.  Dropping a row there then drops nothing else.
 */
extern List *blf_find_targets(const BlfDescent *descent, Plan **child, List *keys);

/* May these expressions be left unevaluated for some rows? */
extern bool blf_has_no_effects(const BlfDescent *descent, List *expressions);

/* build.c: BloomBuild: the plan node that makes a filter of the rows on their way into a Hash. */

#define BLF_BUILD_NAME "BloomBuild"

/* The members of custom_private.  The keys, over the child's row, are in custom_exprs. */
enum
{
	BLF_BUILD_NUMBER,
	BLF_BUILD_EXPECTED_KEYS, /* an integer, since workers are sent estimates rounded */
	BLF_BUILD_KEY_TYPES,
	BLF_BUILD_MAX_TOASTED /* with more keys to detoast than this, a process gives up */
};

extern const CustomScanMethods blf_build_methods;

/* The number of the node's filter within its statement, or 0 if it is another kind of node. */
extern int blf_build_number(const Plan *plan);

/* Until it knows its parent, the node only passes rows on. */
extern void blf_connect_build(PlanState *node, HashState *parent);

/* The filter of all the keys in the join's current hash table, or NULL if there is none yet. */
extern const BlfFilter *blf_built_filter(PlanState *node);

/* probe.c: BloomProbe: a sequential scan that drops the rows that its joins' filters rule out. */

#define BLF_PROBE_NAME "BloomProbe"

/* The members of custom_private. */
enum
{
	BLF_PROBE_CONDITIONS_FIRST, /* must the scan's own conditions see every row? */
	BLF_PROBE_FILTERS			/* a list of lists with the members below */
};

enum
{
	BLF_PROBE_NUMBER,
	BLF_PROBE_COLUMNS,
	BLF_PROBE_KEY_TYPES,
	BLF_PROBE_REACH /* as in BlfTarget, in percent */
};

extern const CustomScanMethods blf_probe_methods;

extern bool blf_is_probe_scan(const Plan *plan);

/*
 * Does nothing unless the scan's plan names the filter of this BloomBuild.  The list
 * has the HashState of each join between the scan and the filter's own.
 */
extern void blf_connect_probe(PlanState *scan, PlanState *build, List *hashes_between);

#endif
