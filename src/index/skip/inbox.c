/*
 * inbox.c
 *	  Where the keys of split columns wait, until there are enough to record together.
 *
 * A line of text has about a hundred keys, and each belongs on another page.  So a writer
 * appends them here instead, in one WAL record.  The pages are used in turn, and whoever
 * finds half of them full moves their keys to the segments.  "The inbox" in index/README.md
 * says why no scan misses a key meanwhile.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "index/skip/skip.h"

#define CONTROL_PAGE (BLF_METAPAGE + 1)

/* The stamps have no generation, and these in place of a layer. */
#define CONTROL_STAMP 0xB0C0
#define PAGE_STAMP 0xB0C1

#define PAGE_WORDS ((BLCKSZ - BLF_CELLS_OFFSET) / sizeof(uint32))

/*
 * A drain takes no further page once its entries have so many pages of segments to visit.  It
 * must be short, since a timeout that cancels it would otherwise cancel each later attempt too.
 */
#define ENOUGH_VISITS 3500

/* About how many pages a segment of text has, and so the most that its keys can visit. */
#define VISITS_PER_SEGMENT 1024

/* Wanted keys are first told from the others by so many bits. */
#define SIEVE_BITS 4096

/* The structures below are stored. */

/* Pages take turns, which wrap around.  A page's head has its turn, and how many words it uses. */
typedef struct Control
{
	uint32 first; /* the earliest turn whose keys the segments may lack */
	uint32 last;  /* the one that writers append to */
} Control;

/* Some of the keys of one row.  An entry lies on one page. */
typedef struct Entry
{
	BlockNumber table_page;
	uint32 count;
	uint32 keys[FLEXIBLE_ARRAY_MEMBER]; /* their upper halves */
} Entry;

#define HEADER_WORDS (offsetof(Entry, keys) / sizeof(uint32))

/* A copy of the entries on some pages, one after the other. */
typedef struct Entries
{
	uint32 *words;
	size_t count;
} Entries;

/* Those that take turns. */
static uint32
pages_of(Relation index, BlfSplitColumns split_columns)
{
	Assert(split_columns != 0);
	return blf_inbox_extent(index, split_columns).pages - 1;
}

static void
clear_page(Relation index, ForkNumber fork, uint32 pages, uint32 turn)
{
	BlfRunHead stamp = {.layer = PAGE_STAMP, .run = turn};

	blf_write_page(index, fork, CONTROL_PAGE + 1 + turn % pages, &stamp, sizeof(stamp));
}

void
blf_create_inbox(Relation index, ForkNumber fork, BlfSplitColumns split_columns)
{
	BlfRunHead stamp = {.layer = CONTROL_STAMP};
	uint32 pages = pages_of(index, split_columns);

	blf_write_page(index, fork, CONTROL_PAGE, &stamp, sizeof(stamp));
	for (uint32 turn = 0; turn < pages; turn++)
		clear_page(index, fork, pages, turn);
}

static Control *
control_in(Buffer buffer)
{
	return (Control *) blf_run_cells(BufferGetPage(buffer));
}

static Buffer
lock_control(Relation index, uint32 pages, int mode)
{
	Buffer buffer = ReadBuffer(index, CONTROL_PAGE);
	const BlfRunHead *head = blf_run_head(BufferGetPage(buffer));

	LockBuffer(buffer, mode);
	if (head->generation != 0 || head->layer != CONTROL_STAMP ||
		control_in(buffer)->last - control_in(buffer)->first >= pages)
		blf_report_damaged_page(index, CONTROL_PAGE);
	return buffer;
}

static Control
read_control(Relation index, uint32 pages)
{
	Buffer buffer = lock_control(index, pages, BUFFER_LOCK_SHARE);
	Control control = *control_in(buffer);

	UnlockReleaseBuffer(buffer);
	return control;
}

static void
write_control(Relation index, Buffer buffer, Control control)
{
	START_CRIT_SECTION();
	*control_in(buffer) = control;
	blf_log_appended(index, buffer, 0, sizeof(Control));
	END_CRIT_SECTION();
}

/* For a caller that doesn't hold the control page, this may be a later turn of the same page. */
static Buffer
lock_page(Relation index, uint32 pages, uint32 turn, int mode)
{
	Buffer buffer = ReadBuffer(index, CONTROL_PAGE + 1 + turn % pages);
	const BlfRunHead *head = blf_run_head(BufferGetPage(buffer));

	LockBuffer(buffer, mode);
	if (head->generation != 0 || head->layer != PAGE_STAMP || head->used > PAGE_WORDS ||
		head->run % pages != turn % pages || (int32) (head->run - turn) < 0)
		blf_report_damaged_page(index, BufferGetBlockNumber(buffer));
	return buffer;
}

static size_t
words_of(const Entry *entry)
{
	return HEADER_WORDS + entry->count;
}

static Entries
make_entries(uint32 npages)
{
	return (Entries){palloc(npages * PAGE_WORDS * sizeof(uint32))};
}

static void
copy_page(Relation index, uint32 pages, uint32 turn, Entries *entries)
{
	Buffer buffer = lock_page(index, pages, turn, BUFFER_LOCK_SHARE);
	size_t end = entries->count + blf_run_head(BufferGetPage(buffer))->used;

	memcpy(entries->words + entries->count, blf_run_cells(BufferGetPage(buffer)),
		   (end - entries->count) * sizeof(uint32));
	while (entries->count + HEADER_WORDS < end)
		entries->count += words_of((Entry *) (entries->words + entries->count));
	if (entries->count != end)
		blf_report_damaged_page(index, BufferGetBlockNumber(buffer));
	UnlockReleaseBuffer(buffer);
}

/* Draining */

/* About how many pages it takes to record the entries.  Segments may share a count. */
static uint32
count_visits(Entries entries)
{
	uint32 keys[64] = {0};
	uint32 visits = 0;

	for (size_t at = 0; at < entries.count;)
	{
		const Entry *entry = (Entry *) (entries.words + at);

		keys[entry->table_page / BLF_SEGMENT_PAGES % lengthof(keys)] += entry->count;
		at += words_of(entry);
	}
	for (size_t i = 0; i < lengthof(keys); i++)
		visits += Min(keys[i], VISITS_PER_SEGMENT);
	return visits;
}

static int
compare_entries(const ListCell *a, const ListCell *b)
{
	return BLF_ORDER(((Entry *) lfirst(a))->table_page, ((Entry *) lfirst(b))->table_page);
}

/* In the table's order, so that each segment's pages are visited once. */
static void
record_entries(Relation index, BlfSplitColumns split_columns, Entries entries)
{
	BlfSkipLoader *loader =
		blf_make_skip_loader(index, split_columns, BLF_LOAD_FROM_INBOX, SIZE_MAX);
	List *sorted = NIL;
	BlfSkipMeta meta;
	ListCell *cell;

	for (size_t at = 0; at < entries.count; at += words_of(llast(sorted)))
		sorted = lappend(sorted, entries.words + at);
	list_sort(sorted, compare_entries);

	blf_skip_read_meta(index, &meta);
	foreach (cell, sorted)
	{
		const Entry *entry = lfirst(cell);

		if (entry->table_page / BLF_SEGMENT_PAGES >= meta.nsegments)
			blf_report_damaged_page(index, CONTROL_PAGE);
		blf_skip_move_to(loader, entry->table_page);
		for (uint32 i = 0; i < entry->count; i++)
			blf_skip_load_key((uint64) entry->keys[i] << 32, loader);
	}
	blf_skip_flush(loader);
}

/* Empties some of the pages before the last, if there are so many.  The caller holds the layout. */
static bool
drain(Relation index, BlfSplitColumns split_columns, uint32 least)
{
	uint32 pages = pages_of(index, split_columns);
	Control seen = read_control(index, pages);
	uint32 turn = seen.first;
	MemoryContext context;
	MemoryContext outer;
	Entries entries;
	Buffer buffer;

	Assert(least > 0);
	if (seen.last - seen.first < least)
		return false;
	context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomskip inbox", ALLOCSET_DEFAULT_SIZES);
	outer = MemoryContextSwitchTo(context);
	entries = make_entries(seen.last - seen.first);
	while (turn != seen.last && count_visits(entries) < ENOUGH_VISITS)
		copy_page(index, pages, turn++, &entries);
	record_entries(index, split_columns, entries);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);

	buffer = lock_control(index, pages, BUFFER_LOCK_EXCLUSIVE);
	Assert(control_in(buffer)->first == seen.first);
	write_control(index, buffer, (Control){turn, control_in(buffer)->last});
	UnlockReleaseBuffer(buffer);
	return true;
}

/* Writers may fill pages as fast, so this makes at most as many drains as there are pages. */
static void
drain_all(Relation index, BlfSplitColumns split_columns)
{
	bool has_drained = true;

	for (uint32 left = pages_of(index, split_columns); has_drained && left > 0; left--)
	{
		blf_lock_layout(index);
		has_drained = drain(index, split_columns, 1);
		blf_unlock_layout(index);
	}
}

/* Has writers go on to the next page, unless that has yet to be drained. */
static bool
turn_page(Relation index, uint32 pages, Buffer buffer)
{
	Control control = *control_in(buffer);

	if (++control.last - control.first == pages)
		return false;
	clear_page(index, MAIN_FORKNUM, pages, control.last);
	write_control(index, buffer, control);
	return true;
}

void
blf_empty_inbox(Relation index, BlfSplitColumns split_columns)
{
	uint32 pages = pages_of(index, split_columns);
	Buffer control;
	Buffer last;
	bool has_entries;

	drain_all(index, split_columns);

	control = lock_control(index, pages, BUFFER_LOCK_EXCLUSIVE);
	last = lock_page(index, pages, control_in(control)->last, BUFFER_LOCK_SHARE);
	has_entries = blf_run_head(BufferGetPage(last))->used > 0;
	UnlockReleaseBuffer(last);
	if (has_entries)
		(void) turn_page(index, pages, control);
	UnlockReleaseBuffer(control);

	drain_all(index, split_columns);
}

/* Appending */

/* Returns how many keys the page had room for. */
static uint32
append_entry(Relation index, Buffer buffer, BlockNumber table_page, const uint32 *keys,
			 uint32 count)
{
	BlfRunHead *head = blf_run_head(BufferGetPage(buffer));
	uint32 start = head->used;
	Entry *entry = (Entry *) ((uint32 *) blf_run_cells(BufferGetPage(buffer)) + start);

	if (start + HEADER_WORDS >= PAGE_WORDS)
		return 0;
	START_CRIT_SECTION();
	entry->table_page = table_page;
	entry->count = Min(count, PAGE_WORDS - start - HEADER_WORDS);
	memcpy(entry->keys, keys, entry->count * sizeof(uint32));
	head->used += words_of(entry);
	blf_log_appended(index, buffer, start * sizeof(uint32), head->used * sizeof(uint32));
	END_CRIT_SECTION();
	return entry->count;
}

void
blf_post_keys(Relation index, BlfSplitColumns split_columns, BlockNumber table_page,
			  const uint32 *keys, uint32 count)
{
	uint32 pages = pages_of(index, split_columns);

	for (uint32 done = 0; done < count;)
	{
		Buffer control = lock_control(index, pages, BUFFER_LOCK_EXCLUSIVE);
		Buffer last = lock_page(index, pages, control_in(control)->last, BUFFER_LOCK_EXCLUSIVE);
		bool is_full = false;
		bool is_due = false;

		done += append_entry(index, last, table_page, keys + done, count - done);
		UnlockReleaseBuffer(last);
		if (done < count)
		{
			is_full = !turn_page(index, pages, control);
			is_due = control_in(control)->last - control_in(control)->first >= pages / 2;
		}
		UnlockReleaseBuffer(control);

		/* Writers wait for another's drain only when they have run out of room. */
		if (is_full)
			blf_lock_layout(index);
		else if (!is_due || !blf_try_to_lock_layout(index))
			continue;
		(void) drain(index, split_columns, pages / 2);
		blf_unlock_layout(index);
	}
}

/* Reading */

/* A waiting pair has the number of its range in the whole table as its lower half. */
static uint64
waiting_pair(uint64 key, BlockNumber table_page)
{
	return key | table_page / BLF_RANGE_PAGES;
}

BlfHashList
blf_read_inbox(Relation index, BlfSplitColumns split_columns, const BlfHashList *wanted)
{
	uint32 pages = pages_of(index, split_columns);
	Control control = read_control(index, pages);
	Entries entries = make_entries(control.last - control.first + 1);
	BlfHashList pairs = blf_make_hash_list(SIZE_MAX);
	bool passes[SIEVE_BITS];

	for (uint32 turn = control.first; turn != control.last + 1; turn++)
		copy_page(index, pages, turn, &entries);

	memset(passes, wanted == NULL, sizeof(passes));
	for (size_t i = 0; wanted && i < wanted->count; i++)
		passes[(wanted->items[i] >> 32) % SIEVE_BITS] = true;

	for (size_t at = 0; at < entries.count;)
	{
		const Entry *entry = (Entry *) (entries.words + at);

		for (uint32 i = 0; i < entry->count; i++)
		{
			if (passes[entry->keys[i] % SIEVE_BITS])
				blf_append_hash(&pairs,
								waiting_pair((uint64) entry->keys[i] << 32, entry->table_page));
		}
		at += words_of(entry);
	}
	pfree(entries.words);

	pairs.count = blf_sort_distinct(pairs.items, pairs.count);
	return pairs;
}

void
blf_add_waiting_ranges(const BlfHashList *pairs, uint32 segment, uint64 key, BlfRangeSet *ranges)
{
	uint64 first = waiting_pair(key, segment * BLF_SEGMENT_PAGES);
	size_t low = 0;

	Assert(blf_is_short_key(key));
	for (size_t high = pairs->count; low < high;)
	{
		size_t middle = low + (high - low) / 2;

		if (pairs->items[middle] < first)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < pairs->count && pairs->items[low] - first < BLF_RANGES; low++)
		blf_add_range(ranges, (uint32) (pairs->items[low] - first));
}
