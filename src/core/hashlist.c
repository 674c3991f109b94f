/*
 * hashlist.c
 *	  A list of whole hashes, cut into parts that each hold one range of hash values.
 *
 * A part is the end of its range, and then groups of the hashes that share a period and a
 * count.  The newest period comes first, then the lowest count, and within a group the
 * latest add.  An add thus leaves the rest of the part as it was, which the WAL then omits.
 */
#include <stdlib.h>

#include "core/expiry.h"
#include "core/hashlist.h"

#define RANGE_BYTES 8

/* What a split aims for.  A load in one go then leaves room for the keys that follow. */
#define ROOMY_ENTRIES (BLF_LIST_FULL * 3 / 4)

typedef struct Reader
{
	const uint8_t *at;
	const uint8_t *end;
	bool has_failed;
} Reader;

static int
width_of(BlfListRange range)
{
	return (blf_bit_length(range.last - range.first) + 7) / 8;
}

/* Seven bits to a byte, lowest first.  The top bit says that more follow. */
static uint8_t *
write_number(uint8_t *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (uint8_t) (number | 0x80);
	*at++ = (uint8_t) number;
	return at;
}

static inline uint64_t
read_number(Reader *reader)
{
	uint64_t number = 0;

	for (int shift = 0; shift < 63 && reader->at < reader->end; shift += 7)
	{
		uint8_t byte = *reader->at++;

		number |= (uint64_t) (byte & 0x7F) << shift;
		if (byte < 0x80)
			return number;
	}
	reader->has_failed = true;
	return 0;
}

bool
blf_list_range(const uint8_t *part, size_t size, uint64_t first, BlfListRange *range)
{
	if (size < RANGE_BYTES)
		return false;
	*range = (BlfListRange){first, blf_load64(part)};
	return range->first < range->last && range->first % 2 == 0 && range->last % 2 == 1;
}

BLF_SPECIALIZED int
read_entries(const uint8_t *part, size_t size, BlfListRange range, uint64_t now,
			 const uint64_t *wanted, BlfListEntry *entries)
{
	Reader reader = {part + RANGE_BYTES, part + size, false};
	int width = width_of(range);
	uint64_t period = 0;
	size_t total = 0;
	int found = 0;

	while (reader.at < reader.end)
	{
		uint64_t step = read_number(&reader);
		uint64_t count = read_number(&reader);
		size_t length = reader.at < reader.end ? *reader.at++ : 0;
		const uint8_t *at = reader.at;

		if (reader.has_failed || count == 0 || length == 0 || (total > 0 && step > period) ||
			total + length > BLF_LIST_MAX_ENTRIES || length * width > (size_t) (reader.end - at))
			return -1;
		period = total == 0 ? step : period - step;
		total += length;
		reader.at += length * width;
		if (!blf_period_is_live(period, now))
			continue;

		for (; at < reader.at; at += width)
		{
			/* The eight bytes that end with an entry are all within the part. */
			uint64_t distance = blf_load64(at + width - 8) >> (64 - 8 * width);

			if (wanted && distance != *wanted - range.first)
				continue;
			if (distance > range.last - range.first)
				return -1;
			entries[found++] = (BlfListEntry){range.first + distance, period, (int64_t) count, 0};
		}
	}
	return found;
}

int
blf_list_read(const uint8_t *part, size_t size, BlfListRange range, uint64_t now,
			  BlfListEntry *entries)
{
	return read_entries(part, size, range, now, NULL, entries);
}

int
blf_list_find(const uint8_t *part, size_t size, BlfListRange range, uint64_t now, uint64_t hash,
			  BlfListEntry *entries)
{
	assert(hash >= range.first && hash <= range.last);
	return read_entries(part, size, range, now, &hash, entries);
}

static bool
is_in_earlier_group(const BlfListEntry *a, const BlfListEntry *b)
{
	return a->period != b->period ? a->period > b->period : a->amount < b->amount;
}

/* An insertion sort keeps the order within each group, and most entries are in place already. */
static void
order_by_group(BlfListEntry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		BlfListEntry entry = entries[i];
		size_t place = i;

		for (; place > 0 && is_in_earlier_group(&entry, &entries[place - 1]); place--)
			entries[place] = entries[place - 1];
		entries[place] = entry;
	}
}

size_t
blf_list_write(uint8_t *part, BlfListRange range, BlfListEntry *entries, size_t count)
{
	int width = width_of(range);
	uint8_t *at = part + RANGE_BYTES;
	uint8_t *length = NULL;

	if (count > BLF_LIST_MAX_ENTRIES)
		blf_fail(BLF_TOO_LARGE, "A key was added in over a hundred periods that are yet to come.");
	order_by_group(entries, count);
	blf_store64(part, range.last);
	for (size_t i = 0; i < count; i++)
	{
		const BlfListEntry *entry = &entries[i];

		assert(entry->hash >= range.first && entry->hash <= range.last && entry->amount > 0);
		if (i == 0 || is_in_earlier_group(entry - 1, entry))
		{
			at = write_number(at, i == 0 ? entry->period : entry[-1].period - entry->period);
			at = write_number(at, entry->amount);
			length = at++;
			*length = 0;
		}

		/* BLF_LIST_MAX_BYTES leaves room for all eight bytes. */
		blf_store64(at, entry->hash - range.first);
		at += width;
		++*length;
	}
	return at - part;
}

static int
compare_changes(const void *left, const void *right)
{
	const BlfChange *a = left;
	const BlfChange *b = right;

	return a->hash != b->hash ? BLF_ORDER(a->hash, b->hash) : BLF_ORDER(a->period, b->period);
}

size_t
blf_list_apply(const BlfListEntry *entries, size_t nentries, BlfChange *changes, size_t nchanges,
			   uint64_t now, BlfListEntry *result)
{
	BlfListEntry kept[BLF_LIST_MAX_ENTRIES];
	size_t nkept = 0;
	size_t count = 0;

	/* A change's place says whether it has met its entry. */
	assert(nentries <= BLF_LIST_MAX_ENTRIES);
	for (size_t i = 0; i < nchanges; i++)
		changes[i].place = false;

	for (size_t i = 0; i < nentries; i++)
	{
		BlfListEntry entry = entries[i];
		BlfChange *change = NULL;

		/* Most parts get a single change, which rules nearly all entries out. */
		if (nchanges > 0 && entry.hash >= changes[0].hash &&
			entry.hash <= changes[nchanges - 1].hash)
			change = bsearch(&entry, changes, nchanges, sizeof(BlfChange), compare_changes);
		if (change)
		{
			change->place = true;
			if (__builtin_add_overflow(entry.amount, change->amount, &entry.amount))
				entry.amount = INT64_MAX;
		}
		if (entry.amount > 0)
			kept[nkept++] = entry;
	}

	for (size_t i = 0; i < nchanges; i++)
	{
		if (!changes[i].place && changes[i].amount > 0 &&
			blf_period_is_live(changes[i].period, now))
			result[count++] = changes[i];
	}
	memcpy(result + count, kept, nkept * sizeof(BlfListEntry));
	return count + nkept;
}

size_t
blf_list_cut(const BlfListEntry *entries, size_t count, BlfListRange *range)
{
	size_t taken;

	if (count <= BLF_LIST_FULL)
		return count;
	taken = count / (blf_round_up(count, ROOMY_ENTRIES) / ROOMY_ENTRIES);
	while (taken < count && entries[taken].hash / 2 == entries[taken - 1].hash / 2)
		taken++;
	if (taken < count)
		range->last = entries[taken].hash / 2 * 2 - 1;
	return taken;
}
