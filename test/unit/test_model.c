/*
 * test_model.c
 *	  Random adds and valid removes, against an exact multiset.
 */
#include "core/algebra.h"
#include "core/bloom.h"
#include "core/estimate.h"
#include "support/filters.h"

typedef struct Model
{
	BlfFilter *filter;
	BlfFilter *twin; /* dense from the start; NULL if that would change the answers */
	Keys pool;
	uint32_t *counts;
} Model;

static uint32_t
full_count(const BlfShape *shape)
{
	if (shape->kind == BLF_PLAIN)
		return 1;
	if (shape->kind == BLF_CUCKOO || shape->capacity == 0)
		return UINT32_MAX;
	return (1U << shape->counter_bits) - 1;
}

static void
check_twin(const Model *model)
{
	const BlfFilter *filter = model->filter;
	const BlfFilter *twin = model->twin;
	Keys strangers = random_keys(200);

	/* A table's counter can stick where the counts of its keys do not. */
	if (twin->shape.kind == BLF_COUNTING && blf_saturated_cells(twin) > 0)
		return;
	for (size_t i = 0; i < model->pool.count; i++)
		CHECK_EQUAL(blf_count(filter, model->pool.hashes[i]),
					blf_count(twin, model->pool.hashes[i]));
	for (size_t i = 0; i < strangers.count; i++)
		CHECK_EQUAL(blf_contains(filter, strangers.hashes[i]),
					blf_contains(twin, strangers.hashes[i]));
	CHECK(are_equal(filter, twin));
	CHECK_EQUAL(blf_content_hash(filter, arena), blf_content_hash(twin, arena));
}

static void
check_model(const Model *model)
{
	const BlfFilter *filter = model->filter;
	bool *found = blf_alloc(arena, model->pool.count);

	blf_contains_many(filter, model->pool.hashes, model->pool.count, found);
	for (size_t i = 0; i < model->pool.count; i++)
	{
		uint64_t count = blf_count(filter, model->pool.hashes[i]);
		uint64_t least = blf_min(model->counts[i], full_count(&filter->shape));

		CHECK_THAT(count >= least, "a key held %" PRIu32 " times counts as %" PRIu64,
				   model->counts[i], count);
		CHECK(blf_is_sized(filter) || count == least);
		CHECK(found[i] == (count > 0) && found[i] == blf_contains(filter, model->pool.hashes[i]));
	}
	if (model->twin)
		check_twin(model);
}

static void
add_one(Model *model, size_t key)
{
	blf_add(model->filter, model->pool.hashes[key]);
	if (model->twin)
		blf_add(model->twin, model->pool.hashes[key]);
	model->counts[key]++;
}

static void
remove_one(Model *model, size_t key)
{
	CHECK(blf_remove(model->filter, model->pool.hashes[key]));
	CHECK(!model->twin || blf_remove(model->twin, model->pool.hashes[key]));
	model->counts[key]--;
}

static void
settle(Model *model)
{
	blf_settle(model->filter);
	if (model->twin)
		blf_settle(model->twin);
}

/* Once every key is out again, only full counters may be left. */
static void
drain(Model *model)
{
	const BlfFilter *filter = model->filter;

	for (size_t key = 0; key < model->pool.count; key++)
	{
		while (model->counts[key] > 0)
			remove_one(model, key);
	}
	settle(model);
	check_model(model);
	if (filter->shape.kind == BLF_CUCKOO || blf_saturated_cells(filter) == 0)
		CHECK(blf_is_empty(filter));
	else if (blf_is_dense(filter))
		CHECK_EQUAL(filter->layers->used, blf_saturated_cells(filter));
}

/* Returns whether it saw the filter turn dense. */
static bool
play(BlfShape shape, size_t pool_size)
{
	Model model = {.filter = empty_filter(shape),
				   .pool = random_keys(pool_size),
				   .counts = blf_alloc(arena, pool_size * sizeof(uint32_t))};
	bool has_hot_keys = random_below(2);
	bool was_sparse = false;

	memset(model.counts, 0, pool_size * sizeof(uint32_t));
	if (shape.capacity > 0 && shape.expansion == 0)
		model.twin = dense_copy_of(model.filter);

	for (int phase = 0; phase < 16; phase++)
	{
		uint64_t removes_in_ten = shape.kind == BLF_PLAIN ? 0 : random_below(8);

		for (size_t left = 1 + random_below(1 + (pool_size >> (15 - phase) / 2)); left > 0; left--)
		{
			size_t key = random_below(pool_size);

			if (random_below(10) >= removes_in_ten)
				add_one(&model, key);
			else if (model.counts[key] > 0)
				remove_one(&model, key);
		}
		if (has_hot_keys && phase % 4 == 1)
		{
			size_t key = random_below(pool_size);

			for (uint64_t left = blf_min(full_count(&shape), 300) + random_below(3); left > 1;
				 left--)
				add_one(&model, key);
		}

		settle(&model);
		if (random_below(3) == 0)
			model.filter = random_below(2) ? reread(model.filter) : copy_of(model.filter);
		check_model(&model);
		was_sparse |= !blf_is_dense(model.filter);
	}
	if (shape.kind != BLF_PLAIN)
		drain(&model);
	return was_sparse && blf_is_dense(model.filter);
}

static void
play_many(BlfShape shape)
{
	static const double rates[] = {0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-6, 1e-12};
	int rounds = full_run ? 2000 : 42;
	int switches = 0;

	for (int round = 0; round < rounds; round++)
	{
		/* Only a cuckoo filter can't be overfilled. */
		uint64_t load = shape.kind == BLF_CUCKOO ? 1 : 1 + random_below(4);

		shape.capacity = 1 + random_below(round % 3 == 0 ? 20 : 600);
		shape.error_rate = rates[round % lengthof(rates)];
		set_case("round %d, %s", round, describe(shape));
		switches += play(shape, shape.capacity * load);
		arena_reset(arena);
	}
	CHECK_THAT(switches >= rounds / 4, "only %d filters turned dense", switches);
}

static void
cbf_of_4_bits_follows_the_model(void)
{
	play_many(counting(0, 0, 4));
}

static void
cbf_of_8_bits_follows_the_model(void)
{
	play_many(counting(0, 0, 8));
}

static void
cbf_of_16_bits_follows_the_model(void)
{
	play_many(counting(0, 0, 16));
}

static void
cf_follows_the_model(void)
{
	play_many(cuckoo(0, 0));
}

static void
bf_follows_the_model(void)
{
	play_many(plain(0, 0));
}

static void
growing_bf_follows_the_model(void)
{
	play_many(growing(0, 0, 1));
	play_many(growing(0, 0, 2));
}

static void
unsized_filters_are_exact(void)
{
	for (int round = 0; round < 30; round++)
		CHECK(!play(unsized(BLF_PLAIN + round % 3), 1 + random_below(round < 3 ? 20000 : 500)));
}

static void
check_counter_sticks(BlfFilter *filter)
{
	uint32_t full = full_count(&filter->shape);
	Keys key = random_keys(1);

	add_keys(filter, draw_keys(key, full + 1));
	CHECK_EQUAL(blf_count(filter, key.hashes[0]), full);
	CHECK(!blf_can_undo_add(filter, key.hashes[0]));
	CHECK(blf_saturated_cells(filter) > 0);

	remove_keys(filter, draw_keys(key, full));
	CHECK_EQUAL(blf_count(filter, key.hashes[0]), full);
	CHECK_EQUAL(blf_count(dense_copy_of(reread(filter)), key.hashes[0]), full);
}

static void
a_full_counter_stays_full(void)
{
	for (int bits = 4; bits <= 16; bits *= 2)
	{
		BlfFilter *filter = empty_filter(counting(100, 0.01, bits));

		set_case("%d bits", bits);
		check_counter_sticks(dense_copy_of(filter));
		check_counter_sticks(filter);
	}
}

static void
removing_a_key_that_tests_absent_changes_nothing(void)
{
	for (int round = 0; round < 8; round++)
	{
		BlfShape shape = shape_of_kind(round % 2 ? BLF_CUCKOO : BLF_COUNTING, 1000, 0.1);
		BlfFilter *before = filter_of(shape, random_keys(round < 4 ? 20 : 1000));
		BlfFilter *after = copy_of(before);

		for (int i = 0; i < 2000; i++)
		{
			uint64_t hash = random64();

			CHECK(blf_contains(before, hash) || !blf_remove(after, hash));
		}
		blf_settle(after);
		CHECK(same_bytes(before, after));
	}
}

/* It may erase other keys, but no counter may wrap, which would borrow from its neighbour. */
static void
removing_false_positives_leaves_a_valid_filter(void)
{
	for (int bits = 4; bits <= 16; bits *= 2)
	{
		BlfFilter *filter = filter_of(counting(20000, 0.01, bits), random_keys(60000));

		CHECK_EQUAL(blf_saturated_cells(filter), 0);
		remove_keys(filter, random_keys(200000));
		CHECK_EQUAL(blf_saturated_cells(reread(filter)), 0);
	}
}

static void
the_order_of_keys_does_not_change_the_bytes(void)
{
	for (int round = 0; round < (full_run ? 3000 : 200); round++)
	{
		uint64_t capacity = 1 + random_below(round % 10 == 0 ? 50000 : 1000);
		BlfShape shape =
			round % 4 == 3 ? plain(capacity, 0.01) : counting(capacity, 0.01, 4 << round % 4);

		/* Half the time, end within a key of the switch to a table. */
		size_t distinct = random_below(2) ? blf_sparse_limit(empty_filter(shape)) + random_below(2)
										  : 1 + random_below(capacity);
		Keys keys = random_keys(distinct);
		Keys repeats = draw_keys(slice(keys, 0, blf_min(distinct, 5)), random_below(100));
		BlfFilter *first = filter_of(shape, keys);
		BlfFilter *second = filter_of(shape, repeats);
		size_t cut = random_below(distinct + 1);

		set_case("%zu keys in %s", distinct, describe(shape));
		add_keys(first, repeats);
		shuffle(keys);
		add_keys(second, slice(keys, 0, cut));
		second = reread(second);
		add_keys(second, slice(keys, cut, distinct));
		CHECK(same_bytes(first, second));
		arena_reset(arena);
	}
}

static void
extreme_hashes_are_keys_like_any_other(void)
{
	uint64_t hashes[] = {0, 1, UINT64_C(1) << 63, UINT64_MAX - 1, UINT64_MAX};
	Keys keys = {hashes, lengthof(hashes)};

	for (BlfKind kind = BLF_PLAIN; kind <= BLF_CUCKOO; kind++)
	{
		BlfFilter *sparse = filter_of(shape_of_kind(kind, 1000, 0.01), keys);
		BlfFilter *dense = dense_copy_of(sparse);

		CHECK_HOLDS(reread(sparse), keys);
		CHECK_HOLDS(reread(dense), keys);
		if (kind == BLF_PLAIN)
			continue;
		remove_keys(dense, slice(keys, 0, 2));
		CHECK_HOLDS(reread(dense), slice(keys, 2, keys.count));
	}
}

void
run_tests(void)
{
	RUN(cbf_of_4_bits_follows_the_model);
	RUN(cbf_of_8_bits_follows_the_model);
	RUN(cbf_of_16_bits_follows_the_model);
	RUN(cf_follows_the_model);
	RUN(bf_follows_the_model);
	RUN(growing_bf_follows_the_model);
	RUN(unsized_filters_are_exact);
	RUN(a_full_counter_stays_full);
	RUN(removing_a_key_that_tests_absent_changes_nothing);
	RUN(removing_false_positives_leaves_a_valid_filter);
	RUN(the_order_of_keys_does_not_change_the_bytes);
	RUN(extreme_hashes_are_keys_like_any_other);
}
