/*
 * runs.h
 *	  A Bloom layer cut into runs of blocks, to be kept in rows or pages.
 *
 * Many writers share such a filter, so it grows run by run, with no state in
 * common.  A run that is full is "closed": later keys that would fall in it go
 * to the next layer, and a probe goes on to the next layer only from a closed
 * run.  Writers of one key therefore always meet at the same run.
 */
#ifndef BLF_RUNS_H
#define BLF_RUNS_H

#include <stdlib.h>

#include "core/filter.h"

typedef struct BlfRuns
{
	BlfGeometry geometry;
	uint32_t blocks_per_run;
	uint64_t count;
} BlfRuns;

/* Runs take up to "bytes", but at least a block.  The last one may be short. */
static inline BlfRuns
blf_cut_into_runs(BlfGeometry geometry, size_t bytes)
{
	uint32_t blocks = blf_max(1, bytes / blf_block_bytes(&geometry));

	return (BlfRuns){geometry, blocks, blf_round_up(geometry.blocks, blocks) / blocks};
}

/* Runs follow hash order, as blocks do. */
static inline uint64_t
blf_run_of(const BlfRuns *runs, uint64_t hash)
{
	return blf_block_of(&runs->geometry, hash) / runs->blocks_per_run;
}

/* Where the key's block is within its run. */
static inline size_t
blf_offset_in_run(const BlfRuns *runs, uint64_t hash)
{
	return blf_block_of(&runs->geometry, hash) % runs->blocks_per_run *
		   blf_block_bytes(&runs->geometry);
}

/* Where the run is within the whole table. */
static inline uint64_t
blf_run_offset(const BlfRuns *runs, uint64_t run)
{
	return run * runs->blocks_per_run * blf_block_bytes(&runs->geometry);
}

static inline size_t
blf_run_bytes(const BlfRuns *runs, uint64_t run)
{
	return blf_min(runs->blocks_per_run, runs->geometry.blocks - run * runs->blocks_per_run) *
		   blf_block_bytes(&runs->geometry);
}

/* How many of the run's cells are in use when it is as full as "fill". */
static inline uint64_t
blf_run_cells_at(const BlfRuns *runs, uint64_t run, double fill)
{
	uint64_t cells = blf_run_bytes(runs, run) * 8 / runs->geometry.cell_bits;

	return blf_max(1, (uint64_t) (fill * (double) cells));
}

/*
 * Draws a run from one of "strata" equal stretches of "count".  Keys can be chosen to
 * fill any runs that are known beforehand, so what decides on growth samples at random.
 */
static inline uint64_t
blf_draw_run(uint64_t count, uint64_t stratum, uint64_t strata)
{
	uint64_t first = stratum * count / strata;
	uint64_t die = (uint64_t) random() << 31 | (uint64_t) random();

	assert(stratum < strata && strata <= count);
	return first + die % ((stratum + 1) * count / strata - first);
}

#endif
