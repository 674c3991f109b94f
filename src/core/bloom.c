/*
 * bloom.c
 *	  Sized plain and counting Bloom filters: tables, layers and growth.
 *
 * A growing filter (Almeida and others, "Scalable Bloom Filters", 2007) adds to
 * its last layer and probes them all.  It grows by how full that layer is, not
 * by a count of keys: fill doesn't depend on the order of adds, and it stays
 * right through a union.
 */
#include "core/bloom.h"
#include "core/cells.h"
#include "core/hash.h"
#include "core/sizing.h"

/*
 * These macros spell out blf_raised_counters, which block.h describes.  COUNTER
 * is the counter that an index names, and RAISED is the entry for that index: a
 * counter below 15 goes up by one.  The rest repeat that over all the indexes.
 */
#define COUNTER(index) ((index) / 2 >> (index) % 2 * 4 & 15)
#define RAISED(index)                                                                              \
	((index) / 2 + ((COUNTER(index) < 15) << (index) % 2 * 4) + ((COUNTER(index) == 0) << 16))
#define RAISED_4(n) RAISED(n), RAISED((n) + 1), RAISED((n) + 2), RAISED((n) + 3)
#define RAISED_16(n) RAISED_4(n), RAISED_4((n) + 4), RAISED_4((n) + 8), RAISED_4((n) + 12)
#define RAISED_64(n) RAISED_16(n), RAISED_16((n) + 16), RAISED_16((n) + 32), RAISED_16((n) + 48)
#define RAISED_256(n) RAISED_64(n), RAISED_64((n) + 64), RAISED_64((n) + 128), RAISED_64((n) + 192)

const uint32_t blf_raised_counters[512] = {RAISED_256(0), RAISED_256(256)};

BLF_SPECIALIZED void
add_to_layer(BlfLayer *layer, uint64_t hash)
{
	uint8_t *block = layer->cells + blf_block_offset(&layer->geometry, hash);

	layer->used += blf_block_add(&layer->geometry, block, hash, 1);
}

static bool
entry_is_in_block(const BlfFilter *filter, size_t index, uint64_t block)
{
	return index < filter->tally.length &&
		   blf_block_of(&filter->layers->geometry, blf_tally_value(&filter->tally, index)) == block;
}

/*
 * Makes the cells of a sparse filter's block from its entries, which are
 * neighbours since blocks follow hash order.  Returns the entry after them.
 */
static size_t
build_block(const BlfFilter *filter, uint64_t block, size_t first, uint8_t *cells)
{
	const BlfGeometry *geometry = &filter->layers->geometry;
	size_t index = first;

	memset(cells, 0, blf_block_bytes(geometry));
	for (; entry_is_in_block(filter, index, block); index++)
		blf_block_add(geometry, cells, blf_tally_value(&filter->tally, index),
					  blf_tally_count(&filter->tally, index));
	return index;
}

static __attribute__((noinline)) uint64_t
count_sparse(const BlfFilter *filter, uint64_t hash)
{
	const BlfGeometry *geometry = &filter->layers->geometry;
	uint64_t block = blf_block_of(geometry, hash);
	size_t first = blf_tally_seek(&filter->tally, hash);
	uint8_t cells[BLF_MAX_BLOCK_BYTES];

	while (first > 0 && entry_is_in_block(filter, first - 1, block))
		first--;
	if (!entry_is_in_block(filter, first, block))
		return 0;
	build_block(filter, block, first, cells);
	return blf_block_count(geometry, cells, hash);
}

static uint64_t
count_key(const BlfFilter *filter, uint64_t hash)
{
	if (!blf_is_dense(filter))
		return count_sparse(filter, hash);

	/* Later layers hold more of the keys. */
	for (uint32_t i = filter->nlayers; i-- > 0;)
	{
		const BlfLayer *layer = &filter->layers[i];
		const BlfGeometry *geometry = &layer->geometry;
		const uint8_t *block = blf_layer_read(filter, layer, blf_block_offset(geometry, hash),
											  blf_block_bytes(geometry));
		uint32_t count = blf_block_count(geometry, block, hash);

		if (count > 0 || i == 0)
			return count;
	}
	return 0;
}

static bool
contains_key(const BlfFilter *filter, uint64_t hash)
{
	return count_key(filter, hash) > 0;
}

static void
prefetch_key(const BlfLayer *layer, uint64_t hash)
{
	blf_block_prefetch(&layer->geometry, layer->cells + blf_block_offset(&layer->geometry, hash),
					   hash);
}

static BlfGeometry
geometry_of_step(const BlfFilter *filter, uint32_t step)
{
	return step == 0 ? filter->layers->geometry : blf_plan_layer(&filter->shape, step);
}

int
blf_growth_step(const BlfFilter *filter, const BlfGeometry *geometry, uint32_t position)
{
	BlfGeometry planned = geometry_of_step(filter, position);

	if (blf_geometries_equal(&planned, geometry))
		return (int) position;
	for (uint32_t step = 0; step < position; step++)
	{
		planned = geometry_of_step(filter, step);
		if (blf_geometries_equal(&planned, geometry))
			return (int) step;

		/* Rounding can make a step a little smaller than the one before, but not by half. */
		if (blf_cell_count(&planned) / 2 > blf_cell_count(geometry))
			break;
		blf_poll();
	}
	return -1;
}

uint64_t
blf_layer_limit(const BlfFilter *filter, const BlfGeometry *geometry, uint32_t position)
{
	int step = blf_growth_step(filter, geometry, position);

	/* Whatever a layer was sized for, that fills about half of it. */
	if (step < 0)
		return blf_cell_count(geometry) / 2;
	return blf_growth_threshold(&filter->shape, step, geometry);
}

/* Layers that unions have brought in don't count, or the next one would be far too large. */
static BlfGeometry
plan_next_layer(const BlfFilter *filter)
{
	uint32_t step = 1;
	BlfGeometry next = geometry_of_step(filter, step);

	for (uint32_t i = 1; i < filter->nlayers; i++)
	{
		if (blf_geometries_equal(&filter->layers[i].geometry, &next))
			next = geometry_of_step(filter, ++step);
	}
	return next;
}

static void
add_growing(BlfFilter *filter, uint64_t hash)
{
	BlfLayer *last = &filter->layers[filter->nlayers - 1];

	/* A repeat must not use up room in a later layer. */
	if (count_key(filter, hash) > 0)
		return;

	if (last->grow_at == 0)
		last->grow_at = blf_layer_limit(filter, &last->geometry, filter->nlayers - 1);
	if (last->used >= last->grow_at)
	{
		BlfLayer plan = {.geometry = plan_next_layer(filter)};

		last = blf_append_layer(filter, &plan);
	}
	add_to_layer(last, hash);
}

static void
add_key(BlfFilter *filter, uint64_t hash)
{
	if (filter->shape.expansion > 0)
		add_growing(filter, hash);
	else
		add_to_layer(filter->layers, hash);
}

static uint64_t
greatest_common_divisor(uint64_t a, uint64_t b)
{
	while (b > 0)
	{
		uint64_t remainder = a % b;

		a = b;
		b = remainder;
	}
	return a;
}

size_t
blf_spreading_stride(size_t count)
{
	size_t stride = (size_t) ((double) count * 0.6180339887498949) + 1;

	while (count > 0 && greatest_common_divisor(stride, count) != 1)
		stride++;
	return stride;
}

static void
add_tally_growing(BlfFilter *filter, const BlfTally *hashes)
{
	size_t stride = blf_spreading_stride(hashes->length);
	size_t index = 0;

	for (size_t i = 0; i < hashes->length; i++)
	{
		add_growing(filter, blf_tally_value(hashes, index));
		index = (index + stride) % hashes->length;
		blf_poll_sometimes(i);
	}
}

BLF_SPECIALIZED void
add_tally_to_layer(BlfGeometry geometry, BlfLayer *layer, BlfTally hashes)
{
	for (size_t i = 0; i < hashes.length; i++)
	{
		uint64_t hash = blf_tally_value(&hashes, i);

		layer->used += blf_block_add(&geometry, layer->cells + blf_block_offset(&geometry, hash),
									 hash, blf_tally_count(&hashes, i));
		blf_poll_sometimes(i);
	}
}

static void
add_items(BlfFilter *filter, const BlfTally *hashes)
{
	BlfLayer *layer = filter->layers;
	uint64_t blocks = layer->geometry.blocks;

	if (filter->shape.expansion > 0)
		add_tally_growing(filter, hashes);
	else if (blf_has_default_table(filter, BLF_DEFAULT_COUNTER_BITS))
		add_tally_to_layer(blf_default_geometry(blocks, BLF_DEFAULT_COUNTER_BITS), layer, *hashes);
	else if (blf_has_default_table(filter, 1))
		add_tally_to_layer(blf_default_geometry(blocks, 1), layer, *hashes);
	else
		add_tally_to_layer(layer->geometry, layer, *hashes);
}

static bool
remove_key(BlfFilter *filter, uint64_t hash)
{
	BlfLayer *layer = filter->layers;
	uint8_t *block = layer->cells + blf_block_offset(&layer->geometry, hash);

	if (blf_block_count(&layer->geometry, block, hash) == 0)
		return false;
	layer->used -= blf_min(layer->used, blf_block_remove(&layer->geometry, block, hash));
	return true;
}

bool
blf_bloom_next_block(const BlfFilter *filter, uint32_t layer, BlfBlockCursor *cursor)
{
	const BlfGeometry *geometry = &filter->layers[layer].geometry;
	size_t bytes = blf_block_bytes(geometry);

	if (!blf_is_dense(filter))
	{
		if (cursor->next == filter->tally.length)
			return false;
		cursor->block = blf_block_of(geometry, blf_tally_value(&filter->tally, cursor->next));
		cursor->next = build_block(filter, cursor->block, cursor->next, cursor->buffer);
		cursor->cells = cursor->buffer;
		return true;
	}
	while (cursor->next < geometry->blocks)
	{
		blf_poll_sometimes(cursor->next);
		cursor->block = cursor->next++;
		cursor->cells = filter->layers[layer].cells + cursor->block * bytes;
		if (blf_cells_used(cursor->cells, bytes, 1) > 0)
			return true;
	}
	return false;
}

bool
blf_can_undo_add(BlfFilter *filter, uint64_t hash)
{
	const BlfLayer *layer;

	blf_settle(filter);
	if (!blf_is_dense(filter))
		return blf_tally_lookup(&filter->tally, hash) < filter->tally.max_count;
	layer = filter->layers;
	return !blf_block_has_full_cell(&layer->geometry,
									layer->cells + blf_block_offset(&layer->geometry, hash), hash);
}

/* Can a layer take another of its geometry without passing what it was sized for? */
static bool
has_room(const BlfFilter *into, uint32_t position, const BlfLayer *theirs)
{
	const BlfLayer *ours = &into->layers[position];
	uint64_t limit;

	if (into->shape.expansion == 0)
		return true;
	limit = blf_layer_limit(into, &ours->geometry, position);
	return ours->used + theirs->used <= limit ||
		   blf_merge_fits(ours->used + blf_bits_gained(ours->cells, theirs->cells,
													   blf_layer_bytes(into, ours)),
						  ours->used, theirs->used, limit);
}

static double
layer_keys(const BlfFilter *filter, const BlfLayer *layer)
{
	if (!blf_is_dense(filter))
		return (double) filter->tally.length;
	return blf_bloom_keys(&layer->geometry, (double) layer->used);
}

static double
layer_error_rate(BLF_UNUSED const BlfFilter *filter, const BlfLayer *layer, double keys)
{
	return blf_bloom_error_rate(&layer->geometry, keys);
}

/* Is each layer within what it was sized for? */
static bool
is_within_plan(const BlfFilter *filter)
{
	/* The census of an expiring filter has a layer for each slice, even if it has no plan to grow.
	 */
	if (filter->nlayers > 1 && filter->shape.expansion == 0)
		return false;

	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		const BlfLayer *layer = &filter->layers[i];
		uint64_t planned = layer->grow_at;

		/* The plan leaves no share of the rate for the layers of a union or of other partitions. */
		if (blf_growth_step(filter, &layer->geometry, i) != (int) i)
			return false;
		if (planned == 0)
			planned = blf_growth_threshold(&filter->shape, i, &layer->geometry);
		if (layer->used >= planned + layer->geometry.hashes)
			return false;
	}
	return true;
}

/* As memcmp() would compare the two tables, if both were dense. */
static int
compare_layer(const BlfFilter *a, const BlfFilter *b, uint32_t layer, BLF_UNUSED BlfArena *scratch)
{
	BlfBlockCursor in_a = {0};
	BlfBlockCursor in_b = {0};
	int order = 0;

	if (blf_is_dense(a) && blf_is_dense(b))
		return memcmp(a->layers[layer].cells, b->layers[layer].cells,
					  blf_layer_bytes(a, &a->layers[layer]));
	while (order == 0)
	{
		bool more_in_a = blf_bloom_next_block(a, layer, &in_a);
		bool more_in_b = blf_bloom_next_block(b, layer, &in_b);

		if (!more_in_a || !more_in_b)
			return BLF_ORDER(more_in_a, more_in_b);
		if (in_a.block != in_b.block)
			return BLF_ORDER(in_b.block, in_a.block);
		order = memcmp(in_a.cells, in_b.cells, blf_block_bytes(&a->layers[layer].geometry));
	}
	return order;
}

static uint64_t
hash_layer(const BlfFilter *filter, uint32_t layer, uint64_t hash, BLF_UNUSED BlfArena *scratch)
{
	size_t bytes = blf_block_bytes(&filter->layers[layer].geometry);
	BlfBlockCursor cursor = {0};

	while (blf_bloom_next_block(filter, layer, &cursor))
		hash = blf_hash_bytes(cursor.cells, bytes, hash + cursor.block);
	return hash;
}

static bool
form_is_valid(const BlfFilter *filter, uint32_t nlayers)
{
	return !blf_is_dense(filter) ||
		   (filter->tally.length == 0 && (nlayers == 1 || filter->shape.expansion > 0));
}

static bool
layer_is_valid(const BlfShape *shape, const BlfLayer *layer)
{
	const BlfGeometry *geometry = &layer->geometry;

	return geometry->block_log >= BLF_MIN_BLOCK_LOG && geometry->block_log <= BLF_MAX_BLOCK_LOG &&
		   geometry->hashes >= 1 && geometry->hashes <= BLF_MAX_HASHES &&
		   geometry->cell_bits == (shape->kind == BLF_COUNTING ? shape->counter_bits : 1);
}

const BlfMethods blf_bloom_methods = {
	/* can_be_full */ false,
	/* Checks. */
	blf_native_shape_is_valid, form_is_valid, layer_is_valid, blf_used_is_right,
	/* Keys, whose items are their hashes. */
	NULL, contains_key, count_key, blf_add_tally, add_key, remove_key, prefetch_key, add_items,
	/* Unions. */
	blf_overlay, has_room,
	/* Estimates. */
	layer_keys, layer_error_rate, blf_bloom_fill, is_within_plan,
	/* Equality. */
	compare_layer, hash_layer, /* foreign */ NULL};
