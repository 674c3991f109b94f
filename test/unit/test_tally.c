/*
 * test_tally.c
 *	  The radix sort against qsort(), and the tally against an array of counts.
 */
#include <stdlib.h>

#include "core/tally.h"
#include "support/filters.h"

#define DISTRIBUTIONS 7

static const uint32_t max_counts[] = {1, 15, UINT32_MAX};

static int
compare_values(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *) a;
	uint64_t y = *(const uint64_t *) b;

	return (x > y) - (x < y);
}

static uint64_t
value_from(int distribution, size_t index)
{
	uint64_t dice = random64();

	switch (distribution)
	{
		case 0:
			return dice;
		case 1:
			return 42;
		case 2:
			return index;
		case 3:
			return UINT64_MAX - index;
		case 4:
			return dice % 5 * BLF_MULTIPLIER;
		case 5:
			return dice >> dice % 64;
		default:
			return dice & UINT64_C(0x8000010000200003);
	}
}

static void
sort_agrees_with_qsort(void)
{
	static const size_t counts[] = {0,	1,	  2,	31,	  32,	 33,	64,
									65, 1000, 2047, 2048, 32768, 32769, 100000};

	for (size_t c = 0; c < lengthof(counts); c++)
	{
		for (int distribution = 0; distribution < DISTRIBUTIONS; distribution++)
		{
			size_t bytes = counts[c] * sizeof(uint64_t);
			uint64_t *values = blf_alloc(arena, bytes);
			uint64_t *expected = blf_alloc(arena, bytes);

			set_case("%zu values of distribution %d", counts[c], distribution);
			for (size_t i = 0; i < counts[c]; i++)
				values[i] = expected[i] = value_from(distribution, i);
			qsort(expected, counts[c], sizeof(uint64_t), compare_values);
			blf_sort(values, blf_alloc(arena, blf_sort_scratch(counts[c]) * sizeof(uint64_t)),
					 counts[c]);
			CHECK(memcmp(values, expected, bytes) == 0);
		}
	}
}

/* A tally, and beside it the count of each value of a sorted pool. */
typedef struct Model
{
	BlfTally tally;
	uint64_t *counts;
} Model;

static Keys
sorted_pool(size_t count)
{
	Keys pool = random_keys(count);

	pool.hashes[0] = 0;
	pool.hashes[count - 1] = UINT64_MAX;
	qsort(pool.hashes, count, sizeof(uint64_t), compare_values);
	return pool;
}

static void
check_model(const Model *model, Keys pool)
{
	size_t index = 0;

	for (size_t i = 0; i < pool.count; i++)
	{
		CHECK_EQUAL(blf_tally_seek(&model->tally, pool.hashes[i]), index);
		CHECK_EQUAL(blf_tally_lookup(&model->tally, pool.hashes[i]), model->counts[i]);
		index += model->counts[i] > 0;
	}
	CHECK_EQUAL(model->tally.length, index);
	CHECK(blf_tally_is_valid(&model->tally));
}

static Model
random_model(Keys pool, uint32_t max_count)
{
	Model model = {blf_tally_empty(arena, max_count),
				   blf_alloc(arena, pool.count * sizeof(uint64_t))};

	memset(model.counts, 0, pool.count * sizeof(uint64_t));
	for (int burst = (int) random_below(30); burst > 0; burst--)
	{
		bool removing = random_below(3) == 0;

		for (size_t left = random_below(random_below(2) ? 8 : 2 * pool.count); left > 0; left--)
		{
			size_t i = random_below(pool.count);
			uint64_t *count = &model.counts[i];

			if (removing)
			{
				CHECK_EQUAL(blf_tally_remove(&model.tally, pool.hashes[i]), *count > 0);
				*count -= *count > 0 && *count < max_count;
			}
			else
			{
				blf_tally_add(&model.tally, pool.hashes[i]);
				*count += *count < max_count;
			}
		}
	}
	blf_tally_settle(&model.tally);
	check_model(&model, pool);
	return model;
}

static void
check_set_operations(Keys pool, uint32_t max_count)
{
	Model a = random_model(pool, max_count);
	Model b = random_model(pool, max_count);
	Model c = random_model(pool, max_count);
	bool included = true;

	blf_tally_merge(&a.tally, &b.tally);
	for (size_t i = 0; i < pool.count; i++)
		a.counts[i] = blf_min(a.counts[i] + b.counts[i], max_count);
	check_model(&a, pool);

	CHECK(blf_tally_subtract(&a.tally, &b.tally));
	for (size_t i = 0; i < pool.count; i++)
	{
		a.counts[i] -= a.counts[i] < max_count ? b.counts[i] : 0;
		included &= a.counts[i] >= c.counts[i];
	}
	check_model(&a, pool);

	if (!included)
	{
		CHECK(!blf_tally_subtract(&a.tally, &c.tally));
		check_model(&a, pool);
	}

	blf_tally_keep_lower(&a.tally, &c.tally);
	for (size_t i = 0; i < pool.count; i++)
		a.counts[i] = blf_min(a.counts[i], c.counts[i]);
	check_model(&a, pool);
}

static void
tally_agrees_with_an_array_of_counts(void)
{
	for (int round = 0; round < (full_run ? 3000 : 150); round++)
	{
		set_case("round %d", round);
		check_set_operations(sorted_pool(2 + random_below(round % 2 ? 20 : 2000)),
							 max_counts[round % lengthof(max_counts)]);
		arena_reset(arena);
	}
}

static void
check_against_sorted(const BlfTally *tally, Keys sorted)
{
	size_t index = 0;

	for (size_t start = 0, end = 0; start < sorted.count; start = end, index++)
	{
		while (end < sorted.count && sorted.hashes[end] == sorted.hashes[start])
			end++;
		CHECK(index < tally->length);
		CHECK_EQUAL(blf_tally_value(tally, index), sorted.hashes[start]);
		CHECK_EQUAL(blf_tally_count(tally, index), blf_min(end - start, tally->max_count));
	}
	CHECK_EQUAL(tally->length, index);
}

/* These are long enough to be sampled and merged in parts.  Most mislead the sample. */
static void
a_long_tally_agrees_with_a_sort(void)
{
	for (int round = 0; round < DISTRIBUTIONS + 2; round++)
	{
		BlfTally tally = blf_tally_empty(arena, max_counts[round % lengthof(max_counts)]);
		Keys keys = draw_keys(random_keys(round == DISTRIBUTIONS ? 40000 : 150000), 200000);
		uint64_t distinct;

		set_case("round %d", round);
		for (size_t i = 0; round < DISTRIBUTIONS && i < keys.count; i++)
			keys.hashes[i] = value_from(round, i);
		blf_tally_add_many(&tally, keys.hashes, keys.count / 2);
		if (round % 2)
			blf_tally_settle_top(&tally, 100);
		blf_tally_add_many(&tally, keys.hashes + keys.count / 2, keys.count / 2);
		distinct = blf_tally_settle_top(&tally, 100);
		blf_tally_settle(&tally);

		CHECK_EQUAL(distinct, tally.length);
		blf_sort(keys.hashes, blf_alloc(arena, keys.count * sizeof(uint64_t)), keys.count);
		check_against_sorted(&tally, keys);
		arena_reset(arena);
	}
}

static void
settle(void *tally)
{
	blf_tally_settle(tally);
}

static void
an_interrupted_merge_loses_and_repeats_nothing(void)
{
	for (long point = 0, outcome = CANCELLED; outcome != SUCCEEDED; point++)
	{
		BlfTally tally = blf_tally_empty(arena, UINT32_MAX);
		Keys keys = draw_keys(random_keys(1000000), 110000);

		set_case("point %ld", point);
		blf_tally_add_many(&tally, keys.hashes, keys.count);
		CHECK(tally.pending_length > 70000);
		cancel_after(point * 7);
		attempt(settle, &tally);
		cancel_after(-1);
		fail_allocation_after(point);
		outcome = attempt(settle, &tally);
		fail_allocation_after(-1);

		blf_tally_settle(&tally);
		blf_sort(keys.hashes, blf_alloc(arena, keys.count * sizeof(uint64_t)), keys.count);
		check_against_sorted(&tally, keys);
		arena_reset(arena);
	}
}

static void
the_widest_count_sticks_rather_than_wraps(void)
{
	BlfTally tally = blf_tally_empty(arena, UINT32_MAX);
	BlfTally other = blf_tally_empty(arena, UINT32_MAX);

	blf_tally_raise(&tally, 7, UINT32_MAX - 1);
	blf_tally_append(&other, 7, UINT32_MAX - 1);
	blf_tally_merge(&tally, &other);
	CHECK_EQUAL(blf_tally_lookup(&tally, 7), UINT32_MAX);

	blf_tally_raise(&tally, 7, 2);
	CHECK(blf_tally_remove(&tally, 7));
	CHECK_EQUAL(blf_tally_lookup(&tally, 7), UINT32_MAX);
}

void
run_tests(void)
{
	RUN(sort_agrees_with_qsort);
	RUN(tally_agrees_with_an_array_of_counts);
	RUN(a_long_tally_agrees_with_a_sort);
	RUN(an_interrupted_merge_loses_and_repeats_nothing);
	RUN(the_widest_count_sticks_rather_than_wraps);
}
