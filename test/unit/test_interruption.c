/*
 * test_interruption.c
 *	  Adds and removes that run out of memory or are cancelled.
 *
 * A filter that is changed in place outlives the error, so at whatever point
 * the call is cut short, the keys from before must still be there.
 */
#include "core/algebra.h"
#include "support/filters.h"

typedef struct Churn
{
	BlfFilter *filter;
	Keys keys;
} Churn;

static void
churn(void *argument)
{
	Churn *job = argument;

	add_keys(job->filter, job->keys);
	if (job->filter->shape.kind == BLF_PLAIN)
		return;
	blf_add_many(job->filter, job->keys.hashes, job->keys.count / 2);
	remove_keys(job->filter, job->keys);
}

static void
interrupt_at_every_point(void (*arm)(long count), int expected)
{
	BlfShape shapes[] = {plain(10000, 0.01),  growing(500, 0.01, 2), counting(10000, 0.01, 8),
						 cuckoo(10000, 0.01), unsized(BLF_PLAIN),	 unsized(BLF_COUNTING)};

	for (size_t s = 0; s < lengthof(shapes); s++)
	{
		for (long point = 0;; point++)
		{
			Keys earlier = pattern_keys(SEQUENTIAL, 0, 50);
			Churn job = {reread(filter_of(shapes[s], earlier)), pattern_keys(SEQUENTIAL, 25, 8300)};
			int outcome;

			set_case("%s, at point %ld", describe(shapes[s]), point);
			arm(point);
			outcome = attempt(churn, &job);
			arm(-1);

			blf_settle(job.filter);
			CHECK_HOLDS(reread(job.filter), earlier);
			if (outcome == SUCCEEDED)
			{
				CHECK(point > 0);
				break;
			}
			CHECK_EQUAL(outcome, expected);
			arena_reset(arena);
		}
	}
}

static void
running_out_of_memory_loses_no_key(void)
{
	interrupt_at_every_point(fail_allocation_after, OUT_OF_MEMORY);
}

static void
a_cancel_loses_no_key(void)
{
	interrupt_at_every_point(cancel_after, CANCELLED);
}

static void
a_large_union_can_be_cancelled(void)
{
	for (BlfKind kind = BLF_PLAIN; kind <= BLF_CUCKOO; kind++)
	{
		BlfFilter *from = filter_of(shape_of_kind(kind, 2000000, 0.01), random_keys(5000));
		BlfFilter *into = copy_of(from);

		cancel_after(0);
		CHECK_EQUAL(try_combine(blf_union, into, from), CANCELLED);
	}
}

/* An aggregate may merge any number of filters in one memory context. */
static void
nothing_is_left_allocated(void)
{
	static const size_t counts[] = {0, 10, 900};
	Keys keys = random_keys(900);
	size_t before = arena->bytes;

	for (int i = 0; i < 3 * 2 * 2 * 3; i++)
	{
		BlfKind kind = BLF_PLAIN + i % 3;
		BlfShape shapes[] = {unsized(kind), shape_of_kind(kind, 1000, 0.01)};
		BlfFilter *into = filter_of(shapes[i / 3 % 2], slice(keys, 0, 20));
		BlfFilter *from = filter_of(shapes[i / 6 % 2], slice(keys, 0, counts[i / 12]));

		set_case("combination %d", i);
		blf_union(into, from);
		if (kind == BLF_COUNTING)
			blf_subtract(into, from);
		if (kind != BLF_CUCKOO)
			blf_intersect(into, from);
		discard(into);
		discard(from);
		CHECK_EQUAL(arena->bytes, before);
	}
}

void
run_tests(void)
{
	RUN(running_out_of_memory_loses_no_key);
	RUN(a_cancel_loses_no_key);
	RUN(a_large_union_can_be_cancelled);
	RUN(nothing_is_left_allocated);
}
