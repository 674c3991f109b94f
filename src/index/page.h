/*
 * page.h
 *	  The pages of an index: its metapage, and those that hold runs of cells.
 *
 * A run is stamped with where it belongs, so that a backend can tell when one has
 * been reused under it.  See "Retired generations" in README.md.
 */
#ifndef BLF_INDEX_PAGE_H
#define BLF_INDEX_PAGE_H

#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "core/runs.h"

/* This follows the page header, and the cells start at the next cache line.  It is stored. */
typedef struct BlfRunHead
{
	uint32 generation;
	uint32 run;
	uint32 used;
	uint16 layer;
	uint16 closed;
} BlfRunHead;

#define BLF_CELLS_OFFSET BLF_CACHE_LINE

static inline BlfRunHead *
blf_run_head(Page page)
{
	return (BlfRunHead *) PageGetContents(page);
}

static inline uint8 *
blf_run_cells(Page page)
{
	return (uint8 *) page + BLF_CELLS_OFFSET;
}

/* Replaces a page with a header, these contents and zeros.  It may be just past the end. */
extern void blf_write_page(Relation index, ForkNumber fork, BlockNumber number,
						   const void *contents, size_t size);

/* Pins and locks a page.  Returns InvalidBuffer unless it has that generation, layer and run. */
extern Buffer blf_lock_stamped_page(Relation index, BlockNumber number, BlfRunHead stamp, int mode);

extern void blf_report_damaged_page(Relation index, BlockNumber page) __attribute__((noreturn));

/* The pages of a layer, or of anything else that lies in one piece.  It is stored. */
typedef struct BlfExtent
{
	BlockNumber first_page;
	BlockNumber pages;
} BlfExtent;

/* Sorts the claims, and finds the first gap that is large enough, which may reach past the end of
 * the file. */
extern uint64 blf_find_free_pages(BlfExtent *claims, size_t nclaims, uint64 count);

#define BLF_METAPAGE 0

/* Describes a struct that starts with a 32-bit magic number and a 32-bit version. */
typedef struct BlfMetaFormat
{
	uint32 magic;
	uint32 version;
	size_t size;
	size_t checksum_offset; /* the checksum covers all that comes before it */
} BlfMetaFormat;

/* A metapage that is damaged, or is a later release's, is an error only if it is "required". */
extern bool blf_read_metapage(Relation index, const BlfMetaFormat *format, void *meta,
							  bool required);

/* Sets the magic number, the version and the checksum first. */
extern void blf_write_metapage(Relation index, ForkNumber fork, const BlfMetaFormat *format,
							   void *meta);

/*
 * One backend at a time may change which pages hold what.  It keeps this lock only
 * for that, and needs no extension lock, since nobody else adds pages.
 */
#define blf_lock_layout(index) LockPage(index, BLF_METAPAGE, ExclusiveLock)
#define blf_try_to_lock_layout(index) ConditionalLockPage(index, BLF_METAPAGE, ExclusiveLock)
#define blf_unlock_layout(index) UnlockPage(index, BLF_METAPAGE, ExclusiveLock)

/* batch.c: Taking many hashes through a generation's layers. */

/* Collects hashes, so that each page is visited and logged once for many of them. */
typedef struct BlfHashList
{
	uint64 *items;
	size_t count;
	size_t room;
	size_t limit;
} BlfHashList;

/* How many hashes fit in so much memory, beside the room for their overflow. */
#define blf_batch_limit(memory_kb)                                                                 \
	(Min((size_t) (memory_kb) *1024 / 2, MaxAllocSize) / sizeof(uint64))

static inline BlfHashList
blf_make_hash_list(size_t limit)
{
	return (BlfHashList){.items = palloc(sizeof(uint64)), .room = 1, .limit = limit};
}

static inline void
blf_append_hash(BlfHashList *list, uint64 hash)
{
	Assert(list->count < list->limit);
	if (list->count == list->room)
	{
		list->room = Min(2 * list->room, list->limit);
		list->items = repalloc_huge(list->items, list->room * sizeof(uint64));
	}
	list->items[list->count++] = hash;
}

/* Sorts the hashes, drops repeats, and returns how many are left. */
extern size_t blf_sort_distinct(uint64 *hashes, size_t count);

/* Hashes in ascending order, and room for as many that overflow into the next layer. */
typedef struct BlfBatch
{
	uint64 *hashes;
	size_t count;
	uint64 *overflow;
	size_t overflowed;
	bool may_overfill; /* full pages take the keys, for want of a next layer */
} BlfBatch;

/* Adds this layer if it is lacking and deserved.  Returns how many there are, or BLF_RETIRED. */
typedef int (*BlfReachLayer)(void *writer, uint32 layer, BlfBatch *batch);

/* Takes the hashes that fall on one page, from "start" on.  Returns how many, or BLF_RETIRED. */
typedef int (*BlfChangePage)(void *writer, uint32 layer, BlfBatch *batch, size_t start);

#define BLF_RETIRED (-1)

extern void blf_write_batch(BlfBatch batch, BlfReachLayer reach_layer, BlfChangePage change_page,
							void *writer);

/* wal.c: Logging changes to a run of cells. */

/* After so many pieces, it is about as cheap to log the whole run. */
#define BLF_MAX_PIECES 1024

/* The pieces of a run that have changed, all of one size.  One may be listed twice. */
typedef struct BlfChanges
{
	uint16 run_bytes;
	uint16 piece_bytes;
	uint16 count;
	uint16 room;
	uint16 offsets[BLF_MAX_PIECES];
} BlfChanges;

static inline void
blf_start_changes(BlfChanges *changes, size_t run_bytes, size_t piece_bytes)
{
	Assert(run_bytes <= BLCKSZ - BLF_CELLS_OFFSET && run_bytes % piece_bytes == 0);
	changes->run_bytes = run_bytes;
	changes->piece_bytes = piece_bytes;
	changes->count = 0;
	changes->room = Min(BLF_MAX_PIECES, run_bytes / piece_bytes);
}

static inline bool
blf_changes_cover_run(const BlfChanges *changes)
{
	return changes->count == changes->room;
}

static inline void
blf_note_change(BlfChanges *changes, size_t offset)
{
	if (!blf_changes_cover_run(changes))
		changes->offsets[changes->count++] = offset;
}

/* Within a critical section: marks the page dirty, and logs "used", "closed" and the changes. */
extern void blf_log_run(Relation index, Buffer buffer, const BlfChanges *changes);

/* The same for a page whose contents now end with these bytes, and are followed by zeros. */
extern void blf_log_appended(Relation index, Buffer buffer, size_t start, size_t end);

#endif
