/*
 * list.c
 *	  The rows of a named filter that keeps its keys' hashes.
 *
 * Each row is a part of the list in core/hashlist.h, and its id is half of its range's start.
 * Under any snapshot the ranges cover all hashes exactly once, so a lost row is an error and
 * not a false answer.  Only a transaction that has rewritten a part may split it, or join the
 * parts after it to it.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "core/hash.h"
#include "core/hashlist.h"
#include "core/sizing.h"
#include "named/named.h"

/* A part with no more entries takes in those after it, as far as they make half of a full one. */
#define NEARLY_EMPTY (BLF_LIST_FULL / 4)
#define JOINS_PER_PART 16

/* Filters that share a slot only search more widely. */
#define WIDTH_SLOTS 64

StaticAssertDecl(BLF_LIST_MAX_BYTES <= BLF_MAX_BLOCK_BYTES, "a part must fit a BlfRow");

static inline int64
id_of(uint64 hash)
{
	return (int64) (hash / 2);
}

static BlfListRange
range_of(const BlfNamed *named, const BlfRow *row)
{
	BlfListRange range;

	if (!blf_list_range(row->data, row->size, (uint64) row->id * 2, &range))
		blf_rows_report_damage(&named->store, row->id, "Its range of hashes is impossible.");
	return range;
}

static size_t
require_well_formed(const BlfNamed *named, const BlfRow *row, int count)
{
	if (count < 0)
		blf_rows_report_damage(&named->store, row->id, "It is not a list of hashes.");
	return count;
}

static size_t
read_entries(const BlfNamed *named, const BlfRow *row, BlfListEntry *entries)
{
	return require_well_formed(
		named, row,
		blf_list_read(row->data, row->size, range_of(named, row), named->period, entries));
}

static void report_gap(const BlfNamed *named, uint64 hash) __attribute__((noreturn));

static void
report_gap(const BlfNamed *named, uint64 hash)
{
	blf_rows_report_damage(&named->store, id_of(hash), "No row holds this range of hashes.");
}

static bool
covers(const BlfNamed *named, const BlfRow *row, uint64 hash)
{
	return row->id >= 0 && row->id <= id_of(hash) && hash <= range_of(named, row).last;
}

static bool
fetch_last_between(BlfNamed *named, int64 low, int64 high, BlfRow *row)
{
	blf_rows_start_scan(&named->store, low, high);
	return blf_rows_previous(&named->store, row);
}

/*
 * An index scan lists all its matches on a page before it returns the first.  So the search
 * starts with a few times the width of the range that the last one found.
 */
static void
search_index(BlfNamed *named, uint64 hash, BlfRow *row)
{
	static uint64 widths[WIDTH_SLOTS];
	uint64 *width = &widths[RelationGetRelid(named->store.table) % WIDTH_SLOTS];
	int64 id = id_of(hash);
	int64 low = *width == 0 || *width > (uint64) id / 2 ? 0 : id - (int64) *width * 2;

	if (!(fetch_last_between(named, low, id, row) ||
		  (low > 0 && fetch_last_between(named, 0, low - 1, row))) ||
		!covers(named, row, hash))
		report_gap(named, hash);
	*width = range_of(named, row).last - (uint64) row->id * 2;
	blf_remember_address(&named->store, row->id, named->is_batch);
}

/* Leaves the hash's part in named->row. */
static void
fetch_part(BlfNamed *named, uint64 hash)
{
	BlfRow *row = &named->row;

	if (blf_rows_is_current(&named->store, row) && covers(named, row, hash))
		return;
	if (!blf_fetch_remembered(&named->store, 0, id_of(hash), row) || !covers(named, row, hash))
		search_index(named, hash, row);
}

void
blf_expect_in_list(BlfNamed *named, uint64 hash)
{
	blf_expect_remembered(&named->store, 0, id_of(hash));
}

void
blf_look_up_in_list(BlfNamed *named, uint64 hash, BlfHolding *holding)
{
	const BlfRow *row = &named->row;
	BlfListEntry entries[BLF_LIST_MAX_ENTRIES];
	size_t count;

	fetch_part(named, hash);
	count = require_well_formed(
		named, row,
		blf_list_find(row->data, row->size, range_of(named, row), named->period, hash, entries));
	for (size_t i = 0; i < count; i++)
		blf_hold(holding, entries[i].period, entries[i].amount);
}

/* Replaces the version that named->row has.  Returns false if another writer came between. */
static bool
write_part(BlfNamed *named, BlfListRange range, BlfListEntry *entries, size_t count)
{
	BlfRow *row = &named->row;

	row->id = id_of(range.first);
	row->closed = false;
	row->size = blf_list_write(row->data, range, entries, count);
	return blf_rows_write(&named->store, row);
}

/* For a range that no other transaction can be writing to. */
static void
write_own_part(BlfNamed *named, BlfListRange range, BlfListEntry *entries, size_t count)
{
	if (!write_part(named, range, entries, count))
		blf_rows_report_damage(&named->store, id_of(range.first), "Its range overlaps another.");
}

void
blf_start_list(BlfNamed *named)
{
	ItemPointerSetInvalid(&named->row.version);
	write_own_part(named, (BlfListRange){0, UINT64_MAX}, NULL, 0);
}

/* Writes one part, or several if the entries are too many.  Returns false as write_part() does. */
static bool
rewrite_part(BlfNamed *named, BlfListRange whole, BlfListEntry *entries, size_t count)
{
	BlfListRange range = whole;
	size_t taken;

	if (count > BLF_LIST_FULL)
		blf_sort_by_hash(entries, count);
	taken = blf_list_cut(entries, count, &range);
	if (!write_part(named, range, entries, taken))
		return false;

	for (size_t done = taken; done < count; done += taken)
	{
		range = (BlfListRange){range.last + 1, whole.last};
		taken = blf_list_cut(entries + done, count - done, &range);
		ItemPointerSetInvalid(&named->row.version);
		write_own_part(named, range, entries + done, taken);
	}
	return true;
}

/* Returns the last hash of the joined range.  It leaves any part that another writer has locked. */
static uint64
join_following_parts(BlfNamed *named, uint64 first, size_t *budget)
{
	BlfListEntry entries[BLF_LIST_FULL / 2 + BLF_LIST_MAX_ENTRIES];
	BlfListRange range;
	BlfRow next;
	size_t count;
	bool has_joined = false;

	fetch_part(named, first);
	range = range_of(named, &named->row);
	count = read_entries(named, &named->row, entries);
	for (; *budget > 0 && count <= BLF_LIST_FULL / 2 && range.last != UINT64_MAX; --*budget)
	{
		size_t more;

		/* Under our snapshot, which may be older than the part's last change, it can be absent. */
		if (!blf_rows_fetch(&named->store, id_of(range.last + 1), &next))
			break;
		more = read_entries(named, &next, entries + count);
		if (count + more > BLF_LIST_FULL / 2 || !blf_rows_delete(&named->store, &next, false))
			break;
		count += more;
		range.last = range_of(named, &next).last;
		has_joined = true;
	}
	if (has_joined)
		write_own_part(named, range, entries, count);
	return range.last;
}

/*
 * Gives back the rows of keys that have gone.  These parts were just written, so the joins wait
 * for nobody.  They come last because the same changes may have emptied the following parts too.
 */
static void
join_parts(BlfNamed *named, const uint64 *firsts, size_t count)
{
	size_t budget = count * JOINS_PER_PART;

	blf_rows_see_own_writes(&named->store);
	for (size_t i = 0; i < count;)
	{
		uint64 last = join_following_parts(named, firsts[i], &budget);

		while (i < count && firsts[i] <= last)
			i++;
	}
}

void
blf_write_to_list(BlfNamed *named, BlfChange *changes, size_t count)
{
	size_t room = (size_t) 2 * BLF_LIST_MAX_ENTRIES;
	BlfListEntry *changed = blf_alloc(blf_current_arena(), room * sizeof(BlfListEntry));
	uint64 *nearly_empty = blf_alloc(blf_current_arena(), count * sizeof(uint64));
	size_t nnearly_empty = 0;

	blf_sort_by_hash(changes, count);
	for (size_t start = 0; start < count;)
	{
		BlfListEntry entries[BLF_LIST_MAX_ENTRIES];
		BlfListRange range;
		size_t end = start;
		size_t length;

		fetch_part(named, changes[start].hash);
		range = range_of(named, &named->row);
		while (end < count && changes[end].hash <= range.last)
			end++;

		if (end + BLF_KEYS_AHEAD < count)
			blf_expect_in_list(named, changes[end + BLF_KEYS_AHEAD].hash);

		length = read_entries(named, &named->row, entries);
		if (length + (end - start) > room)
		{
			room = length + (end - start);
			changed = blf_realloc(changed, room * sizeof(BlfListEntry));
		}
		length =
			blf_list_apply(entries, length, changes + start, end - start, named->period, changed);
		if (!rewrite_part(named, range, changed, length))
			continue;
		if (length <= NEARLY_EMPTY && range.last != UINT64_MAX)
			nearly_empty[nnearly_empty++] = range.first;
		start = end;
	}
	if (nnearly_empty > 0)
		join_parts(named, nearly_empty, nnearly_empty);
	blf_free(nearly_empty);
	blf_free(changed);
}

/* A pass over the distinct keys, a part at a time. */
typedef struct Walk
{
	uint64 next; /* the start of the next part, which is 0 again after the last */
	uint64 rows;
	size_t count;
	BlfListEntry keys[BLF_LIST_MAX_ENTRIES];
} Walk;

static void
start_walk(BlfNamed *named, Walk *walk)
{
	walk->next = walk->rows = 0;
	blf_rows_start_scan(&named->store, 0, PG_INT64_MAX);
}

static bool
walk_on(BlfNamed *named, Walk *walk)
{
	BlfRow *row = &named->row;
	size_t length;

	if (named->is_blank || (walk->rows > 0 && walk->next == 0))
		return false;
	if (!blf_rows_next(&named->store, row) || row->id != id_of(walk->next))
		report_gap(named, walk->next);
	walk->next = range_of(named, row).last + 1;
	walk->rows++;

	length = read_entries(named, row, walk->keys);
	if (blf_named_expires(named))
		blf_sort_by_hash(walk->keys, length);
	walk->count = 0;
	for (size_t i = 0; i < length; i++)
	{
		if (walk->count == 0 || walk->keys[i].hash != walk->keys[walk->count - 1].hash)
			walk->keys[walk->count++] = walk->keys[i];
	}
	return true;
}

BlfListSize
blf_measure_list(BlfNamed *named, uint64 max_rows)
{
	BlfListSize size = {0};
	double scale;
	Walk walk;

	start_walk(named, &walk);
	while (walk.rows < max_rows && walk_on(named, &walk))
	{
		size.keys += (double) walk.count;
		size.bytes += (double) (named->row.size + BLF_ROW_OVERHEAD);
	}
	scale = walk.next == 0 ? 1 : 0x1p64 / (double) walk.next;
	return (BlfListSize){size.keys * scale, size.bytes * scale};
}

/* The key's part must be in named->row. */
static bool
is_being_removed(BlfNamed *named, uint64 hash)
{
	BlfHolding holding;

	if (!named->pending)
		return false;
	blf_start_holding(&holding);
	blf_look_up_in_list(named, hash, &holding);
	blf_count_pending(named->pending, named->command, named->period, hash, &holding);
	return blf_held_count(&holding) == 0;
}

/*
 * Added in the order of their hashes, keys would overfill the start of each layer before the
 * filter grew.  So all layers are made first, and a second hash deals the keys out among them.
 */
void
blf_copy_list(BlfNamed *named, BlfFilter *into)
{
	uint64 keys = (uint64) blf_measure_list(named, UINT64_MAX).keys;
	uint64 *rooms = palloc((BLF_MAX_LAYERS + 1) * sizeof(uint64)); /* of all earlier layers */
	Walk walk;

	rooms[0] = 0;
	for (uint32 i = 0; i == 0 || rooms[i] < keys; i++)
	{
		blf_append_layer(into, &(BlfLayer){.geometry = blf_plan_layer(&into->shape, i)});
		rooms[i + 1] = rooms[i] + (uint64) blf_layer_room(&into->shape, i);
	}

	start_walk(named, &walk);
	while (walk_on(named, &walk))
	{
		for (size_t i = 0; i < walk.count; i++)
		{
			uint64 hash = walk.keys[i].hash;
			uint64 die = blf_scale(blf_hash_integer((int64) hash, 0), keys);
			uint32 number = into->nlayers - 1;
			BlfLayer *layer;

			while (die < rooms[number])
				number--;
			layer = &into->layers[number];
			if (!is_being_removed(named, hash))
				layer->used +=
					blf_block_add(&layer->geometry,
								  layer->cells + blf_block_offset(&layer->geometry, hash), hash, 1);
		}
	}
	pfree(rooms);
}
