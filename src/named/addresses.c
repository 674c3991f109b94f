/*
 * addresses.c
 *	  Finds a layer's rows without the index, by remembering where they were.
 *
 * Half of a batch's time would go to the index.  But updates are HOT, so the
 * address that the index gives for a row seldom changes, and the session keeps a
 * book of them for each layer.  An address is only a guess, which the row found
 * there confirms, so nothing needs to be invalidated.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "named/rows.h"

/* Of all the session's books.  One that is larger than half of it is not made. */
#define MAX_ADDRESSES (16 * 1024 * 1024 / sizeof(ItemPointerData))
#define MAX_BOOKS 64

/* Reading so many entries of the index in order costs about as much as one lookup. */
#define ENTRIES_PER_LOOKUP 48

typedef struct Book
{
	dlist_node link;
	Oid table;
	int64 first;
	uint64 count;
	uint64 lookups; /* that an address would have spared */
	ItemPointerData addresses[FLEXIBLE_ARRAY_MEMBER];
} Book;

/* The one used last comes first. */
static dlist_head books = DLIST_STATIC_INIT(books);

static void
make_room(uint64 addresses)
{
	int kept = 0;
	dlist_mutable_iter iterator;

	dlist_foreach_modify(iterator, &books)
	{
		Book *book = dlist_container(Book, link, iterator.cur);

		addresses += book->count;
		if (++kept >= MAX_BOOKS || addresses > MAX_ADDRESSES)
		{
			dlist_delete(&book->link);
			pfree(book);
		}
	}
}

static Book *
find_book(Oid table, int64 first, uint64 count)
{
	dlist_iter iterator;
	Book *book;

	dlist_foreach(iterator, &books)
	{
		book = dlist_container(Book, link, iterator.cur);
		if (book->table == table && book->first == first && book->count == count)
		{
			dlist_move_head(&books, &book->link);
			return book;
		}
	}

	make_room(count);
	book = MemoryContextAllocZero(TopMemoryContext,
								  offsetof(Book, addresses) + count * sizeof(ItemPointerData));
	book->table = table;
	book->first = first;
	book->count = count;
	dlist_push_head(&books, &book->link);
	return book;
}

/* The index may list dead versions too, so an address that a lookup found is kept. */
static void
fill_book(Book *book, BlfRowStore *store)
{
	ItemPointerData address;
	int64 id;

	blf_rows_start_listing(store, book->first, book->first + (int64) book->count - 1);
	while (blf_rows_next_address(store, &id, &address))
	{
		uint64 run = id - book->first;

		if (run < book->count && !ItemPointerIsValid(&book->addresses[run]))
			book->addresses[run] = address;
	}
	book->lookups = 0;
}

bool
blf_fetch_by_address(BlfRowStore *store, int64 first, uint64 count, int64 id, BlfRow *row)
{
	Book *book;
	ItemPointer address;

	Assert(id >= first && (uint64) (id - first) < count);
	if (count > MAX_ADDRESSES / 2)
		return blf_rows_fetch(store, id, row);

	book = find_book(RelationGetRelid(store->table), first, count);
	address = &book->addresses[id - first];
	if (blf_rows_fetch_at(store, *address, id, row))
		return true;
	if (!blf_rows_fetch(store, id, row))
		return false;
	*address = store->address;

	/* By waiting until lookups have cost as much, a session that stops now loses little. */
	if (++book->lookups > count / ENTRIES_PER_LOOKUP)
		fill_book(book, store);
	return true;
}
