/*
 * metapage.c
 *	  Page 0 of an index.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "core/hash.h"
#include "index/index.h"
#include "index/page.h"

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
