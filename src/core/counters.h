/*
 * counters.h
 *	  The width of a counting filter's counters: whether it is enough, and changing it.
 */
#ifndef BLF_COUNTERS_H
#define BLF_COUNTERS_H

#include "core/state.h"

/* So many keys tell how often all repeat. */
#define BLF_SAMPLED_KEYS ((size_t) 64 * 1024)

/*
 * Widens the geometry's counters until they hold the counts of so many distinct keys, or a
 * value could not hold the table.  It reads only the highest BLF_SAMPLED_KEYS of the hashes.
 */
extern int blf_choose_counter_bits(const BlfGeometry *narrowest, const BlfTally *hashes,
								   uint64_t keys);

/* About what share of the counters in use are full.  0 for a filter that has none. */
extern double blf_stuck_share(const BlfFilter *filter);

/*
 * Makes a copy of a sized filter, of any size, with counters of another width.  A full counter
 * has lost count.  So it is full in the copy too, unless its counts must be ones that it surely
 * has.
 */
extern void blf_copy_with_width(BlfFilter *result, const BlfFilter *from, int bits, bool stays_full,
								BlfArena *arena);

#endif
