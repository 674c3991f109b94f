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

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* The first of several orderings that is not a tie. */
static int
first_difference(const int *orders, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		if (orders[i] != 0)
			return orders[i];
	}
	return 0;
}

/* Agrees with blf_shapes_equal(). */
static int
compare_shapes(const BlfShape *a, const BlfShape *b)
{
	bool native = a->format == BLF_FORMAT_NATIVE;
	int orders[] = {ORDER(a->kind, b->kind),
					ORDER(a->format, b->format),
					ORDER(a->encoding, b->encoding),
					native ? ORDER(a->capacity, b->capacity) : 0,
					native ? ORDER(a->error_rate, b->error_rate) : 0,
					ORDER(a->seed, b->seed),
					ORDER(a->counter_bits, b->counter_bits),
					ORDER(a->expansion, b->expansion)};

	return first_difference(orders, sizeof(orders) / sizeof(orders[0]));
}

static int
compare_geometries(const BlfLayer *a, const BlfLayer *b)
{
	int orders[] = {ORDER(a->geometry.blocks, b->geometry.blocks),
					ORDER(a->geometry.block_log, b->geometry.block_log),
					ORDER(a->geometry.cell_bits, b->geometry.cell_bits),
					ORDER(a->geometry.hashes, b->geometry.hashes),
					ORDER(a->foreign.modulus, b->foreign.modulus)};

	return first_difference(orders, sizeof(orders) / sizeof(orders[0]));
}

static int
compare_heads(const BlfFilter *a, const BlfFilter *b)
{
	int order = compare_shapes(&a->shape, &b->shape);

	if (order == 0)
		order = ORDER(a->nlayers, b->nlayers);
	for (uint32_t i = 0; order == 0 && i < a->nlayers; i++)
		order = compare_geometries(&a->layers[i], &b->layers[i]);
	return order;
}

static int
compare_tallies(const BlfTally *a, const BlfTally *b)
{
	if (a->length != b->length || a->length == 0)
		return ORDER(a->length, b->length);
	return memcmp(a->entries, b->entries, blf_tally_bytes(a));
}

/* As memcmp() would compare the two tables, if both were dense. */
static int
compare_layers(const BlfFilter *a, const BlfFilter *b, uint32_t layer)
{
	BlfBlockCursor in_a = {0};
	BlfBlockCursor in_b = {0};
	int order = 0;

	if (a->dense && b->dense)
		return memcmp(a->layers[layer].cells, b->layers[layer].cells,
					  blf_layer_bytes(a, &a->layers[layer]));
	if (blf_is_foreign(a))
		return ORDER(a->layers[layer].used > 0, b->layers[layer].used > 0);
	while (order == 0)
	{
		bool more_in_a = blf_bloom_next_block(a, layer, &in_a);
		bool more_in_b = blf_bloom_next_block(b, layer, &in_b);

		if (!more_in_a || !more_in_b)
			return ORDER(more_in_a, more_in_b);
		if (in_a.block != in_b.block)
			return ORDER(in_b.block, in_a.block);
		order = memcmp(in_a.cells, in_b.cells, blf_block_bytes(&a->layers[layer].geometry));
	}
	return order;
}

static int
compare_items(const BlfFilter *a, const BlfFilter *b, BlfArena *scratch)
{
	BlfTally in_a = blf_cuckoo_items(a, scratch);
	BlfTally in_b = blf_cuckoo_items(b, scratch);
	int order = compare_tallies(&in_a, &in_b);

	blf_tally_free(&in_a);
	blf_tally_free(&in_b);
	return order;
}

static int
compare_contents(const BlfFilter *a, const BlfFilter *b, BlfArena *scratch)
{
	int order = 0;

	if (!blf_is_sized(a))
		return compare_tallies(&a->tally, &b->tally);
	if (a->shape.kind == BLF_CUCKOO)
		return compare_items(a, b, scratch);
	for (uint32_t i = 0; order == 0 && i < a->nlayers; i++)
		order = compare_layers(a, b, i);
	return order;
}

int
blf_compare(const BlfFilter *a, const BlfFilter *b, BlfArena *scratch)
{
	int order = compare_heads(a, b);

	if (order == 0)
		order = compare_contents(a, b, scratch);

	/* Without keys, their type doesn't matter.  Unused fields are zero. */
	if (order == 0 && !blf_is_empty(a))
		order = memcmp(&a->key_type, &b->key_type, sizeof(BlfKeyType));
	return order;
}

static uint64_t
hash_tally(const BlfTally *tally, uint64_t seed)
{
	return tally->length == 0 ? seed : blf_hash_bytes(tally->entries, blf_tally_bytes(tally), seed);
}

static uint64_t
hash_foreign(const BlfFilter *filter)
{
	uint64_t hash = filter->shape.format;

	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		const BlfLayer *layer = &filter->layers[i];

		if (layer->used > 0)
			hash = blf_hash_bytes(layer->cells, blf_layer_bytes(filter, layer), hash);
	}
	return hash;
}

uint64_t
blf_content_hash(const BlfFilter *filter, BlfArena *scratch)
{
	uint64_t hash = blf_hash_integer((int64_t) filter->shape.capacity, filter->shape.seed);

	if (blf_is_foreign(filter))
		return hash_foreign(filter);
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
