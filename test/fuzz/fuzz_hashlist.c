/*
 * fuzz_hashlist.c
 *	  A row of a list of hashes.  The input is the start of its range, and then its bytes.
 */
#include "core/hashlist.h"
#include "support/fuzz.h"

#define FIRST_BYTES 8
#define NOW 20

static int64_t
total_of(const BlfListEntry *entries, int count, uint64_t hash)
{
	uint64_t total = 0;

	for (int i = 0; i < count; i++)
		total += entries[i].hash == hash ? (uint64_t) entries[i].amount : 0;
	return (int64_t) total;
}

void
fuzz(Bytes input)
{
	BlfListEntry entries[BLF_LIST_MAX_ENTRIES];
	BlfListEntry found[BLF_LIST_MAX_ENTRIES + 1];
	uint8_t written[BLF_LIST_MAX_BYTES];
	BlfListRange range;
	BlfChange add;
	Bytes part;
	int count;

	if (input.size < FIRST_BYTES)
		return;
	part.size = input.size - FIRST_BYTES;
	part.data = exact_copy(input.data + FIRST_BYTES, part.size);
	if (!blf_list_range(part.data, part.size, blf_load64(input.data), &range))
		return;
	(void) blf_list_find(part.data, part.size, range, NOW, range.first, found);
	count = blf_list_read(part.data, part.size, range, NOW, entries);
	if (count < 0)
		return;

	/* What is accepted can be written again, and then has the same counts. */
	part.size = blf_list_write(written, range, entries, count);
	part.data = exact_copy(written, part.size);
	for (int i = 0; i < count; i++)
	{
		uint64_t hash = entries[i].hash;
		int length = blf_list_find(part.data, part.size, range, NOW, hash, found);

		CHECK(length > 0);
		CHECK_EQUAL(total_of(found, length, hash), total_of(entries, count, hash));
	}

	add = (BlfChange){range.last, NOW, 1, 0};
	CHECK(blf_list_apply(entries, count, &add, 1, NOW, found) >= blf_max(count, 1));
}

void
write_seeds(void)
{
	for (int width = 1; width <= 8; width++)
	{
		uint64_t span = UINT64_MAX >> (64 - 8 * width);
		BlfListRange range = {~span, UINT64_MAX};
		BlfListEntry entries[12];
		uint8_t seed[FIRST_BYTES + BLF_LIST_MAX_BYTES];

		for (uint64_t i = 0; i < lengthof(entries); i++)
			entries[i] = (BlfListEntry){range.first + span / 12 * i, NOW - i % 3 * 3,
										(int64_t) (1 + i % 2 * 200), 0};
		blf_store64(seed, range.first);
		write_seed((Bytes){seed, FIRST_BYTES + blf_list_write(seed + FIRST_BYTES, range, entries,
															  lengthof(entries))});
	}
}
