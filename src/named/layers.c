/*
 * layers.c
 *	  A named filter's layers and runs, among its rows.
 */
#include "postgres.h"

#include "core/cells.h"
#include "core/packing.h"
#include "core/sizing.h"
#include "named/layers.h"
#include "named/named.h"
#include "named/rows.h"

/* One block of 4-bit counters at 1%.  Existing filters depend on this. */
#define RUN_BYTES 256

/* Side layers are numbered from the end of the longest chain. */
#define FIRST_SIDE_ROW ((int64) BLF_MAX_LAYERS << BLF_LAYER_SHIFT)

BlfShape
blf_named_sizing(const BlfNamed *named)
{
	const BlfShape *shape = &named->shared.model.shape;

	return blf_named_expires(named) ? blf_slice_shape(*shape) : *shape;
}

static BlfGeometry
plan_layer(const BlfNamed *named, uint32 number)
{
	BlfShape sizing = blf_named_sizing(named);

	if (!blf_named_expires(named))
		return number == 0 ? named->shared.model.layers->geometry : blf_plan_layer(&sizing, number);

	/* Five wide blocks leave a page no room for new versions, and with counters would not fit. */
	return sizing.kind == BLF_COUNTING || named->layout == BLF_NARROW_CELLS
			   ? blf_plan_narrow_layer(&sizing, number)
			   : blf_plan_layer(&sizing, number);
}

BlfNamedLayer
blf_named_layer(const BlfNamed *named, uint32 number)
{
	if (number >= BLF_MAX_LAYERS)
		blf_fail(BLF_TOO_LARGE, "A filter may have at most %d layers.", BLF_MAX_LAYERS);
	return (BlfNamedLayer){
		.number = number,
		.runs = blf_cut_into_runs(plan_layer(named, number), RUN_BYTES / blf_named_slots(named)),
		.first_row = (int64) number << BLF_LAYER_SHIFT,
		.slot = (int) (named->period % blf_named_slots(named))};
}

BlfNamedLayer
blf_named_side_layer(const BlfNamed *named, uint32 side)
{
	BlfNamedLayer layer = blf_named_layer(named, blf_named_side_number(named, side));

	layer.first_row = FIRST_SIDE_ROW + ((int64) side << BLF_LAYER_SHIFT);
	return layer;
}

bool
blf_named_layer_exists(BlfNamed *named, uint32 number)
{
	BlfRow row;

	if (number == 0 || !blf_named_grows(named))
		return number == 0;
	blf_rows_start_scan(&named->store, (int64) number << BLF_LAYER_SHIFT, FIRST_SIDE_ROW - 1);
	return blf_rows_next(&named->store, &row);
}

static size_t
row_bytes(const BlfNamed *named, const BlfNamedLayer *layer, uint64 run)
{
	size_t cells = blf_run_bytes(&layer->runs, run);
	size_t bytes = blf_named_expires(named) ? BLF_SLICES * (BLF_STAMP_BYTES + cells) : cells;

	Assert(bytes <= BLF_MAX_BLOCK_BYTES);
	return bytes;
}

static bool
unpack_row(BlfRow *row, size_t bytes)
{
	uint8 packed[sizeof(row->data)];
	size_t packed_bytes = row->size;

	memcpy(packed, row->data, packed_bytes);
	row->size = bytes;
	return blf_unpack(row->data, bytes, packed, packed_bytes);
}

void
blf_named_accept_run(const BlfNamed *named, const BlfNamedLayer *layer, BlfRow *row)
{
	uint64 run = row->id - layer->first_row;

	if (run >= layer->runs.count ||
		!(named->is_packed ? unpack_row(row, row_bytes(named, layer, run))
						   : row->size == row_bytes(named, layer, run)) ||
		(row->closed && (!blf_named_grows(named) || blf_named_expires(named))))
		blf_rows_report_damage(&named->store, row->id, "It does not fit the filter's shape.");
}

void
blf_named_read_run(BlfNamed *named, const BlfNamedLayer *layer, uint64 run, BlfRow *row)
{
	int64 id = layer->first_row + (int64) run;

	if (blf_fetch_by_address(&named->store, id, named->is_batch, row))
	{
		blf_named_accept_run(named, layer, row);
		return;
	}
	row->id = id;
	ItemPointerSetInvalid(&row->version);
	row->read_in = named->store.view;
	row->closed = false;
	row->size = row_bytes(named, layer, run);
	memset(row->data, 0, row->size);
}

bool
blf_named_write_run(BlfNamed *named, const BlfRow *row)
{
	BlfRow packed;

	if (!named->is_packed)
		return blf_rows_write(&named->store, row);
	memcpy(&packed, row, offsetof(BlfRow, data));
	packed.size = blf_pack(packed.data, row->data, row->size);
	return blf_rows_write(&named->store, &packed);
}

void
blf_named_start_layer(BlfNamed *named, const BlfNamedLayer *layer)
{
	blf_rows_start_scan(&named->store, layer->first_row,
						layer->first_row + (INT64CONST(1) << BLF_LAYER_SHIFT) - 1);
}

bool
blf_named_next_run(BlfNamed *named, const BlfNamedLayer *layer, BlfRow *row)
{
	if (!blf_rows_next(&named->store, row))
		return false;
	blf_named_accept_run(named, layer, row);
	return true;
}

BlfUse
blf_named_measure(BlfNamed *named, const BlfNamedLayer *layer, uint64 max_rows)
{
	int bits = layer->runs.geometry.cell_bits;
	BlfUse use = {0};
	BlfRow row;

	blf_named_start_layer(named, layer);
	for (uint64 rows = 0; blf_named_next_run(named, layer, &row); rows++)
	{
		const uint8 *cells = blf_named_cells(named, &row, layer->slot);

		if (rows == max_rows)
		{
			/* Hashes are uniform, so the first blocks are as good a sample as any. */
			double scale = (double) layer->runs.geometry.blocks / layer->runs.blocks_per_run /
						   (double) (row.id - layer->first_row);

			use.used = (uint64) ((double) use.used * scale);
			use.saturated = (uint64) ((double) use.saturated * scale);
			use.bytes = (uint64) ((double) use.bytes * scale);
			break;
		}
		use.bytes += row.size + BLF_ROW_OVERHEAD;
		if (!cells)
			continue;
		use.used += blf_cells_used(cells, blf_named_cell_bytes(named, &row), bits);
		use.saturated += blf_cells_full(cells, blf_named_cell_bytes(named, &row), bits);
		use.has_closed_run |= blf_named_is_closed(named, &row, layer->slot);
	}
	return use;
}
