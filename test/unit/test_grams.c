/*
 * test_grams.c
 *	  Grams: a part of a text has only those of the whole, and enough of them.
 */
#include "core/grams.h"
#include "core/hash.h"
#include "support/filters.h"

#define MAX_BYTES 2000

typedef struct Taken
{
	size_t count;
	uint32_t hashes[MAX_BYTES];
} Taken;

static void
take(uint32_t hash, void *state)
{
	Taken *taken = state;

	taken->hashes[taken->count++] = hash;
}

static Taken
grams_of(const char *text, size_t length, bool is_utf8, BlfSpan span)
{
	Taken taken;
	BlfGramReader reader = {
		.is_utf8 = is_utf8, .span = span, .seed = 1, .take = take, .state = &taken};
	uint8_t *exact = blf_alloc(arena, length + 1);

	taken.count = 0;

	/* The text ends where its memory does, for the sanitizers. */
	memcpy(exact + 1, text, length);
	blf_read_grams(&reader, exact + 1, length);
	blf_free(exact);
	return taken;
}

static Taken
grams_of_string(const char *text, BlfSpan span)
{
	return grams_of(text, strlen(text), true, span);
}

static bool
has(const Taken *taken, uint32_t hash)
{
	for (size_t i = 0; i < taken->count; i++)
	{
		if (taken->hashes[i] == hash)
			return true;
	}
	return false;
}

static void
a_part_has_only_grams_of_the_whole(void)
{
	static const char *const characters[] = {"a", "B",		"c", "1",  " ", "\x1A",
											 "İ", "\u0307", "Σ", "拒", "Ⲁ", "😀"};

	for (int round = 0; round < 300; round++)
	{
		char text[MAX_BYTES];
		size_t starts[MAX_BYTES / 4 + 1] = {0};
		size_t count = 1 + random_below(MAX_BYTES / 4);
		size_t first = random_below(count);
		size_t last = first + random_below(count - first + 1);
		bool is_utf8 = round % 4 > 0;
		Taken whole;
		Taken part;

		for (size_t i = 0; i < count; i++)
		{
			const char *character = characters[random_below(lengthof(characters))];

			starts[i + 1] = starts[i] + strlen(character);
			memcpy(text + starts[i], character, starts[i + 1] - starts[i]);
		}
		whole = grams_of(text, starts[count], is_utf8, BLF_SPAN_ALL);
		part = grams_of(text + starts[first], starts[last] - starts[first], is_utf8,
						(BlfSpan) (round % 3));
		for (size_t i = 0; i < part.count; i++)
			CHECK(has(&whole, part.hashes[i]));
	}
}

static void
six_bytes_or_five_letters_have_a_gram(void)
{
	size_t taken = 0;
	const int rounds = 20000;

	for (int round = 0; round < rounds; round++)
	{
		char symbols[6];
		char letters[5];

		for (size_t i = 0; i < sizeof(symbols); i++)
			symbols[i] = (char) (' ' + random_below(round % 2 ? 2 : 32));
		for (size_t i = 0; i < sizeof(letters); i++)
			letters[i] = (char) ((round % 2 ? 'a' : 'A') + random_below(26));
		CHECK(grams_of(symbols, sizeof(symbols), true, BLF_SPAN_ALL).count > 0);
		CHECK_EQUAL(grams_of(letters, sizeof(letters), true, BLF_SPAN_ALL).count, 1);
		CHECK_EQUAL(grams_of(letters, sizeof(letters) - 1, true, BLF_SPAN_ALL).count, 0);
		taken += round % 2 ? 0 : grams_of(symbols, BLF_GRAM_BYTES, true, BLF_SPAN_ALL).count;
	}
	CHECK(taken > 0.6 * rounds / 2 && taken < 0.75 * rounds / 2);
}

static void
no_gram_spans_what_the_reader_may_not(void)
{
	CHECK(grams_of_string("abcdⲀefgh", BLF_SPAN_ALL).count > 0);
	CHECK_EQUAL(grams_of_string("abcdⲀefgh", BLF_SPAN_LISTED).count, 0);
	CHECK(grams_of_string("abcdéefgh", BLF_SPAN_LISTED).count > 0);
	CHECK_EQUAL(grams_of_string("abcdéefgh", BLF_SPAN_ASCII).count, 0);
}

static void
any_bytes_can_be_read(void)
{
	for (int round = 0; round < 300; round++)
	{
		char bytes[MAX_BYTES];
		size_t length = random_below(MAX_BYTES);

		for (size_t i = 0; i < length; i++)
			bytes[i] = (char) (random64() | (round % 2 ? 0xC0 : 0));
		CHECK(grams_of(bytes, length, true, (BlfSpan) (round % 3)).count <= length);
	}
}

/* Existing indexes depend on this, which has every character in it. */
static void
the_grams_are_pinned(void)
{
	uint64_t digest = 0;

	for (uint32_t c = 1; c < 0x20000; c++)
	{
		char text[] = {'a',
					   'b',
					   'c',
					   (char) (0xF0 | c >> 18),
					   (char) (0x80 | (c >> 12 & 0x3F)),
					   (char) (0x80 | (c >> 6 & 0x3F)),
					   (char) (0x80 | (c & 0x3F)),
					   '1',
					   '2',
					   '3'};
		Taken taken = grams_of(text, sizeof(text), true, BLF_SPAN_ALL);

		for (size_t i = 0; i < taken.count; i++)
			digest = blf_hash_integer(taken.hashes[i], digest);
	}
	CHECK_EQUAL(digest, UINT64_C(0xc097deff194ca30d));
}

void
run_tests(void)
{
	RUN(a_part_has_only_grams_of_the_whole);
	RUN(six_bytes_or_five_letters_have_a_gram);
	RUN(no_gram_spans_what_the_reader_may_not);
	RUN(any_bytes_can_be_read);
	RUN(the_grams_are_pinned);
}
