/*
 * concurrent.c
 *	  Sparing a concurrent build from inserting every row a second time.
 *
 * After its first scan, such a build asks the index which rows it holds, and inserts
 * all the others.  Our indexes hold no row pointers, so the backend keeps a bitmap of
 * them instead.  Naming them to PostgreSQL would have it sort them all, so aminsert
 * skips them.  "Builds and rewrites" in README.md says why no key is lost.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "index/index.h"

typedef uint8 PageBits[(MaxHeapTuplesPerPage + BITS_PER_BYTE - 1) / BITS_PER_BYTE];

struct BlfBuiltRows
{
	dlist_node link;
	MemoryContextCallback on_release;
	Oid index;
	BlockNumber npages;
	PageBits pages[FLEXIBLE_ARRAY_MEMBER];
};

/* REINDEX TABLE CONCURRENTLY makes the first scans of all its indexes before any second one. */
static dlist_head builds = DLIST_STATIC_INIT(builds);

static void
forget_build(void *rows)
{
	dlist_delete(&((BlfBuiltRows *) rows)->link);
}

/* A command's bitmaps share maintenance_work_mem.  Rows on further pages are inserted again. */
static uint64
affordable_pages(void)
{
	uint64 pages = (uint64) maintenance_work_mem * 1024 / sizeof(PageBits);
	dlist_iter iter;

	dlist_foreach(iter, &builds) pages -=
		Min(pages, dlist_container(BlfBuiltRows, link, iter.cur)->npages);
	return pages;
}

BlfBuiltRows *
blf_start_noting_rows(Relation table, Relation index, const IndexInfo *info)
{
	BlockNumber npages;
	BlfBuiltRows *rows;
	MemoryContext context;

	/* Only the portal outlasts the build's transactions, and a background worker may have none. */
	if (!info->ii_Concurrent || !PortalContext)
		return NULL;

	npages = RelationGetNumberOfBlocks(table);
	npages = Min(npages, affordable_pages());
	context = AllocSetContextCreate(PortalContext, "bloomfilter built rows", ALLOCSET_SMALL_SIZES);
	rows = MemoryContextAllocExtended(context,
									  offsetof(BlfBuiltRows, pages) + npages * sizeof(PageBits),
									  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	rows->index = RelationGetRelid(index);
	rows->npages = npages;
	rows->on_release = (MemoryContextCallback){.func = forget_build, .arg = rows};
	MemoryContextRegisterResetCallback(context, &rows->on_release);
	dlist_push_head(&builds, &rows->link);
	return rows;
}

/* NULL if the bitmap doesn't reach the row. */
static uint8 *
find_bit(BlfBuiltRows *rows, ItemPointer row, uint8 *mask)
{
	BlockNumber page = ItemPointerGetBlockNumber(row);
	uint32 position = ItemPointerGetOffsetNumber(row) - FirstOffsetNumber;

	if (page >= rows->npages || position >= MaxHeapTuplesPerPage)
		return NULL;
	*mask = 1 << position % BITS_PER_BYTE;
	return &rows->pages[page][position / BITS_PER_BYTE];
}

void
blf_note_built_row(BlfBuiltRows *rows, ItemPointer row)
{
	uint8 mask;
	uint8 *byte = rows ? find_bit(rows, row, &mask) : NULL;

	if (byte)
		*byte |= mask;
}

bool
blf_row_is_built(Relation index, const IndexInfo *info, ItemPointer row)
{
	dlist_iter iter;

	/* validate_index() sets this, and the executor never does. */
	if (!info->ii_Concurrent)
		return false;
	dlist_foreach(iter, &builds)
	{
		BlfBuiltRows *rows = dlist_container(BlfBuiltRows, link, iter.cur);

		if (rows->index == RelationGetRelid(index))
		{
			uint8 mask;
			const uint8 *byte = find_bit(rows, row, &mask);

			return byte && (*byte & mask) != 0;
		}
	}
	return false;
}
