/*
 * build.h
 *	  BloomBuild: the plan node that makes a filter of the rows on their way into a Hash.
 */
#ifndef BLF_JOIN_BUILD_H
#define BLF_JOIN_BUILD_H

#include "nodes/extensible.h"

#include "core/state.h"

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

#endif
