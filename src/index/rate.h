/*
 * rate.h
 *	  The error rate of a filter index, and how partitions share it.
 */
#ifndef BLF_INDEX_RATE_H
#define BLF_INDEX_RATE_H

#include "utils/relcache.h"

/* Does the index's definition give an error_rate? */
extern bool blf_rate_is_given(Relation index);

/* The rate for a filter that is made now. */
extern double blf_choose_rate(Relation index);

/* Is this rate more than the index may take, as a part of a partitioned one? */
extern bool blf_rate_exceeds_share(Relation index, double rate);

/* What to do about a partitioned index whose parts add up to the estimate, or NULL. */
extern const char *blf_advise_on_rate(Relation root, double rate, double estimate);

#endif
