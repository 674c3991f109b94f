/*
 * state.c
 *	  A filter in memory: its states, its forms and its layers.
 */
#include "core/block.h"
#include "core/cells.h"
#include "core/state.h"

void
blf_create_like(BlfFilter *filter, const BlfFilter *pattern, BlfArena *arena)
{
	assert(pattern->state != BLF_VOID);
	*filter = (BlfFilter){.shape = pattern->shape,
						  .state = BLF_WHOLE,
						  .key_type = pattern->key_type,
						  .methods = pattern->methods,
						  .arena = arena,
						  .tally = blf_tally_empty(arena, pattern->tally.max_count)};
	if (blf_is_sized(pattern))
		blf_set_first_layer(filter, pattern->layers);
}

void
blf_copy(BlfFilter *filter, const BlfFilter *from, BlfArena *arena)
{
	assert(blf_is_whole(from));
	blf_create_like(filter, from, arena);
	blf_tally_merge(&filter->tally, &from->tally);
	if (!blf_is_dense(from))
		return;

	blf_allocate_first_table(filter);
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
	blf_truncate_layers(filter, 0);
	if (filter->layers)
		blf_free(filter->layers);
	blf_tally_free(&filter->tally);
	*filter = (BlfFilter){.state = BLF_VOID};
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

uint64_t
blf_stored_size(const BlfFilter *filter)
{
	uint64_t size =
		blf_head_bytes(filter->key_type.nfields, blf_is_foreign(filter), filter->nlayers);

	for (uint32_t i = 0; blf_is_dense(filter) && i < filter->nlayers; i++)
		size += blf_layer_bytes(filter, &filter->layers[i]);
	return size + blf_tally_bytes(&filter->tally);
}

void
blf_check_size(uint64_t stored_size)
{
	const double mebibyte = 1024 * 1024;

	if (stored_size + BLF_CHECKSUM_BYTES > BLF_MAX_VALUE_BYTES)
		blf_fail(BLF_TOO_LARGE, "It would take %.1f MiB, and a value may take up to %.0f MiB.",
				 (double) stored_size / mebibyte, BLF_MAX_VALUE_BYTES / mebibyte);
}

static BlfLayer *
push_layer(BlfFilter *filter, const BlfLayer *layer, BlfForm form)
{
	size_t bytes = (filter->nlayers + 1) * sizeof(BlfLayer);

	assert(filter->form == BLF_UNSIZED || (blf_is_dense(filter) && form == BLF_DENSE));
	filter->layers =
		filter->layers ? blf_realloc(filter->layers, bytes) : blf_alloc(filter->arena, bytes);
	filter->layers[filter->nlayers] = *layer;
	filter->form = form;
	return &filter->layers[filter->nlayers++];
}

void
blf_set_first_layer(BlfFilter *filter, const BlfLayer *plan)
{
	BlfLayer layer = {.geometry = plan->geometry, .foreign = plan->foreign};

	layer.foreign.count = 0;
	push_layer(filter, &layer, BLF_SPARSE);
}

static void
allocate_cells(BlfFilter *filter, BlfLayer *layer)
{
	uint8_t *start = blf_alloc(filter->arena, blf_layer_bytes(filter, layer) + BLF_CACHE_LINE - 1);

	assert(filter->state == BLF_WHOLE);
	layer->allocation = start;
	layer->cells = start + (-(uintptr_t) start % BLF_CACHE_LINE);
}

void
blf_reserve_first_table(BlfFilter *filter)
{
	assert(filter->form == BLF_SPARSE);
	allocate_cells(filter, filter->layers);
	filter->form = BLF_DENSE;
}

void
blf_allocate_first_table(BlfFilter *filter)
{
	blf_reserve_first_table(filter);
	memset(filter->layers->cells, 0, blf_layer_bytes(filter, filter->layers));
}

BlfLayer *
blf_append_layer(BlfFilter *filter, const BlfLayer *plan)
{
	BlfLayer layer = {.geometry = plan->geometry, .foreign = plan->foreign};

	if (filter->nlayers == BLF_MAX_LAYERS)
		blf_fail(BLF_TOO_LARGE, "A filter may have at most %d layers.", BLF_MAX_LAYERS);
	blf_check_size(blf_stored_size(filter) + BLF_LAYER_HEAD_BYTES + BLF_FOREIGN_HEAD_BYTES +
				   blf_layer_bytes(filter, &layer));
	allocate_cells(filter, &layer);
	memset(layer.cells, 0, blf_layer_bytes(filter, &layer));
	return push_layer(filter, &layer, BLF_DENSE);
}

void
blf_record_layer(BlfFilter *census, BlfGeometry geometry, uint64_t used)
{
	assert(census->state == BLF_CENSUS);
	push_layer(census, &(BlfLayer){.geometry = geometry, .used = used}, BLF_DENSE);
}

void
blf_truncate_layers(BlfFilter *filter, uint32_t count)
{
	for (; filter->nlayers > count; filter->nlayers--)
	{
		if (filter->layers[filter->nlayers - 1].allocation)
			blf_free(filter->layers[filter->nlayers - 1].allocation);
	}
	if (count == 0)
		filter->form = BLF_UNSIZED;
}

void
blf_count_used(const BlfFilter *filter, BlfLayer *layer)
{
	layer->used =
		blf_cells_used(layer->cells, blf_layer_bytes(filter, layer), layer->geometry.cell_bits);
}

bool
blf_used_is_right(const BlfFilter *filter)
{
	for (uint32_t i = 0; blf_is_dense(filter) && i < filter->nlayers; i++)
	{
		BlfLayer recounted = filter->layers[i];

		blf_count_used(filter, &recounted);
		if (recounted.used != filter->layers[i].used)
			return false;
	}
	return true;
}

void
blf_overlay(BlfFilter *into, BlfLayer *ours, const BlfLayer *theirs)
{
	assert(blf_layers_match(ours, theirs));
	blf_cells_add(ours->cells, theirs->cells, blf_layer_bytes(into, ours),
				  ours->geometry.cell_bits);
	blf_count_used(into, ours);
}
