/*
 * page.c
 *	  The pages of an index: its metapage, and those that hold runs of cells.
 */
#include "postgres.h"

#include "access/xloginsert.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "core/hash.h"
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

static int
compare_extents(const void *a, const void *b)
{
	BlockNumber left = ((const BlfExtent *) a)->first_page;
	BlockNumber right = ((const BlfExtent *) b)->first_page;

	return (left > right) - (left < right);
}

uint64
blf_find_free_pages(BlfExtent *claims, size_t nclaims, uint64 count)
{
	uint64 first = BLF_METAPAGE + 1;

	qsort(claims, nclaims, sizeof(BlfExtent), compare_extents);
	for (size_t i = 0; i < nclaims && claims[i].first_page < first + count; i++)
		first = Max(first, (uint64) claims[i].first_page + claims[i].pages);
	return first;
}

static uint64 *
checksum_field(const BlfMetaFormat *format, void *meta)
{
	return (uint64 *) ((char *) meta + format->checksum_offset);
}

/* Every offset into the other pages comes from here, so it must pass its checksum. */
bool
blf_read_metapage(Relation index, const BlfMetaFormat *format, void *meta, bool required)
{
	Buffer buffer = ReadBuffer(index, BLF_METAPAGE);
	const uint32 *words = meta;
	bool is_later;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	memcpy(meta, PageGetContents(BufferGetPage(buffer)), format->size);
	UnlockReleaseBuffer(buffer);

	is_later = words[0] == format->magic && words[1] > format->version;
	if (words[0] == format->magic && !is_later &&
		*checksum_field(format, meta) == blf_hash_bytes(meta, format->checksum_offset, 0))
		return true;
	if (!required)
		return false;
	if (is_later)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("index \"%s\" was made by a later release of bloomfilter",
					   RelationGetRelationName(index)),
				errhint("Install that release, or REINDEX it."));
	blf_report_damaged_page(index, BLF_METAPAGE);
}

void
blf_write_metapage(Relation index, ForkNumber fork, const BlfMetaFormat *format, void *meta)
{
	uint32 *words = meta;

	words[0] = format->magic;
	words[1] = format->version;
	*checksum_field(format, meta) = blf_hash_bytes(meta, format->checksum_offset, 0);
	blf_write_page(index, fork, BLF_METAPAGE, meta, format->size);
}
