/*
 * insert.c
 *	  Recording pairs of a key and a range in a skip index.
 */
#include "postgres.h"

#include <math.h>

#include "lib/qunique.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "core/tally.h"
#include "index/skip/skip.h"

/*
 * A layer is sized at so many bits for each pair, which sets 39% of them.  A page is
 * closed a little later, at 20 bits a pair, where 1 range in 15,000 tests true falsely.
 */
#define BITS_PER_PAIR 24
#define CLOSING_FILL 0.45

/* Writing a layer can't be cancelled, so none is larger than this. */
#define MAX_LAYER_PAGES 2048

/*
 * Chosen keys can fill one page of each layer.  So a generation grows only once its pairs
 * need this share of its pages, and until then a full page takes them.
 */
#define MIN_LOAD_TO_GROW 0.5

/* Of each layer. */
#define SAMPLE_PAGES 32

/* Past this, a few pairs more would count as many. */
#define MAX_COUNTED_FILL 0.5

typedef struct Writer
{
	const BlfSkipLoader *loader;
	BlfSegment *segment;
	uint32 generation;
} Writer;

static BlockNumber
clamp_pages(double pages)
{
	return (BlockNumber) Max(1, Min(ceil(pages), MAX_LAYER_PAGES));
}

static double
pages_for(double pairs)
{
	return pairs * BITS_PER_PAIR / 8 / BLF_SKIP_RUN_BYTES;
}

static double
pages_of(const BlfSkipGeneration *generation)
{
	double pages = 0;

	for (uint32 i = 0; i < generation->nlayers; i++)
		pages += generation->layers[i].pages;
	return pages;
}

/* About how many it holds, in a way that no choice of keys can inflate.  0 if it is retired. */
static double
count_pairs(Relation index, BlfSegment *segment, const BlfSkipGeneration *generation)
{
	double pairs = 0;

	for (uint32 number = 0; number < generation->nlayers; number++)
	{
		uint32 pages = generation->layers[number].pages;
		uint32 strata = Min(pages, SAMPLE_PAGES);
		double fill = 0;

		for (uint32 i = 0; i < strata; i++)
		{
			Buffer buffer =
				blf_lock_skip_page(index, segment, generation, number,
								   (uint32) blf_draw_run(pages, i, strata), BUFFER_LOCK_SHARE);

			if (!BufferIsValid(buffer))
				return 0;
			fill += blf_run_head(BufferGetPage(buffer))->used / (BLF_SKIP_RUN_BYTES * 8.0) / strata;
			UnlockReleaseBuffer(buffer);
		}
		pairs += pages * blf_shifting_pairs(BLF_SKIP_RUN_BYTES, Min(fill, MAX_COUNTED_FILL));
	}
	return pairs;
}

/* A generation without layers always has. */
static bool
has_earned_a_layer(Relation index, BlfSegment *segment, const BlfSkipGeneration *generation,
				   size_t waiting)
{
	double needed = MIN_LOAD_TO_GROW * pages_of(generation);

	return pages_for(count_pairs(index, segment, generation) + (double) waiting) >= needed;
}

/* A rebuild's generation will hold no more than the live one, and a new segment is like the last.
 */
static double
expected_pairs(Relation index, const BlfSegment *segment)
{
	BlfSegment example = *segment;

	if (example.live.nlayers == 0 &&
		(segment->number == 0 || !blf_read_segment(index, segment->number - 1, &example)))
		return 0;
	return count_pairs(index, &example, &example.live);
}

/* Enough for the part of the segment that the table has yet to reach, but most tables are small. */
static double
pages_to_grow_by(Relation index, const BlfSegment *segment, const BlfSkipGeneration *generation)
{
	double reached = (double) blf_table_pages(index) / BLF_SEGMENT_PAGES - segment->number;

	return pages_of(generation) * Max(0.5, Min(1.1 * (1 - reached) / Max(reached, 0.01), 3));
}

/* Returns whether the layer is one that this call sized for the batch. */
static bool
grow(const BlfSkipLoader *loader, BlfSegment *segment, uint32 id, uint32 number, size_t pairs)
{
	Relation index = loader->index;
	BlfSkipGeneration *generation;
	bool is_ours;

	blf_begin_segment_change(index, segment->number, segment);
	generation = blf_find_skip_generation(segment, id);
	is_ours = generation && generation->nlayers == number;
	if (is_ours)
	{
		double pages = pages_for((double) pairs);

		if (number > 0)
			pages = Max(pages, pages_to_grow_by(index, segment, generation));
		else if (!loader->sizes_exactly)
			pages = Max(pages, pages_for(expected_pairs(index, segment)));
		blf_add_skip_layer(index, generation, clamp_pages(pages));
		is_ours = pages <= MAX_LAYER_PAGES;
	}
	blf_end_segment_change(index, segment);
	return is_ours;
}

static int
change_page(void *state, uint32 number, BlfBatch *batch, size_t start)
{
	const Writer *writer = state;
	Relation index = writer->loader->index;
	const BlfSkipGeneration *generation =
		blf_find_skip_generation(writer->segment, writer->generation);
	const BlfExtent *layer = &generation->layers[number];
	const uint64 *pairs = batch->hashes + start;
	uint32 run = blf_run_of_key(layer, pairs[0]);
	size_t count = 1;
	Buffer buffer;
	BlfRunHead *head;
	BlfRunHead before;
	uint8 *table;
	BlfChanges changes;

	while (start + count < batch->count && blf_run_of_key(layer, pairs[count]) == run)
		count++;
	buffer =
		blf_lock_skip_page(index, writer->segment, generation, number, run, BUFFER_LOCK_EXCLUSIVE);
	if (!BufferIsValid(buffer))
		return BLF_RETIRED;

	table = blf_run_cells(BufferGetPage(buffer));
	head = blf_run_head(BufferGetPage(buffer));
	before = *head;
	blf_start_changes(&changes, BLF_SKIP_RUN_BYTES, 1);
	START_CRIT_SECTION();
	for (size_t i = 0; i < count; i++)
	{
		uint16 offsets[BLF_SHIFTING_HASHES];

		if (!batch->may_overfill || !blf_changes_cover_run(&changes))
		{
			int missing = blf_shifting_missing(table, BLF_SKIP_RUN_BYTES, pairs[i], offsets);

			if (missing > 0 && !batch->may_overfill &&
				head->used >= CLOSING_FILL * BLF_SKIP_RUN_BYTES * 8)
			{
				head->closed = true;
				batch->overflow[batch->overflowed++] = pairs[i];
				continue;
			}
			while (missing > 0)
				blf_note_change(&changes, offsets[--missing]);
		}
		head->used += blf_shifting_add(table, BLF_SKIP_RUN_BYTES, pairs[i]);
	}
	if (head->used != before.used || head->closed != before.closed)
		blf_log_run(index, buffer, &changes);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
	return (int) count;
}

static int
reach_layer(void *state, uint32 number, BlfBatch *batch)
{
	const Writer *writer = state;
	const BlfSkipLoader *loader = writer->loader;
	const BlfSkipGeneration *generation =
		blf_find_skip_generation(writer->segment, writer->generation);

	/* Repeated keys fill pages unevenly, which is not worth a second layer in a build. */
	if (generation && generation->nlayers == number &&
		has_earned_a_layer(loader->index, writer->segment, generation, batch->count))
		batch->may_overfill =
			grow(loader, writer->segment, writer->generation, number, batch->count) &&
			loader->sizes_exactly;
	batch->may_overfill |= number == BLF_MAX_SKIP_LAYERS - 1;

	/*
	 * Overflowing pairs keep their order, and never overtake those still to be read.  So
	 * they need no second array, and the loader's stays whole for another generation.
	 */
	if (number > 0)
		batch->overflow = batch->hashes;
	generation = blf_find_skip_generation(writer->segment, writer->generation);
	return generation ? (int) generation->nlayers : BLF_RETIRED;
}

static int
compare_pairs(const void *a, const void *b)
{
	return *(const uint64 *) a != *(const uint64 *) b;
}

void
blf_skip_flush(BlfSkipLoader *loader)
{
	BlfHashList *pairs = &loader->pairs;
	BlfBatch batch = {pairs->items};
	BlfSegment segment;
	uint32 next;

	if (pairs->count == 0)
		return;
	batch.overflow = palloc(pairs->count * sizeof(uint64));
	blf_sort(pairs->items, batch.overflow, pairs->count);
	batch.count = qunique(pairs->items, pairs->count, sizeof(uint64), compare_pairs);

	/* The rows are in the heap by now, so a rebuild that we don't see here will find them. */
	if (!blf_read_segment(loader->index, loader->segment, &segment))
	{
		blf_begin_segment_change(loader->index, loader->segment, &segment);
		blf_end_segment_change(loader->index, &segment);
	}
	next = loader->generation != 0 ? loader->generation : segment.next.id;
	if (loader->generation == 0)
		blf_write_batch(batch, reach_layer, change_page,
						&(Writer){loader, &segment, segment.live.id});
	if (next != 0)
		blf_write_batch(batch, reach_layer, change_page, &(Writer){loader, &segment, next});

	pairs->count = 0;
	pfree(batch.overflow);
}

static void
take_hash(uint64 hash, void *state)
{
	BlfSkipLoader *loader = state;

	if (loader->pairs.count == loader->pairs.limit)
		blf_skip_flush(loader);
	blf_append_hash(&loader->pairs, blf_pair(hash, loader->range));
}

void
blf_skip_load_row(Relation index, ItemPointer row, Datum *values, bool *isnull, bool is_alive,
				  void *state)
{
	BlfSkipLoader *loader = state;
	BlockNumber page = ItemPointerGetBlockNumber(row);

	if (page / BLF_SEGMENT_PAGES != loader->segment)
		blf_skip_flush(loader);
	loader->segment = page / BLF_SEGMENT_PAGES;
	loader->range = blf_range_of_page(page);
	loader->rows++;
	blf_skip_hash_row(loader->keys, values, isnull, take_hash, loader);
}

BlfSkipLoader *
blf_make_skip_loader(Relation index, bool sizes_exactly, int memory_kb)
{
	BlfSkipLoader *loader = palloc(sizeof(BlfSkipLoader));

	*loader = (BlfSkipLoader){.index = index,
							  .keys = blf_skip_keys(index),
							  .sizes_exactly = sizes_exactly,
							  .pairs = blf_make_hash_list(blf_batch_limit(memory_kb))};
	return loader;
}
