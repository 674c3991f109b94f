/*
 * filter.c
 *	  A filter value of any kind: its life cycle, and operations on single keys.
 */
#include "core/filter.h"
#include "core/bloom.h"
#include "core/cells.h"
#include "core/codec.h"
#include "core/cuckoo.h"
#include "core/formats/format.h"
#include "core/sizing.h"

/* Longer tallies are slow to search and to insert into, even where they are smaller. */
#define MAX_SPARSE_ENTRIES 4096

uint32_t
blf_max_count(const BlfShape *shape)
{
	if (shape->kind == BLF_PLAIN)
		return 1;

	/* An unsized filter may yet be merged into one with the widest counters. */
	if (shape->kind == BLF_CUCKOO || shape->capacity == 0)
		return UINT32_MAX;
	return blf_cell_max(shape->counter_bits);
}

static void
start_unsized(BlfFilter *filter, const BlfShape *shape, BlfArena *arena)
{
	*filter = (BlfFilter){
		.shape = *shape, .arena = arena, .tally = blf_tally_empty(arena, blf_max_count(shape))};
}

static void
set_first_layer(BlfFilter *filter, const BlfLayer *model)
{
	filter->layers = blf_alloc(filter->arena, sizeof(BlfLayer));
	filter->layers[0] = (BlfLayer){.geometry = model->geometry, .foreign = model->foreign};
	filter->layers[0].foreign.count = 0;
	filter->nlayers = 1;
}

void
blf_create_model(BlfFilter *filter, const BlfShape *shape, BlfArena *arena)
{
	BlfLayer layer;

	start_unsized(filter, shape, arena);
	if (shape->capacity == 0)
		return;
	if (blf_is_foreign(filter))
	{
		layer = blf_format(shape->format)->plan(&filter->shape);
		filter->key_type.family = blf_encoding_family(shape->encoding);
	}
	else
		layer = (BlfLayer){.geometry = blf_plan_layer(shape, 0)};
	set_first_layer(filter, &layer);
}

void
blf_create(BlfFilter *filter, const BlfShape *shape, BlfArena *arena)
{
	blf_create_model(filter, shape, arena);
	if (blf_is_sized(filter))
		blf_check_size(BLF_MAX_FIRST_HEAD_BYTES + blf_layer_bytes(filter, filter->layers));
}

void
blf_create_like(BlfFilter *filter, const BlfFilter *model, BlfArena *arena)
{
	start_unsized(filter, &model->shape, arena);
	filter->key_type = model->key_type;
	if (blf_is_sized(model))
		set_first_layer(filter, model->layers);
}

void
blf_copy(BlfFilter *filter, const BlfFilter *from, BlfArena *arena)
{
	blf_create_like(filter, from, arena);
	blf_tally_merge(&filter->tally, &from->tally);
	if (!from->dense || !blf_is_sized(from))
		return;

	filter->dense = true;
	blf_allocate_table(filter, filter->layers);
	for (uint32_t i = 0; i < from->nlayers; i++)
	{
		const BlfLayer *original = &from->layers[i];
		BlfLayer *layer = i == 0 ? filter->layers : blf_append_layer(filter, original);

		memcpy(layer->cells, original->cells, blf_layer_bytes(from, original));
		layer->used = original->used;
		layer->foreign = original->foreign;
	}
}

void
blf_destroy(BlfFilter *filter)
{
	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		if (filter->layers[i].allocation)
			blf_free(filter->layers[i].allocation);
	}
	if (filter->layers)
		blf_free(filter->layers);
	blf_tally_free(&filter->tally);
	*filter = (BlfFilter){0};
}

void
blf_allocate_table(BlfFilter *filter, BlfLayer *layer)
{
	size_t bytes = blf_layer_bytes(filter, layer);
	uint8_t *start = blf_alloc(filter->arena, bytes + BLF_CACHE_LINE - 1);

	layer->allocation = start;
	layer->cells = start + (-(uintptr_t) start % BLF_CACHE_LINE);
	layer->used = 0;
	memset(layer->cells, 0, bytes);
}

BlfLayer *
blf_append_layer(BlfFilter *filter, const BlfLayer *model)
{
	BlfLayer layer = {.geometry = model->geometry, .foreign = model->foreign};
	size_t bytes = (filter->nlayers + 1) * sizeof(BlfLayer);

	if (filter->nlayers == BLF_MAX_LAYERS)
		blf_fail(BLF_TOO_LARGE, "A filter may have at most %d layers.", BLF_MAX_LAYERS);
	blf_check_size(blf_stored_size(filter) + BLF_LAYER_HEAD_BYTES + BLF_FOREIGN_HEAD_BYTES +
				   blf_layer_bytes(filter, &layer));

	filter->layers =
		filter->layers ? blf_realloc(filter->layers, bytes) : blf_alloc(filter->arena, bytes);
	blf_allocate_table(filter, &layer);
	filter->layers[filter->nlayers] = layer;
	return &filter->layers[filter->nlayers++];
}

void
blf_count_used(const BlfFilter *filter, BlfLayer *layer)
{
	layer->used =
		blf_cells_used(layer->cells, blf_layer_bytes(filter, layer), layer->geometry.cell_bits);
}

bool
blf_is_empty(const BlfFilter *filter)
{
	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		if (filter->layers[i].used > 0)
			return false;
	}
	return filter->tally.length == 0;
}

static bool
is_sized_cuckoo(const BlfFilter *filter)
{
	return filter->shape.kind == BLF_CUCKOO && blf_is_sized(filter);
}

/* What stands for a key in the filter's tally. */
static uint64_t
tally_value(const BlfFilter *filter, uint64_t hash)
{
	return is_sized_cuckoo(filter) ? blf_cuckoo_item(&filter->layers->geometry, hash) : hash;
}

size_t
blf_sparse_limit(const BlfFilter *filter)
{
	uint64_t same_size =
		blf_layer_bytes(filter, filter->layers) / blf_tally_entry_bytes(&filter->tally);

	return blf_min(blf_min(same_size, filter->shape.capacity), MAX_SPARSE_ENTRIES);
}

static void
add_tally_to_tables(BlfFilter *filter, const BlfTally *entries)
{
	if (filter->shape.kind == BLF_CUCKOO)
		blf_cuckoo_add_tally(filter, entries);
	else
		blf_bloom_add_tally(filter, entries);
}

void
blf_make_dense(BlfFilter *filter)
{
	BlfFilter dense;

	if (filter->dense)
		return;
	blf_tally_settle(&filter->tally);
	if (!blf_is_sized(filter))
		return;

	/* Build it aside, so that a failure loses nothing. */
	blf_create_like(&dense, filter, filter->arena);
	blf_allocate_table(&dense, dense.layers);
	dense.dense = true;
	add_tally_to_tables(&dense, &filter->tally);

	blf_destroy(filter);
	*filter = dense;
}

static void
make_dense_if_smaller(BlfFilter *filter)
{
	if (!filter->dense && blf_is_sized(filter) && filter->tally.length > blf_sparse_limit(filter))
		blf_make_dense(filter);
}

void
blf_settle(BlfFilter *filter)
{
	blf_tally_settle(&filter->tally);
	make_dense_if_smaller(filter);
}

void
blf_add_tally(BlfFilter *filter, const BlfTally *entries)
{
	if (blf_is_sized(filter) && entries->length > blf_sparse_limit(filter))
		blf_make_dense(filter);

	if (filter->dense)
		add_tally_to_tables(filter, entries);
	else
		blf_tally_merge(&filter->tally, entries);
	blf_settle(filter);
}

void
blf_add(BlfFilter *filter, uint64_t hash)
{
	/* Letting more keys wait could pile up more than the table will take. */
	if (!filter->dense && is_sized_cuckoo(filter) &&
		filter->tally.length + filter->tally.pending_length > blf_sparse_limit(filter))
		blf_settle(filter);

	if (!filter->dense)
	{
		if (blf_tally_add(&filter->tally, tally_value(filter, hash)))
			make_dense_if_smaller(filter);
	}
	else if (filter->shape.kind == BLF_CUCKOO)
		blf_cuckoo_add(filter, hash);
	else
		blf_bloom_add(filter, hash);
}

void
blf_prefetch(const BlfFilter *filter, uint64_t hash)
{
	const BlfLayer *layer;

	if (!filter->dense || !filter->layers->cells)
		return;
	layer = &filter->layers[filter->nlayers - 1];
	if (filter->shape.kind == BLF_CUCKOO)
		blf_cuckoo_prefetch(layer, hash);
	else
		blf_block_prefetch(&layer->geometry,
						   layer->cells + blf_block_offset(&layer->geometry, hash), hash);
}

static void
prefetch_first(const BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	for (size_t i = 0; i < blf_min(count, BLF_PREFETCH_DISTANCE); i++)
		blf_prefetch(filter, hashes[i]);
}

static inline void
look_ahead(const BlfFilter *filter, const uint64_t *hashes, size_t index, size_t count)
{
	if (index + BLF_PREFETCH_DISTANCE < count)
		blf_prefetch(filter, hashes[index + BLF_PREFETCH_DISTANCE]);
	blf_poll_sometimes(index);
}

BLF_SPECIALIZED void
add_many_usual(int cell_bits, BlfLayer *layer, const uint64_t *hashes, size_t count)
{
	BlfGeometry usual = blf_usual_geometry(layer->geometry.blocks, cell_bits);
	uint8_t *cells = layer->cells;

	for (size_t i = 0; i < count; i++)
	{
		uint64_t upcoming = hashes[blf_min(i + BLF_PREFETCH_DISTANCE, count - 1)];

		blf_block_prefetch(&usual, cells + blf_block_offset(&usual, upcoming), upcoming);
		layer->used +=
			blf_block_add(&usual, cells + blf_block_offset(&usual, hashes[i]), hashes[i], 1);
		blf_poll_sometimes(i);
	}
}

void
blf_add_many(BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	prefetch_first(filter, hashes, count);
	if (blf_is_usual(filter, 1))
		add_many_usual(1, filter->layers, hashes, count);
	else if (blf_is_usual(filter, BLF_DEFAULT_COUNTER_BITS))
		add_many_usual(BLF_DEFAULT_COUNTER_BITS, filter->layers, hashes, count);
	else
	{
		for (size_t i = 0; i < count; i++)
		{
			look_ahead(filter, hashes, i, count);
			blf_add(filter, hashes[i]);
		}
	}
}

bool
blf_remove(BlfFilter *filter, uint64_t hash)
{
	if (!filter->dense)
		return blf_tally_remove(&filter->tally, tally_value(filter, hash));
	if (filter->shape.kind == BLF_CUCKOO)
		return blf_cuckoo_remove(filter, hash);
	return blf_bloom_remove(filter, hash);
}

void
blf_remove_many(BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		look_ahead(filter, hashes, i, count);
		blf_remove(filter, hashes[i]);
	}
}

bool
blf_can_undo_add(BlfFilter *filter, uint64_t hash)
{
	const BlfLayer *layer;

	blf_settle(filter);
	if (!filter->dense)
		return blf_tally_lookup(&filter->tally, hash) < filter->tally.max_count;
	layer = filter->layers;
	return !blf_block_has_full_cell(&layer->geometry,
									layer->cells + blf_block_offset(&layer->geometry, hash), hash);
}

uint64_t
blf_count(const BlfFilter *filter, uint64_t hash)
{
	if (filter->shape.kind != BLF_CUCKOO && blf_is_sized(filter))
		return blf_bloom_count(filter, hash);
	if (filter->dense)
		return blf_cuckoo_count(filter, hash);
	return blf_tally_lookup(&filter->tally, tally_value(filter, hash));
}

bool
blf_contains_in_general(const BlfFilter *filter, uint64_t hash)
{
	if (filter->dense && filter->shape.kind == BLF_CUCKOO)
		return blf_cuckoo_contains(filter, hash);
	return blf_count(filter, hash) > 0;
}

BLF_SPECIALIZED void
contains_many_usual(int cell_bits, const BlfLayer *layer, const uint64_t *hashes, size_t count,
					bool *found)
{
	BlfGeometry usual = blf_usual_geometry(layer->geometry.blocks, cell_bits);
	const uint8_t *cells = layer->cells;

	for (size_t i = 0; i < count; i++)
	{
		uint64_t upcoming = hashes[blf_min(i + BLF_PREFETCH_DISTANCE, count - 1)];

		blf_block_prefetch(&usual, cells + blf_block_offset(&usual, upcoming), upcoming);
		found[i] = blf_block_count(&usual, cells + blf_block_offset(&usual, hashes[i]), hashes[i]);
		blf_poll_sometimes(i);
	}
}

void
blf_contains_many(const BlfFilter *filter, const uint64_t *hashes, size_t count, bool *found)
{
	prefetch_first(filter, hashes, count);
	if (blf_is_usual(filter, 1))
		contains_many_usual(1, filter->layers, hashes, count, found);
	else if (blf_is_usual(filter, BLF_DEFAULT_COUNTER_BITS))
		contains_many_usual(BLF_DEFAULT_COUNTER_BITS, filter->layers, hashes, count, found);
	else
	{
		for (size_t i = 0; i < count; i++)
		{
			look_ahead(filter, hashes, i, count);
			found[i] = blf_contains_in_general(filter, hashes[i]);
		}
	}
}
