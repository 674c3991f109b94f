/*
 * descent.h
 *	  How far down a finished plan a join's filter may go.
 */
#ifndef BLF_JOIN_DESCENT_H
#define BLF_JOIN_DESCENT_H

#include "nodes/plannodes.h"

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

#endif
