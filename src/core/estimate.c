/*
 * estimate.c
 *	  What a filter's fill says about its keys and its error rate.
 */
#include <math.h>

#include "core/bloom.h"
#include "core/cells.h"
#include "core/estimate.h"

typedef struct Estimate
{
	double keys;
	double error_rate;
} Estimate;

static Estimate
estimate(const BlfFilter *filter)
{
	Estimate total = {0};

	assert(blf_tally_is_settled(&filter->tally));
	if (!blf_is_sized(filter))
		return (Estimate){(double) filter->tally.length, ldexp((double) filter->tally.length, -64)};
	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		double keys = filter->methods->layer_keys(filter, &filter->layers[i]);
		double error_rate = filter->methods->layer_error_rate(filter, &filter->layers[i], keys);

		/* Keys that earlier layers mistook for repeats never reached this one. */
		total.keys += keys / (1 - fmin(total.error_rate, BLF_MAX_ERROR_RATE));
		total.error_rate += (1 - total.error_rate) * error_rate;
	}
	return total;
}

double
blf_estimate_keys(const BlfFilter *filter)
{
	assert(blf_tally_is_settled(&filter->tally));

	/* The error rate takes a few microseconds, and one layer can do without it. */
	if (filter->nlayers == 1)
		return filter->methods->layer_keys(filter, filter->layers);
	return estimate(filter).keys;
}

double
blf_estimate_error_rate(const BlfFilter *filter)
{
	return estimate(filter).error_rate;
}

double
blf_fill(const BlfFilter *filter)
{
	double used = 0;
	double cells = 0;

	if (!blf_is_sized(filter))
		return 0;
	if (!blf_is_dense(filter))
		return filter->methods->sparse_fill(&filter->layers->geometry, filter->tally.length);
	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		used += (double) filter->layers[i].used;
		cells += (double) blf_cell_count(&filter->layers[i].geometry);
	}
	return used / cells;
}

bool
blf_is_overfilled(const BlfFilter *filter)
{
	/*
	 * A sparse filter is within its capacity, and one that can be full refuses keys
	 * first.  The last test spares most adds the cost of an estimate.
	 */
	if (!blf_is_dense(filter) || filter->methods->can_be_full ||
		filter->methods->is_within_plan(filter))
		return false;

	/* At a rate of one half, twice the rate is never passed. */
	return blf_estimate_error_rate(filter) > fmin(2 * filter->shape.error_rate, 0.99);
}

uint64_t
blf_saturated_cells(const BlfFilter *filter)
{
	const BlfGeometry *geometry;
	BlfBlockCursor cursor = {0};
	uint64_t full = 0;

	if (!blf_is_sized(filter) || filter->shape.kind != BLF_COUNTING)
		return 0;
	geometry = &filter->layers->geometry;
	while (blf_bloom_next_block(filter, 0, &cursor))
		full += blf_cells_full(cursor.cells, blf_block_bytes(geometry), geometry->cell_bits);
	return full;
}
