/*
 * bins.h
 *	  Holds hashes back, and adds them to a large table one stretch at a time.
 */
#ifndef BLF_BINS_H
#define BLF_BINS_H

#include "core/filter.h"

typedef struct BlfBins BlfBins;

/* For a dense, native filter.  NULL if it has nothing to gain. */
extern BlfBins *blf_bins_create(BlfFilter *filter);

extern void blf_bins_add(BlfBins *bins, BlfFilter *filter, const uint64_t *hashes, size_t count);

/* Adds what is left to the filter, and frees the bins. */
extern void blf_bins_finish(BlfBins *bins, BlfFilter *filter);

#endif
