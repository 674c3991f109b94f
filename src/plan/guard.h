/*
 * guard.h
 *	  BloomGuard: a sequential scan that first asks a filter index whether it can find anything.
 */
#ifndef BLF_PLAN_GUARD_H
#define BLF_PLAN_GUARD_H

#include "nodes/extensible.h"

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

#endif
