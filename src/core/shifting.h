/*
 * shifting.h
 *	  A shifting Bloom filter, which tells in which of 512 ranges a key may be.
 *
 * After Yang and others, "A Shifting Bloom Filter Framework for Set Queries", 2016.
 * A key's hash picks positions in a table of bits.  To record the key in range r, set
 * the bit r places after each.  The AND of the 512 bits after each position is then
 * the set of ranges that may have the key.  The error rate depends only on how many
 * distinct pairs of key and range there are, and not on how the ranges share them.
 *
 * Existing indexes depend on these constants, and on how the positions are drawn.
 */
#ifndef BLF_SHIFTING_H
#define BLF_SHIFTING_H

#include "core/shape.h"

#define BLF_RANGE_BITS 9
#define BLF_RANGES (1 << BLF_RANGE_BITS)

/* A key may use fewer, if it always does. */
#define BLF_SHIFTING_HASHES 12

typedef struct BlfRangeSet
{
	uint64_t words[BLF_RANGES / 64];
} BlfRangeSet;

/* A pair is a hash with a range in place of its lowest bits, so pairs sort by key. */
static inline uint64_t
blf_pair(uint64_t hash, uint32_t range)
{
	assert(range < BLF_RANGES);
	return hash >> BLF_RANGE_BITS << BLF_RANGE_BITS | range;
}

static inline bool
blf_has_range(const BlfRangeSet *set, uint32_t range)
{
	return set->words[range / 64] >> (range % 64) & 1;
}

static inline void
blf_add_range(BlfRangeSet *set, uint32_t range)
{
	set->words[range / 64] |= UINT64_C(1) << (range % 64);
}

static inline uint32_t
blf_count_ranges(const BlfRangeSet *set)
{
	uint32_t count = 0;

	for (size_t word = 0; word < BLF_RANGES / 64; word++)
		count += (uint32_t) __builtin_popcountll(set->words[word]);
	return count;
}

static inline BlfRangeSet
blf_all_ranges(void)
{
	BlfRangeSet set;

	memset(&set, 0xff, sizeof(set));
	return set;
}

/* The lowest range in the set that is at least "from", or BLF_RANGES. */
static inline uint32_t
blf_next_range(const BlfRangeSet *set, uint32_t from)
{
	for (; from < BLF_RANGES; from = (from / 64 + 1) * 64)
	{
		uint64_t rest = set->words[from / 64] >> (from % 64);

		if (rest != 0)
			return from + (uint32_t) __builtin_ctzll(rest);
	}
	return BLF_RANGES;
}

static inline bool
blf_has_any_range(const BlfRangeSet *set)
{
	return blf_next_range(set, 0) < BLF_RANGES;
}

static inline void
blf_add_ranges(BlfRangeSet *set, const BlfRangeSet *other)
{
	for (size_t word = 0; word < BLF_RANGES / 64; word++)
		set->words[word] |= other->words[word];
}

static inline void
blf_keep_ranges(BlfRangeSet *set, const BlfRangeSet *other)
{
	for (size_t word = 0; word < BLF_RANGES / 64; word++)
		set->words[word] &= other->words[word];
}

/* Finds the bytes in which the pair's bits are still clear, and returns how many such bits it has.
 */
extern int blf_shifting_missing(const uint8_t *table, size_t bytes, uint64_t pair, int hashes,
								uint16_t offsets[BLF_SHIFTING_HASHES]);

/* Returns how many bits were clear. */
extern uint32_t blf_shifting_add(uint8_t *table, size_t bytes, uint64_t pair, int hashes);

/* Adds the ranges that may have the key to the set. */
extern void blf_shifting_find(const uint8_t *table, size_t bytes, uint64_t hash, int hashes,
							  BlfRangeSet *set);

/* About how many pairs a table holds, if this share of its bits is set. */
extern double blf_shifting_pairs(double bytes, double fill);

/* The chance that a range tests true for a key that it lacks. */
extern double blf_shifting_error_rate(double fill);

#endif
