/*
 * cells_read.c
 *	  Looking keys up in the cells of a named filter, measuring them and copying them.
 */
#include "postgres.h"

#include "core/cells.h"
#include "core/kinds.h"
#include "named/layers.h"

/* Keys come in order of hash where they can, so the next is often in the same run. */
typedef struct BlfCachedRun
{
	BlfNamedLayer layer;
	BlfRow row;
} BlfCachedRun;

/* Returns whether the key may be in the next layer too. */
static bool
search_row(const BlfNamed *named, const BlfNamedLayer *layer, BlfRow *row, uint64 hash,
		   BlfHolding *holding)
{
	const BlfGeometry *geometry = &layer->runs.geometry;
	size_t offset = blf_offset_in_run(&layer->runs, hash);
	bool leads_on = false;

	for (int slot = 0; slot < blf_named_slots(named); slot++)
	{
		const uint8 *cells = blf_named_cells(named, row, slot);
		uint32 lowest = cells ? blf_block_count(geometry, cells + offset, hash) : 0;

		if (lowest == 0)
		{
			leads_on |= cells && blf_named_is_closed(named, row, slot);
			continue;
		}
		holding->is_in_doubt |= holding->length > 0;
		holding->has_lost_count |= lowest == blf_cell_max(geometry->cell_bits);
		blf_hold(holding,
				 blf_named_expires(named) ? blf_slice_period(blf_named_slice(row, slot)) : 0,
				 lowest);
	}
	return leads_on;
}

static BlfCachedRun *
read_run_of(BlfNamed *named, uint32 number, uint64 hash)
{
	BlfCachedRun **place = &named->runs[Min(number, BLF_CACHED_RUNS - 1)];
	BlfCachedRun *cached = *place;
	uint64 run;

	if (!cached || cached->layer.number != number)
	{
		if (!cached)
			cached = *place = palloc(sizeof(BlfCachedRun));
		cached->layer = blf_named_layer(named, number);
		cached->row.read_in = 0;
	}
	run = blf_run_of(&cached->layer.runs, hash);
	if (!blf_rows_is_current(&named->store, &cached->row) ||
		cached->row.id != cached->layer.first_row + (int64) run)
		blf_named_read_run(named, &cached->layer, run, &cached->row);
	return cached;
}

/* The first lookup plans the first layer. */
void
blf_expect_in_cells(BlfNamed *named, uint64 hash)
{
	if (named->runs[0])
	{
		int64 id = (int64) blf_run_of(&named->runs[0]->layer.runs, hash);

		blf_expect_remembered(&named->store, id, id);
	}
}

void
blf_look_up_in_cells(BlfNamed *named, uint64 hash, BlfHolding *holding)
{
	for (uint32 number = 0;; number++)
	{
		BlfCachedRun *run = read_run_of(named, number, hash);

		if (!search_row(named, &run->layer, &run->row, hash, holding))
			break;
	}
	for (uint32 side = 0; side < named->nsides && holding->length == 0; side++)
	{
		BlfNamedLayer layer = blf_named_side_layer(named, side);

		blf_named_read_run(named, &layer, blf_run_of(&layer.runs, hash), &named->row);
		search_row(named, &layer, &named->row, hash, holding);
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

BlfUse
blf_measure_cells(BlfNamed *named, BlfFilter *head, uint64 max_rows, int *depth)
{
	const BlfFilter *model = &named->shared.model;
	uint32 count;
	BlfNamedLayer *layers = list_layers(named, &count);
	BlfUse total = {0};

	*depth = blf_named_expires(named) ? 1 : (int) count;
	blf_create_layerless(head, BLF_CENSUS, &model->shape, &model->key_type, blf_current_arena());
	for (uint32 i = 0; i < count; i++)
	{
		BlfUse use = blf_named_measure(named, &layers[i], max_rows);

		/* A layer's slots share its rows. */
		if (layers[i].slot == 0)
			total.bytes += use.bytes;
		if (blf_named_expires(named) && layers[i].number > 0)
		{
			if (use.used == 0)
				continue;
			*depth = (int) layers[i].number + 1;
		}
		blf_record_layer(head, layers[i].runs.geometry, use.used);
		total.saturated += use.saturated;
	}
	pfree(layers);
	return total;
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
blf_copy_cells(BlfNamed *named, BlfFilter *into)
{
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
