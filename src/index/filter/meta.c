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
#include "relation/relation.h"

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
	meta->notes.checksum = checksum_of_notes(&meta->notes);
	blf_write_metapage(index, fork, &format, meta);
}

void
blf_meta_begin_change(Relation index, BlfMeta *meta)
{
	blf_lock_layout(index);
	blf_meta_read(index, meta);
}

void
blf_meta_end_change(Relation index, BlfMeta *meta)
{
	Assert(meta->live.id != 0 && meta->live.nlayers > 0);
	Assert(meta->next.id == 0 || meta->next.id > meta->live.id);
	write_meta(index, MAIN_FORKNUM, meta);
	blf_unlock_layout(index);
}

/* Returns how many claims it has added. */
static size_t
list_claims(BlfExtent *claims, const BlfGeneration *generation,
			const BlfUnfinishedLayer *unfinished)
{
	for (uint32 i = 0; i < generation->nlayers; i++)
		claims[i] = (BlfExtent){generation->layers[i].first_page,
								blf_index_runs(&generation->layers[i]).count};
	claims[generation->nlayers] = (BlfExtent){unfinished->first_page, unfinished->pages};
	return generation->nlayers + 1;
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
	BlfExtent claims[1 + 2 * (BLF_MAX_INDEX_LAYERS + 1)] = {{BLF_METAPAGE + 1, meta->ring_pages}};
	size_t nclaims = 1;
	uint64 first;

	nclaims += list_claims(claims + nclaims, &meta->live, &meta->notes.live);
	nclaims += list_claims(claims + nclaims, &meta->next, &meta->notes.next);
	first = blf_find_free_pages(claims, nclaims, count);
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
blf_meta_grow(Relation index, BlfMeta *meta, uint32 id, uint32 layer, BlockNumber max_pages)
{
	BlfGeneration *generation;

	if (max_pages == BLF_ALL_PAGES)
		blf_lock_layout(index);
	else if (!blf_try_to_lock_layout(index))
		return;
	blf_meta_read(index, meta);
	generation = blf_find_generation(meta, id);
	if (generation && generation->nlayers == layer)
		grow(index, MAIN_FORKNUM, meta, generation, max_pages);
	blf_meta_end_change(index, meta);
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
