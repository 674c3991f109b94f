/*
 * test_growth.c
 *	  Plain filters that add layers.
 */
#include <math.h>

#include "core/algebra.h"
#include "core/builder.h"
#include "core/estimate.h"
#include "support/filters.h"

static const BlfFilter *
build_directly(BlfShape shape, Keys keys)
{
	return filter_of(shape, keys);
}

static const BlfFilter *
build_in_parts(BlfShape shape, Keys keys)
{
	BlfBuilder *parts = blf_alloc(arena, 3 * sizeof(BlfBuilder));

	for (size_t part = 0; part < 3; part++)
	{
		blf_builder_init(&parts[part], empty_filter(shape), BLF_BUILD_GATHERED, 0, arena);
		for (size_t i = part; i < keys.count; i += 3)
			blf_builder_add(&parts[part], keys.hashes[i]);
		blf_builder_settle(&parts[part]);
		if (part > 0)
			blf_builder_merge(parts, &parts[part]);
	}
	return blf_builder_result(parts, false, arena);
}

/* Returns the rate as a multiple of the request. */
static double
check_grown(const BlfFilter *filter, Keys keys)
{
	double ratio = exact_error_rate(filter) / filter->shape.error_rate;
	double allowed = filter->shape.error_rate * 10000;

	CHECK(filter->nlayers > 1);
	CHECK_HOLDS(reread(filter), keys);
	CHECK_THAT(ratio <= 1.05, "its rate is %.2f times the request", ratio);
	CHECK((double) count_found(filter, random_keys(10000)) <= allowed + 4.5 * sqrt(allowed) + 4);
	CHECK(!blf_is_overfilled(filter));
	CHECK_THAT(keys.count < 10000 ||
				   fabs(blf_estimate_keys(filter) / (double) keys.count - 1) <= 0.02,
			   "%zu keys are estimated as %.0f", keys.count, blf_estimate_keys(filter));
	return ratio;
}

static void
check_thousandfold(const BlfFilter *(*build)(BlfShape, Keys))
{
	static const double rates[] = {0.01, 0.1, 1e-4};
	double worst = 0;

	for (uint32_t expansion = 1; expansion <= 4; expansion *= 2)
	{
		/* Without expansion there are a thousand layers, and each add probes them all. */
		uint64_t most = (full_run ? 1000 : 100) / (expansion == 1 ? 10 : 1);
		size_t nrates = expansion == 1 && !full_run ? 1 : lengthof(rates);

		for (uint64_t capacity = 1; capacity <= most; capacity *= 10)
		{
			for (size_t r = 0; r < nrates; r++)
			{
				BlfShape shape = growing(capacity, rates[r], expansion);
				Keys keys = pattern_keys(random_below(KEY_PATTERNS), random_below(UINT32_MAX),
										 1000 * capacity);

				set_case("%s", describe(shape));
				worst = fmax(worst, check_grown(build(shape, keys), keys));
				arena_reset(arena);
			}
		}
	}
	note("worst computed rate: %.3f times the request", worst);
}

static void
grown_a_thousandfold_it_keeps_its_rate(void)
{
	check_thousandfold(build_directly);
}

static void
built_in_parts_it_keeps_its_rate(void)
{
	check_thousandfold(build_in_parts);
}

static void
repeats_do_not_make_it_grow(void)
{
	Keys keys = random_keys(5000);
	BlfFilter *filter = filter_of(growing(100, 0.01, 2), keys);
	BlfFilter *before = copy_of(filter);

	add_keys(filter, draw_keys(keys, 20000));
	CHECK(same_bytes(filter, before));
}

static void
it_grows_the_same_after_being_stored(void)
{
	Keys keys = random_keys(5000);
	BlfFilter *stored = filter_of(growing(100, 0.01, 2), slice(keys, 0, 50));
	BlfFilter *kept = copy_of(stored);

	for (size_t start = 50; start < keys.count; start += 50)
	{
		stored = reread(stored);
		add_keys(stored, slice(keys, start, start + 50));
	}
	add_keys(kept, slice(keys, 50, keys.count));
	CHECK(same_bytes(stored, kept));
}

static void
a_union_keeps_the_keys_of_every_layer(void)
{
	static const size_t counts[] = {0, 5, 90, 400, 5000};

	for (size_t i = 0; i < lengthof(counts) * lengthof(counts); i++)
	{
		Keys ours = random_keys(counts[i / lengthof(counts)]);
		Keys theirs = random_keys(counts[i % lengthof(counts)]);
		Keys later = random_keys(1000);
		BlfShape shape = growing(100, 0.01, 2);
		BlfFilter *both = combined(blf_union, filter_of(shape, ours), filter_of(shape, theirs));

		set_case("%zu and %zu keys", ours.count, theirs.count);
		add_keys(both, later);
		both = reread(both);
		CHECK_HOLDS(both, ours);
		CHECK_HOLDS(both, theirs);
		CHECK_HOLDS(both, later);
	}
}

static void
fed_by_unions_it_grows(void)
{
	BlfShape shape = growing(2000, 0.01, 2);
	Keys keys = random_keys(100000);
	BlfFilter *filter = empty_filter(shape);

	for (size_t start = 0; start < 80000; start += 800)
	{
		blf_union(filter, filter_of(shape, slice(keys, start, start + 800)));
		CHECK(start >= 16000 || exact_error_rate(filter) < 0.06);
		CHECK_EQUAL(blf_is_overfilled(filter), blf_estimate_error_rate(filter) > 0.02);
	}
	CHECK(same_bytes(combined(blf_union, filter, filter), filter));

	/* Later adds start from the second step, however many layers there are. */
	add_keys(filter, slice(keys, 80000, keys.count));
	CHECK(filter->nlayers <= 53);
	CHECK(portable_form(filter).size < 4 * keys.count);
	CHECK_HOLDS(reread(filter), keys);
}

static void
a_layer_that_is_too_large_is_refused(void)
{
	Keys keys = random_keys(30000);
	BlfFilter *filter = empty_filter(growing(20000, 0.01, BLF_MAX_EXPANSION));

	CHECK_EQUAL(try_add(filter, keys), BLF_TOO_LARGE);
	CHECK_HOLDS(reread(filter), slice(keys, 0, 20000));
}

void
run_tests(void)
{
	RUN(grown_a_thousandfold_it_keeps_its_rate);
	RUN(built_in_parts_it_keeps_its_rate);
	RUN(repeats_do_not_make_it_grow);
	RUN(it_grows_the_same_after_being_stored);
	RUN(a_union_keeps_the_keys_of_every_layer);
	RUN(fed_by_unions_it_grows);
	RUN(a_layer_that_is_too_large_is_refused);
}
