/*
 * layers.h
 *	  A named filter's layers and runs, among its rows.
 *
 * Keys are added to a chain of layers.  A merged table that the chain has no room
 * for becomes a "side layer", which the header lists and every probe visits.
 *
 * If keys expire, each row has several slices of cells, and a BlfNamedLayer
 * stands for those in one slot.
 */
#ifndef BLF_NAMED_LAYERS_H
#define BLF_NAMED_LAYERS_H

#include "core/expiry.h"
#include "core/runs.h"
#include "named/named.h"

/* A row's id is its layer, shifted by this, plus its run. */
#define BLF_LAYER_SHIFT 50

typedef struct BlfNamedLayer
{
	uint32 number; /* of the layer in the chain that has its geometry */
	BlfRuns runs;
	int64 first_row;
	int slot;
} BlfNamedLayer;

/* How much of a layer is in use. */
typedef struct BlfUse
{
	uint64 used;
	uint64 saturated;
	uint64 bytes; /* of its rows when unpacked, with their overhead */
	bool has_closed_run;
} BlfUse;

/* What the layers are sized for. */
extern BlfShape blf_named_sizing(const BlfNamed *named);

/* The slot is that of the current period. */
extern BlfNamedLayer blf_named_layer(const BlfNamed *named, uint32 number);
extern BlfNamedLayer blf_named_side_layer(const BlfNamed *named, uint32 side);

extern bool blf_named_layer_exists(BlfNamed *named, uint32 number);

/* Reads a run, whether or not it has been written yet. */
extern void blf_named_read_run(BlfNamed *named, const BlfNamedLayer *layer, uint64 run,
							   BlfRow *row);

/* Returns false if it must be read again; see blf_rows_write(). */
extern bool blf_named_write_run(BlfNamed *named, const BlfRow *row);

/* Scans the rows that a layer has. */
extern void blf_named_start_layer(BlfNamed *named, const BlfNamedLayer *layer);
extern bool blf_named_next_run(BlfNamed *named, const BlfNamedLayer *layer, BlfRow *row);

/* Checks and unpacks a row of the layer, as the functions above do. */
extern void blf_named_accept_run(const BlfNamed *named, const BlfNamedLayer *layer, BlfRow *row);

/* Exact if the layer has at most that many rows, and otherwise scaled up from the first ones. */
extern BlfUse blf_named_measure(BlfNamed *named, const BlfNamedLayer *layer, uint64 max_rows);

static inline int
blf_named_slots(const BlfNamed *named)
{
	return blf_named_expires(named) ? BLF_SLICES : 1;
}

static inline uint8 *
blf_named_slice(BlfRow *row, int slot)
{
	return row->data + row->size / BLF_SLICES * slot;
}

/* The length of the cells in one slot. */
static inline size_t
blf_named_cell_bytes(const BlfNamed *named, const BlfRow *row)
{
	return blf_named_expires(named) ? row->size / BLF_SLICES - BLF_STAMP_BYTES : row->size;
}

/* NULL if they have expired. */
static inline uint8 *
blf_named_cells(const BlfNamed *named, BlfRow *row, int slot)
{
	if (!blf_named_expires(named))
		return row->data;
	if (!blf_slice_is_live(blf_named_slice(row, slot), named->period))
		return NULL;
	return blf_named_slice(row, slot) + BLF_STAMP_BYTES;
}

/* The cells must be live. */
static inline bool
blf_named_is_closed(const BlfNamed *named, BlfRow *row, int slot)
{
	return blf_named_expires(named) ? blf_slice_is_closed(blf_named_slice(row, slot)) : row->closed;
}

/* growth.c: Decides when a run of a growing named filter takes no more new keys. */

typedef enum BlfFullness
{
	BLF_NOT_MEASURED,
	BLF_HAS_ROOM,
	BLF_IS_FULL
} BlfFullness;

/* What one write knows of one layer. */
typedef struct BlfGrowth
{
	size_t keys; /* that it brings to it */
	double room;
	double closing_fill;
	BlfFullness fullness;
} BlfGrowth;

extern BlfGrowth blf_start_growth(const BlfNamed *named, const BlfNamedLayer *layer, size_t keys);

/* Returns whether named->row is closed to this new key, and closes it if it is time. */
extern bool blf_close_if_full(BlfNamed *named, const BlfNamedLayer *layer, BlfGrowth *growth,
							  uint64 hash);

/* cells_read.c: Looking keys up in the cells, measuring them and copying them. */

extern void blf_expect_in_cells(BlfNamed *named, uint64 hash);
extern void blf_look_up_in_cells(BlfNamed *named, uint64 hash, BlfHolding *holding);

/*
 * Gives a head the geometry and use of all the layers, from at most so many rows of each.
 * Returns their full counters and their bytes.  "depth" gets the number that a user sees.
 */
extern BlfUse blf_measure_cells(BlfNamed *named, BlfFilter *head, uint64 max_rows, int *depth);

/* Appends the layers to a filter that has none yet. */
extern void blf_copy_cells(BlfNamed *named, BlfFilter *into);

/* cells_write.c: Writes changes into the cells. */

/* These reorder the changes.  The second also warns of overfill, and sweeps up. */
extern void blf_write_to_cells(BlfNamed *named, BlfChange *changes, size_t count);
extern void blf_commit_to_cells(BlfNamed *named, BlfChange *changes, size_t count);

#endif
