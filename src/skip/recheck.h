/*
 * recheck.h
 *	  The order in which a bitmap scan that uses a skip index tests a row.
 */
#ifndef BLF_SKIP_RECHECK_H
#define BLF_SKIP_RECHECK_H

#include "nodes/pathnodes.h"

/*
 * In each bitmap that a skip index has a part in, puts every predicate before its conditions.
 * If it may not, a scan that needs this gives way to a sequential scan.
 */
extern void blf_recheck_predicates_first(PlannerInfo *root, RelOptInfo *rel, bool may_reorder);

#endif
