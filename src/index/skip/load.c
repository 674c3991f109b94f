/*
 * load.c
 *	  Recording pairs of a key and a range in the segments of a skip index.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/rel.h"

#include "index/skip/skip.h"

/*
 * A layer is sized at so many bits for each pair, which sets 39% of them.  A page is
 * closed a little later, at 20 bits a pair, where 1 range in 15,000 tests true falsely.
 */
#define BITS_PER_PAIR 24
#define CLOSING_FILL 0.45

/*
 * Chosen keys can fill one page of each layer.  So a generation grows only once its pairs
 * need this share of its pages, and until then a full page takes them.
 */
#define MIN_LOAD_TO_GROW 0.5

/* The common parts of values fill some pages long before the others, in any layer. */
#define MIN_SPLIT_LOAD_TO_GROW 1.1

/* Of each layer. */
#define SAMPLE_PAGES 32

/* Past this, a few pairs more would count as many. */
#define MAX_COUNTED_FILL 0.5

/* A build puts up with so much more than a layer was sized for, before it adds another. */
#define MAX_OVERLOAD 1.15

/* A build that has read less of a segment than this doesn't expect the rest to be alike. */
#define MIN_SHARE_READ 0.0625

/* Slots for recent keys: for those of a range of text, and for a value that repeats itself. */
#define RECENT_IN_RANGE 32768
#define RECENT_IN_ROW 512

typedef struct Writer
{
	const BlfSkipLoader *loader;
	BlfSegment *segment;
	uint32 generation;
	double share_read; /* of the segment, if more of a scan's pairs are to come; otherwise 1 */
} Writer;

static BlockNumber
clamp_pages(double pages)
{
	return (BlockNumber) Max(1, Min(ceil(pages), BLF_MAX_LAYER_PAGES));
}

static double
pages_for(double pairs)
{
	return pairs * BITS_PER_PAIR / 8 / BLF_SKIP_RUN_BYTES;
}

/* About how many it holds, in a way that no choice of keys can inflate.  0 if it is retired. */
static double
count_layer(Relation index, BlfSegment *segment, const BlfSkipGeneration *generation, uint32 number)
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
	return pages * blf_shifting_pairs(BLF_SKIP_RUN_BYTES, Min(fill, MAX_COUNTED_FILL));
}

static double
count_pairs(Relation index, BlfSegment *segment, const BlfSkipGeneration *generation)
{
	uint32 id = generation->id;
	double pairs = 0;

	for (uint32 number = 0; number < generation->nlayers && generation->id == id; number++)
		pairs += count_layer(index, segment, generation, number);
	return generation->id == id ? pairs : 0;
}

/* A generation without layers always has. */
static bool
has_earned_a_layer(const BlfSkipLoader *loader, BlfSegment *segment,
				   const BlfSkipGeneration *generation, double waiting)
{
	double load = loader->split_columns != 0 ? MIN_SPLIT_LOAD_TO_GROW : MIN_LOAD_TO_GROW;
	double needed = load * blf_generation_pages(generation);

	return pages_for(count_pairs(loader->index, segment, generation) + waiting) >= needed;
}

/* A rebuild will hold no more than the live generation, and a new segment is like the last. */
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

	return blf_generation_pages(generation) *
		   Max(0.5, Min(1.1 * (1 - reached) / Max(reached, 0.01), 3));
}

static void
grow(const Writer *writer, uint32 number, double pairs)
{
	Relation index = writer->loader->index;
	BlfSegment *segment = writer->segment;
	BlfSkipGeneration *generation;

	blf_begin_segment_change(index, segment->number, segment);
	generation = blf_find_skip_generation(segment, writer->generation);
	if (generation && generation->nlayers == number)
	{
		double pages = pages_for(pairs);

		if (number > 0)
			pages = Max(pages, pages_to_grow_by(index, segment, generation));
		else if (writer->loader->source != BLF_LOAD_FROM_TABLE ||
				 (writer->share_read < 1 && generation == &segment->next))
			pages = Max(pages, pages_for(expected_pairs(index, segment)));
		else
			pages /= Max(writer->share_read, MIN_SHARE_READ);
		blf_add_skip_layer(index, generation, clamp_pages(pages));
	}
	blf_end_segment_change(index, segment);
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
	bool is_split = writer->loader->split_columns != 0;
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
		int hashes = blf_hashes_of_key(is_split, pairs[i]);
		uint16 offsets[BLF_SHIFTING_HASHES];

		if (!batch->may_overfill || !blf_changes_cover_run(&changes))
		{
			int missing =
				blf_shifting_missing(table, BLF_SKIP_RUN_BYTES, pairs[i], hashes, offsets);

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
		head->used += blf_shifting_add(table, BLF_SKIP_RUN_BYTES, pairs[i], hashes);
	}
	if (head->used != before.used || head->closed != before.closed)
		blf_log_run(index, buffer, &changes);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
	return (int) count;
}

static bool
has_room(const Writer *writer, uint32 number, double pairs)
{
	const BlfSkipGeneration *generation =
		blf_find_skip_generation(writer->segment, writer->generation);

	if (!generation || number >= generation->nlayers)
		return false;
	pairs += count_layer(writer->loader->index, writer->segment, generation, number);
	return pages_for(pairs) <= MAX_OVERLOAD * generation->layers[number].pages;
}

static int
reach_layer(void *state, uint32 number, BlfBatch *batch)
{
	const Writer *writer = state;
	const BlfSkipLoader *loader = writer->loader;
	const BlfSkipGeneration *generation =
		blf_find_skip_generation(writer->segment, writer->generation);
	bool is_scan = loader->source == BLF_LOAD_FROM_TABLE;

	if (generation && (generation->nlayers == number || is_scan))
	{
		double pairs = blf_weigh_pairs(loader->split_columns != 0, batch->hashes, batch->count);

		if (generation->nlayers == number &&
			has_earned_a_layer(loader, writer->segment, generation, pairs))
			grow(writer, number, pairs);

		/* Repeated keys fill pages unevenly, which is not worth a second layer in a build. */
		batch->may_overfill = is_scan && has_room(writer, number, pairs);
	}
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

static void
write_pairs(BlfSkipLoader *loader, double share_read)
{
	BlfHashList *pairs = &loader->pairs;
	BlfBatch batch = {pairs->items};
	BlfSegment segment;
	uint32 next;

	if (pairs->count == 0)
		return;
	batch.count = blf_sort_distinct(pairs->items, pairs->count);
	batch.overflow = palloc(batch.count * sizeof(uint64));

	/* The rows are in the heap by now, so a rebuild that we don't see here will find them. */
	blf_reach_segment(loader->index, loader->segment, &segment);
	next = loader->generation != 0 ? loader->generation : segment.next.id;
	if (loader->generation == 0)
		blf_write_batch(batch, reach_layer, change_page,
						&(Writer){loader, &segment, segment.live.id, share_read});
	if (next != 0)
		blf_write_batch(batch, reach_layer, change_page,
						&(Writer){loader, &segment, next, share_read});

	pairs->count = 0;
	pfree(batch.overflow);
}

void
blf_skip_flush(BlfSkipLoader *loader)
{
	write_pairs(loader, 1);
}

/* The range that is being read counts as read. */
static double
share_read(const BlfSkipLoader *loader)
{
	double pages =
		(double) blf_table_pages(loader->index) - (double) loader->segment * BLF_SEGMENT_PAGES;

	return Min(1, (loader->range + 1.0) * BLF_RANGE_PAGES / Max(1, Min(pages, BLF_SEGMENT_PAGES)));
}

void
blf_skip_load_key(uint64 key, void *state)
{
	BlfSkipLoader *loader = state;

	if (blf_is_short_key(key) && blf_is_repeated(loader, key))
		return;
	if (loader->pairs.count == loader->pairs.limit)
		write_pairs(loader, share_read(loader));
	blf_append_hash(&loader->pairs, blf_pair(key, loader->range));
}

void
blf_skip_move_to(BlfSkipLoader *loader, BlockNumber page)
{
	uint32 segment = page / BLF_SEGMENT_PAGES;
	uint32 range = blf_range_of_page(page);

	if (segment != loader->segment)
		blf_skip_flush(loader);

	/* A writer's earlier row may have been given up, and a rebuild may have left its keys out. */
	if (segment != loader->segment || range != loader->range ||
		loader->source == BLF_LOAD_FROM_WRITER)
		memset(loader->recent, 0, loader->nrecent * sizeof(uint32));
	loader->segment = segment;
	loader->range = range;
}

void
blf_skip_load_row(Relation index, ItemPointer row, Datum *values, bool *isnull, bool is_alive,
				  void *state)
{
	BlfSkipLoader *loader = state;

	blf_skip_move_to(loader, ItemPointerGetBlockNumber(row));
	loader->rows++;
	blf_extract_row_keys(loader->keys, values, isnull, blf_skip_load_key, loader);
}

BlfSkipLoader *
blf_make_skip_loader(Relation index, BlfSplitColumns split_columns, BlfLoadSource source,
					 size_t limit)
{
	BlfSkipLoader *loader = palloc(sizeof(BlfSkipLoader));

	*loader = (BlfSkipLoader){.index = index,
							  .split_columns = split_columns,
							  .source = source,
							  .pairs = blf_make_hash_list(limit)};
	if (source != BLF_LOAD_FROM_INBOX)
		loader->keys = blf_skip_keys(index, split_columns);
	if (split_columns != 0)
		loader->nrecent = source == BLF_LOAD_FROM_WRITER ? RECENT_IN_ROW : RECENT_IN_RANGE;
	loader->recent = palloc0(loader->nrecent * sizeof(uint32));
	return loader;
}
