/*
 * equality.c
 *	  Comparing filters by content.
 *
 * Filters with the same keys can differ in their bytes: one may have turned
 * dense before keys were removed, and a cuckoo table depends on the order of
 * adds.  So Bloom filters compare by cells, and cuckoo filters by items.
 */
#include "core/equality.h"
#include "core/bloom.h"
#include "core/cuckoo.h"
#include "core/hash.h"

static bool
heads_equal(const BlfFilter *a, const BlfFilter *b)
{
	if (!blf_shapes_equal(&a->shape, &b->shape) || a->nlayers != b->nlayers)
		return false;
	for (uint32_t i = 0; i < a->nlayers; i++)
	{
		if (!blf_geometries_equal(&a->layers[i].geometry, &b->layers[i].geometry))
			return false;
	}
	return blf_key_types_equal(&a->key_type, &b->key_type) || (blf_is_empty(a) && blf_is_empty(b));
}

static bool
layers_equal(const BlfFilter *a, const BlfFilter *b, uint32_t layer)
{
	size_t bytes = blf_block_bytes(&a->layers[layer].geometry);
	BlfBlockCursor in_a = {0};
	BlfBlockCursor in_b = {0};

	if (a->dense && b->dense)
		return memcmp(a->layers[layer].cells, b->layers[layer].cells,
					  blf_layer_bytes(a, &a->layers[layer])) == 0;
	while (blf_bloom_next_block(a, layer, &in_a))
	{
		if (!blf_bloom_next_block(b, layer, &in_b) || in_a.block != in_b.block ||
			memcmp(in_a.cells, in_b.cells, bytes) != 0)
			return false;
	}
	return !blf_bloom_next_block(b, layer, &in_b);
}

static bool
items_equal(const BlfFilter *a, const BlfFilter *b, BlfArena *scratch)
{
	BlfTally in_a = blf_cuckoo_items(a, scratch);
	BlfTally in_b = blf_cuckoo_items(b, scratch);
	bool equal = blf_tallies_equal(&in_a, &in_b);

	blf_tally_free(&in_a);
	blf_tally_free(&in_b);
	return equal;
}

bool
blf_equal(const BlfFilter *a, const BlfFilter *b, BlfArena *scratch)
{
	if (!heads_equal(a, b))
		return false;
	if (!blf_is_sized(a))
		return blf_tallies_equal(&a->tally, &b->tally);
	if (a->shape.kind == BLF_CUCKOO)
		return items_equal(a, b, scratch);
	for (uint32_t i = 0; i < a->nlayers; i++)
	{
		if (!layers_equal(a, b, i))
			return false;
	}
	return true;
}

static uint64_t
hash_tally(const BlfTally *tally, uint64_t seed)
{
	return tally->length == 0 ? seed : blf_hash_bytes(tally->entries, blf_tally_bytes(tally), seed);
}

uint64_t
blf_content_hash(const BlfFilter *filter, BlfArena *scratch)
{
	uint64_t hash = blf_hash_integer((int64_t) filter->shape.capacity, filter->shape.seed);

	if (!blf_is_sized(filter))
		return hash_tally(&filter->tally, hash);
	if (filter->shape.kind == BLF_CUCKOO)
	{
		BlfTally items = blf_cuckoo_items(filter, scratch);

		hash = hash_tally(&items, hash);
		blf_tally_free(&items);
		return hash;
	}
	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		BlfBlockCursor cursor = {0};

		while (blf_bloom_next_block(filter, i, &cursor))
			hash = blf_hash_bytes(cursor.cells, blf_block_bytes(&filter->layers[i].geometry),
								  hash + cursor.block);
	}
	return hash;
}
