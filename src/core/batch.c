/*
 * batch.c
 *	  Hashes, adds and probes many keys at once, by the fastest loop that the CPU has.
 *
 * The loops here are portable, and are the reference for those of vector.c.
 */
#include "core/batch.h"
#include "core/hash.h"
#include "core/host.h"
#include "core/vector.h"

#define KEYS_PER_POLL 8192

/* So many of a piece's keys show whether most are present. */
#define SAMPLE_KEYS 8

void
blf_hash_integers(const int64_t *values, size_t count, uint64_t seed, uint64_t *hashes)
{
	size_t done = 0;

#ifdef BLF_VECTOR_CODE
	if (blf_uses_vectors())
		done = blf_vector_hash_integers(values, count, seed, hashes);
#endif
	for (; done < count; done++)
		hashes[done] = blf_hash_integer(values[done], seed);
}

static bool
has_bloom_tables(const BlfFilter *filter)
{
	return blf_is_dense(filter) && filter->layers->cells && filter->shape.kind != BLF_CUCKOO &&
		   !blf_is_foreign(filter);
}

BLF_SPECIALIZED void
prefetch_key(const BlfGeometry *geometry, const uint8_t *cells, uint64_t hash)
{
	blf_block_prefetch(geometry, cells + blf_block_offset(geometry, hash), hash);
}

/* Adds the keys and returns how many cells were empty before, or else looks them up. */
BLF_SPECIALIZED uint64_t
visit_blocks(int bits, BlfGeometry geometry, uint8_t *cells, const uint64_t *hashes, size_t count,
			 bool adding, bool *found)
{
	uint64_t newly_used = 0;
	size_t ahead;

	geometry.cell_bits = bits;
	ahead = blf_block_bytes(&geometry) == BLF_CACHE_LINE ? BLF_LINES_AHEAD : BLF_LINES_AHEAD / 2;
	for (size_t i = 0; i < blf_min(count, ahead); i++)
		prefetch_key(&geometry, cells, hashes[i]);
	for (size_t i = 0; i < count; i++)
	{
		uint8_t *block = cells + blf_block_offset(&geometry, hashes[i]);

		if (i + ahead < count)
			prefetch_key(&geometry, cells, hashes[i + ahead]);
		if (adding)
			newly_used += blf_block_add(&geometry, block, hashes[i], 1);
		else
			found[i] = blf_block_count(&geometry, block, hashes[i]);
	}
	return newly_used;
}

BLF_SPECIALIZED uint64_t
visit_layer(const BlfLayer *layer, const uint64_t *hashes, size_t count, bool adding, bool *found)
{
	BlfGeometry geometry = layer->geometry;

	if (blf_geometry_is_default(&geometry, 1))
		return visit_blocks(1, blf_default_geometry(geometry.blocks, 1), layer->cells, hashes,
							count, adding, found);
	if (blf_geometry_is_default(&geometry, BLF_DEFAULT_COUNTER_BITS))
		return visit_blocks(BLF_DEFAULT_COUNTER_BITS,
							blf_default_geometry(geometry.blocks, BLF_DEFAULT_COUNTER_BITS),
							layer->cells, hashes, count, adding, found);
	return BLF_FOR_CELL_BITS(geometry.cell_bits, visit_blocks, geometry, layer->cells, hashes,
							 count, adding, found);
}

static uint64_t
add_piece(BlfLayer *layer, const uint64_t *hashes, size_t count)
{
#ifdef BLF_VECTOR_CODE
	if (blf_vectors_serve(&layer->geometry) && blf_block_fits_registers(&layer->geometry))
		return blf_vector_add(layer->geometry, layer->cells, hashes, count);
#endif
	return visit_layer(layer, hashes, count, true, NULL);
}

bool
blf_try_add_batch(BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	if (!has_bloom_tables(filter) || filter->shape.expansion > 0)
		return false;
	for (size_t first = 0; first < count; first += BLF_VECTOR_KEYS)
	{
		if (first % KEYS_PER_POLL == 0 && first > 0)
			blf_poll();
		filter->layers->used +=
			add_piece(filter->layers, hashes + first, blf_min(count - first, BLF_VECTOR_KEYS));
	}
	return true;
}

static void
probe_portably(const BlfLayer *layer, const uint64_t *hashes, size_t count, bool *found)
{
	visit_layer(layer, hashes, count, false, found);
}

#ifdef BLF_VECTOR_CODE
/* A sieve gains nothing on keys that are present, and reads their cells in a worse order. */
static bool
sifting_pays(const BlfLayer *layer, const uint64_t *hashes, size_t count)
{
	bool found[SAMPLE_KEYS];
	int present = 0;

	if (count <= SAMPLE_KEYS)
		return false;
	probe_portably(layer, hashes, SAMPLE_KEYS, found);
	for (int i = 0; i < SAMPLE_KEYS; i++)
		present += found[i];
	return present <= SAMPLE_KEYS / 2;
}
#endif

static void
probe_piece(const BlfLayer *layer, const uint64_t *hashes, size_t count, bool *found)
{
#ifdef BLF_VECTOR_CODE
	if (blf_vectors_serve(&layer->geometry) && blf_block_fits_registers(&layer->geometry))
		blf_vector_probe(layer->geometry, layer->cells, hashes, count, found);
	else if (blf_vectors_serve(&layer->geometry) && sifting_pays(layer, hashes, count))
		blf_vector_sift(layer->geometry, layer->cells, hashes, count, found);
	else
#endif
		probe_portably(layer, hashes, count, found);
}

bool
blf_try_probe_batch(const BlfFilter *filter, const uint64_t *hashes, size_t count, bool *found)
{
	if (!has_bloom_tables(filter))
		return false;
	for (size_t first = 0; first < count; first += BLF_VECTOR_KEYS)
	{
		size_t length = blf_min(count - first, BLF_VECTOR_KEYS);

		if (first % KEYS_PER_POLL == 0 && first > 0)
			blf_poll();
		probe_piece(filter->layers, hashes + first, length, found + first);
		for (uint32_t layer = 1; layer < filter->nlayers; layer++)
		{
			bool in_layer[BLF_VECTOR_KEYS];

			blf_poll();
			probe_piece(&filter->layers[layer], hashes + first, length, in_layer);
			for (size_t i = 0; i < length; i++)
				found[first + i] |= in_layer[i];
		}
	}
	return true;
}
