/*
 * build.c
 *	  Reading a table's keys for a build, and sparing a concurrent one from inserting them twice.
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

/* The rows that a concurrent build's first scan has given to the index. */
typedef struct BuiltRows
{
	IndexBuildCallback callback;
	void *state;
	dlist_node link;
	MemoryContextCallback on_release;
	Oid index;
	BlockNumber npages;
	PageBits pages[FLEXIBLE_ARRAY_MEMBER];
} BuiltRows;

/* REINDEX TABLE CONCURRENTLY makes the first scans of all its indexes before any second one. */
static dlist_head builds = DLIST_STATIC_INIT(builds);

static void
forget_build(void *rows)
{
	dlist_delete(&((BuiltRows *) rows)->link);
}

/* A command's bitmaps share maintenance_work_mem.  Rows on further pages are inserted again. */
static uint64
affordable_pages(void)
{
	uint64 pages = (uint64) maintenance_work_mem * 1024 / sizeof(PageBits);
	dlist_iter iter;

	dlist_foreach(iter, &builds) pages -=
		Min(pages, dlist_container(BuiltRows, link, iter.cur)->npages);
	return pages;
}

/* The result lasts until the command ends. */
static BuiltRows *
start_noting_rows(Relation table, Relation index)
{
	BlockNumber npages = RelationGetNumberOfBlocks(table);
	BuiltRows *rows;
	MemoryContext context;

	npages = Min(npages, affordable_pages());
	context = AllocSetContextCreate(PortalContext, "bloomfilter built rows", ALLOCSET_SMALL_SIZES);
	rows =
		MemoryContextAllocExtended(context, offsetof(BuiltRows, pages) + npages * sizeof(PageBits),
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
find_bit(BuiltRows *rows, ItemPointer row, uint8 *mask)
{
	BlockNumber page = ItemPointerGetBlockNumber(row);
	uint32 position = ItemPointerGetOffsetNumber(row) - FirstOffsetNumber;

	if (page >= rows->npages || position >= MaxHeapTuplesPerPage)
		return NULL;
	*mask = 1 << position % BITS_PER_BYTE;
	return &rows->pages[page][position / BITS_PER_BYTE];
}

static void
note_row(Relation index, ItemPointer row, Datum *values, bool *isnull, bool alive, void *state)
{
	BuiltRows *rows = state;
	uint8 mask;
	uint8 *byte = find_bit(rows, row, &mask);

	if (byte)
		*byte |= mask;
	rows->callback(index, row, values, isnull, alive, rows->state);
}

double
blf_scan_to_build(Relation table, Relation index, IndexInfo *info, bool in_order,
				  IndexBuildCallback callback, void *state)
{
	BuiltRows *rows;

	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, BLF_PHASE_SCAN);

	/* Only the portal outlasts the build's transactions, and a background worker may have none. */
	if (!info->ii_Concurrent || !PortalContext)
		return table_index_build_scan(table, index, info, !in_order, true, callback, state, NULL);

	rows = start_noting_rows(table, index);
	rows->callback = callback;
	rows->state = state;
	return table_index_build_scan(table, index, info, !in_order, true, note_row, rows, NULL);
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
		BuiltRows *rows = dlist_container(BuiltRows, link, iter.cur);

		if (rows->index == RelationGetRelid(index))
		{
			uint8 mask;
			const uint8 *byte = find_bit(rows, row, &mask);

			return byte && (*byte & mask) != 0;
		}
	}
	return false;
}
