/*
 * vector.h
 *	  The loops of batch.c that vector instructions make faster.
 *
 * They exist where BLF_VECTOR_CODE is defined, and may be called if blf_uses_vectors().
 */
#ifndef BLF_VECTOR_H
#define BLF_VECTOR_H

#include "core/block.h"
#include "core/cpu.h"

/* The most keys in a call that adds or probes. */
#define BLF_VECTOR_KEYS 256

/* The most cells of a key that blf_vector_add() sets. */
#define BLF_VECTOR_CELLS 6

/* Adds and probes may be called if this holds.  A lane must have room for the number of any cell.
 */
static inline bool
blf_vectors_serve(const BlfGeometry *geometry)
{
	return blf_uses_vectors() && blf_cell_count(geometry) <= UINT32_MAX;
}

/* A register holds all the cells of a key, and two hold its block. */
static inline bool
blf_block_fits_registers(const BlfGeometry *geometry)
{
	return geometry->cell_bits == 1 && blf_block_bytes(geometry) == BLF_CACHE_LINE &&
		   geometry->hashes <= BLF_VECTOR_CELLS;
}

/* These two are for such a geometry.  The first returns how many cells were empty before. */
extern uint64_t blf_vector_add(BlfGeometry geometry, uint8_t *cells, const uint64_t *hashes,
							   size_t count);
extern void blf_vector_probe(BlfGeometry geometry, const uint8_t *cells, const uint64_t *hashes,
							 size_t count, bool *found);

/* For any geometry.  It is fastest when few keys are present. */
extern void blf_vector_sift(BlfGeometry geometry, const uint8_t *cells, const uint64_t *hashes,
							size_t count, bool *found);

/* Leaves the last few, which don't fill a register.  Returns how many it has hashed. */
extern size_t blf_vector_hash_integers(const int64_t *values, size_t count, uint64_t seed,
									   uint64_t *hashes);

#endif
