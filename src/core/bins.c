/*
 * bins.c
 *	  Holds hashes back, and adds them to a large table one stretch at a time.
 *
 * In a large table each key misses the TLB as well as the caches, which no
 * prefetch hides.  Blocks follow hash order, so hashes with the same top bits
 * share a stretch of the table, and a bin of them pays for its pages once.
 */
#include "core/bins.h"

/* The bins take this share of the table's size. */
#define TABLE_BYTES_PER_BYTE 16

/* A bin's stretch fits a core's own cache, unless that would take too many bins. */
#define STRETCH_BYTES ((uint64_t) 256 * 1024)
#define MIN_BINS 8
#define MAX_BINS 512

#define HASHES_PER_LINE (BLF_CACHE_LINE / sizeof(uint64_t))

struct BlfBins
{
	size_t count;
	size_t room; /* of each */
	size_t lengths[MAX_BINS];
	uint64_t hashes[];
};

BlfBins *
blf_bins_create(BlfFilter *filter)
{
	uint64_t table_bytes = blf_layer_bytes(filter, filter->layers);
	size_t count = blf_min(table_bytes / STRETCH_BYTES, MAX_BINS);
	size_t lines;
	BlfBins *bins;

	/* A growing filter must fill each layer evenly. */
	if (count < MIN_BINS || filter->shape.expansion > 0)
		return NULL;

	/* An odd number keeps the bins' ends from competing for one set of the cache. */
	lines = table_bytes / TABLE_BYTES_PER_BYTE / BLF_CACHE_LINE / count | 1;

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

void
blf_bins_add(BlfBins *bins, BlfFilter *filter, const uint64_t *hashes, size_t count)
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

void
blf_bins_finish(BlfBins *bins, BlfFilter *filter)
{
	for (size_t bin = 0; bin < bins->count; bin++)
		empty_bin(bins, bin, filter);
	blf_free(bins);
}
