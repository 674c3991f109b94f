/*
 * test_batch.c
 *	  The loops over batches of keys, on both CPU paths, against one key at a time.
 */
#include "core/batch.h"
#include "core/cpu.h"
#include "core/hash.h"
#include "support/filters.h"

/* Around the width of a register, the prefetch distances and a piece. */
static const size_t lengths[] = {0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 255, 256, 257, 4105};

/* Ends with its allocation, so that a sanitizer sees any access past it. */
static void *
duplicate(const void *from, size_t bytes)
{
	return memcpy(blf_alloc(arena, bytes), from, bytes);
}

static void
check_hashes(void)
{
	const uint64_t edges[] = {0, 1, UINT32_MAX, (uint64_t) INT64_MIN, UINT64_MAX};

	for (size_t i = 0; i < lengthof(lengths) * 3; i++)
	{
		size_t count = lengths[i / 3];
		uint64_t seed = i % 3 == 0 ? 0 : i % 3 == 1 ? UINT64_MAX : random64();
		uint64_t *numbers = random_keys(count).hashes;
		uint64_t *hashes;

		memcpy(numbers, edges, blf_min(count, lengthof(edges)) * sizeof(uint64_t));
		hashes = duplicate(numbers, count * sizeof(uint64_t));
		blf_hash_integers((int64_t *) hashes, count, seed, hashes);
		for (size_t j = 0; j < count; j++)
			CHECK_EQUAL(hashes[j], blf_hash_integer((int64_t) numbers[j], seed));
	}
}

/* A quarter of these hashes are the first or the last of a block, where a lost carry would show. */
static Keys
keys_for(const BlfFilter *filter, size_t count)
{
	uint64_t blocks = filter->layers->geometry.blocks;
	Keys keys = random_keys(count);

	for (size_t i = 0; i < count; i += 4)
	{
		uint64_t block = random_below(blocks + 1);
		uint64_t start = UINT64_MAX / blocks * block + (UINT64_MAX % blocks + 1) * block / blocks;

		keys.hashes[i] = start + random_below(3) - 1;
	}
	return keys;
}

static void
check_probes(const BlfFilter *filter, Keys present, size_t count, uint64_t percent_present)
{
	Keys keys = keys_for(filter, count);
	bool *found = blf_alloc(arena, count);

	for (size_t i = 0; i < count && present.count > 0; i++)
	{
		if (random_below(100) < percent_present)
			keys.hashes[i] = present.hashes[random_below(present.count)];
	}
	CHECK(blf_try_probe_batch(filter, keys.hashes, count, found));
	for (size_t i = 0; i < count; i++)
		CHECK_EQUAL(found[i], blf_count(filter, keys.hashes[i]) > 0);
}

static void
check_shape(BlfShape shape)
{
	BlfFilter *batched = dense_copy_of(empty_filter(shape));
	BlfFilter *single = dense_copy_of(batched);

	for (size_t i = 0; i < lengthof(lengths); i++)
	{
		Keys keys = keys_for(batched, lengths[i]);

		set_case("%s, %zu keys", describe(shape), keys.count);

		/* Neighbours then change one block, and fill its counters. */
		for (size_t j = keys.count / 2; j + 1 < keys.count && j < keys.count / 2 + 20; j++)
			keys.hashes[j + 1] = keys.hashes[j];

		CHECK(blf_try_add_batch(batched, keys.hashes, keys.count));
		for (size_t j = 0; j < keys.count; j++)
			blf_add(single, keys.hashes[j]);
		CHECK_EQUAL(batched->layers->used, single->layers->used);
		CHECK(same_bytes(batched, single));

		check_probes(batched, keys, keys.count, 25);
		check_probes(reread(batched), keys, keys.count, 90);
	}
	arena_reset(arena);
}

static void
check_layers(void)
{
	for (int i = 0; i < 2; i++)
	{
		Keys keys = random_keys(3000);
		BlfFilter *filter = filter_of(growing(200, i == 0 ? 0.2 : 0.001, 2), keys);

		set_case("%s", describe(filter->shape));
		CHECK(filter->nlayers > 2);
		check_probes(filter, keys, 4200, 30);
		CHECK(!blf_try_add_batch(filter, keys.hashes, keys.count));
	}
}

static void
check_everything(void)
{
	/* These give from 1 to 6 cells in a narrow block, and then each wider block. */
	const double rates[] = {0.5, 0.25, 0.1, 0.05, 0.03, 0.01, 0.001, 1e-4, 1e-12};

	check_hashes();
	for (size_t i = 0; i < lengthof(rates); i++)
	{
		check_shape(plain(5000, rates[i]));
		check_shape(counting(5000, rates[i], 4 << i % 3));
	}
	check_shape(counting(5000, 0.01, 4));
	check_shape(plain(1, 0.01));
	check_layers();
}

static void
portable_batches_match_single_keys(void)
{
	CHECK(!blf_allow_vectors(false));
	check_everything();
}

static void
avx2_batches_match_single_keys(void)
{
	CHECK(blf_allow_vectors(true));
	check_everything();
}

void
run_tests(void)
{
	RUN(portable_batches_match_single_keys);
	if (blf_allow_vectors(true))
		RUN(avx2_batches_match_single_keys);
	else
		note("this CPU has no AVX2");
}
