/*
 * test_hashlist.c
 *	  A list of hashes agrees with a table of counts, and impossible parts are refused.
 */
#include <stdlib.h>

#include "core/expiry.h"
#include "core/hashlist.h"
#include "core/holding.h"
#include "support/stored.h"

#define KEYS 600
#define PERIODS 20
#define MAX_PARTS 1000

typedef struct Part
{
	BlfListRange range;
	Bytes bytes;
} Part;

typedef struct List
{
	Part parts[MAX_PARTS];
	size_t count;
} List;

static int
compare_entries(const void *left, const void *right)
{
	const BlfListEntry *a = left;
	const BlfListEntry *b = right;

	return a->hash != b->hash ? BLF_ORDER(a->hash, b->hash) : BLF_ORDER(a->period, b->period);
}

static Part
write_part(BlfListRange range, BlfListEntry *entries, size_t count)
{
	uint8_t bytes[BLF_LIST_MAX_BYTES];
	size_t size = blf_list_write(bytes, range, entries, count);

	return (Part){range, {exact_copy(bytes, size), size}};
}

static int
read_part(Bytes bytes, uint64_t first, uint64_t now, BlfListEntry *entries)
{
	BlfListRange range;

	if (!blf_list_range(bytes.data, bytes.size, first, &range))
		return -1;
	return blf_list_read(bytes.data, bytes.size, range, now, entries);
}

/* Rewrites every part, as a named filter does those that it changes. */
static void
apply(List *list, BlfChange *changes, size_t count, uint64_t now)
{
	static BlfListEntry result[KEYS * PERIODS];
	List old = *list;

	qsort(changes, count, sizeof(BlfChange), compare_entries);
	list->count = 0;
	for (const Part *part = old.parts; part < old.parts + old.count; part++)
	{
		BlfListEntry entries[BLF_LIST_MAX_ENTRIES];
		int length = read_part(part->bytes, part->range.first, now, entries);
		BlfListRange range = part->range;
		size_t here = 0;
		size_t done = 0;
		size_t total;

		CHECK(length >= 0);
		while (here < count && changes[here].hash <= range.last)
			here++;
		total = blf_list_apply(entries, length, changes, here, now, result);
		changes += here;
		count -= here;

		qsort(result, total, sizeof(BlfListEntry), compare_entries);
		do
		{
			size_t taken = blf_list_cut(result + done, total - done, &range);

			CHECK(taken <= BLF_LIST_FULL && list->count < MAX_PARTS);
			list->parts[list->count++] = write_part(range, result + done, taken);
			done += taken;
			range = (BlfListRange){range.last + 1, part->range.last};
		} while (done < total);
		CHECK_EQUAL(list->parts[list->count - 1].range.last, part->range.last);
	}
}

static void
check_key(const List *list, uint64_t hash, const int64_t *counts, uint64_t now)
{
	const Part *part = list->parts;
	BlfListEntry found[BLF_LIST_MAX_ENTRIES];
	int64_t held[PERIODS] = {0};
	int length;

	while (part->range.last < hash)
		part++;
	length = blf_list_find(part->bytes.data, part->bytes.size, part->range, now, hash, found);
	CHECK(length >= 0);
	for (int i = 0; i < length; i++)
	{
		CHECK(found[i].hash == hash && found[i].amount > 0 && held[found[i].period] == 0);
		held[found[i].period] = found[i].amount;
	}
	for (uint64_t period = 0; period < PERIODS; period++)
		CHECK_EQUAL(held[period], period + BLF_SLICES > now ? counts[period] : 0);
}

/* The hashes are spread over so many bits, at one end of the range or the other. */
static void
run_history(int bits, bool from_top)
{
	static int64_t counts[KEYS][PERIODS];
	static List list;
	uint64_t hashes[KEYS];

	memset(counts, 0, sizeof(counts));
	for (uint64_t key = 0; key < KEYS; key++)
	{
		hashes[key] = key << (bits - 10) | (key == 0 ? 0 : random64() >> 1 >> (73 - bits));
		hashes[key] = from_top ? ~hashes[key] : hashes[key];
	}
	list = (List){{write_part((BlfListRange){0, UINT64_MAX}, NULL, 0)}, 1};

	for (uint64_t step = 0; step < 3 * (PERIODS - 1); step++)
	{
		uint64_t now = step / 3;
		BlfChange changes[KEYS];
		size_t count = 0;

		set_case("%d bits, step %" PRIu64, bits, step);
		for (int key = 0; key < KEYS; key++)
		{
			uint64_t period = now + 1 - random_below(blf_min(now + 2, BLF_SLICES + 2));
			int64_t amount = random_below(20) == 0 ? 1000 : (int64_t) random_below(6) - 3;

			if (amount == 0)
				continue;
			changes[count++] = (BlfChange){hashes[key], period, amount, 0};
			counts[key][period] = amount < -counts[key][period] ? 0 : counts[key][period] + amount;
		}
		apply(&list, changes, count, now);
		for (int key = 0; key < KEYS; key++)
			check_key(&list, hashes[key], counts[key], now + random_below(2));
	}
	CHECK(list.count > 10);
}

static void
counts_are_exact_through_splits_and_expiry(void)
{
	for (int bits = 10; bits <= 64; bits += full_run ? 1 : 9)
		run_history(bits, bits % 2);
}

static void
counts_never_wrap(void)
{
	BlfListEntry entries[BLF_LIST_MAX_ENTRIES] = {{5, 0, INT64_MAX - 1, 0}};
	BlfChange change = {5, 0, 9, 0};
	BlfListEntry result[2];
	BlfHolding holding;

	CHECK_EQUAL(blf_list_apply(entries, 1, &change, 1, 0, result), 1);
	CHECK_EQUAL(read_part(write_part((BlfListRange){0, 9}, result, 1).bytes, 0, 0, entries), 1);
	CHECK_EQUAL(entries->amount, INT64_MAX);

	blf_start_holding(&holding);
	for (uint64_t i = 0; i < 3 * BLF_MAX_HELD_PERIODS; i++)
		blf_hold(&holding, 100 - i, i < BLF_MAX_HELD_PERIODS * 2 ? 1 : INT64_MAX);
	CHECK_EQUAL(holding.length, BLF_MAX_HELD_PERIODS);
	CHECK_EQUAL(blf_held_count(&holding), INT64_MAX);
}

/* Existing filters depend on this. */
static const uint8_t pinned[] = {
	0xff, 0xff, 0x12, 0,	0,	  0,	0,	  0x80,				/* the last hash */
	0xac, 0x02, 1,	  2,	0x03, 0x02, 0x01, 0x01, 0x00, 0x00, /* period 300, once */
	0,	  0x81, 0x01, 1,	0xff, 0xff, 0x02,					/* 129 times */
	3,	  1,	1,	  0x03, 0x02, 0x01,							/* period 297 */
};

#define PINNED_FIRST UINT64_C(0x8000000000100000)

static void
the_bytes_are_pinned(void)
{
	BlfListEntry entries[BLF_LIST_MAX_ENTRIES] = {{PINNED_FIRST + 0x010203, 297, 1, 0},
												  {PINNED_FIRST + 0x02ffff, 300, 129, 0},
												  {PINNED_FIRST + 0x010203, 300, 1, 0},
												  {PINNED_FIRST + 1, 300, 1, 0}};
	Bytes bytes =
		write_part((BlfListRange){PINNED_FIRST, PINNED_FIRST + 0x02ffff}, entries, 4).bytes;

	CHECK_EQUAL(bytes.size, sizeof(pinned));
	CHECK(memcmp(bytes.data, pinned, sizeof(pinned)) == 0);
	CHECK_EQUAL(read_part(bytes, PINNED_FIRST, 301, entries), 4);
	CHECK_EQUAL(read_part(bytes, PINNED_FIRST, 302, entries), 3);
	CHECK_EQUAL(read_part(bytes, PINNED_FIRST, 305, entries), 0);
}

static void
impossible_parts_are_refused(void)
{
	/* An even end, an end before the start, no count, no hashes, and a hash outside. */
	static const int damage[][2] = {{0, 0xfe}, {7, 0x7f}, {10, 0}, {11, 0}, {24, 3}};
	uint8_t two_periods[] = {0xff, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 5, 1, 1, 1, 6};
	BlfListEntry entries[BLF_LIST_MAX_ENTRIES];
	uint8_t crowded[8 + 2 * (3 + 128)] = {0xff};

	for (size_t i = 0; i < lengthof(damage); i++)
	{
		Bytes bytes = {exact_copy(pinned, sizeof(pinned)), sizeof(pinned)};

		set_case("byte %d", damage[i][0]);
		bytes.data[damage[i][0]] = (uint8_t) damage[i][1];
		CHECK_EQUAL(read_part(bytes, PINNED_FIRST, 0, entries), -1);
	}
	for (size_t size = 0; size < sizeof(pinned); size++)
	{
		set_case("%zu bytes", size);
		CHECK_EQUAL(read_part((Bytes){exact_copy(pinned, size), size}, PINNED_FIRST, 0, entries) >=
						0,
					size == 8 || size == 18 || size == 25);
	}

	set_case("a period before 0");
	CHECK_EQUAL(read_part((Bytes){two_periods, sizeof(two_periods)}, 0, 0, entries), 2);
	two_periods[12] = 2;
	CHECK_EQUAL(read_part((Bytes){two_periods, sizeof(two_periods)}, 0, 0, entries), -1);

	set_case("too many hashes");
	crowded[9] = crowded[8 + 131 + 1] = 1;
	crowded[10] = crowded[8 + 131 + 2] = 128;
	CHECK_EQUAL(read_part((Bytes){crowded, sizeof(crowded)}, 0, 0, entries), -1);
	crowded[8 + 131 + 2] = 127;
	CHECK_EQUAL(read_part((Bytes){crowded, sizeof(crowded) - 1}, 0, 0, entries), 255);
}

/* The WAL leaves out the start and the end that two versions of a row have in common. */
static void
an_add_leaves_the_other_hashes_in_place(void)
{
	BlfListRange range = {0, UINT64_MAX};
	BlfListEntry entries[BLF_LIST_MAX_ENTRIES];
	BlfListEntry result[BLF_LIST_MAX_ENTRIES];
	BlfChange change = {random64(), 0, 1, 0};
	Bytes before;
	Bytes after;

	for (int i = 0; i < 50; i++)
		entries[i] = (BlfListEntry){random64(), 0, 1, 0};
	before = write_part(range, entries, 50).bytes;
	CHECK_EQUAL(read_part(before, 0, 0, entries), 50);
	after = write_part(range, result, blf_list_apply(entries, 50, &change, 1, 0, result)).bytes;
	CHECK_EQUAL(after.size, before.size + 8);
	CHECK(memcmp(after.data + 19, before.data + 11, before.size - 11) == 0);
}

void
run_tests(void)
{
	RUN(counts_are_exact_through_splits_and_expiry);
	RUN(counts_never_wrap);
	RUN(the_bytes_are_pinned);
	RUN(impossible_parts_are_refused);
	RUN(an_add_leaves_the_other_hashes_in_place);
}
