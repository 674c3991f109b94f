/*
 * bloomscan.h
 *	  BloomScan: a sequential scan that probes a filter for a page of rows at once.
 */
#ifndef BLF_PLAN_BLOOMSCAN_H
#define BLF_PLAN_BLOOMSCAN_H

#include "nodes/extensible.h"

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

#endif
