/*
 * cells.h
 *	  Loops over whole arrays of 1-, 4-, 8- or 16-bit cells.
 *
 * Lengths are in bytes and are multiples of eight.
 */
#ifndef BLF_CELLS_H
#define BLF_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern uint64_t blf_cells_used(const uint8_t *cells, size_t bytes, int bits);
extern uint64_t blf_cells_full(const uint8_t *cells, size_t bytes, int bits);

/* Is no cell of "part" higher than the same cell of "whole"? */
extern bool blf_cells_include(const uint8_t *whole, const uint8_t *part, size_t bytes, int bits);

/* How many bits are set in "from" and not in "into". */
extern uint64_t blf_bits_gained(const uint8_t *into, const uint8_t *from, size_t bytes);

/* Sums stop at the highest value, so for single bits this is OR. */
extern void blf_cells_add(uint8_t *into, const uint8_t *from, size_t bytes, int bits);
extern void blf_cells_keep_lower(uint8_t *into, const uint8_t *from, size_t bytes, int bits);

/* "into" must include "from".  Full cells stay full. */
extern void blf_cells_subtract(uint8_t *into, const uint8_t *from, size_t bytes, int bits);

/*
 * Writes a bit for each counter, which is set if the counter is not zero.
 * "bytes" is the counters' length, and must be a multiple of 16.
 */
extern void blf_cells_to_bits(uint8_t *into, const uint8_t *counters, size_t bytes, int bits);

#endif
