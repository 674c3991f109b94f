/*
 * algebra.c
 *	  Operations on whole filters.
 */
#include <math.h>

#include "core/algebra.h"
#include "core/cells.h"
#include "core/counters.h"
#include "core/estimate.h"
#include "core/kinds.h"
#include "core/sizing.h"

/* Each level of a merger holds this many times as much as the one before. */
#define LEVEL_RATIO 8

/* An unsized filter without keys says nothing, so it fits any other. */
static bool
is_blank(const BlfFilter *filter)
{
	return !blf_is_sized(filter) && blf_is_empty(filter);
}

static bool
widths_differ(const BlfFilter *a, const BlfFilter *b)
{
	return blf_is_sized(a) && blf_is_sized(b) && a->shape.counter_bits != b->shape.counter_bits;
}

/* For counting filters, which have one layer. */
static bool
match_but_for_width(const BlfFilter *a, const BlfFilter *b)
{
	BlfShape shape = a->shape;
	BlfGeometry geometry = a->layers->geometry;

	shape.counter_bits = geometry.cell_bits = b->shape.counter_bits;
	return blf_shapes_equal(&shape, &b->shape) &&
		   blf_geometries_equal(&geometry, &b->layers->geometry);
}

BlfMismatch
blf_compare_shapes(const BlfFilter *a, const BlfFilter *b)
{
	if (a->shape.kind != b->shape.kind)
		return BLF_SHAPES_DIFFER;
	if (is_blank(a) || is_blank(b))
		return BLF_MATCHING;
	if (a->shape.format != b->shape.format ||
		!blf_encodings_equal(a->shape.encoding, b->shape.encoding))
		return BLF_SHAPES_DIFFER;
	if (!blf_key_types_agree(&a->key_type, &b->key_type))
		return BLF_KEY_TYPES_DIFFER;
	if (!blf_is_sized(a) || !blf_is_sized(b))
		return a->shape.seed == b->shape.seed ? BLF_MATCHING : BLF_SHAPES_DIFFER;
	if (widths_differ(a, b))
		return match_but_for_width(a, b) ? BLF_MATCHING : BLF_SHAPES_DIFFER;
	if (!blf_shapes_equal(&a->shape, &b->shape))
		return BLF_SHAPES_DIFFER;

	/* Later layers may stand in any order, except in another library's chain. */
	for (uint32_t i = 0; i < (blf_is_foreign(a) ? blf_min(a->nlayers, b->nlayers) : 1); i++)
	{
		if (!blf_layers_match(&a->layers[i], &b->layers[i]))
			return BLF_SHAPES_DIFFER;
	}
	return BLF_MATCHING;
}

/* The first layer from "start" on that can take theirs, or the position after the last. */
static uint32_t
find_partner(const BlfFilter *into, uint32_t start, const BlfLayer *theirs)
{
	uint32_t emptiest = into->nlayers;

	for (uint32_t i = start; i < into->nlayers; i++)
	{
		if (!blf_layers_match(&into->layers[i], theirs))
			continue;
		if (!into->methods->has_room || into->methods->has_room(into, i, theirs))
			return i;
		if (emptiest == into->nlayers || into->layers[i].used < into->layers[emptiest].used)
			emptiest = i;
	}

	/* A filter that can grow no more overfills. */
	if (into->nlayers == BLF_MAX_LAYERS || blf_stored_size(into) + BLF_LAYER_HEAD_BYTES +
												   blf_layer_bytes(into, theirs) +
												   BLF_CHECKSUM_BYTES >
											   BLF_MAX_VALUE_BYTES)
		return emptiest;
	return into->nlayers;
}

/*
 * A table no longer tells its keys, so it can join only a layer of the same
 * geometry.  One without a partner is appended.  The search starts at the
 * layer's own position, so that a filter's union with itself changes nothing.
 */
static void
add_tables(BlfFilter *into, const BlfFilter *from)
{
	for (uint32_t i = 0; i < from->nlayers; i++)
	{
		const BlfLayer *theirs = &from->layers[i];
		uint32_t partner = find_partner(into, i, theirs);
		BlfLayer *ours =
			partner < into->nlayers ? &into->layers[partner] : blf_append_layer(into, theirs);

		into->methods->add_layer(into, ours, theirs);
	}
	blf_tally_merge(&into->tally, &from->tally);
}

static void
take_tables(BlfFilter *into, const BlfFilter *from)
{
	BlfFilter copy;

	blf_copy(&copy, from, into->arena);
	copy.key_type = into->key_type;
	if (into->shape.capacity > 0)
		copy.shape = into->shape;
	blf_destroy(into);
	*into = copy;
}

void
blf_add_keys_of(BlfFilter *into, const BlfFilter *from)
{
	assert(blf_is_whole(into) && blf_is_whole(from));
	assert((blf_is_sized(into) || !blf_is_sized(from)) && !widths_differ(into, from));
	if (is_blank(from))
		return;
	if (blf_is_sized(into) && !blf_is_sized(from))
		into->methods->add_hashes(into, &from->tally);
	else if (!blf_is_dense(from))
		blf_add_tally(into, &from->tally);
	else if (blf_is_empty(into))
		take_tables(into, from);
	else
	{
		blf_make_dense(into);
		add_tables(into, from);
	}
}

/* Makes a filter with the shape of "pattern" and the keys of "from". */
static void
recast(BlfFilter *result, const BlfFilter *pattern, const BlfFilter *from, BlfArena *arena)
{
	blf_create_like(result, pattern, arena);
	blf_add_keys_of(result, from);
}

static void
widen(BlfFilter *filter, int bits)
{
	BlfFilter wider;

	blf_copy_with_width(&wider, filter, bits, true, filter->arena);
	blf_destroy(filter);
	*filter = wider;
}

/*
 * Gives "into" the shape and key type that the result of combining the two will have.
 * Returns "from" or, if that had to be widened, "spare", which the caller destroys either way.
 */
static const BlfFilter *
conform(BlfFilter *into, const BlfFilter *from, BlfFilter *spare)
{
	BlfKeyType key_type = into->key_type;

	*spare = (BlfFilter){.state = BLF_VOID};
	assert(blf_is_whole(into) && blf_is_whole(from));
	if (!blf_key_types_agree(&key_type, &from->key_type))
	{
		/* Only a blank filter gets here, and it yields. */
		if (!is_blank(from))
			key_type = from->key_type;
	}
	else
		blf_key_type_learn(&key_type, &from->key_type);

	if (!blf_is_sized(into) && blf_is_sized(from))
	{
		BlfFilter sized;

		recast(&sized, from, into, into->arena);
		blf_destroy(into);
		*into = sized;
	}
	if (!blf_is_foreign(into))
		into->key_type = key_type;

	if (!widths_differ(into, from))
		return from;
	if (into->shape.counter_bits < from->shape.counter_bits)
	{
		widen(into, from->shape.counter_bits);
		return from;
	}
	blf_copy_with_width(spare, from, into->shape.counter_bits, true, into->arena);
	return spare;
}

void
blf_union(BlfFilter *into, const BlfFilter *from)
{
	BlfFilter spare;

	from = conform(into, from, &spare);
	blf_add_keys_of(into, from);
	if (from == &spare)
		blf_destroy(&spare);
}

/* A sparse filter's tally has a limit, and its length decides when the filter turns dense. */
bool
blf_needs_merger(const BlfFilter *filter)
{
	return filter->form != BLF_SPARSE && filter->tally.length > BLF_SHORT_TALLY;
}

void
blf_merger_init(BlfMerger *merger, const BlfFilter *first, BlfArena *arena)
{
	blf_copy(&merger->filter, first, arena);
	for (int i = 0; i < BLF_MERGER_LEVELS; i++)
		merger->levels[i] = blf_tally_empty(arena, 1);
}

/* Leaves "from" empty. */
static void
move_tally(BlfTally *into, BlfTally *from)
{
	if (from->length == 0)
		return;
	if (into->length == 0)
	{
		blf_tally_free(into);
		*into = *from;
		*from = blf_tally_empty(into->arena, into->max_count);
		return;
	}
	blf_tally_merge(into, from);
	blf_tally_free(from);
	blf_check_size(blf_tally_bytes(into));
	blf_poll();
}

/* The filter's tally joins the first level, and each level that is then too long joins the next. */
static void
set_tally_aside(BlfMerger *merger)
{
	BlfTally *tally = &merger->filter.tally;
	uint64_t limit = BLF_SHORT_TALLY;

	for (int i = 0; i < BLF_MERGER_LEVELS && tally->length > limit; i++)
	{
		move_tally(&merger->levels[i], tally);
		tally = &merger->levels[i];
		limit *= LEVEL_RATIO;
	}
}

void
blf_merger_add(BlfMerger *merger, const BlfFilter *from)
{
	/* An unsized filter needs all its keys to take a shape, and must never be left to look blank.
	 */
	if (!blf_is_sized(&merger->filter) && blf_is_sized(from))
		blf_merger_result(merger);
	else if (blf_needs_merger(&merger->filter) && !blf_is_empty(from))
		set_tally_aside(merger);
	blf_union(&merger->filter, from);
}

const BlfFilter *
blf_merger_result(BlfMerger *merger)
{
	for (int i = 0; i < BLF_MERGER_LEVELS; i++)
		move_tally(&merger->filter.tally, &merger->levels[i]);
	return &merger->filter;
}

static void
require_one_layer(const BlfFilter *filter)
{
	if (filter->nlayers > 1)
		blf_fail(BLF_LAYERED, "The filter has grown to %u layers.", filter->nlayers);
}

/*
 * Brings both operands to one shape and one form.  Returns "from" or, if that
 * had to change, "spare", which the caller destroys either way.
 */
static const BlfFilter *
align_forms(BlfFilter *into, const BlfFilter *from, BlfFilter *spare)
{
	from = conform(into, from, spare);
	if (!blf_is_dense(from))
	{
		if (from != spare)
			recast(spare, into, from, into->arena);
		if (blf_is_dense(into))
			blf_make_dense(spare);
		from = spare;
	}
	if (blf_is_dense(from))
		blf_make_dense(into);
	require_one_layer(into);
	require_one_layer(from);
	return from;
}

void
blf_intersect(BlfFilter *into, const BlfFilter *from)
{
	BlfFilter spare;

	from = align_forms(into, from, &spare);
	if (blf_is_dense(into))
	{
		BlfLayer *layer = into->layers;

		blf_cells_keep_lower(layer->cells, from->layers->cells, blf_layer_bytes(into, layer),
							 layer->geometry.cell_bits);
		blf_count_used(into, layer);
		layer->foreign.count = blf_min(layer->foreign.count, from->layers->foreign.count);
	}
	else
		blf_tally_keep_lower(&into->tally, &from->tally);
	blf_destroy(&spare);
}

static bool
subtract_table(BlfFilter *into, const BlfFilter *from)
{
	BlfLayer *layer = into->layers;
	size_t bytes = blf_layer_bytes(into, layer);

	if (!blf_cells_include(layer->cells, from->layers->cells, bytes, layer->geometry.cell_bits))
		return false;
	blf_cells_subtract(layer->cells, from->layers->cells, bytes, layer->geometry.cell_bits);
	blf_count_used(into, layer);
	return true;
}

void
blf_subtract(BlfFilter *into, const BlfFilter *from)
{
	BlfFilter wider = {.state = BLF_VOID};
	BlfFilter spare;

	/* The whole may have kept a count that its narrower part has lost.  Taking less is safe. */
	if (widths_differ(into, from) && from->shape.counter_bits < into->shape.counter_bits)
	{
		blf_copy_with_width(&wider, from, into->shape.counter_bits, false, into->arena);
		from = &wider;
	}
	from = align_forms(into, from, &spare);
	if (!(blf_is_dense(into) ? subtract_table(into, from)
							 : blf_tally_subtract(&into->tally, &from->tally)))
		blf_fail(BLF_NOT_A_PART, "The second filter holds keys that the first does not.");
	blf_destroy(&spare);
	blf_destroy(&wider);
}

static uint64_t
blocks_needed(const BlfShape *shape, uint64_t capacity)
{
	BlfShape smaller = *shape;

	smaller.capacity = capacity;
	return blf_plan_layer(&smaller, 0).blocks;
}

/* The highest capacity, from "fits" up to the shape's own, that takes no more blocks. */
static uint64_t
capacity_of_blocks(const BlfShape *shape, uint64_t blocks, uint64_t fits)
{
	uint64_t too_many = shape->capacity + 1;

	while (too_many - fits > 1)
	{
		uint64_t middle = fits + (too_many - fits) / 2;

		if (blocks_needed(shape, middle) <= blocks)
			fits = middle;
		else
			too_many = middle;
	}
	return fits;
}

/* Blocks follow hash order, so dividing their number merges neighbours. */
static void
fold_table(BlfFilter *into, const BlfFilter *from)
{
	const BlfLayer *wide = from->layers;
	BlfLayer *narrow;
	size_t bytes = blf_block_bytes(&wide->geometry);
	uint64_t factor;

	blf_make_dense(into);
	narrow = into->layers;
	factor = wide->geometry.blocks / narrow->geometry.blocks;
	for (uint64_t block = 0; block < wide->geometry.blocks; block++)
	{
		blf_cells_add(narrow->cells + block / factor * bytes, wide->cells + block * bytes, bytes,
					  wide->geometry.cell_bits);
		blf_poll_sometimes(block);
	}
	blf_count_used(into, narrow);
}

void
blf_shrink(BlfFilter *result, const BlfFilter *from, BlfArena *arena)
{
	uint64_t keys = (uint64_t) fmax(1, ceil(blf_estimate_keys(from)));
	uint64_t blocks = blf_is_sized(from) ? from->layers->geometry.blocks : 0;
	BlfShape shape = from->shape;
	BlfLayer folded;
	uint64_t fewer;

	assert(blf_is_whole(from));
	if (from->methods->foreign)
		blf_fail(BLF_NOT_IN_FORMAT, "A filter of format \"%s\" cannot be shrunk.",
				 from->methods->foreign->name(&from->shape));
	require_one_layer(from);

	fewer = keys < from->shape.capacity ? blocks_needed(&from->shape, keys) : blocks;
	while (fewer < blocks && blocks % fewer != 0)
		fewer++;
	if (fewer >= blocks)
	{
		blf_copy(result, from, arena);
		return;
	}

	shape.capacity = capacity_of_blocks(&from->shape, fewer, keys);
	folded = *from->layers;
	folded.geometry.blocks = fewer;
	blf_create_layerless(result, BLF_WHOLE, &shape, &from->key_type, arena);
	blf_set_first_layer(result, &folded);
	if (blf_is_dense(from))
		fold_table(result, from);
	else
		blf_add_tally(result, &from->tally);
}

void
blf_drop_counters(BlfFilter *result, const BlfFilter *from, BlfArena *arena)
{
	BlfShape shape = from->shape;

	assert(blf_is_whole(from));
	shape.kind = BLF_PLAIN;
	shape.counter_bits = 0;
	blf_create_layerless(result, BLF_WHOLE, &shape, &from->key_type, arena);
	if (blf_is_sized(from))
	{
		BlfLayer bits = *from->layers;

		bits.geometry.cell_bits = 1;
		blf_set_first_layer(result, &bits);
	}

	if (!blf_is_dense(from))
	{
		blf_add_tally(result, &from->tally);
		return;
	}
	blf_make_dense(result);
	blf_cells_to_bits(result->layers->cells, from->layers->cells,
					  blf_layer_bytes(from, from->layers), from->layers->geometry.cell_bits);
	result->layers->used = from->layers->used;
}
