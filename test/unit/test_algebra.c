/*
 * test_algebra.c
 *	  Union, intersection, subtraction, shrinking, dropping counters and equality.
 */
#include <fenv.h>
#include <math.h>

#include "core/algebra.h"
#include "core/estimate.h"
#include "support/filters.h"

#define ROUNDS (full_run ? 5000 : 240)

/* Begins a round, so it frees what the last one made. */
static BlfShape
random_shape(BlfKind kind)
{
	static const double rates[] = {0.1, 0.01, 1e-3, 1e-6};
	uint64_t capacity = 1 + random_below(random_below(4) == 0 ? 30 : 3000);
	BlfShape shape = shape_of_kind(kind, capacity, rates[random_below(lengthof(rates))]);

	if (kind == BLF_COUNTING)
		shape.counter_bits = 4 << random_below(3);
	arena_reset(arena);
	set_case("%s", describe(shape));
	return shape;
}

/* As likely to make a sparse filter as a dense one. */
static size_t
random_count(uint64_t most)
{
	return random_below(1 + (most >> random_below(5)));
}

/* A filter of the keys that is unsized, or dense, or whatever their number makes it. */
static BlfFilter *
in_any_form(BlfShape shape, Keys keys)
{
	switch (random_below(4))
	{
		case 0:
			return filter_of(unsized(shape.kind), keys);
		case 1:
			return dense_copy_of(filter_of(shape, keys));
		default:
			return filter_of(shape, keys);
	}
}

static void
check_alike(const BlfFilter *a, const BlfFilter *b)
{
	CHECK(are_equal(a, b) && are_equal(b, a));
	CHECK_EQUAL(blf_content_hash(a, arena), blf_content_hash(b, arena));
}

static void
a_union_of_parts_equals_the_whole(void)
{
	for (int round = 0; round < ROUNDS; round++)
	{
		BlfShape shape = random_shape(BLF_PLAIN + round % 3);
		Keys pool = random_keys(1 + random_count(shape.capacity - 1));
		Keys keys = draw_keys(pool, random_below(2) ? pool.count : pool.count + 500);
		BlfFilter *whole = filter_of(shape, keys);
		BlfFilter *natural = empty_filter(shape);
		BlfFilter *mixed = empty_filter(unsized(shape.kind));

		for (size_t start = 0, end; start < keys.count; start = end)
		{
			BlfFilter *part;
			BlfFilter *before;

			end = start + random_below(keys.count - start + 1);
			part = in_any_form(shape, slice(keys, start, end));
			before = copy_of(part);
			CHECK_EQUAL(blf_compare_shapes(mixed, part), BLF_MATCHING);
			blf_union(mixed, part);
			CHECK(same_bytes(part, before));
			blf_union(natural, filter_of(shape, slice(keys, start, end)));
		}
		blf_union(mixed, empty_filter(shape));
		CHECK_HOLDS(mixed, keys);
		check_alike(reread(mixed), whole);
		check_alike(natural, whole);
		CHECK(shape.kind == BLF_CUCKOO || same_bytes(natural, whole));
	}
}

/* The count of keys that RedisBloom keeps has no meaning here, and would come to 0 / 0. */
static void
a_native_union_computes_no_nan(void)
{
	BlfFilter *ours = filter_of(plain(1000, 0.01), pattern_keys(SEQUENTIAL, 0, 500));
	BlfFilter *theirs = filter_of(plain(1000, 0.01), pattern_keys(SEQUENTIAL, 500, 500));

	CHECK(blf_is_dense(ours) && blf_is_dense(theirs));
	feclearexcept(FE_INVALID);
	blf_union(ours, theirs);
	CHECK(!fetestexcept(FE_INVALID));
}

static void
subtraction_undoes_union(void)
{
	for (int round = 0; round < ROUNDS; round++)
	{
		BlfShape shape = random_shape(BLF_COUNTING);
		Keys pool = random_keys(1 + random_count(shape.capacity));
		Keys ours = draw_keys(pool, random_count(pool.count + 100));
		Keys theirs = draw_keys(pool, random_count(pool.count + 100));
		BlfFilter *part = in_any_form(shape, theirs);
		BlfFilter *both = combined(blf_union, in_any_form(shape, ours), part);
		BlfFilter *rest = reread(combined(blf_subtract, both, part));

		CHECK_HOLDS(rest, ours);
		if (blf_saturated_cells(both) == 0)
			check_alike(rest, filter_of(both->shape, ours));

		/* Counts must be high enough for the other keys to be removed in turn. */
		remove_keys(rest, slice(ours, 0, ours.count / 2));
		CHECK_HOLDS(rest, slice(ours, ours.count / 2, ours.count));
	}
}

static void
subtracting_what_was_never_merged_is_refused(void)
{
	for (int round = 0; round < ROUNDS; round++)
	{
		BlfShape shape = random_shape(BLF_COUNTING);
		Keys keys = random_keys(1 + random_count(shape.capacity));
		Keys others = slice(keys, 1, keys.count);

		/* Each key adds to the sum of the counters, so one key more can't fit. */
		CHECK_EQUAL(try_combine(blf_subtract, in_any_form(shape, others), in_any_form(shape, keys)),
					BLF_NOT_A_PART);
	}
}

static void
an_intersection_holds_the_common_keys_and_no_more_than_either(void)
{
	for (int round = 0; round < ROUNDS; round++)
	{
		BlfShape shape = random_shape(BLF_PLAIN + round % 2);
		Keys keys = random_keys(random_count(2 * shape.capacity));
		size_t end = random_below(keys.count + 1);
		size_t start = random_below(end + 1);
		Keys ours = slice(keys, 0, end);
		Keys theirs = slice(keys, start, keys.count);
		BlfFilter *common =
			reread(combined(blf_intersect, in_any_form(shape, ours), in_any_form(shape, theirs)));
		BlfFilter *a = filter_of(shape, ours);
		BlfFilter *b = filter_of(shape, theirs);

		CHECK_HOLDS(common, slice(keys, start, end));
		for (size_t i = 0; i < keys.count; i++)
			CHECK(blf_count(common, keys.hashes[i]) <=
				  blf_min(blf_count(a, keys.hashes[i]), blf_count(b, keys.hashes[i])));
	}
}

static void
shrink_into(BlfFilter *into, const BlfFilter *from)
{
	blf_shrink(into, from, arena);
}

static void
shrinking_loses_no_key(void)
{
	int smaller = 0;

	for (int round = 0; round < ROUNDS; round++)
	{
		BlfShape shape = random_shape(BLF_PLAIN + round % 2);
		Keys keys = draw_keys(random_keys(1 + random_count(shape.capacity)), shape.capacity / 2);
		BlfFilter *wide = in_any_form(shape, keys);
		BlfFilter narrow;

		blf_shrink(&narrow, wide, arena);
		CHECK_HOLDS(reread(&narrow), keys);
		CHECK(narrow.shape.capacity <= wide->shape.capacity);
		smaller += narrow.shape.capacity < wide->shape.capacity;

		/* So it merges with a new filter of the capacity that it reports. */
		check_alike(&narrow, filter_of(narrow.shape, keys));
	}
	CHECK(smaller > ROUNDS / 3);
}

static void
shrinking_keeps_the_rate(void)
{
	double worst = 0;

	for (int round = 0; round < (full_run ? 400 : 20); round++)
	{
		double rate = pow(10, -1 - round % 4);
		Keys keys = random_keys(20000 + random_below(20000));
		BlfShape shape = plain(keys.count * (3 + random_below(30)), rate);
		BlfFilter narrow;

		set_case("%zu keys in %s", keys.count, describe(shape));
		blf_shrink(&narrow, filter_of(shape, keys), arena);
		CHECK(narrow.shape.capacity <= shape.capacity);
		CHECK(!blf_is_overfilled(&narrow));
		worst = fmax(worst, exact_error_rate(&narrow) / rate);
		CHECK_THAT(worst <= 1.05, "its rate is %.2f times the request", worst);
		arena_reset(arena);
	}
	note("worst computed rate: %.3f times the request", worst);
	CHECK(worst > 0.3);
}

static void
a_shrunken_filter_can_grow_again(void)
{
	Keys keys = random_keys(50000);
	BlfFilter filter;

	blf_shrink(&filter, filter_of(growing(20000, 0.01, 2), slice(keys, 0, 4200)), arena);
	CHECK(filter.shape.capacity < 20000);
	add_keys(&filter, slice(keys, 4200, keys.count));
	CHECK_HOLDS(reread(&filter), keys);
	CHECK(exact_error_rate(&filter) <= 0.01);
}

static void
layers_are_refused_where_they_would_lose_keys(void)
{
	BlfFilter *layered = filter_of(growing(100, 0.01, 2), random_keys(1000));
	BlfFilter *single = filter_of(layered->shape, random_keys(50));
	BlfFilter *many = filter_of(unsized(BLF_PLAIN), random_keys(1000));

	CHECK_EQUAL(try_combine(blf_intersect, copy_of(layered), single), BLF_LAYERED);
	CHECK_EQUAL(try_combine(blf_intersect, copy_of(single), layered), BLF_LAYERED);
	CHECK_EQUAL(try_combine(blf_intersect, copy_of(single), many), BLF_LAYERED);
	CHECK_EQUAL(try_combine(blf_intersect, copy_of(many), single), BLF_LAYERED);
	CHECK_EQUAL(try_combine(shrink_into, &(BlfFilter){0}, layered), BLF_LAYERED);
}

static void
dropping_counters_gives_the_plain_filter(void)
{
	for (int round = 0; round < ROUNDS; round++)
	{
		BlfShape shape = random_shape(BLF_COUNTING);
		Keys keys = draw_keys(random_keys(1 + random_count(shape.capacity)), shape.capacity);
		BlfFilter bits;

		if (round % 10 == 0)
			shape = unsized(BLF_COUNTING);
		blf_drop_counters(&bits, filter_of(shape, keys), arena);
		CHECK(same_bytes(&bits, filter_of(plain(shape.capacity, shape.error_rate), keys)));
	}
}

static void
equality_sees_one_key_and_ignores_the_form(void)
{
	for (int round = 0; round < ROUNDS; round++)
	{
		BlfShape shape = random_shape(BLF_PLAIN + round % 3);
		Keys keys = random_keys(1 + random_count(shape.capacity - 1));
		BlfFilter *fewer = filter_of(shape, slice(keys, 1, keys.count));
		bool differs = shape.kind != BLF_PLAIN || !blf_contains(fewer, keys.hashes[0]);
		BlfFilter *all = filter_of(shape, keys);

		shuffle(keys);
		check_alike(all, dense_copy_of(filter_of(shape, keys)));

		if (round % 2)
			fewer = dense_copy_of(fewer);
		CHECK_EQUAL(are_equal(all, fewer), !differs);
		CHECK_EQUAL(are_equal(fewer, all), !differs);
		CHECK_EQUAL(blf_content_hash(all, arena) != blf_content_hash(fewer, arena), differs);
	}
}

static void
filters_of_different_shapes_neither_match_nor_are_equal(void)
{
	BlfShape shapes[] = {plain(1000, 0.01),		  plain(1000, 0.01),	  plain(1001, 0.01),
						 plain(1000, 0.0101),	  growing(1000, 0.01, 2), counting(1000, 0.01, 4),
						 counting(1000, 0.01, 8), cuckoo(1000, 0.01)};

	shapes[1].seed = 1;
	for (size_t i = 0; i < lengthof(shapes); i++)
	{
		for (size_t j = 0; j < lengthof(shapes); j++)
		{
			BlfFilter *a = empty_filter(shapes[i]);
			BlfFilter *b = empty_filter(shapes[j]);
			bool differ_in_width = shapes[i].kind == BLF_COUNTING && shapes[j].kind == BLF_COUNTING;

			set_case("shapes %zu and %zu", i, j);
			CHECK_EQUAL(blf_compare_shapes(a, b),
						i == j || differ_in_width ? BLF_MATCHING : BLF_SHAPES_DIFFER);
			CHECK_EQUAL(are_equal(a, b), i == j);
		}
	}
}

static void
an_unsized_filter_with_keys_matches_only_seed_zero(void)
{
	BlfShape shape = plain(1000, 0.01);
	BlfFilter *exact = empty_filter(unsized(BLF_PLAIN));
	BlfFilter *seeded;

	shape.seed = 1;
	seeded = filter_of(shape, random_keys(10));
	CHECK_EQUAL(blf_compare_shapes(exact, seeded), BLF_MATCHING);
	CHECK(same_bytes(combined(blf_union, exact, seeded), seeded));

	add_keys(exact, random_keys(1));
	CHECK_EQUAL(blf_compare_shapes(exact, seeded), BLF_SHAPES_DIFFER);
	CHECK_EQUAL(blf_compare_shapes(seeded, exact), BLF_SHAPES_DIFFER);
}

static void
a_union_takes_the_type_of_the_keys_in_it(void)
{
	Keys keys = random_keys(10);
	BlfFilter *numbers = filter_of(plain(1000, 0.01), keys);
	BlfFilter *texts = copy_of(numbers);
	BlfFilter *untyped = empty_filter(numbers->shape);
	BlfFilter *blank = empty_filter(unsized(BLF_PLAIN));

	texts->key_type.family = BLF_FAMILY_TEXT;
	untyped->key_type.family = BLF_FAMILY_NONE;
	CHECK_EQUAL(blf_compare_shapes(numbers, texts), BLF_KEY_TYPES_DIFFER);
	CHECK(!are_equal(numbers, texts));

	CHECK(same_bytes(combined(blf_union, untyped, texts), texts));
	CHECK(same_bytes(combined(blf_union, texts, untyped), texts));
	CHECK(same_bytes(combined(blf_union, blank, texts), texts));
	CHECK(same_bytes(combined(blf_union, texts, blank), texts));
}

/* Unsized filters come first, then sized ones too, and blank ones throughout. */
static void
a_merger_gives_the_bytes_of_plain_unions(void)
{
	for (BlfKind kind = BLF_PLAIN; kind <= BLF_CUCKOO; kind++)
	{
		BlfShape shape = shape_of_kind(kind, 30000, 0.01);
		Keys pool = random_keys(25000);
		BlfFilter *expected = empty_filter(unsized(kind));
		BlfMerger merger;

		set_case("%s", describe(shape));
		blf_merger_init(&merger, expected, arena);
		for (int i = 1; i <= 3000; i++)
		{
			BlfFilter *part = filter_of(i > 1500 && i % 2 ? shape : unsized(kind),
										draw_keys(pool, random_below(i % 300 == 0 ? 9000 : 10)));

			blf_union(expected, part);
			blf_merger_add(&merger, part);
			discard(part);
			if (i % 1000 == 0)
			{
				CHECK((merger.filter.tally.length < expected->tally.length) ==
					  blf_needs_merger(expected));
				CHECK(same_bytes(blf_merger_result(&merger), expected));
			}
		}
		arena_reset(arena);
	}
}

void
run_tests(void)
{
	RUN(a_merger_gives_the_bytes_of_plain_unions);
	RUN(a_union_of_parts_equals_the_whole);
	RUN(a_native_union_computes_no_nan);
	RUN(subtraction_undoes_union);
	RUN(subtracting_what_was_never_merged_is_refused);
	RUN(an_intersection_holds_the_common_keys_and_no_more_than_either);
	RUN(shrinking_loses_no_key);
	RUN(shrinking_keeps_the_rate);
	RUN(a_shrunken_filter_can_grow_again);
	RUN(layers_are_refused_where_they_would_lose_keys);
	RUN(dropping_counters_gives_the_plain_filter);
	RUN(equality_sees_one_key_and_ignores_the_form);
	RUN(filters_of_different_shapes_neither_match_nor_are_equal);
	RUN(an_unsized_filter_with_keys_matches_only_seed_zero);
	RUN(a_union_takes_the_type_of_the_keys_in_it);
}
