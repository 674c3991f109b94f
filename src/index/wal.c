/*
 * wal.c
 *	  Logging changes to a run of cells.
 *
 * We write generic WAL records, which a server replays without this library.
 * GenericXLogFinish() finds what has changed by comparing whole pages, and that takes
 * longer than inserting into a B-tree.  We know what changed, so we list it ourselves.
 *
 * This relies on two things that are private to generic_xlog.c.  A record's data is
 * a list of fragments, each an offset, a length and the new bytes; and replay clears
 * the page between pd_lower and pd_upper.  test/tap/index_durability.pl checks both on
 * each version of PostgreSQL, with wal_consistency_checking and on a standby.
 */
#include "postgres.h"

#include "access/rmgr.h"
#include "access/xloginsert.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "index/page.h"

typedef struct Fragments
{
	size_t length;
	char bytes[BLCKSZ + 2 * sizeof(OffsetNumber) * (BLF_MAX_PIECES + 2)];
} Fragments;

static void
add_fragment(Fragments *fragments, Page page, const void *start, size_t length)
{
	OffsetNumber header[2] = {(const char *) start - (char *) page, length};

	memcpy(fragments->bytes + fragments->length, header, sizeof(header));
	memcpy(fragments->bytes + fragments->length + sizeof(header), start, length);
	fragments->length += sizeof(header) + length;
}

void
blf_log_run(Relation index, Buffer buffer, const BlfChanges *changes)
{
	Page page = BufferGetPage(buffer);
	Fragments fragments;
	XLogRecPtr end;

	Assert(CritSectionCount > 0);
	((PageHeader) page)->pd_lower = BLF_CELLS_OFFSET + changes->run_bytes;
	MarkBufferDirty(buffer);
	if (!RelationNeedsWAL(index))
		return;

	fragments.length = 0;
	add_fragment(&fragments, page, &((PageHeader) page)->pd_lower, sizeof(LocationIndex));
	add_fragment(&fragments, page, &blf_run_head(page)->used,
				 sizeof(BlfRunHead) - offsetof(BlfRunHead, used));
	if (blf_changes_cover_run(changes))
		add_fragment(&fragments, page, blf_run_cells(page), changes->run_bytes);
	else
	{
		for (int i = 0; i < changes->count; i++)
			add_fragment(&fragments, page, blf_run_cells(page) + changes->offsets[i],
						 changes->piece_bytes);
	}

	XLogBeginInsert();
	XLogRegisterBuffer(0, buffer, REGBUF_STANDARD);
	XLogRegisterBufData(0, fragments.bytes, (int) fragments.length);
	end = XLogInsert(RM_GENERIC_ID, 0);
	PageSetLSN(page, end);
}

void
blf_log_appended(Relation index, Buffer buffer, size_t start, size_t end)
{
	BlfChanges changes;

	/* The one piece need not lie at a multiple of its size. */
	blf_start_changes(&changes, end, 1);
	changes.piece_bytes = end - start;
	blf_note_change(&changes, start);
	blf_log_run(index, buffer, &changes);
}
