/*
 * tally.c
 *	  An exact multiset of 64-bit values, kept as a sorted array.
 *
 * Additions wait in a buffer, to be sorted and merged in together.  That is needed
 * early only to get rid of repeats, so a long buffer waits for as long as it takes
 * about the memory that its distinct values would.  Values that don't repeat are thus
 * sorted once, and the peak is about 15 bytes a distinct value however often they do.
 *
 * The values are hashes, so those in the top of the range are a sample that tells
 * how many are distinct.  They are merged as they come, which is cheap, since their
 * entries are the last.  Other values mislead the sample, at a cost in time or memory.
 */
#include "core/hash.h"
#include "core/tally.h"

/* Below this, sorting and merging would run too often to pay. */
#define MIN_PENDING_LIMIT 256

/* With fewer values than this the sample is too small, and memory matters little. */
#define MIN_SAMPLED_LENGTH ((size_t) 32 * 1024)

/* One value in so many is in the sample. */
#define SAMPLE_RATIO 256
#define LOWEST_SAMPLED (UINT64_MAX - UINT64_MAX / SAMPLE_RATIO)

/* The buffer waits while the tally takes up to this much for each distinct value. */
#define BYTES_TO_WAIT_FOR 13

/* A longer buffer is merged a part at a time, and gives back the memory of each. */
#define MIN_PART_LENGTH ((size_t) 64 * 1024)
#define PARTS 4

/* So few additions are quicker to insert one by one than to merge. */
#define INSERT_LIMIT 4

/* A tally this many times shorter than another is quicker to merge by searching. */
#define FEW_RATIO 32

BLF_SPECIALIZED void
set_entry(BlfTally *tally, size_t index, uint64_t value, uint64_t count)
{
	uint8_t *entry = tally->entries + index * blf_tally_entry_bytes(tally);

	blf_store64(entry, value);
	if (tally->max_count > 1)
		blf_store32(entry + 8, (uint32_t) blf_min(count, tally->max_count));
}

static void
set_count(BlfTally *tally, size_t index, uint64_t count)
{
	set_entry(tally, index, blf_tally_value(tally, index), count);
	tally->has_zeros |= count == 0;
}

static void
move_entries(BlfTally *tally, size_t to, size_t from, size_t count)
{
	size_t size = blf_tally_entry_bytes(tally);

	memmove(tally->entries + to * size, tally->entries + from * size, count * size);
}

static void
reserve(BlfTally *tally, size_t room)
{
	size_t bytes = room * blf_tally_entry_bytes(tally);

	if (room <= tally->room)
		return;
	if (tally->room > 0)
		tally->entries = blf_realloc(tally->entries, bytes);
	else
	{
		uint8_t *own = blf_alloc(tally->arena, bytes);

		if (tally->length > 0)
			memcpy(own, tally->entries, blf_tally_bytes(tally));
		tally->entries = own;
	}
	tally->room = room;
}

static void
reserve_one_more(BlfTally *tally)
{
	if (tally->length >= tally->room)
		reserve(tally, tally->length + tally->length / 4 + 1);
}

void
blf_tally_raise(BlfTally *tally, uint64_t value, uint32_t count)
{
	size_t index = blf_tally_seek(tally, value);

	if (index < tally->length && blf_tally_value(tally, index) == value)
	{
		set_count(tally, index, (uint64_t) blf_tally_count(tally, index) + count);
		return;
	}
	reserve_one_more(tally);
	move_entries(tally, index + 1, index, tally->length - index);
	set_entry(tally, index, value, count);
	tally->length++;
}

/*
 * Merges "from", in which values may repeat, and returns the new length.  It works
 * from the high end down, so that it needs no second array.  It chooses by masks,
 * since branches would all be mispredicted.  "end" is at least the new length.
 */
BLF_SPECIALIZED size_t
merge_down(BlfTally into, BlfTally from, size_t end)
{
	/* The value written last.  It starts unlike the first one, so that that is no repeat. */
	uint64_t latest = blf_tally_value(&from, from.length - 1) + 1;
	size_t higher = latest == 0 ? 0 : into.length - blf_tally_seek(&into, latest);
	size_t out = end - higher;
	uint64_t total = 0;

	into.length -= higher;
	if (higher > 0)
		move_entries(&into, out, into.length, higher);
	while (from.length > 0)
	{
		uint64_t value = blf_tally_value(&from, from.length - 1);
		uint64_t count = blf_tally_count(&from, from.length - 1);
		uint64_t take_ours = 0;
		uint64_t repeats;

		if (into.length > 0)
		{
			uint64_t our_value = blf_tally_value(&into, into.length - 1);

			take_ours = our_value >= value;
			value = blf_max(our_value, value);
			count ^= (count ^ blf_tally_count(&into, into.length - 1)) & -take_ours;
		}
		repeats = value == latest;
		total = (total & -repeats) + count;
		out -= 1 - repeats;
		set_entry(&into, out, value, total);
		latest = value;
		into.length -= take_ours;
		from.length -= 1 - take_ours;
	}

	/* Repeats have left a gap. */
	if (out > into.length)
		move_entries(&into, into.length, out, end - out);
	return into.length + end - out;
}

/* The same for a short "from", which lets our entries move in long stretches. */
static size_t
merge_few(BlfTally into, const BlfTally *from)
{
	size_t end = into.length + from->length;
	size_t out = end;

	for (size_t i = from->length; i-- > 0;)
	{
		uint64_t value = blf_tally_value(from, i);
		uint64_t total = blf_tally_count(from, i);
		size_t index = blf_tally_seek(&into, value);
		size_t above = index;

		if (index < into.length && blf_tally_value(&into, index) == value)
			total += blf_tally_count(&into, above++);
		out -= into.length - above;
		move_entries(&into, out, above, into.length - above);
		set_entry(&into, --out, value, total);
		into.length = index;
	}
	if (out > into.length)
		move_entries(&into, into.length, out, end - out);
	return into.length + end - out;
}

BLF_SPECIALIZED BlfTally
with_max_count(BlfTally tally, uint32_t max_count)
{
	tally.max_count = max_count;
	return tally;
}

/* Calls function(tally, ...), with a constant width if that is a common one. */
#define FOR_WIDTH(function, tally, ...)                                                            \
	((tally)->max_count == 1 ? function(with_max_count(*(tally), 1), __VA_ARGS__)                  \
	 : (tally)->max_count == UINT32_MAX                                                            \
		 ? function(with_max_count(*(tally), UINT32_MAX), __VA_ARGS__)                             \
		 : function(*(tally), __VA_ARGS__))

/* Counts the sorted values that have an entry, and returns how many others it has kept. */
BLF_SPECIALIZED size_t
count_known(BlfTally tally, uint64_t *values, size_t count)
{
	const size_t stride = 4;
	bool has_few_entries = tally.length < count / FEW_RATIO;
	size_t index = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
	{
		uint64_t value = values[i];
		size_t passed = has_few_entries ? 0 : stride;

		/* Most entries are a few steps on, and a branch for each step would be mispredicted. */
		for (; passed == stride && index + stride <= tally.length; index += passed)
		{
			passed = 0;
#pragma GCC unroll 4
			for (size_t step = 0; step < stride; step++)
				passed += blf_tally_value(&tally, index + step) < value;
		}
		while (index < tally.length && blf_tally_value(&tally, index) < value)
			index++;

		if (index < tally.length && blf_tally_value(&tally, index) == value)
			set_entry(&tally, index, value, (uint64_t) blf_tally_count(&tally, index) + 1);
		else
			values[kept++] = value;
	}
	return kept;
}

static void
sort_pending_from(BlfTally *tally, size_t start)
{
	size_t count = tally->pending_length - start;
	size_t room = blf_sort_scratch(count);
	uint64_t *scratch = room > 0 ? blf_alloc(tally->arena, room * sizeof(uint64_t)) : NULL;

	blf_sort(tally->pending + start, scratch, count);
	if (scratch)
		blf_free(scratch);
}

static size_t
count_distinct(const uint64_t *sorted, size_t count)
{
	size_t distinct = count > 0;

	for (size_t i = 1; i < count; i++)
		distinct += sorted[i] != sorted[i - 1];
	return distinct;
}

/* The buffer is sorted from "start" on, and not empty there. */
static void
merge_pending_from(BlfTally *tally, size_t start)
{
	uint64_t *values = tally->pending + start;
	size_t count = tally->pending_length - start;
	BlfTally sorted = {.max_count = 1, .entries = (uint8_t *) values, .length = count};
	size_t end = tally->length + count_distinct(values, count);

	reserve(tally, end);
	for (size_t i = 0; i < count; i++)
		set_entry(&sorted, i, values[i], 1);
	tally->length = FOR_WIDTH(merge_down, tally, sorted, end);
	tally->pending_length = start;
}

static void
resize_pending(BlfTally *tally, size_t room)
{
	tally->pending = tally->pending ? blf_realloc(tally->pending, room * sizeof(uint64_t))
									: blf_alloc(tally->arena, room * sizeof(uint64_t));
	tally->pending_room = room;
}

/* Sorts the buffer, and takes out the values that have an entry. */
static void
sift_pending(BlfTally *tally)
{
	tally->pending_sampled = 0;
	sort_pending_from(tally, 0);
	if (tally->length > 0)
		tally->pending_length =
			FOR_WIDTH(count_known, tally, tally->pending, tally->pending_length);
}

/* Wherever this can fail or be cancelled, each value is either in the buffer or counted. */
static void
merge_pending(BlfTally *tally)
{
	size_t part;

	sift_pending(tally);
	part = blf_max(tally->pending_length / PARTS + 1, MIN_PART_LENGTH);
	while (tally->pending_length > part)
	{
		merge_pending_from(tally, tally->pending_length - part);
		resize_pending(tally, tally->pending_length);
		blf_poll();
	}
	if (tally->pending_length > 0)
		merge_pending_from(tally, 0);
}

static void
apply_pending(BlfTally *tally)
{
	tally->pending_sampled = 0;
	if (tally->pending_length > INSERT_LIMIT)
		merge_pending(tally);
	for (; tally->pending_length > 0; tally->pending_length--)
		blf_tally_raise(tally, tally->pending[tally->pending_length - 1], 1);
}

static void
drop_zeros(BlfTally *tally)
{
	size_t kept = 0;

	for (size_t i = 0; i < tally->length; i++)
	{
		if (blf_tally_count(tally, i) > 0)
			set_entry(tally, kept++, blf_tally_value(tally, i), blf_tally_count(tally, i));
	}
	tally->length = kept;
	tally->has_zeros = false;
}

void
blf_tally_settle(BlfTally *tally)
{
	if (tally->pending_length > 0)
		apply_pending(tally);
	if (tally->has_zeros)
		drop_zeros(tally);
}

uint64_t
blf_tally_settle_top(BlfTally *tally, size_t count)
{
	size_t start;

	if (tally->pending_length <= count || tally->has_zeros)
	{
		blf_tally_settle(tally);
		return tally->length;
	}
	sift_pending(tally);
	for (start = tally->pending_length; start > 0 && count > 0; start--)
		count -= start == 1 || tally->pending[start - 1] != tally->pending[start - 2];
	if (start < tally->pending_length)
		merge_pending_from(tally, start);
	return tally->length + count_distinct(tally->pending, start);
}

/* Brings the sample up to date, and estimates from it how many values are distinct. */
static uint64_t
estimate_distinct(BlfTally *tally)
{
	uint64_t *values = tally->pending;
	size_t others = tally->pending_length;

	for (size_t i = others; i-- > tally->pending_sampled;)
	{
		uint64_t value = values[i];

		if (value < LOWEST_SAMPLED)
			continue;
		values[i] = values[--others];
		values[others] = value;
	}
	if (others < tally->pending_length)
	{
		sort_pending_from(tally, others);
		merge_pending_from(tally, others);
	}
	tally->pending_sampled = others;
	return (uint64_t) SAMPLE_RATIO * (tally->length - blf_tally_seek(tally, LOWEST_SAMPLED));
}

static bool
is_short(const BlfTally *tally)
{
	return tally->length + tally->pending_length < MIN_SAMPLED_LENGTH;
}

/* A shorter buffer is not worth merging, even if it holds only repeats. */
static size_t
least_to_merge(const BlfTally *tally)
{
	return blf_max(MIN_PENDING_LIMIT, tally->length / (is_short(tally) ? 2 : 3));
}

/* How long the buffer may grow before it is looked at again, or 0 if it is time to merge it. */
static size_t
pending_limit(BlfTally *tally)
{
	uint64_t distinct;
	uint64_t bytes;

	if (tally->pending_length < least_to_merge(tally))
		return least_to_merge(tally);
	if (is_short(tally))
		return 0;
	distinct = estimate_distinct(tally);
	bytes = blf_tally_bytes(tally) + tally->pending_length * sizeof(uint64_t);
	if (bytes > BYTES_TO_WAIT_FOR * distinct)
		return 0;

	/* Repeats could come from now on, and still not take it far past its allowance. */
	return tally->pending_length + ((BYTES_TO_WAIT_FOR + 1) * distinct - bytes) / sizeof(uint64_t);
}

/* Returns whether the length may have changed. */
static bool
make_pending_room(BlfTally *tally)
{
	size_t length = tally->length;
	size_t limit = pending_limit(tally);

	if (limit == 0)
	{
		blf_tally_settle(tally);
		if (tally->pending_room > least_to_merge(tally))
			resize_pending(tally, least_to_merge(tally));
		return true;
	}
	resize_pending(tally, blf_min(limit, blf_max(2, 2 * tally->pending_room)));
	return tally->length != length;
}

bool
blf_tally_add(BlfTally *tally, uint64_t value)
{
	bool settled = tally->pending_length == tally->pending_room && make_pending_room(tally);

	tally->pending[tally->pending_length++] = value;
	return settled;
}

void
blf_tally_add_many(BlfTally *tally, const uint64_t *values, size_t count)
{
	while (count > 0)
	{
		size_t taken;

		if (tally->pending_length == tally->pending_room)
			make_pending_room(tally);
		taken = blf_min(count, tally->pending_room - tally->pending_length);
		memcpy(tally->pending + tally->pending_length, values, taken * sizeof(uint64_t));
		tally->pending_length += taken;
		values += taken;
		count -= taken;
	}
}

void
blf_tally_append(BlfTally *tally, uint64_t value, uint32_t count)
{
	reserve_one_more(tally);
	set_entry(tally, tally->length++, value, count);
}

bool
blf_tally_remove(BlfTally *tally, uint64_t value)
{
	size_t index;
	uint32_t count;

	apply_pending(tally);
	index = blf_tally_seek(tally, value);
	if (index == tally->length || blf_tally_value(tally, index) != value)
		return false;
	count = blf_tally_count(tally, index);
	if (count > 0 && count < tally->max_count)
		set_count(tally, index, count - 1);
	return count > 0;
}

/* Like blf_tally_seek(), in a buffer that is sorted. */
static size_t
seek_pending(const BlfTally *tally, uint64_t value)
{
	size_t low = 0;
	size_t high = tally->pending_length;

	while (low < high)
	{
		size_t middle = low + (high - low) / 2;

		if (tally->pending[middle] < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

BlfTally
blf_tally_take_top(BlfTally *tally, uint64_t lowest)
{
	size_t entries = blf_tally_seek(tally, lowest);
	size_t pending = seek_pending(tally, lowest);
	BlfTally top = {.max_count = tally->max_count,
					.length = tally->length - entries,
					.pending_length = tally->pending_length - pending};

	if (top.length > 0)
		top.entries = tally->entries + entries * blf_tally_entry_bytes(tally);
	if (top.pending_length > 0)
		top.pending = tally->pending + pending;
	tally->length = entries;
	tally->pending_length = pending;
	return top;
}

void
blf_tally_trim(BlfTally *tally)
{
	if (tally->room > tally->length + MIN_PART_LENGTH)
	{
		tally->entries =
			blf_realloc(tally->entries, (tally->length + 1) * blf_tally_entry_bytes(tally));
		tally->room = tally->length + 1;
	}
	if (tally->pending_room > tally->pending_length + MIN_PART_LENGTH)
		resize_pending(tally, tally->pending_length + 1);
}

void
blf_tally_free(BlfTally *tally)
{
	if (tally->room > 0)
		blf_free(tally->entries);
	if (tally->pending)
		blf_free(tally->pending);
	*tally = blf_tally_empty(tally->arena, tally->max_count);
}

size_t
blf_tally_seek(const BlfTally *tally, uint64_t value)
{
	size_t low = 0;
	size_t span = tally->length;

	if (span == 0)
		return 0;
	for (; span > 1; span -= span / 2)
		low += blf_tally_value(tally, low + span / 2) < value ? span / 2 : 0;
	return low + (blf_tally_value(tally, low) < value);
}

uint32_t
blf_tally_lookup(const BlfTally *tally, uint64_t value)
{
	size_t index = blf_tally_seek(tally, value);

	if (index == tally->length || blf_tally_value(tally, index) != value)
		return 0;
	return blf_tally_count(tally, index);
}

static void
copy_entries(BlfTally *into, BlfTally from)
{
	BlfTally copy = *into;

	for (size_t i = 0; i < from.length; i++)
		set_entry(&copy, i, blf_tally_value(&from, i), blf_tally_count(&from, i));
	into->length = from.length;
}

void
blf_tally_merge(BlfTally *into, const BlfTally *from)
{
	assert(blf_tally_is_settled(from));
	blf_tally_settle(into);
	if (from->length == 0)
		return;
	reserve(into, into->length + from->length);
	if (into->length == 0)
	{
		copy_entries(into, *from);
		return;
	}
	into->length = from->length < into->length / FEW_RATIO
					   ? merge_few(*into, from)
					   : merge_down(*into, *from, into->length + from->length);
}

void
blf_tally_keep_lower(BlfTally *into, const BlfTally *from)
{
	size_t kept = 0;

	for (size_t i = 0; i < into->length; i++)
	{
		uint64_t value = blf_tally_value(into, i);
		uint64_t count = blf_min(blf_tally_count(into, i), blf_tally_lookup(from, value));

		if (count > 0)
			set_entry(into, kept++, value, count);
		blf_poll_sometimes(i);
	}
	into->length = kept;
}

bool
blf_tally_subtract(BlfTally *into, const BlfTally *from)
{
	for (size_t i = 0; i < from->length; i++)
	{
		if (blf_tally_lookup(into, blf_tally_value(from, i)) < blf_tally_count(from, i))
			return false;
		blf_poll_sometimes(i);
	}
	for (size_t i = 0; i < into->length; i++)
	{
		uint32_t count = blf_tally_count(into, i);

		if (count < into->max_count)
			set_count(into, i, count - blf_tally_lookup(from, blf_tally_value(into, i)));
		blf_poll_sometimes(i);
	}
	blf_tally_settle(into);
	return true;
}

bool
blf_tally_is_valid(const BlfTally *tally)
{
	for (size_t i = 0; i < tally->length; i++)
	{
		uint32_t count = blf_tally_count(tally, i);

		if (count == 0 || count > tally->max_count ||
			(i > 0 && blf_tally_value(tally, i - 1) >= blf_tally_value(tally, i)))
			return false;
		blf_poll_sometimes(i);
	}
	return true;
}

int
blf_tally_compare(const BlfTally *a, const BlfTally *b)
{
	if (a->length != b->length || a->length == 0)
		return BLF_ORDER(a->length, b->length);
	return memcmp(a->entries, b->entries, blf_tally_bytes(a));
}

uint64_t
blf_tally_hash(const BlfTally *tally, uint64_t seed)
{
	return tally->length == 0 ? seed : blf_hash_bytes(tally->entries, blf_tally_bytes(tally), seed);
}
