/*
 * counters.c
 *	  The width of a counting filter's counters: whether it is enough, and changing it.
 *
 * A key's cells don't depend on their width, so filters that differ only in that
 * correspond cell by cell.
 */
#include "core/cells.h"
#include "core/counters.h"
#include "core/filter.h"
#include "core/kinds.h"
#include "core/sizing.h"

/* Twice the size is too much to pay for fewer full counters than this share of those in use. */
#define TOLERATED_SHARE 0.001

#define WIDEST_COUNTER_BITS 16

/* Keys that are added seldom, or few times in all, fill too few counters to matter. */
static inline bool
may_fill(const BlfTally *hashes, size_t start, size_t end, int bits)
{
	uint32_t highest = 0;
	uint64_t total = 0;

	for (size_t i = start; i < end; i++)
	{
		highest = blf_max(highest, blf_tally_count(hashes, i));
		total += blf_tally_count(hashes, i);
	}
	return total >= blf_cell_max(bits) && highest > blf_cell_max(bits) / 7;
}

/* How many counters the hashes from "start" on would fill in a table of this geometry. */
static __attribute__((noinline)) uint64_t
count_filled(const BlfGeometry *geometry, const BlfTally *hashes, size_t start)
{
	size_t bytes = blf_block_bytes(geometry);
	uint8_t cells[BLF_MAX_BLOCK_BYTES];
	uint64_t full = 0;

	for (size_t end = start; start < hashes->length; start = end)
	{
		uint64_t block = blf_block_of(geometry, blf_tally_value(hashes, start));

		while (end < hashes->length &&
			   blf_block_of(geometry, blf_tally_value(hashes, end)) == block)
			end++;
		if (!may_fill(hashes, start, end, geometry->cell_bits))
			continue;
		memset(cells, 0, bytes);
		for (size_t i = start; i < end; i++)
			blf_block_add(geometry, cells, blf_tally_value(hashes, i), blf_tally_count(hashes, i));
		full += blf_cells_full(cells, bytes, geometry->cell_bits);
	}
	return full;
}

/* The share of the keys' counters that a table of this geometry would find full. */
static inline double
stuck_share_of_hashes(const BlfGeometry *geometry, const BlfTally *hashes, uint64_t keys)
{
	size_t sampled = blf_min(hashes->length, BLF_SAMPLED_KEYS);
	size_t start = hashes->length - sampled;

	if (!may_fill(hashes, start, hashes->length, geometry->cell_bits))
		return 0;
	return (double) count_filled(geometry, hashes, start) * (double) keys / (double) sampled /
		   (blf_bloom_fill(geometry, keys) * (double) blf_cell_count(geometry));
}

static bool
fits_a_value(const BlfGeometry *geometry)
{
	return BLF_MAX_FIRST_HEAD_BYTES + blf_table_bytes(BLF_COUNTING, geometry) +
			   BLF_CHECKSUM_BYTES <=
		   BLF_MAX_VALUE_BYTES;
}

int
blf_choose_counter_bits(const BlfGeometry *narrowest, const BlfTally *hashes, uint64_t keys)
{
	BlfGeometry geometry = *narrowest;
	BlfGeometry wider = geometry;

	for (; geometry.cell_bits < WIDEST_COUNTER_BITS; geometry = wider)
	{
		wider.cell_bits *= 2;
		if (stuck_share_of_hashes(&geometry, hashes, keys) <= TOLERATED_SHARE ||
			!fits_a_value(&wider))
			break;
	}
	return geometry.cell_bits;
}

double
blf_stuck_share(const BlfFilter *filter)
{
	const BlfLayer *layer = filter->layers;
	uint64_t blocks;
	uint64_t full;

	assert(blf_is_whole(filter));
	if (filter->shape.kind != BLF_COUNTING || !blf_is_sized(filter) || blf_is_empty(filter))
		return 0;
	if (!blf_is_dense(filter))
		return stuck_share_of_hashes(&layer->geometry, &filter->tally, filter->tally.length);

	blocks = layer->geometry.blocks / (1 + layer->used / layer->geometry.hashes / BLF_SAMPLED_KEYS);
	full = blf_cells_full(layer->cells, blocks * blf_block_bytes(&layer->geometry),
						  layer->geometry.cell_bits);
	return (double) full * (double) layer->geometry.blocks / (double) blocks / (double) layer->used;
}

static inline uint32_t
convert_count(uint32_t count, uint32_t old_max, uint32_t new_max, bool stays_full)
{
	return (stays_full && count == old_max) || count > new_max ? new_max : count;
}

BLF_SPECIALIZED void
convert_table(int old_bits, const BlfLayer *from, BlfLayer *into, bool stays_full)
{
	int bits = into->geometry.cell_bits;

	for (uint64_t cell = 0; cell < blf_cell_count(&from->geometry); cell++)
	{
		blf_cell_change(bits, into->cells, cell,
						convert_count(blf_cell_get(old_bits, from->cells, cell),
									  blf_cell_max(old_bits), blf_cell_max(bits), stays_full));
		blf_poll_sometimes(cell);
	}
	into->used = from->used;
}

void
blf_copy_with_width(BlfFilter *result, const BlfFilter *from, int bits, bool stays_full,
					BlfArena *arena)
{
	BlfShape shape = from->shape;
	BlfLayer plan = *from->layers;

	assert(blf_is_whole(from) && shape.kind == BLF_COUNTING && blf_counter_bits_are_valid(bits));
	shape.counter_bits = plan.geometry.cell_bits = bits;
	blf_create_layerless(result, BLF_WHOLE, &shape, &from->key_type, arena);
	blf_set_first_layer(result, &plan);
	if (blf_is_dense(from))
	{
		blf_allocate_first_table(result);
		BLF_FOR_CELL_BITS(from->shape.counter_bits, convert_table, from->layers, result->layers,
						  stays_full);
		return;
	}
	for (size_t i = 0; i < from->tally.length; i++)
		blf_tally_append(&result->tally, blf_tally_value(&from->tally, i),
						 convert_count(blf_tally_count(&from->tally, i), from->tally.max_count,
									   result->tally.max_count, stays_full));
	blf_settle(result);
}
