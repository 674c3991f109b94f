/*
 * tally.c
 *	  An exact multiset of 64-bit values, kept as a sorted array.
 *
 * The buffer of additions is merged in when it reaches half the array's length.
 * An addition thus takes constant time on average, all access is sequential,
 * and the peak is 22 bytes per distinct value however often values repeat.
 */
#include "core/hash.h"
#include "core/tally.h"

/* Below this, sorting and merging would run too often to pay. */
#define MIN_PENDING_LIMIT 256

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
 * since branches would all be mispredicted.
 */
BLF_SPECIALIZED size_t
merge_down(BlfTally into, BlfTally from)
{
	size_t end = into.length + from.length;
	size_t out = end;
	uint64_t total = 0;

	/* The value written last.  It starts unlike the first one, so that that is no repeat. */
	uint64_t latest = 1 + blf_max(blf_tally_value(&from, from.length - 1),
								  into.length > 0 ? blf_tally_value(&into, into.length - 1) : 0);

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

static void
merge_entries(BlfTally *into, const BlfTally *from)
{
	if (from->length == 0)
		return;
	reserve(into, into->length + from->length);
	into->length = merge_down(*into, *from);
}

BLF_SPECIALIZED BlfTally
with_max_count(BlfTally tally, uint32_t max_count)
{
	tally.max_count = max_count;
	return tally;
}

static void
merge_pending(BlfTally *tally)
{
	size_t count = tally->pending_length;
	BlfTally sorted = {.max_count = 1, .entries = (uint8_t *) tally->pending, .length = count};

	/* The room that the merge needs serves the sort first. */
	reserve(tally, tally->length + count);
	blf_sort(tally->pending,
			 (uint64_t *) (tally->entries + blf_round_up(blf_tally_bytes(tally), 8)), count);
	for (size_t i = 0; i < count; i++)
		set_entry(&sorted, i, tally->pending[i], 1);

	/* Constant widths take a multiplication out of each step. */
	if (tally->max_count == 1)
		tally->length = merge_down(with_max_count(*tally, 1), sorted);
	else if (tally->max_count == UINT32_MAX)
		tally->length = merge_down(with_max_count(*tally, UINT32_MAX), sorted);
	else
		merge_entries(tally, &sorted);
}

static void
apply_pending(BlfTally *tally)
{
	if (tally->pending_length > INSERT_LIMIT)
	{
		merge_pending(tally);
		tally->pending_length = 0;
	}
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
	apply_pending(tally);
	if (tally->has_zeros)
		drop_zeros(tally);
}

/* Returns whether it settled. */
static bool
make_pending_room(BlfTally *tally)
{
	size_t limit = blf_max(MIN_PENDING_LIMIT, tally->length / 2);
	size_t room = blf_min(limit, blf_max(2, 2 * tally->pending_room));

	if (tally->pending_length >= limit)
	{
		blf_tally_settle(tally);
		return true;
	}
	tally->pending = tally->pending ? blf_realloc(tally->pending, room * sizeof(uint64_t))
									: blf_alloc(tally->arena, room * sizeof(uint64_t));
	tally->pending_room = room;
	return false;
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

void
blf_tally_merge(BlfTally *into, const BlfTally *from)
{
	assert(blf_tally_is_settled(from));
	blf_tally_settle(into);
	if (from->length > 0 && from->length < into->length / FEW_RATIO)
	{
		reserve(into, into->length + from->length);
		into->length = merge_few(*into, from);
	}
	else
		merge_entries(into, from);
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
