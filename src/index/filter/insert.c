/*
 * insert.c
 *	  Setting keys' bits in a generation.
 *
 * A writer locks one page at a time, and only while it changes that page.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "core/bloom.h"
#include "core/tally.h"
#include "index/filter/part.h"
#include "index/page.h"

/*
 * A layer can be gigabytes, so each row that needs the next one writes only this
 * many of its pages.  Until the last is written those rows stay in the full layer,
 * where they come to less than one key for each page.
 */
#define PAGES_PER_ROW 8

/*
 * Chosen keys can fill one page of each layer.  So a generation grows only once it has this
 * share of the bits that its pages close at, and until then a full page takes the keys.
 * Keys that fall at random are far past it when the first page closes.
 */
#define MIN_LOAD_TO_GROW 0.25
#define SAMPLE_PAGES 64

/* Hashes in ascending order, and room for as many that overflow into the next layer. */
typedef struct Batch
{
	uint64 *hashes;
	size_t count;
	uint64 *overflow;
	size_t overflowed;
	bool may_overfill; /* full pages take the keys, for want of a next layer */
} Batch;

/* Takes hashes that all fall on this page, which is locked. */
static void
change_page(Relation index, Buffer buffer, const BlfIndexLayer *layer, const uint64 *hashes,
			size_t count, Batch *batch)
{
	Page page = BufferGetPage(buffer);
	BlfRunHead *head = blf_run_head(page);
	const BlfRunHead before = *head;
	BlfRuns runs = blf_index_runs(layer);
	uint64 full = blf_run_cells_at(&runs, head->run, layer->closing_fill);
	size_t stride = blf_spreading_stride(count);
	BlfChanges changes;

	blf_start_changes(&changes, blf_run_bytes(&runs, head->run), blf_block_bytes(&runs.geometry));
	Assert(blf_run_of(&runs, hashes[0]) == head->run &&
		   blf_run_of(&runs, hashes[count - 1]) == head->run);
	START_CRIT_SECTION();
	for (size_t i = 0, at = 0; i < count; i++, at = (at + stride) % count)
	{
		size_t offset = blf_offset_in_run(&runs, hashes[at]);
		uint8 *block = blf_run_cells(page) + offset;

		if (blf_block_count(&runs.geometry, block, hashes[at]) > 0)
			continue;
		if (head->used >= full && !batch->may_overfill)
		{
			head->closed = true;
			batch->overflow[batch->overflowed++] = hashes[at];
			continue;
		}
		head->used += blf_block_add(&runs.geometry, block, hashes[at], 1);
		blf_note_change(&changes, offset);
	}

	if (head->used != before.used || head->closed != before.closed)
		blf_log_run(index, buffer, &changes);
	END_CRIT_SECTION();
}

/* Returns false if the generation has been retired. */
static bool
change_layer(Relation index, BlfMeta *meta, const BlfGeneration *generation, uint32 number,
			 Batch *batch)
{
	BlfRuns runs = blf_index_runs(&generation->layers[number]);

	for (size_t start = 0, end = 1; start < batch->count; start = end++)
	{
		uint64 run = blf_run_of(&runs, batch->hashes[start]);
		Buffer buffer;

		CHECK_FOR_INTERRUPTS();
		while (end < batch->count && blf_run_of(&runs, batch->hashes[end]) == run)
			end++;
		buffer = blf_lock_run(index, meta, generation, number, run, BUFFER_LOCK_EXCLUSIVE);
		if (!BufferIsValid(buffer))
			return false;
		change_page(index, buffer, &generation->layers[number], batch->hashes + start, end - start,
					batch);
		UnlockReleaseBuffer(buffer);
	}
	return true;
}

/* Returns false too if the generation has been retired. */
static bool
has_earned_a_layer(Relation index, BlfMeta *meta, const BlfGeneration *generation)
{
	uint64 pages = 0;
	double used = 0;
	double full = 0;

	for (uint32 number = 0; number < generation->nlayers; number++)
		pages += blf_index_runs(&generation->layers[number]).count;

	for (uint64 i = 0, strata = Min(pages, SAMPLE_PAGES); i < strata; i++)
	{
		uint64 run = blf_draw_run(pages, i, strata);
		uint32 number = 0;
		BlfRuns runs = blf_index_runs(generation->layers);
		Buffer buffer;

		while (run >= runs.count)
		{
			run -= runs.count;
			runs = blf_index_runs(&generation->layers[++number]);
		}
		buffer = blf_lock_run(index, meta, generation, number, run, BUFFER_LOCK_SHARE);
		if (!BufferIsValid(buffer))
			return false;
		used += blf_run_head(BufferGetPage(buffer))->used;
		UnlockReleaseBuffer(buffer);
		full += (double) blf_run_cells_at(&runs, run, generation->layers[number].closing_fill);
	}
	return used >= MIN_LOAD_TO_GROW * full;
}

/* Works on a layer that the generation lacks.  A writer leaves that to whoever is at it. */
static void
grow(Relation index, BlfMeta *meta, uint32 id, uint32 number, BlockNumber max_pages)
{
	BlfGeneration *generation;

	if (max_pages == BLF_ALL_PAGES)
		blf_meta_begin_change(index, meta);
	else if (!blf_meta_try_to_begin_change(index, meta))
		return;
	generation = blf_find_generation(meta, id);
	if (generation && generation->nlayers == number)
		blf_meta_grow(index, meta, generation, max_pages);
	blf_meta_end_change(index, meta);
}

/* am/README.md says why giving up on a retired generation loses nothing. */
static void
insert_batch(Relation index, BlfMeta *meta, uint32 id, Batch batch, BlockNumber max_pages)
{
	for (uint32 number = 0; batch.count > 0; number++)
	{
		const BlfGeneration *generation = blf_find_generation(meta, id);

		if (generation && generation->nlayers == number)
		{
			if (blf_unfinished_layer(meta, generation)->pages > 0 ||
				has_earned_a_layer(index, meta, generation))
				grow(index, meta, id, number, max_pages);
			generation = blf_find_generation(meta, id);
		}
		if (!generation)
			return;

		Assert(generation->nlayers > 0 && generation->nlayers >= number);
		batch.may_overfill = generation->nlayers == number;
		blf_sort(batch.hashes, batch.overflow, batch.count);
		if (!change_layer(index, meta, generation, Min(number, generation->nlayers - 1), &batch))
			return;
		batch = (Batch){batch.overflow, batch.overflowed, batch.hashes};
	}
}

void
blf_insert_hash(Relation index, BlfMeta *meta, uint32 generation, uint64 hash)
{
	uint64 spare;

	insert_batch(index, meta, generation, (Batch){&hash, 1, &spare}, PAGES_PER_ROW);
}

BlfLoader
blf_start_loading(Relation index, uint32 generation, int memory_kb)
{
	const size_t room = 1024;
	size_t bytes = Min((size_t) memory_kb * 1024 / 2, MaxAllocSize);

	return (BlfLoader){.index = index,
					   .generation = generation,
					   .hashes = palloc(room * sizeof(uint64)),
					   .room = room,
					   .limit = Max(room, bytes / sizeof(uint64))};
}

static void
flush(BlfLoader *loader)
{
	uint64 *spare = palloc(loader->count * sizeof(uint64));
	BlfMeta meta;

	blf_meta_read(loader->index, &meta);
	insert_batch(loader->index, &meta, loader->generation,
				 (Batch){loader->hashes, loader->count, spare}, BLF_ALL_PAGES);
	loader->count = 0;
	pfree(spare);
}

void
blf_load_hash(BlfLoader *loader, uint64 hash)
{
	if (loader->count == loader->limit)
		flush(loader);
	else if (loader->count == loader->room)
	{
		loader->room = Min(2 * loader->room, loader->limit);
		loader->hashes = repalloc(loader->hashes, loader->room * sizeof(uint64));
	}
	loader->hashes[loader->count++] = hash;
}

void
blf_finish_loading(BlfLoader *loader)
{
	flush(loader);
	pfree(loader->hashes);
}
