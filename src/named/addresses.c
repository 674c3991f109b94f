/*
 * addresses.c
 *	  Finds a filter's rows without the index, by remembering where they were.
 *
 * Half of a call's time would go to the index.  But updates are HOT, so the
 * address that the index gives for a row seldom changes, and the session keeps a
 * book of them for each filter.  An address is only a guess, which the row found
 * there confirms, so nothing needs to be invalidated.
 */
#include "postgres.h"

#include "access/itup.h"
#include "access/xact.h"
#include "lib/ilist.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "named/rows.h"

/* Of all the session's books.  One may have half of them. */
#define MAX_ADDRESSES (16 * 1024 * 1024 / sizeof(Entry))
#define MAX_BOOKS 64

/* Sessions that make only single calls can be many, so they keep smaller books. */
#define MAX_FOR_SINGLE_CALLS (MAX_ADDRESSES / 16)

/* Reading so many entries of the index in order costs about as much as one lookup. */
#define ENTRIES_PER_LOOKUP 48

/* The most that a page of the index can list. */
#define ENTRIES_PER_PAGE (BLCKSZ / (sizeof(ItemIdData) + sizeof(IndexTupleData) + sizeof(int64)))

typedef struct Entry
{
	int64 id;
	BlfAddress address;
} Entry;

typedef struct Book
{
	dlist_node link;
	Oid table;
	uint64 lookups; /* that an address would have spared */
	uint64 due;		/* when to consider filling it */
	size_t count;
	Entry entries[FLEXIBLE_ARRAY_MEMBER]; /* in order of id */
} Book;

/* The one used last comes first. */
static dlist_head books = DLIST_STATIC_INIT(books);

static Book *
find_book(Oid table)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &books)
	{
		Book *book = dlist_container(Book, link, iterator.cur);

		if (book->table == table)
		{
			dlist_move_head(&books, &book->link);
			return book;
		}
	}
	return NULL;
}

/* Makes a book of these addresses, in place of the table's and of those used least. */
static void
replace_book(Oid table, const Entry *entries, size_t count)
{
	Book *created =
		MemoryContextAlloc(TopMemoryContext, offsetof(Book, entries) + count * sizeof(Entry));
	size_t total = count;
	int kept = 0;
	dlist_mutable_iter iterator;

	created->table = table;
	created->lookups = 0;
	created->due = Max(count, ENTRIES_PER_PAGE) / ENTRIES_PER_LOOKUP;
	created->count = count;
	memcpy(created->entries, entries, count * sizeof(Entry));

	dlist_foreach_modify(iterator, &books)
	{
		Book *book = dlist_container(Book, link, iterator.cur);

		if (book->table == table || (total += book->count) > MAX_ADDRESSES || ++kept >= MAX_BOOKS)
		{
			dlist_delete(&book->link);
			pfree(book);
		}
	}
	dlist_push_head(&books, &created->link);
}

/*
 * The entry with the highest id that is no higher than this one, or else the first entry.
 * Runs are numbered in a row and a list's ids are spread evenly, so a guess comes close.
 */
static Entry *
search_book(Book *book, int64 id)
{
	size_t low =
		(uint64) id + 1 < book->count ? (uint64) id + 1 : blf_scale((uint64) id * 2, book->count);
	size_t high = low + 1;

	for (size_t step = 1; low > 0 && book->entries[low].id > id; step *= 4)
	{
		high = low;
		low -= Min(step, low);
	}
	for (size_t step = 1; high < book->count && book->entries[high].id <= id; step *= 4)
	{
		low = high;
		high = Min(high + step, book->count);
	}
	for (size_t left = high - low; left > 1; left -= left / 2)
		low += book->entries[low + left / 2].id <= id ? left / 2 : 0;
	return &book->entries[low];
}

/* The index may list dead versions too.  Of several, the address that the book had is kept. */
static void
fill_book(Book *book, BlfRowStore *store, size_t room)
{
	Entry *entries = palloc0(room * sizeof(Entry));
	Entry *next = entries;

	blf_rows_start_listing(store);
	while (next < entries + room && blf_rows_next_address(store, &next->id, &next->address.item))
	{
		Entry *known = search_book(book, next->id);
		bool is_known = ItemPointerEquals(&next->address.item, &known->address.item);

		next->address.offset = is_known ? known->address.offset : 0;
		if (next == entries || next->id != next[-1].id)
			next++;
		else if (is_known)
			next[-1] = *next;
	}
	if (next > entries)
		replace_book(book->table, entries, next - entries);
	pfree(entries);
}

static Entry *
find_entry(const BlfRowStore *store, int64 low, int64 high)
{
	Book *book = find_book(RelationGetRelid(store->table));
	Entry *entry = book ? search_book(book, high) : NULL;

	return entry && entry->id >= low && entry->id <= high ? entry : NULL;
}

bool
blf_fetch_remembered(BlfRowStore *store, int64 low, int64 high, BlfRow *row)
{
	Entry *entry = find_entry(store, low, high);

	return entry && blf_rows_fetch_at(store, &entry->address, entry->id, row);
}

void
blf_expect_remembered(BlfRowStore *store, int64 low, int64 high)
{
	const Entry *entry = find_entry(store, low, high);

	if (entry && entry->id != store->expected)
	{
		store->expected = entry->id;
		blf_rows_expect(store, entry->address);
	}
}

void
blf_remember_address(BlfRowStore *store, int64 id, bool is_batch)
{
	Book *book = find_book(RelationGetRelid(store->table));
	Entry *entry;
	uint64 most_rows;

	/* The first row that a session looks up is the header, which every call wants. */
	if (!book)
	{
		replace_book(RelationGetRelid(store->table), &(Entry){id, {store->address}}, 1);
		return;
	}
	entry = search_book(book, id);
	if (entry->id == id)
	{
		entry->address.item = store->address;
		return;
	}

	/* Listing the index would make a serializable reader conflict with every insert. */
	if (++book->lookups < book->due || IsolationIsSerializable())
		return;

	/* By waiting until lookups have cost as much, a session that stops now loses little. */
	most_rows = (uint64) blf_rows_index_pages(store) * ENTRIES_PER_PAGE;
	book->due = book->lookups + most_rows / ENTRIES_PER_LOOKUP / 8;
	if (book->lookups >= most_rows / ENTRIES_PER_LOOKUP &&
		most_rows <= (is_batch ? MAX_ADDRESSES / 2 : MAX_FOR_SINGLE_CALLS))
		fill_book(book, store, most_rows);
}

bool
blf_fetch_by_address(BlfRowStore *store, int64 id, bool is_batch, BlfRow *row)
{
	if (blf_fetch_remembered(store, id, id, row))
		return true;
	if (!blf_rows_fetch(store, id, row))
		return false;
	blf_remember_address(store, id, is_batch);
	return true;
}
