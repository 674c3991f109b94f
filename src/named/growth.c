/*
 * growth.c
 *	  Decides when a run of a growing named filter takes no more new keys.
 */
#include "postgres.h"

#include "core/cells.h"
#include "core/sizing.h"
#include "named/layers.h"

/* Enough rows to know a layer's keys within a few percent. */
#define SAMPLE_ROWS 64

/* Single adds measure a large layer once in so many times. */
#define SAMPLE_INTERVAL 32

/*
 * When a layer is full, its runs close once they have this share of the average
 * load.  Topping the emptier ones up to the average would raise the error rate.
 */
#define CLOSING_LOAD 0.9

BlfGrowth
blf_start_growth(const BlfNamed *named, const BlfNamedLayer *layer, size_t keys)
{
	BlfShape sizing = blf_named_sizing(named);
	double room = blf_layer_room(&sizing, layer->number);

	return (BlfGrowth){keys, room,
					   blf_bloom_fill(&layer->runs.geometry, (uint64) (CLOSING_LOAD * room))};
}

/* About how many keys the layer has, by rows that nobody can foresee. */
static double
count_keys_at_random(BlfNamed *named, const BlfNamedLayer *layer)
{
	const BlfRuns *runs = &layer->runs;
	uint64 strata = Min(runs->count, SAMPLE_ROWS);
	double used = 0;
	BlfRow row;

	for (uint64 i = 0; i < strata; i++)
	{
		const uint8 *cells;

		blf_named_read_run(named, layer, blf_draw_run(runs->count, i, strata), &row);
		cells = blf_named_cells(named, &row, layer->slot);
		if (cells)
			used += (double) blf_cells_used(cells, blf_named_cell_bytes(named, &row),
											runs->geometry.cell_bits);
	}
	return blf_bloom_keys(&runs->geometry, used * (double) runs->count / (double) strata);
}

/* Would the layer pass its capacity if it took all of this call's keys? */
static bool
layer_is_full(BlfNamed *named, const BlfNamedLayer *layer, const BlfGrowth *growth, uint64 hash)
{
	BlfUse use;

	/* If keys expire, the next layer may be left from another period, and proves nothing. */
	if (!blf_named_expires(named))
	{
		if (blf_named_layer_exists(named, layer->number + 1))
			return true;

		/*
		 * Measuring the layer is slow, so a call does it with a chance that grows with its
		 * number of keys.  The hash serves as the die.
		 */
		if (hash % Min(SAMPLE_INTERVAL, layer->runs.count) >= growth->keys)
			return false;
	}

	use = blf_named_measure(named, layer, SAMPLE_ROWS);
	if (use.has_closed_run)
		return true;

	/*
	 * The first rows decide, so that the same adds make the same filter.  But keys can be
	 * chosen to fill only those, so other rows must roughly bear them out.
	 */
	return blf_bloom_keys(&layer->runs.geometry, (double) use.used) + (double) growth->keys >
			   growth->room &&
		   count_keys_at_random(named, layer) + (double) growth->keys > growth->room / 2;
}

bool
blf_close_if_full(BlfNamed *named, const BlfNamedLayer *layer, BlfGrowth *growth, uint64 hash)
{
	const BlfRuns *runs = &layer->runs;
	BlfRow *row = &named->row;

	if (blf_named_is_closed(named, row, layer->slot))
		return true;
	if (growth->fullness == BLF_HAS_ROOM ||
		blf_cells_used(blf_named_cells(named, row, layer->slot), blf_named_cell_bytes(named, row),
					   runs->geometry.cell_bits) <
			blf_run_cells_at(runs, blf_run_of(runs, hash), growth->closing_fill))
		return false;
	if (growth->fullness == BLF_NOT_MEASURED)
		growth->fullness = layer_is_full(named, layer, growth, hash) ? BLF_IS_FULL : BLF_HAS_ROOM;
	if (growth->fullness == BLF_HAS_ROOM)
		return false;

	if (blf_named_expires(named))
		blf_close_slice(blf_named_slice(row, layer->slot));
	else
		row->closed = true;
	return true;
}
