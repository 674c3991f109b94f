/*
 * constants.h
 *	  Keeps one copy of a large constant filter in a plan.
 */
#ifndef BLF_PLAN_CONSTANTS_H
#define BLF_PLAN_CONSTANTS_H

#include "nodes/pathnodes.h"

extern bool blf_enable_shared_constants;

/* Call this once the table has its paths, since their estimates look at the constants. */
extern void blf_share_constants(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

#endif
