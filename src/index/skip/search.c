/*
 * search.c
 *	  Finding the ranges of a table that may meet some conditions, for a scan or the planner.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "index/skip/skip.h"

typedef struct Condition
{
	BlfSkipHasher hasher;
	BlfSkipMatch match;
	bool needs_all; /* of its keys, and otherwise any one of them */
	size_t first;	/* in the search's list of keys */
	size_t count;
} Condition;

struct BlfSkipSearch
{
	MemoryContext context;
	MemoryContext scratch; /* lasts until the search starts again */
	Relation index;
	bool has_hashers;
	BlfHashList keys;
	BlfHashList waiting;
	int inbox_reads;
	uint64 lookups;
	int nconditions;
	Condition conditions[FLEXIBLE_ARRAY_MEMBER];
};

BlfSkipSearch *
blf_make_skip_search(Relation index, int nconditions)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomskip search", ALLOCSET_SMALL_SIZES);
	BlfSkipSearch *search = MemoryContextAllocZero(context, offsetof(BlfSkipSearch, conditions) +
																nconditions * sizeof(Condition));

	search->context = context;
	search->scratch = AllocSetContextCreate(context, "bloomskip keys", ALLOCSET_SMALL_SIZES);
	search->index = index;
	search->nconditions = nconditions;
	return search;
}

void
blf_free_skip_search(BlfSkipSearch *search)
{
	MemoryContextDelete(search->context);
}

static void
take_key(uint64 key, void *keys)
{
	blf_append_hash(keys, key);
}

/*
 * A NULL leaves a condition that needs any one of no keys, which nothing meets.
 * An unknown operator leaves one that needs all of no keys, which everything meets.
 */
static void
extract_keys(BlfSkipSearch *search, Condition *condition, const ScanKeyData *key)
{
	bool isnull = key->sk_flags & SK_ISNULL;

	condition->needs_all = !isnull && condition->match != BLF_MATCH_ANY;
	condition->first = search->keys.count;
	if (!isnull && condition->match != BLF_MATCH_UNKNOWN)
		condition->hasher.extract(&condition->hasher, key->sk_argument, take_key, &search->keys);

	/* A pattern can repeat a gram any number of times. */
	condition->count = blf_sort_distinct(search->keys.items + condition->first,
										 search->keys.count - condition->first);
	search->keys.count = condition->first + condition->count;
}

/*
 * A single search picks out its own keys.  A list or a join makes many, so the second takes
 * all the keys and keeps them.  Later entries belong to rows that the snapshot can't see.
 */
static void
read_inbox(BlfSkipSearch *search, BlfSplitColumns split_columns)
{
	MemoryContext outer;

	if (search->inbox_reads == 2)
		return;
	outer = MemoryContextSwitchTo(search->context);
	search->waiting = blf_read_inbox(search->index, split_columns,
									 search->inbox_reads == 0 ? &search->keys : NULL);
	search->inbox_reads++;
	MemoryContextSwitchTo(outer);
}

bool
blf_start_skip_search(BlfSkipSearch *search, const ScanKeyData *keys, BlfDirectoryScan *directory)
{
	MemoryContext outer = MemoryContextSwitchTo(search->context);
	BlfSplitColumns split_columns;
	bool reads_inbox = false;
	bool can_narrow = false;

	blf_start_directory_scan(directory, search->index);
	split_columns = directory->meta.split_columns;
	for (int i = 0; i < search->nconditions && !search->has_hashers; i++)
		search->conditions[i].match = blf_skip_argument_hasher(
			&search->conditions[i].hasher, search->index, split_columns, &keys[i]);
	search->has_hashers = true;

	MemoryContextReset(search->scratch);
	MemoryContextSwitchTo(search->scratch);
	search->keys = blf_make_hash_list(SIZE_MAX);
	search->lookups = 0;
	for (int i = 0; i < search->nconditions; i++)
	{
		Condition *condition = &search->conditions[i];

		extract_keys(search, condition, &keys[i]);
		reads_inbox |= condition->count > 0 && blf_is_split(split_columns, keys[i].sk_attno);

		/* Rows with no key at all, such as an empty array, leave no trace in the index. */
		can_narrow |= condition->count > 0 || !condition->needs_all;
	}

	/* Keys leave the inbox for the segments, so it must be read before any of those. */
	if (reads_inbox)
		read_inbox(search, split_columns);
	MemoryContextSwitchTo(outer);
	return can_narrow;
}

static BlfRangeSet
find_key(BlfSkipSearch *search, BlfSegment *segment, Snapshot snapshot, uint64 key)
{
	CHECK_FOR_INTERRUPTS();
	search->lookups++;
	return blf_find_ranges(search->index, segment, &search->waiting, snapshot, key);
}

/* Keys that rule ranges out move to the front, so that later segments need fewer lookups. */
static void
keep_ranges_with_all(BlfSkipSearch *search, const Condition *condition, BlfSegment *segment,
					 Snapshot snapshot, BlfRangeSet *ranges)
{
	uint64 *keys = search->keys.items + condition->first;
	size_t useful = 0;

	for (size_t i = 0; i < condition->count && blf_has_any_range(ranges); i++)
	{
		uint64 key = keys[i];
		BlfRangeSet found = find_key(search, segment, snapshot, key);
		uint32 before = blf_count_ranges(ranges);

		blf_keep_ranges(ranges, &found);
		if (blf_count_ranges(ranges) <= before / 2)
		{
			keys[i] = keys[useful];
			keys[useful++] = key;
		}
	}
}

static void
keep_ranges_with_any(BlfSkipSearch *search, const Condition *condition, BlfSegment *segment,
					 Snapshot snapshot, BlfRangeSet *ranges)
{
	BlfRangeSet any = {0};

	for (size_t i = 0; i < condition->count && blf_has_any_range(ranges); i++)
	{
		BlfRangeSet found =
			find_key(search, segment, snapshot, search->keys.items[condition->first + i]);

		blf_add_ranges(&any, &found);
	}
	blf_keep_ranges(ranges, &any);
}

/* A row meets all the conditions only in a range that meets each. */
BlfRangeSet
blf_search_segment(BlfSkipSearch *search, BlfSegment *segment, Snapshot snapshot)
{
	BlfRangeSet ranges = blf_all_ranges();

	for (int i = 0; i < search->nconditions; i++)
	{
		const Condition *condition = &search->conditions[i];

		if (condition->needs_all)
			keep_ranges_with_all(search, condition, segment, snapshot, &ranges);
		else
			keep_ranges_with_any(search, condition, segment, snapshot, &ranges);
	}
	return ranges;
}

uint64
blf_count_lookups(const BlfSkipSearch *search)
{
	return search->lookups;
}
