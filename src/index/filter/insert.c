/*
 * insert.c
 *	  Setting keys' bits in a generation.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "core/bloom.h"
#include "core/tally.h"
#include "index/filter/filter.h"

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

typedef struct Writer
{
	Relation index;
	BlfMeta *meta;
	uint32 generation;
	BlockNumber max_pages; /* of a new layer, to write at a time */
} Writer;

static int
change_page(void *state, uint32 number, BlfBatch *batch, size_t start)
{
	const Writer *writer = state;
	const BlfGeneration *generation = blf_find_generation(writer->meta, writer->generation);
	const uint64 *hashes = batch->hashes + start;
	BlfRuns runs = blf_index_runs(&generation->layers[number]);
	uint64 run = blf_run_of(&runs, hashes[0]);
	uint64 full = blf_run_cells_at(&runs, run, generation->layers[number].closing_fill);
	size_t count = 1;
	size_t stride;
	Buffer buffer;
	BlfRunHead *head;
	BlfRunHead before;
	BlfChanges changes;

	while (start + count < batch->count && blf_run_of(&runs, hashes[count]) == run)
		count++;
	stride = blf_spreading_stride(count);
	buffer =
		blf_lock_run(writer->index, writer->meta, generation, number, run, BUFFER_LOCK_EXCLUSIVE);
	if (!BufferIsValid(buffer))
		return BLF_RETIRED;

	head = blf_run_head(BufferGetPage(buffer));
	before = *head;
	blf_start_changes(&changes, blf_run_bytes(&runs, run), blf_block_bytes(&runs.geometry));
	Assert(blf_run_of(&runs, hashes[0]) == head->run &&
		   blf_run_of(&runs, hashes[count - 1]) == head->run);
	START_CRIT_SECTION();
	for (size_t i = 0, at = 0; i < count; i++, at = (at + stride) % count)
	{
		size_t offset = blf_offset_in_run(&runs, hashes[at]);
		uint8 *block = blf_run_cells(BufferGetPage(buffer)) + offset;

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
		blf_log_run(writer->index, buffer, &changes);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
	return (int) count;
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

static int
reach_layer(void *state, uint32 number, BlfBatch *batch)
{
	const Writer *writer = state;
	const BlfGeneration *generation = blf_find_generation(writer->meta, writer->generation);

	if (generation && generation->nlayers == number &&
		(blf_unfinished_layer(writer->meta, generation)->pages > 0 ||
		 has_earned_a_layer(writer->index, writer->meta, generation)))
		blf_meta_grow(writer->index, writer->meta, writer->generation, number, writer->max_pages);

	blf_sort(batch->hashes, batch->overflow, batch->count);
	generation = blf_find_generation(writer->meta, writer->generation);
	return generation ? (int) generation->nlayers : BLF_RETIRED;
}

void
blf_insert_hash(Relation index, BlfMeta *meta, uint32 generation, uint64 hash)
{
	uint64 spare;

	blf_write_batch((BlfBatch){&hash, 1, &spare}, reach_layer, change_page,
					&(Writer){index, meta, generation, PAGES_PER_ROW});
}

static void
flush(BlfLoader *loader)
{
	uint64 *spare = palloc(loader->hashes.count * sizeof(uint64));
	BlfMeta meta;

	blf_meta_read(loader->index, &meta);
	blf_write_batch((BlfBatch){loader->hashes.items, loader->hashes.count, spare}, reach_layer,
					change_page,
					&(Writer){loader->index, &meta, loader->generation, BLF_ALL_PAGES});
	loader->hashes.count = 0;
	pfree(spare);
}

BlfLoader
blf_start_loading(Relation index, uint32 generation, int memory_kb)
{
	return (BlfLoader){index, generation, blf_make_hash_list(blf_batch_limit(memory_kb))};
}

void
blf_load_hash(BlfLoader *loader, uint64 hash)
{
	if (loader->hashes.count == loader->hashes.limit)
		flush(loader);
	blf_append_hash(&loader->hashes, hash);
}

void
blf_finish_loading(BlfLoader *loader)
{
	flush(loader);
	pfree(loader->hashes.items);
}
