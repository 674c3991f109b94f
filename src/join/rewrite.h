/*
 * rewrite.h
 *	  Adds join filters to a finished plan.
 */
#ifndef BLF_JOIN_REWRITE_H
#define BLF_JOIN_REWRITE_H

#include "nodes/plannodes.h"

/* What a finished plan no longer shows. */
typedef struct BlfQueryFacts
{
	bool has_volatile_calls;
	bool has_security_conditions; /* of a policy, or of a barrier view that is written to */
	List *managed_tables;		  /* the OIDs of those that another extension has a hand in */
} BlfQueryFacts;

extern void blf_add_join_filters(PlannedStmt *statement, BlfQueryFacts facts);

#endif
