/*
 * estimate.h
 *	  What a filter's fill says about its keys and its error rate.
 */
#ifndef BLF_ESTIMATE_H
#define BLF_ESTIMATE_H

#include "core/filter.h"

/* These need only the filter's head. */
extern double blf_estimate_keys(const BlfFilter *filter);
extern double blf_estimate_error_rate(const BlfFilter *filter);
extern double blf_fill(const BlfFilter *filter);

/* Is it past twice the error rate that was asked for? */
extern bool blf_is_overfilled(const BlfFilter *filter);

/* How many counters of a counting filter are full. */
extern uint64_t blf_saturated_cells(const BlfFilter *filter);

#endif
