/*
 * meta.c
 *	  The metapage of a filter index, and the pages that it lays out.
 */
#include "postgres.h"

#include <math.h>

#include "access/xloginsert.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/rel.h"

#include "core/hash.h"
#include "core/sizing.h"
#include "index/meta.h"

#define METAPAGE 0
#define META_MAGIC 0xB100F117
#define META_VERSION 1

void
blf_report_damaged_page(Relation index, BlockNumber page)
{
	ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("page %u of index \"%s\" is damaged", page, RelationGetRelationName(index)),
			errhint("Please REINDEX it."));
}

BlfShape
blf_generation_shape(const BlfMeta *meta, const BlfGeneration *generation)
{
	return (BlfShape){.kind = BLF_PLAIN,
					  .expansion = BLF_INDEX_EXPANSION,
					  .capacity = generation->capacity,
					  .error_rate = meta->error_rate};
}

BlfGeneration *
blf_find_generation(BlfMeta *meta, uint32 id)
{
	return meta->live.id == id ? &meta->live : meta->next.id == id ? &meta->next : NULL;
}

static uint64
checksum_of(const BlfMeta *meta)
{
	return blf_hash_bytes(meta, offsetof(BlfMeta, checksum), 0);
}

void
blf_meta_read(Relation index, BlfMeta *meta)
{
	Buffer buffer = ReadBuffer(index, METAPAGE);

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	memcpy(meta, PageGetContents(BufferGetPage(buffer)), sizeof(BlfMeta));
	UnlockReleaseBuffer(buffer);

	if (meta->magic == META_MAGIC && meta->version > META_VERSION)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("index \"%s\" was made by a later release of bloomfilter",
					   RelationGetRelationName(index)),
				errhint("Install that release, or REINDEX it."));

	/* Every offset into the other pages comes from here. */
	if (meta->magic != META_MAGIC || meta->checksum != checksum_of(meta))
		blf_report_damaged_page(index, METAPAGE);
}

/* Replaces a page with a header and these contents, and zeros.  It may be just past the end. */
static void
write_page(Relation index, ForkNumber fork, BlockNumber number, const void *contents, size_t size)
{
	bool is_new = number >= RelationGetNumberOfBlocksInFork(index, fork);
	Buffer buffer =
		ReadBufferExtended(index, fork, is_new ? P_NEW : number, RBM_ZERO_AND_LOCK, NULL);
	Page page = BufferGetPage(buffer);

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

static void
write_meta(Relation index, ForkNumber fork, BlfMeta *meta)
{
	meta->checksum = checksum_of(meta);
	write_page(index, fork, METAPAGE, meta, sizeof(BlfMeta));
}

/* This lock also stands in for the extension lock, since only its holder adds pages. */
void
blf_meta_begin_change(Relation index, BlfMeta *meta)
{
	LockPage(index, METAPAGE, ExclusiveLock);
	blf_meta_read(index, meta);
}

void
blf_meta_end_change(Relation index, BlfMeta *meta)
{
	write_meta(index, MAIN_FORKNUM, meta);
	UnlockPage(index, METAPAGE, ExclusiveLock);
}

/* The end of a layer that overlaps these pages, or "first" if there is none. */
static uint64
skip_overlap(const BlfGeneration *generation, uint64 first, uint64 count)
{
	for (uint32 i = 0; i < generation->nlayers; i++)
	{
		const BlfIndexLayer *layer = &generation->layers[i];
		uint64 end = layer->first_page + blf_index_runs(layer).count;

		if (layer->first_page < first + count && first < end)
			return end;
	}
	return first;
}

/* The first gap that is large enough, which may reach past the end of the file. */
static uint64
find_free_pages(const BlfMeta *meta, uint64 count)
{
	uint64 first = METAPAGE + 1;
	uint64 tried;

	do
	{
		tried = first;
		first = skip_overlap(&meta->next, skip_overlap(&meta->live, first, count), count);
	} while (first != tried);
	return first;
}

static void
add_layer(Relation index, ForkNumber fork, BlfMeta *meta, BlfGeneration *generation)
{
	BlfShape shape = blf_generation_shape(meta, generation);
	uint32 number = generation->nlayers;
	BlfGeometry geometry = blf_plan_layer(&shape, number);
	BlfIndexLayer layer = {.blocks = geometry.blocks,
						   .closing_fill =
							   blf_bloom_fill(&geometry, (uint64) blf_layer_room(&shape, number)),
						   .hashes = geometry.hashes,
						   .block_log = geometry.block_log};
	uint64 count = blf_index_runs(&layer).count;
	uint64 first = find_free_pages(meta, count);

	if (number == BLF_MAX_INDEX_LAYERS || first + count > MaxBlockNumber)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("index \"%s\" would be too large", RelationGetRelationName(index)),
				errhint("Lower its capacity or raise its error_rate, or partition the table."));

	for (uint32 run = 0; run < count; run++)
	{
		BlfRunHead head = {.generation = generation->id, .run = run, .layer = number};

		CHECK_FOR_INTERRUPTS();
		write_page(index, fork, first + run, &head, sizeof(head));
	}
	layer.first_page = first;
	generation->layers[generation->nlayers++] = layer;
}

void
blf_meta_add_layer(Relation index, BlfMeta *meta, BlfGeneration *generation)
{
	add_layer(index, MAIN_FORKNUM, meta, generation);
}

static void
start_generation(Relation index, ForkNumber fork, BlfMeta *meta, BlfGeneration *generation,
				 uint64 keys)
{
	/* Tables grow, so leave room, but not more than a 64-bit hash can serve at this rate. */
	double capacity = fmin(blf_capacity_with_room(keys), ldexp(meta->error_rate, 61));

	memset(generation, 0, sizeof(BlfGeneration));
	generation->id = ++meta->last_id;
	generation->capacity = Max(meta->min_capacity, (uint64) capacity);
	add_layer(index, fork, meta, generation);
}

void
blf_meta_start_generation(Relation index, BlfMeta *meta, BlfGeneration *generation, uint64 keys)
{
	/* Its pages may be reused only when the metapage says that they are free. */
	if (generation->id != 0)
	{
		memset(generation, 0, sizeof(BlfGeneration));
		write_meta(index, MAIN_FORKNUM, meta);
	}
	start_generation(index, MAIN_FORKNUM, meta, generation, keys);
}

void
blf_meta_create(Relation index, ForkNumber fork, BlfMeta *meta, uint64 keys)
{
	meta->magic = META_MAGIC;
	meta->version = META_VERSION;
	write_meta(index, fork, meta);
	start_generation(index, fork, meta, &meta->live, keys);
	write_meta(index, fork, meta);
}

Buffer
blf_lock_run(Relation index, BlfMeta *meta, const BlfGeneration *generation, uint32 layer,
			 uint64 run, int mode)
{
	uint32 id = generation->id;
	BlockNumber number = generation->layers[layer].first_page + run;
	Buffer buffer = ReadBuffer(index, number);
	const BlfRunHead *head = blf_run_head(BufferGetPage(buffer));

	LockBuffer(buffer, mode);
	if (head->generation == id && head->layer == layer && head->run == run)
		return buffer;
	UnlockReleaseBuffer(buffer);

	blf_meta_read(index, meta);
	if (blf_find_generation(meta, id))
		blf_report_damaged_page(index, number);
	return InvalidBuffer;
}
