/*
 * test_builder.c
 *	  Builders in each mode, against filters made by plain adds.
 */
#include <math.h>

#include "core/algebra.h"
#include "core/builder.h"
#include "core/sizing.h"
#include "support/filters.h"

#define SELF_SIZED_RATE 1e-3

static BlfBuilder *
new_builder(BlfShape shape, BlfBuildMode mode)
{
	BlfBuilder *builder = blf_alloc(arena, sizeof(BlfBuilder));
	BlfFilter *model = empty_filter(mode == BLF_BUILD_SELF_SIZED ? unsized(shape.kind) : shape);

	blf_builder_init(builder, model, mode, SELF_SIZED_RATE, arena);
	discard(model);
	return builder;
}

static void
feed(BlfBuilder *builder, Keys keys)
{
	for (size_t i = 0; i < keys.count; i++)
		blf_builder_add(builder, keys.hashes[i]);
}

static void
check_filter(const BlfBuilder *builder, const BlfFilter *result, BlfShape shape, Keys keys)
{
	BlfFilter *expected;

	if (builder->mode == BLF_BUILD_SELF_SIZED)
	{
		size_t distinct = filter_of(unsized(BLF_PLAIN), keys)->tally.length;

		shape = distinct == 0 ? unsized(shape.kind)
							  : shape_of_kind(shape.kind, blf_capacity_for(shape.kind, distinct),
											  SELF_SIZED_RATE);

		/* test_counters.c checks which width it chooses. */
		if (distinct > 0 && distinct < keys.count)
			shape.counter_bits = result->shape.counter_bits;
	}
	expected = filter_of(shape, keys);

	CHECK_HOLDS(result, keys);
	CHECK(are_equal(reread(result), expected));
	CHECK(shape.kind == BLF_CUCKOO || same_bytes(result, expected));
}

static void
check_result(BlfBuilder *builder, BlfShape shape, Keys keys)
{
	check_filter(builder, blf_builder_result(builder, false, arena), shape, keys);
}

/* Merges workers, some with no keys, and looks at the result along the way. */
static void
check_mode(BlfKind kind, BlfBuildMode mode)
{
	for (int round = 0; round < (full_run ? 2000 : 40); round++)
	{
		BlfShape shape = shape_of_kind(kind, 1 + random_below(5000), 0.01);
		Keys pool = random_keys(1 + random_below(1 + (shape.capacity - 1) / (1 + round % 8)));
		Keys keys = draw_keys(pool, random_below(2 * pool.count + 100));
		BlfBuilder *leader = new_builder(shape, mode);

		set_case("%zu keys in %s", keys.count, describe(shape));
		check_result(leader, shape, slice(keys, 0, 0));
		for (size_t start = 0, end; start < keys.count; start = end)
		{
			size_t left = keys.count - start;

			/* Short runs end inside the queue. */
			end = start + random_below(1 + (random_below(2) ? left : blf_min(left, 40)));
			if (random_below(2))
				feed(leader, slice(keys, start, end));
			else
			{
				BlfBuilder *worker = new_builder(shape, mode);

				feed(worker, slice(keys, start, end));
				blf_builder_settle(worker);
				blf_builder_settle(leader);
				blf_builder_merge(leader, worker);
			}
			if (end == keys.count || random_below(4) == 0)
				check_result(leader, shape, slice(keys, 0, end));
		}
		arena_reset(arena);
	}
}

static void
check_mode_for_all_kinds(BlfBuildMode mode)
{
	for (BlfKind kind = BLF_PLAIN; kind <= BLF_CUCKOO; kind++)
		check_mode(kind, mode);
}

static void
direct_builders_match_plain_adds(void)
{
	check_mode_for_all_kinds(BLF_BUILD_DIRECT);
}

static void
binned_builders_match_plain_adds(void)
{
	BlfShape shapes[] = {plain(1700000, 0.01), counting(420000, 0.01, 4), counting(80000, 1e-4, 16),
						 cuckoo(1600000, 0.01)};

	for (size_t s = 0; s < lengthof(shapes); s++)
	{
		BlfBuilder *builder = new_builder(shapes[s], BLF_BUILD_DIRECT);
		Keys keys = random_keys(shapes[s].capacity);

		/* Two keys fill the outer bins again and again. */
		set_case("%s", describe(shapes[s]));
		for (size_t i = 0; i < 20000; i++)
			keys.hashes[5000 + 2 * i] = i % 2 ? UINT64_MAX : 0;

		feed(builder, slice(keys, 0, 50000));
		CHECK(builder->queue && builder->queue->bins);
		check_result(builder, shapes[s], slice(keys, 0, 50000));
		feed(builder, slice(keys, 50000, keys.count));
		check_result(builder, shapes[s], keys);
		arena_reset(arena);
	}
}

/* Each side of a merge is empty, sparse, deferred or past the limit. */
static void
deferring_builders_match_plain_adds(void)
{
	BlfShape shapes[] = {plain(150000, 0.01), counting(50000, 0.01, 4), counting(20000, 1e-4, 16),
						 cuckoo(200000, 0.01)};

	check_mode_for_all_kinds(BLF_BUILD_DEFERRED);
	for (size_t s = 0; s < lengthof(shapes); s++)
	{
		for (int round = 0; round < 16; round++)
		{
			BlfBuilder *leader = new_builder(shapes[s], BLF_BUILD_DEFERRED);
			BlfBuilder *worker = new_builder(shapes[s], BLF_BUILD_DEFERRED);
			size_t limit = leader->deferral_limit;
			size_t counts[] = {0, 2000, limit - 1, 2 * limit};
			size_t ours = counts[round / 4];
			size_t theirs = counts[round % 4];
			Keys keys = draw_keys(random_keys(2 * limit), ours + theirs + 100);

			set_case("%zu and %zu keys in %s", ours, theirs, describe(shapes[s]));
			feed(leader, slice(keys, 0, ours));
			check_result(leader, shapes[s], slice(keys, 0, ours));
			CHECK_EQUAL(leader->mode, ours < limit ? BLF_BUILD_DEFERRED : BLF_BUILD_DIRECT);
			feed(worker, slice(keys, ours, ours + theirs));
			blf_builder_settle(worker);
			blf_builder_merge(leader, worker);
			feed(leader, slice(keys, ours + theirs, keys.count));
			check_result(leader, shapes[s], keys);
			arena_reset(arena);
		}
	}
}

static void
gathering_builders_match_plain_adds(void)
{
	check_mode_for_all_kinds(BLF_BUILD_GATHERED);
}

static void
self_sizing_builders_match_plain_adds(void)
{
	CHECK_EQUAL(blf_capacity_for(BLF_PLAIN, 1), 1000);
	CHECK_EQUAL(blf_capacity_for(BLF_PLAIN, 2000), 2000);
	CHECK_EQUAL(blf_capacity_for(BLF_COUNTING, 2000), 2500);
	CHECK_EQUAL(blf_capacity_for(BLF_CUCKOO, 2001), 2502);
	check_mode_for_all_kinds(BLF_BUILD_SELF_SIZED);
}

/* Most of these keys never leave the tally's buffer, and the table takes several stretches. */
static void
long_self_sizing_builders_match_plain_adds(void)
{
	for (int round = 0; round < 6; round++)
	{
		BlfShape shape = unsized(BLF_PLAIN + round % 3);
		BlfBuilder *builder = new_builder(shape, BLF_BUILD_SELF_SIZED);
		Keys keys = round < 3 ? random_keys(220000) : draw_keys(random_keys(200000), 220000);

		set_case("round %d", round);
		keys.hashes[100000] = 0;
		keys.hashes[100001] = UINT64_MAX;
		feed(builder, slice(keys, 0, 110000));
		check_result(builder, shape, slice(keys, 0, 110000));
		feed(builder, slice(keys, 110000, keys.count));
		check_filter(builder, blf_builder_result(builder, true, arena), shape, keys);
		arena_reset(arena);
	}
}

static void
reversible_builders_match_plain_adds(void)
{
	check_mode(BLF_COUNTING, BLF_BUILD_REVERSIBLE);
}

/* Returns how often the builder had to start again. */
static int
slide_frame(BlfShape shape, BlfBuildMode mode, Keys rows)
{
	BlfBuilder *builder = new_builder(shape, mode);
	size_t start = 0;
	size_t end = 0;
	int restarts = 0;

	while (start < rows.count)
	{
		size_t new_end = blf_min(rows.count, end + random_below(300));
		size_t new_start = blf_min(new_end, start + random_below(300));
		bool removed = true;

		for (; removed && start < blf_min(new_start, end); start++)
			removed = blf_builder_remove(builder, rows.hashes[start]);
		if (!removed)
		{
			builder = new_builder(shape, mode);
			end = 0;
			restarts++;
		}
		feed(builder, slice(rows, blf_max(end, new_start), new_end));
		start = new_start;
		end = new_end;
		check_result(builder, shape, slice(rows, start, end));
	}
	return restarts;
}

static void
a_moving_frame_gives_the_bytes_of_a_fresh_build(void)
{
	int restarts = 0;

	for (int round = 0; round < (full_run ? 600 : 24); round++)
	{
		BlfShape shape = counting(1 + random_below(500), 0.01, round % 8 < 6 ? 4 : 16);
		Keys rows = draw_keys(random_keys(round % 3 == 0 ? 20 : 3000), 3000);

		set_case("round %d, %s", round, describe(shape));
		restarts += slide_frame(shape, BLF_BUILD_REVERSIBLE, rows);
		CHECK_EQUAL(slide_frame(shape, BLF_BUILD_SELF_SIZED, rows), 0);
		CHECK_EQUAL(slide_frame(shape, BLF_BUILD_GATHERED, rows), 0);
		arena_reset(arena);
	}
	CHECK(restarts > 0);
}

/* The most memory that a builder takes for this many keys, each given several times. */
static size_t
peak_bytes(BlfShape shape, BlfBuildMode mode, uint64_t distinct, uint64_t rows)
{
	BlfBuilder *builder;

	arena_reset(arena);
	builder = new_builder(shape, mode);
	for (uint64_t i = 0; i < rows; i++)
		blf_builder_add(builder, key_hash(SEQUENTIAL, i % distinct, 0));
	blf_builder_settle(builder);
	CHECK(blf_contains(blf_builder_result(builder, false, arena), key_hash(SEQUENTIAL, 0, 0)));
	return arena->peak_bytes;
}

static void
a_sized_builder_takes_about_its_table(void)
{
	BlfShape shape = counting(1000000, 0.01, 4);

	CHECK(peak_bytes(shape, BLF_BUILD_DIRECT, 100000, 100000) < 1.05 * 42 / 8 * 1000000);
	CHECK(peak_bytes(shape, BLF_BUILD_DIRECT, 1, 1) < 1000);
	CHECK(peak_bytes(counting(6000000, 0.01, 4), BLF_BUILD_DIRECT, 100000, 100000) <
		  1.25 * 41 / 8 * 6000000);
}

static void
a_self_sizing_builder_grows_with_keys_and_not_with_rows(void)
{
	for (BlfKind kind = BLF_PLAIN; kind <= BLF_CUCKOO; kind++)
	{
		double worst = 0;

		for (uint64_t keys = 20000; keys < 50000; keys += keys / 8)
		{
			size_t bytes = peak_bytes(unsized(kind), BLF_BUILD_SELF_SIZED, keys, 10 * keys);

			worst = fmax(worst, (double) bytes / (double) keys);
		}
		note("%s: at most %.1f bytes per distinct key", describe(unsized(kind)), worst);

		/* For keys that repeat, a cuckoo filter keeps counts, and a counting one twice the table.
		 */
		CHECK(worst <= (kind == BLF_CUCKOO ? 40 : kind == BLF_COUNTING ? 32 + 6.5 : 32));
	}
}

/* Room that is reserved counts here, though a server's takes no memory until it is written. */
static void
gathered_keys_take_little_and_are_given_back(void)
{
	for (BlfKind kind = BLF_PLAIN; kind <= BLF_COUNTING; kind++)
	{
		double worst = 0;

		for (uint64_t keys = 30000; keys < 150000; keys += keys / 2)
		{
			BlfBuilder *builder = new_builder(unsized(kind), BLF_BUILD_SELF_SIZED);
			const BlfFilter *result;

			for (uint64_t i = 0; i < 5 * keys; i++)
			{
				blf_builder_add(builder, key_hash(SEQUENTIAL, i % keys, 0));
				worst = fmax(worst, (double) arena->bytes / (double) keys);
			}
			result = blf_builder_result(builder, true, arena);
			CHECK(arena->bytes < blf_stored_size(result) + 2000);
			arena_reset(arena);
		}
		note("%s: at most %.1f bytes per distinct key", describe(unsized(kind)), worst);
		CHECK(worst <= 17);
	}
}

void
run_tests(void)
{
	RUN(direct_builders_match_plain_adds);
	RUN(binned_builders_match_plain_adds);
	RUN(deferring_builders_match_plain_adds);
	RUN(gathering_builders_match_plain_adds);
	RUN(self_sizing_builders_match_plain_adds);
	RUN(long_self_sizing_builders_match_plain_adds);
	RUN(reversible_builders_match_plain_adds);
	RUN(a_moving_frame_gives_the_bytes_of_a_fresh_build);
	RUN(a_sized_builder_takes_about_its_table);
	RUN(gathered_keys_take_little_and_are_given_back);
	RUN(a_self_sizing_builder_grows_with_keys_and_not_with_rows);
}
