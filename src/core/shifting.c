/*
 * shifting.c
 *	  A shifting Bloom filter, which tells in which of 512 ranges a key may be.
 */
#include <math.h>

#include "core/block.h"
#include "core/shifting.h"

/* A key's top bits choose its table, so the first position is drawn from all of them. */
static inline uint64_t
first_state(uint64_t hash)
{
	return blf_pair(hash, 1);
}

/* No window reaches past the table's end. */
static inline uint32_t
next_position(uint64_t *state, size_t bytes)
{
	*state *= BLF_MULTIPLIER;
	return (uint32_t) blf_scale(*state, bytes * 8 - BLF_RANGES);
}

int
blf_shifting_missing(const uint8_t *table, size_t bytes, uint64_t pair, int hashes,
					 uint16_t offsets[BLF_SHIFTING_HASHES])
{
	uint64_t state = first_state(pair);
	int count = 0;

	assert(bytes <= UINT16_MAX && hashes <= BLF_SHIFTING_HASHES);
	for (int i = 0; i < hashes; i++)
	{
		uint32_t bit = next_position(&state, bytes) + pair % BLF_RANGES;

		offsets[count] = (uint16_t) (bit / 8);
		count += !(table[bit / 8] >> (bit % 8) & 1);
	}
	return count;
}

uint32_t
blf_shifting_add(uint8_t *table, size_t bytes, uint64_t pair, int hashes)
{
	uint64_t state = first_state(pair);
	uint32_t newly_used = 0;

	for (int i = 0; i < hashes; i++)
	{
		uint32_t bit = next_position(&state, bytes) + pair % BLF_RANGES;

		newly_used += !(table[bit / 8] >> (bit % 8) & 1);
		table[bit / 8] |= 1 << (bit % 8);
	}
	return newly_used;
}

void
blf_shifting_find(const uint8_t *table, size_t bytes, uint64_t hash, int hashes, BlfRangeSet *set)
{
	uint64_t state = first_state(hash);
	BlfRangeSet found = blf_all_ranges();

	for (int i = 0; i < hashes; i++)
	{
		uint32_t position = next_position(&state, bytes);
		const uint8_t *window = table + position / 8;
		uint32_t shift = position % 8;

		/* Shifting in two steps makes the ninth byte drop out when the window is aligned. */
		for (size_t word = 0; word < BLF_RANGES / 64; word++)
			found.words[word] &= blf_load64(window + word * 8) >> shift |
								 (uint64_t) window[word * 8 + 8] << 1 << (63 - shift);
	}
	blf_add_ranges(set, &found);
}

double
blf_shifting_pairs(double bytes, double fill)
{
	return -bytes * 8 / BLF_SHIFTING_HASHES * log1p(-fmin(fill, 0.999));
}

double
blf_shifting_error_rate(double fill)
{
	return pow(fill, BLF_SHIFTING_HASHES);
}
