/*
 * sort.c
 *	  Radix sort for 64-bit hashes.
 *
 * Sorting is most of the cost of a self-sized aggregate.  Hashes are uniform,
 * so two passes over their top bits leave piles that insertion sort finishes.
 * Each pass starts at the highest bit in which the values differ, which keeps
 * the time linear for repeated or crafted values too.
 */
#include "core/bytes.h"
#include "core/host.h"
#include "core/tally.h"

#define MAX_DIGIT_BITS 11
#define INSERTION_SORT_LIMIT 32

static void
insertion_sort(uint64_t *values, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		uint64_t value = values[i];
		size_t at = i;

		for (; at > 0 && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
}

/* Leaves only piles of at most INSERTION_SORT_LIMIT values out of order. */
static void
sort_into_piles(uint64_t *values, uint64_t *scratch, size_t count)
{
	size_t pile_end[1 << MAX_DIGIT_BITS];
	uint64_t differing = 0;
	size_t piles;
	size_t start = 0;
	int digit_bits;
	int shift;

	for (size_t i = 0; i < count; i++)
		differing |= values[i] ^ values[0];
	if (differing == 0)
		return;
	blf_poll();

	digit_bits =
		(int) blf_min(blf_min(MAX_DIGIT_BITS, blf_bit_length(count)), blf_bit_length(differing));
	shift = blf_bit_length(differing) - digit_bits;
	piles = (size_t) 1 << digit_bits;

	memset(pile_end, 0, piles * sizeof(pile_end[0]));
	for (size_t i = 0; i < count; i++)
		pile_end[(values[i] >> shift) & (piles - 1)]++;
	for (size_t pile = 0; pile < piles; pile++)
	{
		size_t size = pile_end[pile];

		pile_end[pile] = start;
		start += size;
	}
	for (size_t i = 0; i < count; i++)
		scratch[pile_end[(values[i] >> shift) & (piles - 1)]++] = values[i];
	memcpy(values, scratch, count * sizeof(values[0]));

	start = 0;
	for (size_t pile = 0; pile < piles; pile++)
	{
		if (pile_end[pile] - start > INSERTION_SORT_LIMIT)
			sort_into_piles(values + start, scratch, pile_end[pile] - start);
		start = pile_end[pile];
	}
}

void
blf_sort(uint64_t *values, uint64_t *scratch, size_t count)
{
	if (count > INSERTION_SORT_LIMIT)
		sort_into_piles(values, scratch, count);
	insertion_sort(values, count);
}
