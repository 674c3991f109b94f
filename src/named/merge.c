/*
 * merge.c
 *	  Merging a value into a named filter that is open for writing.
 *
 * A table no longer tells its keys, so it can join only a layer of the same
 * geometry.  In a growing filter, one that finds no room becomes a side layer.
 * A merge writes at once, since a value can be far larger than a transaction should
 * hold.  It keeps commits out meanwhile, so the order of its writes is free.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/bloom.h"
#include "core/cells.h"
#include "core/counters.h"
#include "datum/datum.h"
#include "named/layers.h"
#include "named/named.h"

static void
merge_tally(BlfNamed *named, const BlfTally *tally)
{
	BlfChange *changes = blf_alloc(blf_current_arena(), tally->length * sizeof(BlfChange));
	size_t count = 0;

	/* A key that a bf has already may be in a side layer, and must not enter the chain too. */
	blf_named_note_key_count(named, tally->length);
	for (size_t i = 0; i < tally->length; i++)
	{
		BlfChange change = {blf_tally_value(tally, i), 0, blf_tally_count(tally, i), 0};
		BlfHolding holding;

		blf_start_holding(&holding);
		if (named->nsides > 0)
			blf_look_up_in_cells(named, change.hash, &holding);
		if (holding.length == 0)
			changes[count++] = change;
	}
	blf_write_to_cells(named, changes, count);
}

/* "from" is NULL if the layer is only to be closed. */
static void
merge_layer(BlfNamed *named, const BlfNamedLayer *layer, const BlfLayer *from, bool close)
{
	BlfRow *row = &named->row;

	for (uint64 run = 0; run < layer->runs.count; run++)
	{
		const uint8 *cells = from ? from->cells + blf_run_offset(&layer->runs, run) : NULL;
		bool has_keys = cells && blf_cells_used(cells, blf_run_bytes(&layer->runs, run), 1) > 0;

		CHECK_FOR_INTERRUPTS();
		if (!close && !has_keys)
			continue;
		do
		{
			blf_named_read_run(named, layer, run, row);
			if (has_keys)
				blf_cells_add(row->data, cells, row->size, from->geometry.cell_bits);
			row->closed |= close;
		} while (!blf_named_write_run(named, row));
	}
}

static bool
has_room(BlfNamed *named, const BlfNamedLayer *layer, const BlfLayer *from)
{
	BlfRow *row = &named->row;
	uint64 ours = 0;
	uint64 merged = from->used;

	if (!blf_geometries_equal(&layer->runs.geometry, &from->geometry))
		return false;
	blf_named_start_layer(named, layer);
	while (blf_named_next_run(named, layer, row))
	{
		ours += blf_cells_used(row->data, row->size, 1);
		merged +=
			blf_bits_gained(from->cells + blf_run_offset(&layer->runs, row->id - layer->first_row),
							row->data, row->size);
	}
	return blf_merge_fits(merged, ours, from->used,
						  blf_layer_limit(&named->shared.model, &from->geometry, layer->number));
}

static BlfNamedLayer
choose_side_layer(BlfNamed *named, const BlfLayer *from, uint32 position)
{
	int step = blf_growth_step(&named->shared.model, &from->geometry, position);

	if (step < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot combine filters of different shapes"),
				errdetail("Their layers %u differ in size.", position + 1),
				errhint("Load the keys with bloom_add_all instead."));

	for (uint32 side = 0; side < named->nsides; side++)
	{
		BlfNamedLayer layer = blf_named_side_layer(named, side);

		if (has_room(named, &layer, from))
			return layer;
	}
	if (named->nsides == BLF_MAX_SIDE_LAYERS)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("filter \"%s\" cannot take more merged layers", named->shared.name),
			errdetail("Merges may add at most %d layers.", BLF_MAX_SIDE_LAYERS),
			errhint(
				"Reserve a filter with a larger capacity, or load the keys with bloom_add_all."));
	blf_named_list_side(named, step);
	return blf_named_side_layer(named, named->nsides - 1);
}

static void
merge_growing(BlfNamed *named, const BlfFilter *value)
{
	bool *fits_chain = palloc(value->nlayers * sizeof(bool));
	uint32 depth = 0;

	blf_named_lock_header(named);
	for (uint32 i = 0; i < value->nlayers; i++)
	{
		BlfNamedLayer layer = blf_named_layer(named, i);

		/* A layer that follows others from a union would make the chain skip steps. */
		fits_chain[i] = (i == depth || blf_named_layer_exists(named, i - 1)) &&
						has_room(named, &layer, &value->layers[i]);
		if (fits_chain[i])
			depth = i + 1;
	}

	/* Probes reach a later layer only through closed runs, so all but the last are closed. */
	for (uint32 i = 0; i < depth; i++)
	{
		BlfNamedLayer layer = blf_named_layer(named, i);

		merge_layer(named, &layer, fits_chain[i] ? &value->layers[i] : NULL, i + 1 < depth);
	}
	for (uint32 i = 0; i < value->nlayers; i++)
	{
		BlfNamedLayer layer;

		if (fits_chain[i])
			continue;
		layer = choose_side_layer(named, &value->layers[i], i);
		merge_layer(named, &layer, &value->layers[i], false);
		blf_rows_see_own_writes(&named->store);
	}
}

void
blf_named_merge(BlfNamed *named, const BlfFilter *value)
{
	BlfNamedLayer first = blf_named_layer(named, 0);
	int bits = named->shared.model.shape.counter_bits;
	BlfFilter converted;

	Assert(blf_is_like_a_value(&named->shared, value->shape.kind));

	/* The rows keep their width, so a wider value's counters stick as its keys' adds would. */
	if (blf_is_sized(value) && value->shape.counter_bits != bits)
	{
		blf_copy_with_width(&converted, value, bits, true, blf_current_arena());
		if (bits < value->shape.counter_bits)
			blf_warn_if_counters_stick(&converted);
		value = &converted;
	}
	if (!blf_is_dense(value))
		merge_tally(named, &value->tally);
	else if (value->shape.expansion == 0)
		merge_layer(named, &first, value->layers, false);
	else if (!blf_is_empty(value))
		merge_growing(named, value);
}
