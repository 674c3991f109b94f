/*
 * directory.c
 *	  The metapage of a skip index, and its directory of segments.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/rel.h"

#include "core/hash.h"
#include "index/index.h"
#include "index/skip/directory.h"

static const BlfMetaFormat format = {0xB1005C19, 2, sizeof(BlfSkipMeta),
									 offsetof(BlfSkipMeta, checksum)};

/* More pages make the inbox cheaper to write, and dearer to read.  They are a power of two. */
#define INBOX_PAGES_WITH_TEXT 32
#define INBOX_PAGES_WITHOUT_TEXT 8

/* Version 2 adds only split columns, whose keys a module that knows version 1 would not write. */
static void
write_meta(Relation index, ForkNumber fork, BlfSkipMeta *meta)
{
	BlfMetaFormat least = format;

	least.version = meta->split_columns != 0 ? 2 : 1;
	blf_write_metapage(index, fork, &least, meta);
}

void
blf_skip_create(Relation index, ForkNumber fork, BlfSplitColumns split_columns)
{
	BlfSkipMeta meta = {.horizon = ReadNextFullTransactionId(), .split_columns = split_columns};

	write_meta(index, fork, &meta);
}

/* Its first page says which of the others are in use. */
BlfExtent
blf_inbox_extent(Relation index, BlfSplitColumns split_columns)
{
	BlockNumber pages = split_columns != 0 ? 1 + INBOX_PAGES_WITHOUT_TEXT : 0;

	for (AttrNumber column = 1; column <= IndexRelationGetNumberOfKeyAttributes(index); column++)
	{
		if (blf_is_split(split_columns, column) && index->rd_opcintype[column - 1] == TEXTOID)
			pages = 1 + INBOX_PAGES_WITH_TEXT;
	}
	return (BlfExtent){BLF_METAPAGE + 1, pages};
}

void
blf_skip_read_meta(Relation index, BlfSkipMeta *meta)
{
	blf_read_metapage(index, &format, meta, true);
}

static BlockNumber
page_of_segment(const BlfSkipMeta *meta, uint32 number)
{
	uint32 ordinal = number / BLF_SEGMENTS_PER_PAGE + 1;
	int extent = pg_leftmost_one_pos32(ordinal);

	Assert((uint32) extent < meta->nextents);
	return meta->extents[extent] + ordinal - (1U << extent);
}

static uint64
checksum_of(const BlfSegment *segment)
{
	return blf_hash_bytes(segment, offsetof(BlfSegment, checksum), 0);
}

/* The entries must all be on one page.  One that is damaged is an error only if it is "required".
 */
static bool
read_entries(Relation index, const BlfSkipMeta *meta, uint32 first, uint32 count, BlfSegment *into,
			 bool required)
{
	Buffer buffer = ReadBuffer(index, page_of_segment(meta, first));
	const BlfDirectoryPage *page = (BlfDirectoryPage *) PageGetContents(BufferGetPage(buffer));
	bool is_sound = true;

	Assert(first % BLF_SEGMENTS_PER_PAGE + count <= BLF_SEGMENTS_PER_PAGE);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	memcpy(into, &page->entries[first % BLF_SEGMENTS_PER_PAGE], count * sizeof(BlfSegment));
	UnlockReleaseBuffer(buffer);

	for (uint32 i = 0; i < count; i++)
		is_sound &= into[i].number == first + i && into[i].checksum == checksum_of(&into[i]);
	if (required && !is_sound)
		blf_report_damaged_page(index, page_of_segment(meta, first));
	return is_sound;
}

bool
blf_directory_is_readable(Relation index)
{
	BlfSkipMeta meta;
	BlfSegment entries[BLF_SEGMENTS_PER_PAGE];
	bool is_readable = blf_read_metapage(index, &format, &meta, false);

	for (uint32 first = 0; is_readable && first < meta.nsegments; first += BLF_SEGMENTS_PER_PAGE)
		is_readable =
			read_entries(index, &meta, first, Min(meta.nsegments - first, BLF_SEGMENTS_PER_PAGE),
						 entries, false);
	return is_readable;
}

bool
blf_read_segment(Relation index, uint32 number, BlfSegment *segment)
{
	BlfSkipMeta meta;

	blf_skip_read_meta(index, &meta);
	if (number < meta.nsegments)
		read_entries(index, &meta, number, 1, segment, true);
	return number < meta.nsegments;
}

void
blf_start_directory_scan(BlfDirectoryScan *scan, Relation index)
{
	scan->index = index;
	scan->position = 0;
	blf_skip_read_meta(index, &scan->meta);
}

BlfSegment *
blf_next_segment(BlfDirectoryScan *scan)
{
	uint32 left = scan->meta.nsegments - scan->position;

	if (left == 0)
		return NULL;
	if (scan->position % BLF_SEGMENTS_PER_PAGE == 0)
		read_entries(scan->index, &scan->meta, scan->position, Min(left, BLF_SEGMENTS_PER_PAGE),
					 scan->page, true);
	return &scan->page[scan->position++ % BLF_SEGMENTS_PER_PAGE];
}

/* The segment is in the directory, or is the one that follows its last. */
static void
write_entry(Relation index, const BlfSkipMeta *meta, BlfSegment *segment)
{
	uint32 slot = segment->number % BLF_SEGMENTS_PER_PAGE;
	uint32 first = segment->number - slot;
	uint32 count = Min(meta->nsegments - first, BLF_SEGMENTS_PER_PAGE);
	BlfDirectoryPage page = {0};

	Assert(segment->number <= meta->nsegments && segment->live.id != 0);
	if (count > 0)
		read_entries(index, meta, first, count, page.entries, true);
	segment->checksum = checksum_of(segment);
	page.entries[slot] = *segment;
	blf_write_page(index, MAIN_FORKNUM, page_of_segment(meta, first), &page,
				   offsetof(BlfDirectoryPage, entries) + Max(count, slot + 1) * sizeof(BlfSegment));
}

static BlockNumber
find_free_pages(Relation index, BlockNumber count)
{
	BlfDirectoryScan scan;
	BlfExtent *claims;
	size_t nclaims = 0;
	uint64 first;

	blf_start_directory_scan(&scan, index);
	claims = palloc(
		((size_t) scan.meta.nsegments * 2 * BLF_MAX_SKIP_LAYERS + BLF_DIRECTORY_EXTENTS + 1) *
		sizeof(BlfExtent));
	claims[nclaims++] = blf_inbox_extent(index, scan.meta.split_columns);
	for (uint32 i = 0; i < scan.meta.nextents; i++)
		claims[nclaims++] = (BlfExtent){scan.meta.extents[i], 1U << i};
	for (const BlfSegment *segment; (segment = blf_next_segment(&scan)) != NULL;)
	{
		for (uint32 i = 0; i < segment->live.nlayers; i++)
			claims[nclaims++] = segment->live.layers[i];
		for (uint32 i = 0; i < segment->next.nlayers; i++)
			claims[nclaims++] = segment->next.layers[i];
	}

	first = blf_find_free_pages(claims, nclaims, count);
	pfree(claims);

	if (first + count > MaxBlockNumber)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("index \"%s\" would be too large", RelationGetRelationName(index)),
				errhint("Partition the table."));
	return first;
}

/*
 * This can't be cancelled, since a timeout could otherwise undo every attempt.
 * Callers keep the extent small enough for that.
 */
static BlockNumber
write_empty_extent(Relation index, BlockNumber pages, BlfRunHead stamp)
{
	BlockNumber first = find_free_pages(index, pages);

	for (stamp.run = 0; stamp.run < pages; stamp.run++)
		blf_write_page(index, MAIN_FORKNUM, first + stamp.run, &stamp, sizeof(stamp));
	return first;
}

static void
append_segment(Relation index, BlfSkipMeta *meta)
{
	BlfSegment segment = {
		.number = meta->nsegments, .horizon = meta->horizon, .live.id = ++meta->last_generation};

	if (segment.number / BLF_SEGMENTS_PER_PAGE + 1 == 1U << meta->nextents)
	{
		Assert(meta->nextents < BLF_DIRECTORY_EXTENTS);
		meta->extents[meta->nextents] =
			write_empty_extent(index, 1U << meta->nextents, (BlfRunHead){0});
		meta->nextents++;
	}
	write_entry(index, meta, &segment);
	meta->nsegments++;
	write_meta(index, MAIN_FORKNUM, meta);
}

void
blf_begin_segment_change(Relation index, uint32 number, BlfSegment *segment)
{
	BlfSkipMeta meta;

	blf_lock_layout(index);
	blf_skip_read_meta(index, &meta);
	while (meta.nsegments <= number)
	{
		CHECK_FOR_INTERRUPTS();
		append_segment(index, &meta);
	}
	read_entries(index, &meta, number, 1, segment, true);
}

void
blf_end_segment_change(Relation index, BlfSegment *segment)
{
	BlfSkipMeta meta;

	if (segment->checksum != checksum_of(segment))
	{
		blf_skip_read_meta(index, &meta);
		write_entry(index, &meta, segment);
	}
	blf_unlock_layout(index);
}

void
blf_reach_segment(Relation index, uint32 number, BlfSegment *segment)
{
	if (blf_read_segment(index, number, segment))
		return;
	blf_begin_segment_change(index, number, segment);
	blf_end_segment_change(index, segment);
}

void
blf_start_next_generation(Relation index, BlfSegment *segment)
{
	BlfSkipMeta meta;

	blf_skip_read_meta(index, &meta);
	segment->next = (BlfSkipGeneration){.id = ++meta.last_generation};
	write_meta(index, MAIN_FORKNUM, &meta);
}

void
blf_add_skip_layer(Relation index, BlfSkipGeneration *generation, BlockNumber pages)
{
	BlfRunHead stamp = {.generation = generation->id, .layer = generation->nlayers};
	BlockNumber first = write_empty_extent(index, pages, stamp);

	Assert(pages > 0 && generation->nlayers < BLF_MAX_SKIP_LAYERS);
	generation->layers[generation->nlayers++] = (BlfExtent){first, pages};
}

void
blf_record_rebuild_outcome(Relation index, bool has_failed)
{
	BlfSkipMeta meta;

	blf_lock_layout(index);
	blf_skip_read_meta(index, &meta);
	if (meta.rebuild_has_failed != has_failed)
	{
		meta.rebuild_has_failed = has_failed;
		write_meta(index, MAIN_FORKNUM, &meta);
	}
	blf_unlock_layout(index);
}

Buffer
blf_lock_skip_page(Relation index, BlfSegment *segment, const BlfSkipGeneration *generation,
				   uint32 layer, uint32 run, int mode)
{
	BlfRunHead stamp = {.generation = generation->id, .layer = layer, .run = run};
	BlockNumber page = generation->layers[layer].first_page + run;
	Buffer buffer = blf_lock_stamped_page(index, page, stamp, mode);

	Assert(layer < generation->nlayers && run < generation->layers[layer].pages);
	if (!BufferIsValid(buffer) && (!blf_read_segment(index, segment->number, segment) ||
								   blf_find_skip_generation(segment, stamp.generation)))
		blf_report_damaged_page(index, page);
	return buffer;
}
