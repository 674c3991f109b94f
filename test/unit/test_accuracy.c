/*
 * test_accuracy.c
 *	  Error rates and estimates of filters filled to capacity.
 *
 * Sampling a rate of 1e-6 to 5% takes billions of probes.  So a Bloom table's
 * rate is also computed from the fill of its blocks, which is exact if a probe's
 * cells are independent, and sampling checks that they are.
 */
#include <math.h>

#include "core/estimate.h"
#include "support/filters.h"

#define TOLERANCE 1.05
#define BATCH 4096

static const double rates[] = {0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6};

typedef struct Measurement
{
	double probes;
	double hits;
	double exact_rate; /* 0 for a cuckoo filter */
} Measurement;

/* By how much a count with this mean may stray. */
static double
noise(double mean)
{
	return 4.5 * sqrt(mean) + 4;
}

/* The rate of a small filter depends on its keys, so several are averaged. */
static Measurement
measure(BlfShape shape, KeyPattern pattern, uint64_t probes)
{
	uint64_t filters = blf_max(1, blf_min(200, (full_run ? 400000 : 20000) / shape.capacity));
	uint64_t next = random_below(UINT32_MAX);
	Measurement result = {0};

	for (uint64_t i = 0; i < filters; i++)
	{
		Keys keys = pattern_keys(pattern, next, shape.capacity);
		BlfFilter *filter = filter_of(shape, keys);

		next += keys.count;
		CHECK_HOLDS(filter, keys);
		CHECK(!blf_is_overfilled(filter));

		/* The table gives the same answers, and sooner. */
		blf_make_dense(filter);
		blf_settle(filter);
		if (shape.kind != BLF_CUCKOO)
			result.exact_rate += exact_error_rate(filter) / (double) filters;

		for (uint64_t left = probes / filters; left > 0;)
		{
			Keys strangers = pattern_keys(pattern, next, blf_min(left, BATCH));

			result.hits += (double) count_found(filter, strangers);
			result.probes += (double) strangers.count;
			next += strangers.count;
			left -= strangers.count;
			blf_free(strangers.hashes);
		}
		arena_reset(arena);
	}
	return result;
}

static void
check_measurement(BlfShape shape, Measurement m)
{
	double allowed = TOLERANCE * shape.error_rate * m.probes;
	double expected = m.exact_rate * m.probes;

	CHECK_THAT(m.hits <= allowed + noise(allowed), "%.0f of %.0f strangers pass", m.hits, m.probes);
	CHECK_THAT(m.exact_rate <= TOLERANCE * shape.error_rate, "the rate is %g", m.exact_rate);
	CHECK_THAT(shape.kind == BLF_CUCKOO || fabs(m.hits - expected) <= noise(expected),
			   "%.0f strangers pass, where independent cells would let %.1f", m.hits, expected);
}

static void
check_grid(BlfKind kind)
{
	static const uint64_t capacities[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
	size_t ncapacities = full_run ? lengthof(capacities) : 6;

	for (size_t r = 0; r < lengthof(rates); r++)
	{
		uint64_t probes = full_run ? (uint64_t) fmin(1e4 / rates[r], 4e6) : 60000;
		Measurement pooled = {0};
		double worst = 0;

		for (size_t c = 0; c < ncapacities; c++)
		{
			for (KeyPattern pattern = 0; pattern < KEY_PATTERNS; pattern++)
			{
				BlfShape shape = shape_of_kind(kind, capacities[c], rates[r]);
				Measurement m;

				if (!full_run && pattern != (r + c + kind) % KEY_PATTERNS)
					continue;
				set_case("%s, key pattern %d", describe(shape), pattern);
				m = measure(shape, pattern, probes);
				check_measurement(shape, m);

				worst = fmax(worst, kind == BLF_CUCKOO ? m.hits / m.probes : m.exact_rate);
				if (capacities[c] >= 10000)
				{
					pooled.exact_rate += m.exact_rate * m.probes;
					pooled.hits += m.hits;
					pooled.probes += m.probes;
				}
			}
		}

		/* Together the large filters have enough hits to show a small excess. */
		set_case("all large filters at %g", rates[r]);
		pooled.exact_rate /= pooled.probes;
		check_measurement(shape_of_kind(kind, 0, rates[r]), pooled);
		if (full_run)
			note("at %g: worst %s %.3f times the request; from 10,000 keys up, sampled %.3f "
				 "(%.0f hits)",
				 rates[r], kind == BLF_CUCKOO ? "sampled" : "computed", worst / rates[r],
				 pooled.hits / pooled.probes / rates[r], pooled.hits);
	}
}

static void
bf_keeps_its_rate(void)
{
	check_grid(BLF_PLAIN);
}

static void
cbf_keeps_its_rate(void)
{
	check_grid(BLF_COUNTING);
}

static void
cf_keeps_its_rate(void)
{
	check_grid(BLF_CUCKOO);
}

/* Round figures can hide behind the rounding of the block count, or of the fingerprint's width. */
static void
odd_capacities_and_rates_are_kept_too(void)
{
	double worst = 0;

	for (int round = 0; round < (full_run ? 600 : 30); round++)
	{
		double rate = 0.5 * pow(10, -(double) random_below(1000) / (round % 2 ? 100 : 300));
		BlfShape shape =
			shape_of_kind(BLF_PLAIN + round % 3, 1 + random_below(100 << round % 10), rate);
		Measurement m;

		set_case("%s", describe(shape));
		m = measure(shape, round % KEY_PATTERNS, 100000);
		check_measurement(shape, m);
		worst = fmax(worst, m.exact_rate / rate);
	}
	note("worst computed rate: %.3f times the request", worst);
}

static void
estimates_are_close(void)
{
	uint64_t capacity = full_run ? 2000000 : 100000;
	double worst = 0;

	for (int round = 0; round < (full_run ? 72 : 9); round++)
	{
		double rate = rates[round / 3 * (full_run ? 1 : 2) % lengthof(rates)];
		BlfShape shape = shape_of_kind(BLF_PLAIN + round % 3, round % 2 ? capacity : 10000, rate);
		Keys keys = pattern_keys(round % KEY_PATTERNS, random_below(UINT32_MAX), shape.capacity);
		BlfFilter *filter = empty_filter(shape);

		for (size_t held = 0; held < keys.count;)
		{
			size_t more = blf_min(blf_max(10000, 2 * held), keys.count);
			double error;

			set_case("%zu keys in %s", more, describe(shape));
			add_keys(filter, slice(keys, held, more));
			add_keys(filter, slice(keys, 0, 1000));
			held = more;
			error = fabs(blf_estimate_keys(filter) / (double) held - 1);
			CHECK_THAT(error <= 0.02, "the cardinality is off by %.1f%%", 100 * error);
			worst = fmax(worst, error);
		}
		CHECK(blf_estimate_error_rate(filter) <= TOLERANCE * rate);
		if (shape.kind != BLF_CUCKOO)
		{
			CHECK(fabs(log(blf_estimate_error_rate(filter) / exact_error_rate(filter))) < 0.5);
			CHECK(blf_fill(filter) > 0.35 && blf_fill(filter) < 0.55);
		}
		arena_reset(arena);
	}
	note("worst cardinality: off by %.2f%%", 100 * worst);
}

static void
estimates_of_empty_and_full_filters_are_finite(void)
{
	BlfFilter *full = filter_of(plain(10, 0.01), random_keys(10000));

	CHECK(blf_fill(full) == 1);
	CHECK(isfinite(blf_estimate_keys(full)) && blf_estimate_keys(full) > 10);
	CHECK(blf_estimate_error_rate(full) > 0.9 && blf_estimate_error_rate(full) <= 1);

	for (BlfKind kind = BLF_PLAIN; kind <= BLF_CUCKOO; kind++)
	{
		BlfFilter *sparse = empty_filter(shape_of_kind(kind, 100, 0.01));
		BlfFilter *forms[] = {sparse, dense_copy_of(sparse), empty_filter(unsized(kind))};

		for (size_t i = 0; i < lengthof(forms); i++)
			CHECK(blf_estimate_keys(forms[i]) == 0 && blf_estimate_error_rate(forms[i]) == 0 &&
				  blf_fill(forms[i]) == 0);
	}
}

static void
overfilling_is_noticed_at_twice_the_rate(void)
{
	for (size_t r = 0; r < 4; r++)
	{
		BlfFilter *filter = filter_of(counting(50000, rates[r], 4), random_keys(50000));
		double ratio;

		for (int step = 0; step < 1000 && !blf_is_overfilled(filter); step++)
			add_keys(filter, random_keys(100));
		ratio = exact_error_rate(filter) / rates[r];
		CHECK_THAT(ratio > 1.7 && ratio < 2.3, "noticed at %.2f times %g", ratio, rates[r]);
	}
}

void
run_tests(void)
{
	RUN(bf_keeps_its_rate);
	RUN(cbf_keeps_its_rate);
	RUN(cf_keeps_its_rate);
	RUN(odd_capacities_and_rates_are_kept_too);
	RUN(estimates_are_close);
	RUN(estimates_of_empty_and_full_filters_are_finite);
	RUN(overfilling_is_noticed_at_twice_the_rate);
}
