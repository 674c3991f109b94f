/*
 * meta.c
 *	  The metapage of a filter index, and the pages that it lays out.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/rel.h"

#include "core/hash.h"
#include "core/sizing.h"
#include "index/filter/am.h"
#include "index/filter/meta.h"
#include "index/index.h"
#include "relation/relation.h"

/* Release 1.0.0 would skip a ring, so an index with one has a version that it refuses. */
#define VERSION_WITHOUT_RING 1

static const BlfMetaFormat format = {0xB100F117, 2, sizeof(BlfMeta), offsetof(BlfMeta, checksum)};

BlfShape
blf_generation_shape(const BlfMeta *meta, const BlfGeneration *generation)
{
	return (BlfShape){.kind = BLF_PLAIN,
					  .expansion = BLF_INDEX_EXPANSION,
					  .capacity = generation->capacity,
					  .error_rate = meta->error_rate};
}

void
blf_check_index_capacity(uint64 capacity, double error_rate)
{
	BlfShape shape = blf_generation_shape(&(BlfMeta){.error_rate = error_rate},
										  &(BlfGeneration){.capacity = capacity});
	BlfGeometry geometry = blf_plan_layer(&shape, 0);

	blf_check_capacity(capacity, (double) blf_table_bytes(BLF_PLAIN, &geometry));
}

BlfGeneration *
blf_find_generation(BlfMeta *meta, uint32 id)
{
	return meta->live.id == id ? &meta->live : meta->next.id == id ? &meta->next : NULL;
}

static uint64
checksum_of_notes(const BlfMetaNotes *notes)
{
	return blf_hash_bytes(notes, offsetof(BlfMetaNotes, checksum), 0);
}

void
blf_meta_read(Relation index, BlfMeta *meta)
{
	blf_read_metapage(index, &format, meta, true);
	if (meta->notes.checksum != checksum_of_notes(&meta->notes))
		memset(&meta->notes, 0, sizeof(meta->notes));
}

bool
blf_meta_is_readable(Relation index)
{
	BlfMeta meta;

	return blf_read_metapage(index, &format, &meta, false);
}

static void
write_meta(Relation index, ForkNumber fork, BlfMeta *meta)
{
	BlfMetaFormat written = format;

	if (meta->ring_pages == 0)
		written.version = VERSION_WITHOUT_RING;
	meta->notes.checksum = checksum_of_notes(&meta->notes);
	blf_write_metapage(index, fork, &written, meta);
}

void
blf_meta_begin_change(Relation index, BlfMeta *meta)
{
	blf_lock_layout(index);
	blf_meta_read(index, meta);
}

bool
blf_meta_try_to_begin_change(Relation index, BlfMeta *meta)
{
	if (!blf_try_to_lock_layout(index))
		return false;
	blf_meta_read(index, meta);
	return true;
}

void
blf_meta_end_change(Relation index, BlfMeta *meta)
{
	Assert(meta->live.id != 0 && meta->live.nlayers > 0);
	Assert(meta->next.id == 0 || meta->next.id > meta->live.id);
	write_meta(index, MAIN_FORKNUM, meta);
	blf_unlock_layout(index);
}

/* The end of the claimed pages if they overlap the wanted ones, and otherwise "first". */
static uint64
skip_claim(uint64 first, uint64 count, uint64 first_claimed, uint64 claimed)
{
	uint64 end = first_claimed + claimed;

	return first_claimed < first + count && first < end ? end : first;
}

static uint64
skip_generation(uint64 first, uint64 count, const BlfGeneration *generation,
				const BlfUnfinishedLayer *unfinished)
{
	for (uint32 i = 0; i < generation->nlayers; i++)
	{
		const BlfIndexLayer *layer = &generation->layers[i];

		first = skip_claim(first, count, layer->first_page, blf_index_runs(layer).count);
	}
	return skip_claim(first, count, unfinished->first_page, unfinished->pages);
}

/* The first gap that is large enough, which may reach past the end of the file. */
static uint64
find_free_pages(const BlfMeta *meta, uint64 count)
{
	uint64 first = BLF_METAPAGE + 1 + meta->ring_pages;
	uint64 tried;

	do
	{
		tried = first;
		first = skip_generation(first, count, &meta->live, &meta->notes.live);
		first = skip_generation(first, count, &meta->next, &meta->notes.next);
	} while (first != tried);
	return first;
}

static BlfIndexLayer
plan_next_layer(const BlfMeta *meta, const BlfGeneration *generation)
{
	BlfShape shape = blf_generation_shape(meta, generation);
	BlfGeometry geometry = blf_plan_layer(&shape, generation->nlayers);
	uint64 room = (uint64) blf_layer_room(&shape, generation->nlayers);

	return (BlfIndexLayer){.blocks = geometry.blocks,
						   .closing_fill = blf_bloom_fill(&geometry, room),
						   .hashes = geometry.hashes,
						   .block_log = geometry.block_log};
}

static BlfUnfinishedLayer
set_pages_aside(Relation index, const BlfMeta *meta, uint32 number, uint64 count)
{
	uint64 first = find_free_pages(meta, count);

	if (number == BLF_MAX_INDEX_LAYERS || first + count > MaxBlockNumber)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("index \"%s\" would be too large", RelationGetRelationName(index)),
				errhint("Lower its capacity or raise its error_rate, or partition the table."));
	return (BlfUnfinishedLayer){.first_page = first, .pages = count};
}

static void
grow(Relation index, ForkNumber fork, BlfMeta *meta, BlfGeneration *generation,
	 BlockNumber max_pages)
{
	BlfUnfinishedLayer *unfinished = blf_unfinished_layer(meta, generation);
	BlfIndexLayer layer = plan_next_layer(meta, generation);
	BlockNumber file_pages = RelationGetNumberOfBlocksInFork(index, fork);

	if (unfinished->pages == 0)
		*unfinished =
			set_pages_aside(index, meta, generation->nlayers, blf_index_runs(&layer).count);
	Assert(unfinished->pages == blf_index_runs(&layer).count);

	for (BlockNumber done = 0; done < max_pages && unfinished->written < unfinished->pages; done++)
	{
		BlfRunHead head = {
			.generation = generation->id, .run = unfinished->written, .layer = generation->nlayers};

		/* A writer's few pages must be recorded, or a timeout could undo every attempt. */
		if (max_pages == BLF_ALL_PAGES)
			CHECK_FOR_INTERRUPTS();

		/* The other generation's unfinished layer can lie between the end of the file and ours. */
		if (file_pages < unfinished->first_page)
			blf_write_page(index, fork, file_pages++, &(BlfRunHead){0}, sizeof(head));
		else
			blf_write_page(index, fork, unfinished->first_page + unfinished->written++, &head,
						   sizeof(head));
	}

	if (unfinished->written == unfinished->pages)
	{
		layer.first_page = unfinished->first_page;
		generation->layers[generation->nlayers++] = layer;
		*unfinished = (BlfUnfinishedLayer){0};
	}
}

void
blf_meta_grow(Relation index, BlfMeta *meta, BlfGeneration *generation, BlockNumber max_pages)
{
	grow(index, MAIN_FORKNUM, meta, generation, max_pages);
}

static void
start_generation(Relation index, ForkNumber fork, BlfMeta *meta, BlfGeneration *generation,
				 uint64 keys)
{
	/* Tables grow, so leave room, but not more than a 64-bit hash can serve at this rate. */
	double capacity = fmin(blf_capacity_with_room(keys), ldexp(meta->error_rate, 61));

	Assert(generation->id == 0 && generation->nlayers == 0);
	generation->id = ++meta->last_id;
	generation->capacity = Max(meta->min_capacity, (uint64) capacity);
	grow(index, fork, meta, generation, BLF_ALL_PAGES);
}

void
blf_meta_drop_next(BlfMeta *meta)
{
	memset(&meta->next, 0, sizeof(meta->next));
	meta->notes.next = (BlfUnfinishedLayer){0};
}

void
blf_meta_start_next(Relation index, BlfMeta *meta, uint64 keys, double error_rate)
{
	bool rate_changes = error_rate != meta->error_rate;

	/* The live generation's unfinished layer was planned for the old rate. */
	if (rate_changes)
		meta->notes.live = (BlfUnfinishedLayer){0};

	/* Pages may be reused only when the metapage says that they are free. */
	if (meta->next.id != 0 || rate_changes)
	{
		blf_meta_drop_next(meta);
		write_meta(index, MAIN_FORKNUM, meta);
	}
	meta->error_rate = error_rate;
	start_generation(index, MAIN_FORKNUM, meta, &meta->next, keys);
}

void
blf_meta_create(Relation index, ForkNumber fork, BlfMeta *meta, uint64 keys, int recent_keys)
{
	meta->ring_pages = blf_ring_pages(recent_keys);
	write_meta(index, fork, meta);
	if (recent_keys > 0)
		blf_ring_create(index, fork, recent_keys);
	start_generation(index, fork, meta, &meta->live, keys);
	write_meta(index, fork, meta);
}

Buffer
blf_lock_run(Relation index, BlfMeta *meta, const BlfGeneration *generation, uint32 layer,
			 uint64 run, int mode)
{
	uint32 id = generation->id;
	BlockNumber number = generation->layers[layer].first_page + run;
	Buffer buffer = blf_lock_stamped_page(
		index, number, (BlfRunHead){.generation = id, .layer = layer, .run = run}, mode);

	Assert(layer < generation->nlayers && run < blf_index_runs(&generation->layers[layer]).count);
	if (BufferIsValid(buffer))
		return buffer;
	blf_meta_read(index, meta);
	if (blf_find_generation(meta, id))
		blf_report_damaged_page(index, number);
	return InvalidBuffer;
}
