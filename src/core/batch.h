/*
 * batch.h
 *	  Hashes, adds and probes many keys at once, by the fastest loop that the CPU has.
 */
#ifndef BLF_BATCH_H
#define BLF_BATCH_H

#include "core/state.h"

/* The blf_hash_integer() of each value.  The hashes may take the values' place. */
extern void blf_hash_integers(const int64_t *values, size_t count, uint64_t seed, uint64_t *hashes);

/*
 * These serve blf_add_many() and blf_contains_many().  They return false, and do nothing,
 * unless it is a native Bloom filter with its tables in memory.  To take keys, it must
 * also be one that doesn't grow.
 */
extern bool blf_try_add_batch(BlfFilter *filter, const uint64_t *hashes, size_t count);
extern bool blf_try_probe_batch(const BlfFilter *filter, const uint64_t *hashes, size_t count,
								bool *found);

#endif
