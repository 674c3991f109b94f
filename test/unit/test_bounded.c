/*
 * test_bounded.c
 *	  A filter built within a limit: it keeps to the limit, and loses no key.
 */
#include "core/bounded.h"
#include "core/hash.h"
#include "support/filters.h"

#define LIMIT ((size_t) 64 * 1024)

static void
add_range(BlfBounded *build, int first, int last)
{
	for (int key = first; key < last; key++)
	{
		blf_bounded_add(build, blf_hash_integer(key, 0));
		CHECK(blf_bounded_bytes(build) <= LIMIT);
	}
}

/* Checks that it has the keys below "count", and returns the share of others that pass. */
static double
finish_and_check(BlfBounded *build, int count)
{
	const int probes = 50000;
	const BlfFilter *filter = blf_bounded_finish(build);
	Keys keys = random_keys(count);
	double passed = 0;

	for (int key = 0; key < count; key++)
		keys.hashes[key] = blf_hash_integer(key, 0);
	CHECK(blf_bounded_bytes(build) <= LIMIT);
	CHECK_HOLDS(filter, keys);
	for (int key = 1; key <= probes; key++)
		passed += blf_contains(filter, blf_hash_integer(-key, 0));
	return passed / probes;
}

static double
error_rate(int count, uint64_t expected)
{
	BlfBounded build;

	blf_bounded_init(&build, LIMIT, expected, arena);
	add_range(&build, 0, count);
	return finish_and_check(&build, count);
}

static void
few_keys_get_a_small_table(void)
{
	BlfBounded build;

	blf_bounded_init(&build, LIMIT, 1000000, arena);
	add_range(&build, 0, 1000);
	CHECK(finish_and_check(&build, 1000) < 0.005);
	CHECK(blf_bounded_bytes(&build) <= 2048);
	CHECK(error_rate(0, 1000) == 0);
}

static void
wrong_expectations_only_raise_the_rate(void)
{
	CHECK(error_rate(25000, 25000) < 0.005);
	CHECK(error_rate(8000, 1) < 0.005);
	CHECK(error_rate(200000, 1) > 0.5);
	CHECK(error_rate(200000, UINT64_MAX) > 0.5);
}

static void
lists_and_tables_merge(void)
{
	const int sizes[] = {0, 10, 1000, 1024, 1025, 5000};

	for (int i = 0; i < 6 * 6; i++)
	{
		int ours = sizes[i / 6];
		int total = ours + sizes[i % 6];
		BlfBounded build;
		BlfBounded other;

		blf_bounded_init(&build, LIMIT, 10000, arena);
		blf_bounded_init(&other, LIMIT, 10000, arena);
		add_range(&build, -3000, 0);
		blf_bounded_clear(&build);
		add_range(&build, 0, ours);
		add_range(&other, ours, total);
		blf_bounded_merge(&build, blf_bounded_keys(&other));
		CHECK(finish_and_check(&build, total) < 0.005);
	}
}

void
run_tests(void)
{
	RUN(few_keys_get_a_small_table);
	RUN(wrong_expectations_only_raise_the_rate);
	RUN(lists_and_tables_merge);
}
