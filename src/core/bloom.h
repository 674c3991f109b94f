/*
 * bloom.h
 *	  Sized plain and counting Bloom filters: tables, layers and growth.
 */
#ifndef BLF_BLOOM_H
#define BLF_BLOOM_H

#include "core/filter.h"

/* Walks the blocks of a layer that are not empty, in order.  Start it zeroed. */
typedef struct BlfBlockCursor
{
	uint64_t block;
	const uint8_t *cells;
	uint64_t next; /* a block if dense, a tally entry if sparse */
	uint8_t buffer[BLF_MAX_BLOCK_BYTES];
} BlfBlockCursor;

/*
 * Taken in sorted order, the hashes that fill a layer would all crowd into a few
 * of its blocks.  Stepping through them by this, modulo their count, visits each
 * once and spreads them evenly, since it is near the golden ratio of the count.
 */
extern size_t blf_spreading_stride(size_t count);

/* For dense filters. */
extern void blf_bloom_add(BlfFilter *filter, uint64_t hash);
extern void blf_bloom_add_tally(BlfFilter *filter, const BlfTally *hashes);
extern bool blf_bloom_remove(BlfFilter *filter, uint64_t hash);

/* For either form. */
extern uint32_t blf_bloom_count(const BlfFilter *filter, uint64_t hash);
extern bool blf_bloom_next_block(const BlfFilter *filter, uint32_t layer, BlfBlockCursor *cursor);

#endif
