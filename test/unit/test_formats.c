/*
 * test_formats.c
 *	  Other libraries' formats: their hashes, and damaged bytes.
 *
 * Every buffer has its exact size, so that a sanitizer sees a stray access.
 */
#include <stdio.h>

#include "core/algebra.h"
#include "core/codec.h"
#include "core/estimate.h"
#include "core/formats/murmur.h"
#include "core/formats/unscaled.h"
#include "support/foreign.h"
#include "support/stored.h"

#define KEYS 20

/* A few changed bytes can ask for a table of 500 MiB. */
#define ALLOCATION_LIMIT (1 << 16)

static const BlfFormatId formats[] = {BLF_FORMAT_GUAVA, BLF_FORMAT_GO, BLF_FORMAT_REDISBLOOM,
									  BLF_FORMAT_PARQUET};

typedef struct Pair
{
	BlfFilter *suspect;
	const BlfFilter *original;
} Pair;

static BlfFilter *
sample(BlfFormatId format, uint64_t keys)
{
	return foreign_filter(
		format, format == BLF_FORMAT_REDISBLOOM ? growing(4, 0.01, 2) : plain(KEYS, 0.01), keys);
}

static void
use(void *argument)
{
	const Pair *pair = argument;
	BlfFilter *filter = pair->suspect;

	blf_estimate_keys(filter);
	blf_is_overfilled(filter);
	blf_content_hash(filter, arena);
	blf_compare(filter, pair->original, arena);
	if (blf_compare_shapes(filter, pair->original) == BLF_MATCHING)
	{
		try_combine(blf_union, copy_of(filter), pair->original);
		try_combine(blf_intersect, copy_of(filter), pair->original);
	}
	export_of(dense_copy_of(filter));
	for (uint64_t key = KEYS - 2; key < KEYS + 12; key++)
		add_and_find(filter, key);
}

static void
hashes_match_their_check_values(void)
{
	const struct
	{
		const char *text;
		uint64_t murmur3[2];
		uint64_t murmur2[2];
	} cases[] = {
		{"", {0, 0}, {0x1ab11ea5a7b2c56e, 0xbbddcb5ab56dd547}},
		{"hello",
		 {0xcbd8a7b341bd9b02, 0x5b1e906a48ae1d19},
		 {0x5ba5b8a59803e699, 0xa7d451d588a0c2a4}},
		{"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJK",
		 {0xb56d29ad141f989c, 0x65b27281a8f2c1f1},
		 {0xebc511e9adf7ea22, 0x56ee55d0465b25aa}},
	};

	for (size_t i = 0; i < lengthof(cases); i++)
	{
		size_t length = strlen(cases[i].text);
		const uint8_t *data = exact_copy(cases[i].text, length);
		uint64_t hash[2];

		set_case("\"%s\"", cases[i].text);
		blf_murmur3(data, length, false, hash);
		CHECK_EQUAL(hash[0], cases[i].murmur3[0]);
		CHECK_EQUAL(hash[1], cases[i].murmur3[1]);
		CHECK_EQUAL(blf_murmur2(data, length, BLF_MURMUR2_MULTIPLIER), cases[i].murmur2[0]);
		CHECK_EQUAL(blf_murmur2(data, length, cases[i].murmur2[0]), cases[i].murmur2[1]);
	}
}

static void
an_implied_last_byte_hashes_as_a_real_one(void)
{
	uint8_t data[64];

	for (size_t length = 0; length < sizeof(data); length++)
	{
		uint64_t implied[2];
		uint64_t real[2];

		set_case("%zu bytes", length);
		data[length] = 1;
		blf_murmur3(exact_copy(data, length), length, true, implied);
		blf_murmur3(data, length + 1, false, real);
		CHECK(memcmp(implied, real, sizeof(real)) == 0);
		data[length] = (uint8_t) random64();
	}
}

static void
damage(uint8_t *data, size_t size)
{
	for (uint64_t left = 1 + random_below(2); left > 0; left--)
	{
		uint8_t *byte = &data[random_below(size)];

		*byte = random_below(2) ? *byte ^ 1 << random_below(8) : (uint8_t) random_below(17) * 15;
	}
}

static void
a_damaged_import_is_refused_or_kept_exactly(void)
{
	int accepted = 0;

	for (int round = 0; round < (full_run ? 400000 : 20000); round++)
	{
		BlfFilter *original = sample(formats[round % lengthof(formats)], KEYS);
		Export given = export_of(original);
		BlfChunk *chunk = &given.chunks[random_below(2) ? 0 : random_below(given.count)];
		bool truncate = random_below(8) == 0;
		size_t size = truncate ? random_below(chunk->size) : chunk->size;
		uint8_t *data = exact_copy(chunk->data, size);
		int outcome;

		set_case("round %d", round);
		if (!truncate)
			damage(data, size);
		*chunk = (BlfChunk){chunk->iterator, data, size};
		arena->limit = ALLOCATION_LIMIT;
		outcome = try_import(&given);
		CHECK(outcome == BLF_BAD_IMPORT || outcome == BLF_TOO_LARGE ||
			  (outcome == SUCCEEDED && !truncate));
		if (outcome == SUCCEEDED)
		{
			Export again = export_of(reread(&given.imported));

			CHECK_EQUAL(again.count, given.count);
			for (size_t i = 0; i < given.count; i++)
				CHECK(again.chunks[i].size == given.chunks[i].size &&
					  memcmp(again.chunks[i].data, given.chunks[i].data, given.chunks[i].size) ==
						  0);

			/* Whatever adds make of it can be read back. */
			if (attempt(use, &(Pair){&given.imported, original}) != OUT_OF_MEMORY)
			{
				arena->limit = 0;
				reread(&given.imported);
			}
			accepted++;
		}
		arena_reset(arena);
	}
	CHECK(accepted > 5000);
}

static void
only_parquet_takes_bytes_after_its_filter(void)
{
	const size_t tail = 2 * (size_t) ALLOCATION_LIMIT;

	for (size_t i = 0; i < lengthof(formats); i++)
	{
		BlfFilter *original = sample(formats[i], KEYS);
		Export given = export_of(original);
		BlfChunk *last = &given.chunks[given.count - 1];
		uint8_t *data = memset(blf_alloc(arena, last->size + tail), 0xff, last->size + tail);

		set_case("%s", blf_format(formats[i])->name);
		last->data = memcpy(data, last->data, last->size);
		last->size += tail;
		arena->limit = ALLOCATION_LIMIT;
		CHECK_EQUAL(try_import(&given),
					formats[i] == BLF_FORMAT_PARQUET ? SUCCEEDED : BLF_BAD_IMPORT);
		if (formats[i] == BLF_FORMAT_PARQUET)
			CHECK(blf_compare(&given.imported, original, arena) == 0);
		arena_reset(arena);
	}
}

static void
unscaling_agrees_with_integers(void)
{
	for (int round = 0; round < 10000; round++)
	{
		int64_t magnitude = (int64_t) (random64() >> (5 + random_below(59)));
		int64_t value = random_below(2) ? 10 * magnitude : -10 * magnitude;
		size_t length = 1;
		BlfUnscaled result;
		char text[32];

		snprintf(text, sizeof(text), "%s%" PRId64 ".%02d", value < 0 ? "-" : "", magnitude / 100,
				 (int) (magnitude % 100));
		set_case("%s", text);
		while (length < 8 && (value < 0 ? ~value : value) >> (8 * length - 1) != 0)
			length++;
		CHECK(!blf_unscale(text, 1, &result));
		CHECK(blf_unscale(text, 3, &result));
		CHECK_EQUAL(blf_load64_big(result.bytes + sizeof(result.bytes) - 8), (uint64_t) value);
		CHECK_EQUAL(result.length, length);
	}
}

static void
a_damaged_stored_filter_causes_no_stray_access(void)
{
	int accepted = 0;

	for (int round = 0; round < (full_run ? 800000 : 40000); round++)
	{
		BlfFilter *original = sample(formats[round % lengthof(formats)], round % 5 ? KEYS : 0);
		size_t size = blf_stored_size(original);
		uint8_t *stored = stored_form(original).data;
		BlfFilter filter;

		set_case("round %d", round);
		damage(stored, size);
		arena->limit = ALLOCATION_LIMIT;
		if (blf_read_head(&filter, stored, size, arena) == NULL)
		{
			blf_attach(&filter, stored);
			attempt(use, &(Pair){&filter, original});
			accepted++;
		}
		arena_reset(arena);
	}
	CHECK(accepted > 5000);
}

static void
add_without_end(void *filter)
{
	for (uint64_t key = 0;; key++)
		add_and_find(filter, key);
}

static void
a_chain_stays_readable_at_its_longest(void)
{
	BlfFilter *filter = foreign_filter(BLF_FORMAT_REDISBLOOM, growing(1, 0.01, 1), 0);

	CHECK_EQUAL(attempt(add_without_end, filter), BLF_CHAIN_FULL);
	CHECK(same_bytes(reread(filter), filter));
}

static void
a_union_that_sets_no_bit_counts_no_key(void)
{
	for (uint64_t keys = 1; keys <= 100; keys++)
	{
		BlfFilter *all = foreign_filter(BLF_FORMAT_REDISBLOOM, plain(100, 0.1), keys);
		BlfFilter *half = foreign_filter(BLF_FORMAT_REDISBLOOM, plain(100, 0.1), keys / 2);

		set_case("%" PRIu64 " keys", keys);
		CHECK(same_bytes(combined(blf_union, all, all), all));
		CHECK(same_bytes(combined(blf_union, half, all), all));
	}
}

void
run_tests(void)
{
	RUN(hashes_match_their_check_values);
	RUN(an_implied_last_byte_hashes_as_a_real_one);
	RUN(a_damaged_import_is_refused_or_kept_exactly);
	RUN(only_parquet_takes_bytes_after_its_filter);
	RUN(unscaling_agrees_with_integers);
	RUN(a_damaged_stored_filter_causes_no_stray_access);
	RUN(a_chain_stays_readable_at_its_longest);
	RUN(a_union_that_sets_no_bit_counts_no_key);
}
