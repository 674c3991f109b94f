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

/* A register holds all the cells of a key, and two hold its block. */
static inline bool
blf_block_fits_registers(const BlfGeometry *geometry)
{
	return geometry->cell_bits == 1 && blf_block_bytes(geometry) == BLF_CACHE_LINE &&
		   geometry->hashes <= 6;
}

/* These two are for such a geometry.  The first returns how many cells were empty before. */
extern uint64_t blf_vector_add(BlfGeometry geometry, uint8_t *cells, const uint64_t *hashes,
							   size_t count);
extern void blf_vector_probe(BlfGeometry geometry, const uint8_t *cells, const uint64_t *hashes,
							 size_t count, bool *found);

/* For any geometry of up to 2^32 cells.  It is fastest when few keys are present. */
extern void blf_vector_sift(BlfGeometry geometry, const uint8_t *cells, const uint64_t *hashes,
							size_t count, bool *found);

/* Leaves the last few, which don't fill a register.  Returns how many it has hashed. */
extern size_t blf_vector_hash_integers(uint64_t *numbers, size_t count, uint64_t seed);

#endif
