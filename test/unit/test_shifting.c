/*
 * test_shifting.c
 *	  The shifting filter of a skip index: no pair is lost, and the rate is as planned.
 */
#include "core/hash.h"
#include "core/shifting.h"
#include "support/filters.h"

#define TABLE_BYTES 8128
#define PAIRS (TABLE_BYTES * 8 / 24)

/* Returns how many bits it set.  The table is exactly as long as it says, for the sanitizers. */
static uint32_t
fill_table(uint8_t *table, uint32_t keys, uint32_t ranges)
{
	uint32_t used = 0;

	memset(table, 0, TABLE_BYTES);
	for (uint32_t i = 0; i < PAIRS; i++)
	{
		uint64_t pair = blf_pair(blf_hash_integer(i % keys, 0), (i / keys + i % keys * 7) % ranges);
		uint16_t offsets[BLF_SHIFTING_HASHES];
		int missing = blf_shifting_missing(table, TABLE_BYTES, pair, BLF_SHIFTING_HASHES, offsets);
		uint32_t newly_used = blf_shifting_add(table, TABLE_BYTES, pair, BLF_SHIFTING_HASHES);

		CHECK(newly_used <= (uint32_t) missing && (newly_used > 0) == (missing > 0));
		CHECK_EQUAL(blf_shifting_missing(table, TABLE_BYTES, pair, BLF_SHIFTING_HASHES, offsets),
					0);
		used += newly_used;
	}
	return used;
}

static void
check_table(uint32_t keys, uint32_t ranges)
{
	const uint32_t added = PAIRS;
	const int probes = 20000;
	uint8_t *table = blf_alloc(arena, TABLE_BYTES);
	double fill = fill_table(table, keys, ranges) / (TABLE_BYTES * 8.0);
	double pairs = blf_shifting_pairs(TABLE_BYTES, fill);
	double false_ranges = 0;

	for (uint32_t i = 0; i < PAIRS; i++)
	{
		BlfRangeSet found = {0};

		blf_shifting_find(table, TABLE_BYTES, blf_hash_integer(i % keys, 0), BLF_SHIFTING_HASHES,
						  &found);
		CHECK(blf_has_range(&found, (i / keys + i % keys * 7) % ranges));
	}
	for (int i = 1; i <= probes; i++)
	{
		BlfRangeSet found = {0};

		blf_shifting_find(table, TABLE_BYTES, blf_hash_integer(-i, 0), BLF_SHIFTING_HASHES, &found);
		for (uint32_t range = 0; (range = blf_next_range(&found, range)) < BLF_RANGES; range++)
			false_ranges++;
	}
	CHECK(pairs > 0.95 * added && pairs < 1.05 * added);
	CHECK(false_ranges < 2 * blf_shifting_error_rate(fill) * probes * BLF_RANGES);
}

static void
the_rate_depends_only_on_the_number_of_pairs(void)
{
	check_table(PAIRS, BLF_RANGES);
	check_table(PAIRS, 1);
	check_table(300, BLF_RANGES);
}

/* Existing indexes depend on this. */
static void
the_bits_are_pinned(void)
{
	uint8_t *table = blf_alloc(arena, TABLE_BYTES);

	fill_table(table, PAIRS, BLF_RANGES);
	CHECK_EQUAL(blf_hash_bytes(table, TABLE_BYTES, 0), UINT64_C(0x1a3cf1fc7f8f06e6));
}

void
run_tests(void)
{
	RUN(the_rate_depends_only_on_the_number_of_pairs);
	RUN(the_bits_are_pinned);
}
