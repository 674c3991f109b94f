/*
 * kinds.c
 *	  Makes filters from a shape, which decides their kind and so their methods.
 */
#include "core/bloom.h"
#include "core/kinds.h"
#include "core/sizing.h"

const BlfMethods *
blf_methods_for(const BlfShape *shape)
{
	bool is_foreign = shape->format != BLF_FORMAT_NATIVE;

	/* Any kind can claim a format in damaged bytes.  The foreign methods refuse that. */
	switch (shape->kind)
	{
		case BLF_PLAIN:
		case BLF_COUNTING:
			return is_foreign ? &blf_foreign_methods : &blf_bloom_methods;
		case BLF_CUCKOO:
			return is_foreign ? &blf_foreign_methods : &blf_cuckoo_methods;
	}
	return NULL;
}

/* The count at which the filter's tally sticks. */
static uint32_t
max_count(const BlfShape *shape)
{
	switch (shape->kind)
	{
		case BLF_PLAIN:
			return 1;
		case BLF_COUNTING:
			/* An unsized filter may yet be merged into one with the widest counters. */
			return shape->capacity == 0 ? UINT32_MAX : blf_cell_max(shape->counter_bits);
		case BLF_CUCKOO:
			break;
	}
	return UINT32_MAX;
}

void
blf_create_layerless(BlfFilter *filter, BlfState state, const BlfShape *shape,
					 const BlfKeyType *key_type, BlfArena *arena)
{
	*filter = (BlfFilter){.shape = *shape,
						  .state = state,
						  .key_type = *key_type,
						  .methods = blf_methods_for(shape),
						  .arena = arena,
						  .tally = blf_tally_empty(arena, max_count(shape))};
	assert(filter->methods && state != BLF_VOID && state != BLF_EXCERPTED);
}

void
blf_create_model(BlfFilter *filter, const BlfShape *shape, BlfArena *arena)
{
	BlfLayer layer;

	blf_create_layerless(filter, BLF_MODEL, shape, &(BlfKeyType){0}, arena);
	if (shape->capacity == 0)
		return;
	layer = filter->methods->foreign ? filter->methods->foreign->plan(filter)
									 : (BlfLayer){.geometry = blf_plan_layer(shape, 0)};
	blf_set_first_layer(filter, &layer);
}

void
blf_create(BlfFilter *filter, const BlfShape *shape, BlfArena *arena)
{
	blf_create_model(filter, shape, arena);
	if (blf_is_sized(filter))
		blf_check_size(BLF_MAX_FIRST_HEAD_BYTES + blf_layer_bytes(filter, filter->layers));
	filter->state = BLF_WHOLE;
}
