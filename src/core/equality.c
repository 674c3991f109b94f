/*
 * equality.c
 *	  Comparing filters by content.
 *
 * Filters with the same keys can differ in their bytes: one may have turned
 * dense before keys were removed, and a cuckoo table depends on the order of
 * adds.  So Bloom filters compare by cells, and cuckoo filters by items.
 */
#include "core/algebra.h"
#include "core/hash.h"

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
	int orders[] = {BLF_ORDER(a->kind, b->kind),
					BLF_ORDER(a->format, b->format),
					BLF_ORDER(a->encoding.id, b->encoding.id),
					BLF_ORDER(a->encoding.scale, b->encoding.scale),
					native ? BLF_ORDER(a->capacity, b->capacity) : 0,
					native ? BLF_ORDER(a->error_rate, b->error_rate) : 0,
					BLF_ORDER(a->seed, b->seed),
					BLF_ORDER(a->counter_bits, b->counter_bits),
					BLF_ORDER(a->expansion, b->expansion)};

	return first_difference(orders, sizeof(orders) / sizeof(orders[0]));
}

static int
compare_geometries(const BlfLayer *a, const BlfLayer *b)
{
	int orders[] = {BLF_ORDER(a->geometry.blocks, b->geometry.blocks),
					BLF_ORDER(a->geometry.block_log, b->geometry.block_log),
					BLF_ORDER(a->geometry.cell_bits, b->geometry.cell_bits),
					BLF_ORDER(a->geometry.hashes, b->geometry.hashes),
					BLF_ORDER(a->foreign.modulus, b->foreign.modulus)};

	return first_difference(orders, sizeof(orders) / sizeof(orders[0]));
}

static int
compare_heads(const BlfFilter *a, const BlfFilter *b)
{
	int order = compare_shapes(&a->shape, &b->shape);

	if (order == 0)
		order = BLF_ORDER(a->nlayers, b->nlayers);
	for (uint32_t i = 0; order == 0 && i < a->nlayers; i++)
		order = compare_geometries(&a->layers[i], &b->layers[i]);
	return order;
}

int
blf_compare(const BlfFilter *a, const BlfFilter *b, BlfArena *scratch)
{
	int order = compare_heads(a, b);

	assert(blf_is_whole(a) && blf_is_whole(b));
	if (order == 0 && !blf_is_sized(a))
		order = blf_tally_compare(&a->tally, &b->tally);
	for (uint32_t i = 0; order == 0 && i < a->nlayers; i++)
		order = a->methods->compare_layer(a, b, i, scratch);

	/* Without keys, their type doesn't matter.  Unused fields are zero. */
	if (order == 0 && !blf_is_empty(a))
		order = memcmp(&a->key_type, &b->key_type, sizeof(BlfKeyType));
	return order;
}

uint64_t
blf_content_hash(const BlfFilter *filter, BlfArena *scratch)
{
	/* Equal foreign filters may differ in capacity. */
	uint64_t hash = blf_is_foreign(filter)
						? filter->shape.format
						: blf_hash_integer((int64_t) filter->shape.capacity, filter->shape.seed);

	assert(blf_is_whole(filter));
	if (!blf_is_sized(filter))
		return blf_tally_hash(&filter->tally, hash);
	for (uint32_t i = 0; i < filter->nlayers; i++)
		hash = filter->methods->hash_layer(filter, i, hash, scratch);
	return hash;
}
