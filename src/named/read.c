/*
 * read.c
 *	  Looking keys up in a named filter, measuring it and copying it.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/rel.h"

#include "core/cells.h"
#include "core/estimate.h"
#include "core/kinds.h"
#include "datum/datum.h"
#include "named/layers.h"
#include "named/rows.h"

/* Enough to know a layer's keys within 0.2%. */
#define CENSUS_ROWS 16384

/* Returns whether the key may be in the next layer too. */
static bool
search_row(const BlfNamed *named, const BlfNamedLayer *layer, BlfRow *row, uint64 hash,
		   BlfSighting *sighting)
{
	size_t offset = blf_offset_in_run(&layer->runs, hash);
	bool leads_on = false;

	for (int slot = 0; slot < blf_named_slots(named); slot++)
	{
		const uint8 *cells = blf_named_cells(named, row, slot);
		uint32 lowest = cells ? blf_block_count(&layer->runs.geometry, cells + offset, hash) : 0;

		if (lowest == 0)
		{
			leads_on |= cells && blf_named_is_closed(named, row, slot);
			continue;
		}
		*sighting =
			(BlfSighting){sighting->count + lowest, sighting->places + 1, layer->number, slot};
		if (blf_named_expires(named))
			sighting->stamp = blf_slice_period(blf_named_slice(row, slot));
	}
	return leads_on;
}

BlfSighting
blf_named_search(BlfNamed *named, const BlfNamedLayer *first, BlfRow *row, uint64 hash)
{
	BlfSighting sighting = {0};
	BlfNamedLayer layer = *first;
	BlfRow later;

	while (search_row(named, &layer, row, hash, &sighting))
	{
		layer = blf_named_layer(named, layer.number + 1);
		row = &later;
		blf_named_read_run(named, &layer, blf_run_of(&layer.runs, hash), row);
	}
	return sighting;
}

bool
blf_named_sides_contain(BlfNamed *named, uint64 hash)
{
	BlfSighting sighting = {0};

	for (uint32 side = 0; side < named->nsides && sighting.count == 0; side++)
	{
		BlfNamedLayer layer = blf_named_side_layer(named, side);

		blf_named_read_run(named, &layer, blf_run_of(&layer.runs, hash), &named->row);
		search_row(named, &layer, &named->row, hash, &sighting);
	}
	return sighting.count > 0;
}

void
blf_named_probe(BlfShared *shared, const uint64 *hashes, size_t count, uint32 *lowest)
{
	BlfNamed *named = (BlfNamed *) shared;
	BlfNamedLayer first = blf_named_layer(named, 0);

	named->is_batch = count >= BLF_MIN_BATCH;
	for (size_t i = 0; i < count; i++)
	{
		blf_named_read_run(named, &first, blf_run_of(&first.runs, hashes[i]), &named->row);
		lowest[i] = blf_named_search(named, &first, &named->row, hashes[i]).count;
		if (lowest[i] == 0)
			lowest[i] = blf_named_sides_contain(named, hashes[i]);
	}
}

/* The chain, slot by slot, and then the side layers. */
static BlfNamedLayer *
list_layers(BlfNamed *named, uint32 *count)
{
	uint32 chain = 0;
	BlfNamedLayer *layers;

	while (blf_named_layer_exists(named, chain))
		chain++;
	layers = palloc((chain * blf_named_slots(named) + named->nsides) * sizeof(BlfNamedLayer));
	*count = 0;
	for (uint32 number = 0; number < chain; number++)
	{
		for (int slot = 0; slot < blf_named_slots(named); slot++)
		{
			layers[*count] = blf_named_layer(named, number);
			layers[(*count)++].slot = slot;
		}
	}
	for (uint32 side = 0; side < named->nsides; side++)
		layers[(*count)++] = blf_named_side_layer(named, side);
	return layers;
}

static uint64
measure_all(BlfNamed *named, BlfFilter *head, uint64 max_rows, int *depth)
{
	const BlfFilter *model = &named->shared.model;
	uint32 count;
	BlfNamedLayer *layers = list_layers(named, &count);
	uint64 saturated = 0;

	*depth = blf_named_expires(named) ? 1 : (int) count;
	blf_create_layerless(head, BLF_CENSUS, &model->shape, &model->key_type, blf_current_arena());
	for (uint32 i = 0; i < count; i++)
	{
		BlfUse use = blf_named_measure(named, &layers[i], max_rows);

		if (blf_named_expires(named) && layers[i].number > 0)
		{
			if (use.used == 0)
				continue;
			*depth = (int) layers[i].number + 1;
		}
		blf_record_layer(head, layers[i].runs.geometry, use.used);
		saturated += use.saturated;
	}
	pfree(layers);
	return saturated;
}

uint64
blf_named_measure_all(BlfNamed *named, BlfFilter *head, uint64 max_rows)
{
	int depth;

	return measure_all(named, head, max_rows, &depth);
}

void
blf_named_take_census(BlfShared *shared, BlfCensus *census)
{
	BlfNamed *named = (BlfNamed *) shared;
	BlfFilter *head = &census->head;

	census->saturated = measure_all(named, head, CENSUS_ROWS, &census->layers);
	census->keys = blf_estimate_keys(head);
	census->kind = blf_kind_name(head->shape.kind);
	census->bytes = DatumGetInt64(DirectFunctionCall1(
		pg_total_relation_size, ObjectIdGetDatum(RelationGetRelid(named->store.table))));
	if (blf_is_overfilled(head))
		census->advice = blf_describe_named_overfill(head);
}

/* Counters become bits row by row, so a bf can be taken from a filter too large for a cbf. */
static void
copy_layer(BlfNamed *named, const BlfNamedLayer *layer, BlfFilter *into)
{
	BlfRow *row = &named->row;
	BlfLayer plan = {.geometry = layer->runs.geometry};
	int shrinkage = into->shape.kind == BLF_PLAIN ? plan.geometry.cell_bits : 1;
	BlfLayer *copy;

	plan.geometry.cell_bits /= shrinkage;
	copy = blf_append_layer(into, &plan);
	blf_named_start_layer(named, layer);
	while (blf_named_next_run(named, layer, row))
	{
		const uint8 *cells = blf_named_cells(named, row, layer->slot);
		uint8 *to =
			copy->cells + blf_run_offset(&layer->runs, row->id - layer->first_row) / shrinkage;

		if (cells && shrinkage > 1)
			blf_cells_to_bits(to, cells, blf_named_cell_bytes(named, row), shrinkage);
		else if (cells)
			memcpy(to, cells, blf_named_cell_bytes(named, row));
	}
	blf_count_used(into, copy);
}

void
blf_named_copy_layers(BlfShared *shared, BlfFilter *into)
{
	BlfNamed *named = (BlfNamed *) shared;
	uint32 count;
	BlfNamedLayer *layers = list_layers(named, &count);

	/* Each slice becomes a layer, and only a value that grows may have several. */
	if (blf_named_expires(named) && !blf_named_grows(named))
		into->shape.expansion = 1;

	for (uint32 i = 0; i < count; i++)
	{
		if (!blf_named_expires(named) || blf_named_measure(named, &layers[i], UINT64_MAX).used > 0)
			copy_layer(named, &layers[i], into);
	}
	if (into->nlayers == 0)
		copy_layer(named, layers, into);
}
