/*
 * page.c
 *	  The pages that hold runs of cells.
 */
#include "postgres.h"

#include "access/xloginsert.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "index/page.h"

void
blf_report_damaged_page(Relation index, BlockNumber page)
{
	ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("page %u of index \"%s\" is damaged", page, RelationGetRelationName(index)),
			errhint("Please REINDEX it."));
}

void
blf_write_page(Relation index, ForkNumber fork, BlockNumber number, const void *contents,
			   size_t size)
{
	bool is_new = number >= RelationGetNumberOfBlocksInFork(index, fork);
	Buffer buffer =
		ReadBufferExtended(index, fork, is_new ? P_NEW : number, RBM_ZERO_AND_LOCK, NULL);
	Page page = BufferGetPage(buffer);

	Assert(size <= BLCKSZ - MAXALIGN(SizeOfPageHeaderData));
	if (BufferGetBlockNumber(buffer) != number)
		blf_report_damaged_page(index, number);

	START_CRIT_SECTION();
	PageInit(page, BLCKSZ, 0);
	memcpy(PageGetContents(page), contents, size);

	/* The zeros count as the page's hole, and so cost no WAL. */
	((PageHeader) page)->pd_lower = PageGetContents(page) + size - (char *) page;
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(index) || fork == INIT_FORKNUM)
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

Buffer
blf_lock_stamped_page(Relation index, BlockNumber number, BlfRunHead stamp, int mode)
{
	Buffer buffer = ReadBuffer(index, number);
	const BlfRunHead *head = blf_run_head(BufferGetPage(buffer));

	Assert(stamp.generation != 0);
	LockBuffer(buffer, mode);
	if (head->generation == stamp.generation && head->layer == stamp.layer &&
		head->run == stamp.run)
		return buffer;
	UnlockReleaseBuffer(buffer);
	return InvalidBuffer;
}
