/*
 * test_sizing.c
 *	  How much room filters take, and which requests are refused.
 */
#include <math.h>

#include "core/codec.h"
#include "core/sizing.h"
#include "support/filters.h"

/* The most bits per key that any capacity from 10,000 up takes, with head and checksum. */
static double
worst_bits_per_key(BlfShape shape)
{
	double worst = 0;

	/* Rounding costs most just past a step, and small capacities have the most to lose. */
	for (shape.capacity = 10000; shape.capacity <= 1000000000;
		 shape.capacity += shape.capacity < 30000 ? 1 : shape.capacity / 2000)
	{
		BlfGeometry geometry = blf_plan_layer(&shape, 0);
		uint64_t bytes = BLF_FIXED_HEAD_BYTES + BLF_LAYER_HEAD_BYTES +
						 blf_table_bytes(shape.kind, &geometry) + BLF_CHECKSUM_BYTES;

		worst = fmax(worst, 8 * (double) bytes / (double) shape.capacity);
	}
	return worst;
}

static void
check_bar(BlfShape shape, double bar)
{
	double worst = worst_bits_per_key(shape);
	Bytes real = portable_form(filter_of(shape, random_keys(shape.capacity)));

	note("%s and up: at most %.2f bits per key", describe(shape), worst);
	CHECK(worst <= bar);

	/* Keys that share a cuckoo filter's slot add to its tally, which no plan shows. */
	CHECK_THAT(8 * (double) real.size <= bar * (double) shape.capacity,
			   "filled, it takes %.2f bits per key",
			   8 * (double) real.size / (double) shape.capacity);
}

static void
cbf_takes_at_most_42_bits_per_key(void)
{
	check_bar(counting(10000, 0.01, 4), 42);
}

static void
bf_takes_at_most_10_and_a_half_bits_per_key(void)
{
	check_bar(plain(10000, 0.01), 10.5);
}

static void
cf_takes_at_most_11_and_a_half_or_19_bits_per_key(void)
{
	check_bar(cuckoo(10000, 0.01), 11.5);
	check_bar(cuckoo(10000, 1e-4), 19);
}

static void
a_filled_cf_is_within_its_bar_whatever_the_keys(void)
{
	double worst = 0;

	for (int round = 0; round < (full_run ? 3000 : 100); round++)
	{
		Keys keys = random_keys(10000 + random_below(100));
		Bytes bytes = portable_form(filter_of(cuckoo(keys.count, 0.01), keys));

		worst = fmax(worst, 8 * (double) bytes.size / (double) keys.count);
		arena_reset(arena);
	}
	note("at most %.2f bits per key", worst);
	CHECK(worst <= 11.5);
}

static double
worst_ratio_to_textbook(double rate)
{
	return worst_bits_per_key(plain(0, rate)) / (-log(rate) / (M_LN2 * M_LN2));
}

static void
bf_is_within_a_tenth_of_the_textbook_size(void)
{
	/* Powers of ten, and the lowest rate of each width of block. */
	static const double rates[] = {0.1,	 0.05, 0.02, 0.01, 5e-3, 2e-3, 1e-3, 5e-4,
								   2e-4, 1e-4, 5e-5, 3e-5, 1e-5, 3e-6, 1e-6};
	int over = 0;

	for (size_t i = 0; i < lengthof(rates); i++)
	{
		double ratio = worst_ratio_to_textbook(rates[i]);

		if (full_run || ratio > 1.1)
			note("at %g: up to %.4f times the textbook size", rates[i], ratio);
		over += ratio > 1.1;
	}
	CHECK_EQUAL(over, 0);
}

static void
block_counts_never_fall_and_can_be_folded(void)
{
	uint64_t before = 0;

	for (uint64_t capacity = 1; capacity < UINT64_C(1000000000000); capacity += 1 + capacity / 500)
	{
		BlfShape shape = plain(capacity, 1e-6);
		BlfGeometry geometry = blf_plan_layer(&shape, 0);

		set_case("%s", describe(shape));
		CHECK(geometry.blocks >= before);
		CHECK(geometry.blocks >> __builtin_ctzll(geometry.blocks) < 64);
		CHECK(blf_bloom_error_rate(&geometry, (double) capacity) <= 1.005 * shape.error_rate);
		before = geometry.blocks;
	}
}

static void
create(void *shape)
{
	empty_filter(*(BlfShape *) shape);
}

static int
try_create(BlfShape shape)
{
	return attempt(create, &shape);
}

static void
impossible_requests_are_refused(void)
{
	for (BlfKind kind = BLF_PLAIN; kind <= BLF_CUCKOO; kind++)
	{
		set_case("kind %d", kind);
		CHECK_EQUAL(try_create(shape_of_kind(kind, 1000000000, 0.01)), BLF_TOO_LARGE);
		CHECK_EQUAL(try_create(shape_of_kind(kind, BLF_MAX_CAPACITY, 0.5)), BLF_TOO_LARGE);
		CHECK_EQUAL(try_create(shape_of_kind(kind, 20000000, 1e-12)), BLF_RATE_UNREACHABLE);
		CHECK_EQUAL(try_create(shape_of_kind(kind, 1000000, 1e-12)), SUCCEEDED);
		CHECK_EQUAL(try_create(shape_of_kind(kind, 90000000, 0.01)), SUCCEEDED);
	}
	CHECK_THAT(arena->peak_bytes < 10000, "empty filters took %zu bytes", arena->peak_bytes);
}

/* Other libraries have shipped filters that broke at 2^31 or 2^32 cells. */
static void
positions_are_64_bits_wide(void)
{
	BlfShape shape = counting(UINT64_C(100000000000), 0.01, 4);
	BlfGeometry geometry = blf_plan_layer(&shape, 0);

	CHECK(blf_table_bytes(shape.kind, &geometry) > 4 * shape.capacity);
	CHECK_EQUAL(blf_block_offset(&geometry, UINT64_MAX) + blf_block_bytes(&geometry),
				blf_table_bytes(shape.kind, &geometry));
}

void
run_tests(void)
{
	RUN(cbf_takes_at_most_42_bits_per_key);
	RUN(bf_takes_at_most_10_and_a_half_bits_per_key);
	RUN(cf_takes_at_most_11_and_a_half_or_19_bits_per_key);
	RUN(a_filled_cf_is_within_its_bar_whatever_the_keys);
	RUN(bf_is_within_a_tenth_of_the_textbook_size);
	RUN(block_counts_never_fall_and_can_be_folded);
	RUN(impossible_requests_are_refused);
	RUN(positions_are_64_bits_wide);
}
