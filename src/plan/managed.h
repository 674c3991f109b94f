/*
 * managed.h
 *	  Keeps our nodes away from tables that another extension manages.
 */
#ifndef BLF_PLAN_MANAGED_H
#define BLF_PLAN_MANAGED_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* Has another extension taken a hand in planning the table, or any that it is a part of? */
extern bool blf_is_managed(const PlannerInfo *root, const RelOptInfo *rel);

/* Is it a heap that is not managed?  Only then may a node of ours replace its scan. */
extern bool blf_is_plain_table(PlannerInfo *root, const RelOptInfo *rel);

/* Turns each BloomGuard and BloomScan below another extension's node into a sequential scan. */
extern void blf_restore_wrapped_scans(PlannedStmt *statement);

#endif
