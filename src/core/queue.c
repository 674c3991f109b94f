/*
 * queue.c
 *	  Holds hashes back, so that they reach a dense table in batches.
 *
 * A large table doesn't fit the CPU's caches, but the misses of a batch overlap.
 *
 * In a still larger table each key misses the TLB too, which no prefetch hides.
 * There the hashes go from the queue into "bins", by their top bits.  Blocks follow
 * hash order, so a bin's hashes share a stretch of the table, and pay for its pages
 * once.
 */
#include "core/queue.h"

/* The bins take this share of the table's size. */
#define TABLE_BYTES_PER_BYTE 16

/* A table that no cache holds is read from memory each time the bins fill, so it gets more. */
#define UNCACHED_TABLE_BYTES ((uint64_t) 24 * 1024 * 1024)
#define UNCACHED_TABLE_BYTES_PER_BYTE 5

/* A bin's stretch fits a core's own cache, unless that would take too many bins. */
#define STRETCH_BYTES ((uint64_t) 256 * 1024)
#define MIN_BINS 8
#define MAX_BINS 512

#define HASHES_PER_LINE (BLF_CACHE_LINE / sizeof(uint64_t))

typedef struct BlfBins
{
	size_t count;
	size_t room; /* of each */
	size_t lengths[MAX_BINS];
	uint64_t hashes[];
} BlfBins;

/* NULL if the filter has nothing to gain from them. */
static BlfBins *
create_bins(BlfFilter *filter)
{
	uint64_t table_bytes = blf_layer_bytes(filter, filter->layers);
	size_t count = blf_min(table_bytes / STRETCH_BYTES, MAX_BINS);
	uint64_t bytes =
		table_bytes /
		(table_bytes < UNCACHED_TABLE_BYTES ? TABLE_BYTES_PER_BYTE : UNCACHED_TABLE_BYTES_PER_BYTE);
	size_t lines;
	BlfBins *bins;

	/* A growing filter must fill each layer evenly. */
	if (count < MIN_BINS || filter->shape.expansion > 0)
		return NULL;

	/* An odd number keeps the bins' ends from competing for one set of the cache. */
	lines = bytes / BLF_CACHE_LINE / count | 1;

	/* One line more keeps the last prefetch within bounds. */
	bins = blf_alloc(filter->arena, sizeof(BlfBins) + (count * lines + 1) * BLF_CACHE_LINE);
	*bins = (BlfBins){.count = count, .room = lines * HASHES_PER_LINE};
	return bins;
}

static void
empty_bin(BlfBins *bins, size_t bin, BlfFilter *filter)
{
	size_t length = bins->lengths[bin];

	bins->lengths[bin] = 0;
	blf_add_many(filter, bins->hashes + bin * bins->room, length);
	blf_poll();
}

static void
add_to_bins(BlfBins *bins, BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	const size_t nbins = bins->count;
	const size_t room = bins->room;

	for (size_t i = 0; i < count; i++)
	{
		size_t bin = blf_scale(hashes[i], nbins);
		size_t length = bins->lengths[bin]++;
		uint64_t *slot = bins->hashes + bin * room + length;

		/* The CPU can't follow so many streams by itself. */
		__builtin_prefetch(slot + HASHES_PER_LINE, 1);
		*slot = hashes[i];
		if (length + 1 == room)
			empty_bin(bins, bin, filter);
	}
}

BlfQueue *
blf_queue_create(BlfFilter *filter)
{
	size_t room = blf_queue_room(filter);
	BlfQueue *queue = blf_alloc(filter->arena, sizeof(BlfQueue) + room * sizeof(uint64_t));

	assert(blf_is_dense(filter) && !blf_is_foreign(filter));
	*queue = (BlfQueue){.bins = create_bins(filter), .room = room};
	return queue;
}

void
blf_queue_add_many(BlfQueue *queue, BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	if (queue->bins)
		add_to_bins(queue->bins, filter, hashes, count);
	else
		blf_add_many(filter, hashes, count);
}

void
blf_queue_pass_on(BlfQueue *queue, BlfFilter *filter)
{
	size_t length = queue->length;

	queue->length = 0;
	blf_queue_add_many(queue, filter, queue->hashes, length);
}

void
blf_queue_finish(BlfQueue *queue, BlfFilter *filter)
{
	blf_queue_pass_on(queue, filter);
	if (queue->bins)
	{
		for (size_t bin = 0; bin < queue->bins->count; bin++)
			empty_bin(queue->bins, bin, filter);
		blf_free(queue->bins);
	}
	blf_free(queue);
}
