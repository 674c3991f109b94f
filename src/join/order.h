/*
 * order.h
 *	  In which order a BloomProbe checks its conditions and probes its filters.
 */
#ifndef BLF_JOIN_ORDER_H
#define BLF_JOIN_ORDER_H

#include "access/heapam.h"
#include "nodes/execnodes.h"

/* Something that removes rows: a run of the scan's conditions, or the probe of a filter. */
typedef struct BlfStep
{
	ExprState *conditions; /* NULL for a probe */
	List *columns;		   /* a probe's keys, or the columns that conditions may detoast */
	int last_column;
	double work; /* for each row, once its columns are at hand */

	/* The scan counts these. */
	int64 sampled;
	int64 passed;

	double pass_rate; /* of the last sample, or zero before the first */
	double reading;	  /* the cost of finding the keys on a page, or of detoasting for conditions */

	/* Only a probe has the rest. */
	int number;
	List *key_types;
	PlanState *build;	  /* NULL until it is connected */
	List *hashes_between; /* the HashStates of the joins that its filter passes */
	double reach;		  /* the share of the scan's rows that get as far as its join */
	bool has_rate;
	int rest_length;
	int rows_to_rest;
} BlfStep;

typedef struct BlfOrder
{
	List *conditions;
	List *probes;
	bool conditions_first;
	int rows_since_review;

	/* These probes take a page's rows all at once.  Then each row goes through the other steps. */
	List *page_steps;
	List *row_steps;
} BlfOrder;

/* Compiles the scan's conditions, and lists its probes.  It must have its slot and projection. */
extern void blf_begin_order(BlfOrder *order, CustomScanState *scan);

/* To be called for each page, before any step sees its rows. */
extern void blf_review_order(BlfOrder *order, HeapScanDesc scan);

#endif
