/*
 * sort.c
 *	  Radix sort for 64-bit hashes.
 *
 * Hashes are uniform, so their top bits nearly sort them.  A long array is split
 * in place into piles that fit the CPU's cache.  Two passes then order a pile by so
 * many bits that few values tie, and insertion sort finishes it.  Each step starts
 * at the highest bit in which the values differ, which keeps the time linear for
 * repeated or crafted values too.
 *
 * A cancel leaves the values in some order, and loses none.
 */
#include "core/bytes.h"
#include "core/host.h"
#include "core/tally.h"

#define INSERTION_SORT_LIMIT 32

/* A pile and its scratch fit a core's own cache. */
#define MAX_PILE ((size_t) 32 * 1024)
#define MAX_DIGIT_BITS 10

/* More piles than this would not each keep a line in the nearest cache. */
#define MAX_SPLIT_BITS 8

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

/* The values agree in all but so many of their lowest bits. */
static int
differing_bits(const uint64_t *values, size_t count)
{
	uint64_t differing = 0;

	for (size_t i = 0; i < count && differing >> 63 == 0; i++)
		differing |= values[i] ^ values[0];
	return differing == 0 ? 0 : blf_bit_length(differing);
}

/* Orders the values by their bits from "shift" up, which are two digits. */
static void
sort_by_two_digits(uint64_t *values, uint64_t *scratch, size_t count, int shift, int digit_bits)
{
	uint32_t low[1 << MAX_DIGIT_BITS];
	uint32_t high[1 << MAX_DIGIT_BITS];
	size_t mask = ((size_t) 1 << digit_bits) - 1;
	uint32_t low_start = 0;
	uint32_t high_start = 0;

	memset(low, 0, (mask + 1) * sizeof(low[0]));
	memset(high, 0, (mask + 1) * sizeof(high[0]));
	for (size_t i = 0; i < count; i++)
	{
		low[values[i] >> shift & mask]++;
		high[values[i] >> (shift + digit_bits) & mask]++;
	}
	for (size_t digit = 0; digit <= mask; digit++)
	{
		low_start += low[digit];
		low[digit] = low_start - low[digit];
		high_start += high[digit];
		high[digit] = high_start - high[digit];
	}
	for (size_t i = 0; i < count; i++)
		scratch[low[values[i] >> shift & mask]++] = values[i];
	for (size_t i = 0; i < count; i++)
		values[high[scratch[i] >> (shift + digit_bits) & mask]++] = scratch[i];
}

static void
sort_pile(uint64_t *values, uint64_t *scratch, size_t count, int bits)
{
	int digit_bits = (int) blf_min(blf_bit_length(count) / 2 + 3, MAX_DIGIT_BITS);
	int shift = bits > 2 * digit_bits ? bits - 2 * digit_bits : 0;

	sort_by_two_digits(values, scratch, count, shift, digit_bits);

	/* Only values that tie can be out of order. */
	for (size_t i = 1; i < count; i++)
	{
		size_t start = i - 1;
		uint64_t digits = values[i] >> shift;

		if (values[i - 1] <= values[i])
			continue;
		while (start > 0 && values[start - 1] >> shift == digits)
			start--;
		while (i + 1 < count && values[i + 1] >> shift == digits)
			i++;
		blf_sort(values + start, scratch, i + 1 - start);
	}
}

/*
 * Swaps each value into the pile of its digit.  What it gets in return waits for the
 * next round, so that no swap depends on the one before, and their cache misses overlap.
 */
static void
split_into_piles(uint64_t *values, size_t count, int shift, size_t piles, size_t *end)
{
	size_t next[1 << MAX_SPLIT_BITS];
	size_t left = 0;

	memset(end, 0, piles * sizeof(end[0]));
	for (size_t i = 0; i < count; i++)
		end[values[i] >> shift & (piles - 1)]++;
	for (size_t pile = 0; pile < piles; pile++)
	{
		next[pile] = left;
		left += end[pile];
		end[pile] = left;
	}

	while (left > 0)
	{
		for (size_t pile = 0; pile < piles; pile++)
		{
			size_t stop = end[pile];

			left -= stop - next[pile];
			for (size_t i = next[pile]; i < stop; i++)
			{
				uint64_t value = values[i];
				size_t place = next[value >> shift & (piles - 1)]++;

				/* The CPU can't follow so many streams by itself. */
				__builtin_prefetch(values + blf_min(place + 16, count - 1), 1);
				values[i] = values[place];
				values[place] = value;
			}
			blf_poll();
		}
	}
}

static void
sort_by_piles(uint64_t *values, uint64_t *scratch, size_t count, int bits)
{
	int split_bits =
		(int) blf_min(blf_min(blf_bit_length(count / MAX_PILE) + 1, MAX_SPLIT_BITS), bits);
	size_t piles = (size_t) 1 << split_bits;
	size_t end[1 << MAX_SPLIT_BITS];

	split_into_piles(values, count, bits - split_bits, piles, end);
	for (size_t pile = 0, start = 0; pile < piles; start = end[pile++])
	{
		blf_sort(values + start, scratch, end[pile] - start);
		blf_poll();
	}
}

size_t
blf_sort_scratch(size_t count)
{
	return count <= INSERTION_SORT_LIMIT ? 0 : blf_min(count, MAX_PILE);
}

void
blf_sort(uint64_t *values, uint64_t *scratch, size_t count)
{
	int bits;

	if (count <= INSERTION_SORT_LIMIT)
	{
		insertion_sort(values, count);
		return;
	}
	bits = differing_bits(values, count);
	if (bits == 0)
		return;
	if (count <= MAX_PILE)
		sort_pile(values, scratch, count, bits);
	else
		sort_by_piles(values, scratch, count, bits);
}
