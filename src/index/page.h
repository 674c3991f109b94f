/*
 * page.h
 *	  The pages that hold runs of cells.
 *
 * Each is stamped with where it belongs, so that a backend can tell when one has
 * been reused under it.  See "Retired generations" in README.md.
 */
#ifndef BLF_INDEX_PAGE_H
#define BLF_INDEX_PAGE_H

#include "storage/bufmgr.h"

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

/* Within a critical section: marks the page dirty, and logs its head and the changes. */
extern void blf_log_run(Relation index, Buffer buffer, const BlfChanges *changes);

#endif
