/*
 * test_cuckoo.c
 *	  How many keys a cuckoo filter takes, and what it does with no room left.
 */
#include <math.h>

#include "core/algebra.h"
#include "support/filters.h"

static const double rates[] = {0.5, 0.01, 1e-3, 3e-4, 2e-4, 1e-4, 1e-6, 1e-12};

static void
check_takes(uint64_t capacity, int variant)
{
	BlfShape shape = cuckoo(capacity, rates[variant / KEY_PATTERNS % lengthof(rates)]);
	Keys keys = pattern_keys(variant % KEY_PATTERNS, random_below(UINT32_MAX), capacity);
	BlfFilter *direct;
	BlfFilter *merged;

	set_case("%s, key pattern %d", describe(shape), variant % KEY_PATTERNS);
	direct = filter_of(shape, keys);
	CHECK_HOLDS(direct, keys);

	/* A union inserts in the order of buckets, which fills the table differently. */
	merged = combined(blf_union, empty_filter(shape), direct);
	CHECK_HOLDS(merged, keys);
	arena_reset(arena);
}

static void
a_filter_of_capacity_n_takes_n_keys(void)
{
	int variant = 0;

	for (int round = 0; round < (full_run ? 100 : 1); round++)
	{
		for (uint64_t capacity = 1; capacity <= 600; capacity++)
			check_takes(capacity, variant++);
		variant++;
	}
	for (uint64_t capacity = 600; capacity <= (full_run ? 3000000 : 150000);
		 capacity += capacity / (full_run ? 20 : 4))
		check_takes(capacity, variant++);
}

static void
a_refused_key_changes_nothing(void)
{
	double lowest = INFINITY;

	for (int round = 0; round < (full_run ? 400 : 32); round++)
	{
		BlfShape shape = cuckoo(1 + random_below(10 << round % 11), rates[round % lengthof(rates)]);
		Keys keys = random_keys(2 * shape.capacity + 200);
		BlfFilter *filter = empty_filter(shape);
		BlfFilter *before;
		size_t held = 0;
		int outcome;

		set_case("%s", describe(shape));
		while ((outcome = try_add(filter, slice(keys, held, held + 1))) == SUCCEEDED)
			held++;
		CHECK_EQUAL(outcome, BLF_FULL);
		CHECK(held >= shape.capacity);
		CHECK_HOLDS(reread(filter), slice(keys, 0, held));
		lowest = fmin(lowest, (double) held / (double) shape.capacity);

		before = copy_of(filter);
		CHECK_EQUAL(try_add(filter, slice(keys, held, held + 1)), BLF_FULL);
		CHECK(same_bytes(filter, before));

		/* Repeats need no room, and removing keys makes some. */
		add_keys(filter, slice(keys, 0, held));
		remove_keys(filter, slice(keys, 0, held));
		CHECK(are_equal(filter, before));
		remove_keys(filter, slice(keys, 0, held / 2));
		add_keys(filter, slice(keys, held, held + 1));
		CHECK_HOLDS(filter, slice(keys, held / 2, held + 1));
		arena_reset(arena);
	}
	note("the earliest refusal came at %.3f times the capacity", lowest);
}

static void
a_refused_batch_leaves_a_usable_filter(void)
{
	for (uint64_t capacity = 1000; capacity >= 10; capacity /= 10)
	{
		Keys earlier = random_keys(2);
		BlfFilter *filter = filter_of(cuckoo(capacity, 0.01), earlier);

		set_case("%s", describe(filter->shape));
		CHECK_EQUAL(try_add(filter, random_keys(3 * capacity + 100)), BLF_FULL);
		blf_settle(filter);
		CHECK_HOLDS(reread(filter), earlier);
	}
}

static void
repeats_take_no_slots(void)
{
	Keys pool = random_keys(1000);
	BlfFilter *filter = filter_of(cuckoo(1000, 1e-9), pool);

	for (int i = 0; i < 99; i++)
		add_keys(filter, pool);
	CHECK_EQUAL(filter->layers->used, pool.count);
	for (size_t i = 0; i < pool.count; i++)
		CHECK_EQUAL(blf_count(filter, pool.hashes[i]), 100);
}

static void
a_count_sticks_at_the_top_of_32_bits(void)
{
	Keys key = random_keys(1);
	BlfFilter *sparse = filter_of(cuckoo(1000, 0.01), key);
	BlfFilter *forms[] = {sparse, dense_copy_of(sparse), filter_of(unsized(BLF_CUCKOO), key)};

	for (size_t i = 0; i < lengthof(forms); i++)
	{
		for (int doubling = 1; doubling <= 34; doubling++)
		{
			blf_union(forms[i], copy_of(forms[i]));
			CHECK_EQUAL(blf_count(forms[i], key.hashes[0]),
						blf_min(UINT64_C(1) << doubling, UINT32_MAX));
		}
		remove_keys(forms[i], draw_keys(key, 10));
		CHECK_EQUAL(blf_count(reread(forms[i]), key.hashes[0]), UINT32_MAX);
	}
}

void
run_tests(void)
{
	RUN(a_filter_of_capacity_n_takes_n_keys);
	RUN(a_refused_key_changes_nothing);
	RUN(a_refused_batch_leaves_a_usable_filter);
	RUN(repeats_take_no_slots);
	RUN(a_count_sticks_at_the_top_of_32_bits);
}
