/*
 * test_cells.c
 *	  The word-at-a-time loops, on both CPU paths, against one cell at a time.
 */
#include "core/bytes.h"
#include "core/cells.h"
#include "core/cpu.h"
#include "support/harness.h"

static const int widths[] = {1, 4, 8, 16};

static uint32_t
get(const uint8_t *cells, int bits, size_t cell)
{
	uint32_t value = 0;

	for (size_t bit = cell * bits, i = 0; i < (size_t) bits; bit++, i++)
		value |= (uint32_t) (cells[bit / 8] >> bit % 8 & 1) << i;
	return value;
}

static void
put(uint8_t *cells, int bits, size_t cell, uint32_t value)
{
	for (size_t bit = cell * bits, i = 0; i < (size_t) bits; bit++, i++)
		cells[bit / 8] = (cells[bit / 8] & ~(1 << bit % 8)) | (value >> i & 1) << bit % 8;
}

/* At an odd address, as a table inside a datum may be. */
static uint8_t *
unaligned(size_t bytes)
{
	return (uint8_t *) blf_alloc(arena, bytes + 1) + 1;
}

static uint8_t *
duplicate(const uint8_t *cells, size_t bytes)
{
	return memcpy(unaligned(bytes), cells, bytes);
}

/* Favours the values at which a carry or a borrow begins. */
static uint8_t *
random_cells(size_t bytes, int bits)
{
	uint32_t max = (1U << bits) - 1;
	uint32_t edges[] = {0, 0, 1, max / 2, max / 2 + 1, max - 1, max, max};
	uint8_t *cells = unaligned(bytes);

	for (size_t i = 0; i < bytes * 8 / bits; i++)
	{
		uint64_t dice = random64();

		put(cells, bits, i, dice & 8 ? edges[dice & 7] : (uint32_t) (dice >> 32) & max);
	}
	return cells;
}

static void
check_operations(size_t bytes, int bits)
{
	uint32_t max = (1U << bits) - 1;
	size_t count = bytes * 8 / bits;
	uint8_t *a = random_cells(bytes, bits);
	uint8_t *b = random_cells(bytes, bits);
	uint8_t *sum = duplicate(a, bytes);
	uint8_t *lower = duplicate(a, bytes);
	uint8_t *rest = duplicate(a, bytes);
	uint8_t *flags = unaligned(count / 8);
	uint64_t used = 0;
	uint64_t full = 0;

	blf_cells_add(sum, b, bytes, bits);
	blf_cells_keep_lower(lower, b, bytes, bits);
	blf_cells_subtract(rest, lower, bytes, bits);
	if (bits > 1)
		blf_cells_to_bits(flags, a, bytes, bits);

	for (size_t i = 0; i < count; i++)
	{
		uint32_t x = get(a, bits, i);
		uint32_t y = get(b, bits, i);

		used += x > 0;
		full += x == max;
		CHECK(get(sum, bits, i) == blf_min(x + y, max));
		CHECK(get(lower, bits, i) == blf_min(x, y));
		CHECK(get(rest, bits, i) == (x == max ? max : x - blf_min(x, y)));
		CHECK(bits == 1 || get(flags, 1, i) == (x > 0));
	}
	CHECK_EQUAL(blf_cells_used(a, bytes, bits), used);
	CHECK_EQUAL(blf_cells_full(a, bytes, bits), full);
	CHECK(blf_cells_include(a, lower, bytes, bits));
	CHECK(blf_cells_include(sum, b, bytes, bits));

	/* One cell that is too high must be noticed, wherever it lies. */
	for (size_t round = 0; count > 0 && round < 16; round++)
	{
		size_t cell = round == 0 ? count - 1 : random_below(count);
		uint32_t x = get(a, bits, cell);

		put(lower, bits, cell, x == max ? max : x + 1 + random_below(max - x));
		CHECK_EQUAL(blf_cells_include(a, lower, bytes, bits), x == max);
		put(lower, bits, cell, x);
	}
	arena_reset(arena);
}

static void
check_all_lengths(void)
{
	for (size_t w = 0; w < lengthof(widths); w++)
	{
		/* Eight cells at least, to fill a byte of bits. */
		size_t step = widths[w] == 16 ? 16 : 8;

		for (size_t bytes = 0; bytes <= 600; bytes += step)
		{
			set_case("%zu bytes of %d-bit cells", bytes, widths[w]);
			check_operations(bytes, widths[w]);
		}
		set_case("%d-bit cells, in more than one piece", widths[w]);
		if (full_run || widths[w] == 4)
			check_operations((1 << 20) + 80, widths[w]);
	}
}

static void
portable_loops_match_the_reference(void)
{
	CHECK(!blf_allow_vectors(false));
	check_all_lengths();
}

static void
avx2_loops_match_the_reference(void)
{
	CHECK(blf_allow_vectors(true));
	check_all_lengths();
}

static void
scaling_is_the_high_half_of_the_product(void)
{
	CHECK_EQUAL(blf_scale(0, 1000), 0);
	CHECK_EQUAL(blf_scale(UINT64_MAX, 1000), 999);
	CHECK_EQUAL(blf_scale(UINT64_MAX, UINT64_MAX), UINT64_MAX - 1);
	CHECK_EQUAL(blf_scale(UINT64_C(0x123456789abcdef0), UINT64_C(0xfedcba9876543210)),
				UINT64_C(0x121fa00ad77d7422));
}

void
run_tests(void)
{
	RUN(scaling_is_the_high_half_of_the_product);
	RUN(portable_loops_match_the_reference);
	if (blf_allow_vectors(true))
		RUN(avx2_loops_match_the_reference);
	else
		note("this CPU has no AVX2");
}
