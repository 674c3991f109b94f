/*
 * test_counters.c
 *	  Choosing the width of counters, and combining filters of different widths.
 */
#include <math.h>

#include "core/builder.h"
#include "core/counters.h"
#include "core/estimate.h"
#include "core/sizing.h"
#include "support/filters.h"

static const int widths[] = {4, 8, 16};

/* One key in "every" comes so many times, and the others once. */
static int
chosen_width(size_t keys, size_t every, size_t times)
{
	BlfBuilder builder;

	set_case("one in %zu of %zu keys %zu times", every, keys, times);
	blf_builder_init(&builder, empty_filter(unsized(BLF_COUNTING)), BLF_BUILD_SELF_SIZED, 0.01,
					 arena);
	for (size_t i = 0; i < keys; i++)
	{
		for (size_t left = i % every == 0 ? times : 1; left > 0; left--)
			blf_builder_add(&builder, key_hash(SEQUENTIAL, i, 0));
	}
	return blf_builder_result(&builder, true, arena)->shape.counter_bits;
}

static void
counters_widen_only_if_many_would_fill(void)
{
	CHECK_EQUAL(chosen_width(5000, 1, 1), 4);
	CHECK_EQUAL(chosen_width(5000, 1, 2), 4);
	CHECK_EQUAL(chosen_width(20000, 1, 3), 4);
	CHECK_EQUAL(chosen_width(5000, 1, 5), 8);
	CHECK_EQUAL(chosen_width(1000, 1, 40), 8);
	CHECK_EQUAL(chosen_width(1000, 1, 150), 16);
	CHECK_EQUAL(chosen_width(1, 1, 14), 4);
	CHECK_EQUAL(chosen_width(1, 1, 15), 8);
	CHECK_EQUAL(chosen_width(1, 1, 255), 16);
	CHECK_EQUAL(chosen_width(1, 1, 70000), 16);

	/* These have more keys than the sample. */
	CHECK_EQUAL(chosen_width(150000, 5000, 20), 4);
	CHECK_EQUAL(chosen_width(150000, 500, 20), 8);
}

static void
counters_do_not_widen_past_what_a_value_holds(void)
{
	const uint64_t keys[] = {10000000, 30000000, 50000000};
	BlfTally hashes = blf_tally_empty(arena, UINT32_MAX);

	blf_tally_append(&hashes, random64(), 1000);
	for (size_t i = 0; i < lengthof(keys); i++)
	{
		BlfShape shape = counting(blf_capacity_for(BLF_COUNTING, keys[i]), 0.01, 4);
		BlfGeometry geometry = blf_plan_layer(&shape, 0);

		CHECK_EQUAL(blf_choose_counter_bits(&geometry, &hashes, keys[i]), 16 >> i);
	}
}

static void
the_stuck_share_is_near_the_true_one(void)
{
	for (size_t keys = 300; keys <= 300000; keys *= 10)
	{
		BlfFilter *filter =
			filter_of(counting(blf_max(keys, 5000), 0.01, 4), random_keys(keys - keys / 10));
		Keys repeated = random_keys(keys / 10);
		double exact;

		set_case("%zu keys", keys);
		CHECK(blf_stuck_share(filter) == 0);
		for (int i = 0; i < 15; i++)
			add_keys(filter, repeated);
		exact = (double) blf_saturated_cells(filter) / (double) dense_copy_of(filter)->layers->used;
		CHECK(fabs(blf_stuck_share(filter) / exact - 1) < 0.1);
	}
}

static void
check_widths(int our_bits, int their_bits, size_t our_count, size_t their_count)
{
	BlfShape wider = counting(2000, 0.01, (int) blf_max(our_bits, their_bits));
	Keys keys = random_keys(our_count + their_count);
	Keys our_keys = slice(keys, 0, our_count);
	Keys their_keys = slice(keys, our_count, keys.count);
	BlfFilter *ours = filter_of(counting(2000, 0.01, our_bits), our_keys);
	BlfFilter *theirs = filter_of(counting(2000, 0.01, their_bits), their_keys);
	BlfFilter *both = filter_of(counting(2000, 0.01, our_bits), keys);

	set_case("%zu keys in %d bits, and %zu in %d", our_count, our_bits, their_count, their_bits);
	CHECK(are_equal(reread(combined(blf_union, ours, theirs)), filter_of(wider, keys)));
	CHECK(are_equal(reread(combined(blf_subtract, both, theirs)), filter_of(wider, our_keys)));
	CHECK(are_equal(reread(combined(blf_intersect, both, theirs)), filter_of(wider, their_keys)));
}

static void
filters_combine_into_the_wider(void)
{
	static const size_t counts[] = {0, 20, 1000};

	for (int i = 0; i < 3 * 3 * 3 * 3; i++)
	{
		check_widths(widths[i % 3], widths[i / 3 % 3], counts[i / 9 % 3], counts[i / 27]);
		arena_reset(arena);
	}
}

/* Were it taken for a count, removing the key as often as it was added would harm others. */
static void
a_full_counter_is_full_at_any_width(void)
{
	for (int i = 0; i < 3 * 3 * 2; i++)
	{
		BlfShape shape = counting(2000, 0.01, widths[i % 3]);
		Keys others = random_keys(i < 9 ? 20 : 2000);
		Keys repeats = draw_keys(random_keys(1), blf_cell_max(shape.counter_bits) + 5);
		BlfFilter *filter = filter_of(shape, others);
		BlfFilter copy;

		set_case("case %d", i);
		add_keys(filter, repeats);
		blf_copy_with_width(&copy, filter, widths[i / 3 % 3], true, arena);
		remove_keys(&copy, repeats);
		CHECK_EQUAL(blf_count(&copy, repeats.hashes[0]), blf_cell_max(copy.shape.counter_bits));
		CHECK_HOLDS(reread(&copy), others);
	}
}

static void
only_the_width_may_differ(void)
{
	BlfShape shapes[] = {counting(1001, 0.01, 8), counting(1000, 0.0101, 8),
						 counting(1000, 0.01, 8), counting(1000, 0.01, 8)};
	BlfFilter *narrow = empty_filter(counting(1000, 0.01, 4));

	shapes[2].seed = 1;
	for (size_t i = 0; i < lengthof(shapes); i++)
	{
		BlfFilter *wide = empty_filter(shapes[i]);

		wide->layers->geometry.blocks += i == 3;
		CHECK_EQUAL(blf_compare_shapes(narrow, wide), BLF_SHAPES_DIFFER);
		CHECK_EQUAL(blf_compare_shapes(wide, narrow), BLF_SHAPES_DIFFER);
	}
}

void
run_tests(void)
{
	RUN(counters_widen_only_if_many_would_fill);
	RUN(counters_do_not_widen_past_what_a_value_holds);
	RUN(the_stuck_share_is_near_the_true_one);
	RUN(filters_combine_into_the_wider);
	RUN(a_full_counter_is_full_at_any_width);
	RUN(only_the_width_may_differ);
}
