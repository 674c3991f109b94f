/*
 * block.h
 *	  One key's cells within one block of a Bloom filter.
 *
 * The top bits of the hash choose the block.  Multiplying the hash again and
 * again, and taking the top bits each time, gives the cells.  Double hashing
 * would be cheaper, but inside a block it misses a rate of 1e-6 ninetyfold.
 * The cells don't depend on the number of blocks, which lets a table be folded.
 *
 * A key may hit a cell twice; it then counts there twice.  A full counter has
 * lost count, so it never goes down again.
 */
#ifndef BLF_BLOCK_H
#define BLF_BLOCK_H

#include "core/shape.h"

/* Steele and Vigna, "Computationally easy, spectrally good multipliers", 2021. */
#define BLF_MULTIPLIER UINT64_C(0xf1357aea2e62a9c5)

#define BLF_CACHE_LINE 64

/* How far ahead a loop over a batch prefetches, if each key needs one line. */
#define BLF_LINES_AHEAD 32

/* Calls function(bits, ...) with a constant width, so that its branches fold. */
#define BLF_FOR_CELL_BITS(bits, function, ...)                                                     \
	((bits) == 1   ? function(1, __VA_ARGS__)                                                      \
	 : (bits) == 4 ? function(4, __VA_ARGS__)                                                      \
	 : (bits) == 8 ? function(8, __VA_ARGS__)                                                      \
				   : function(16, __VA_ARGS__))

/*
 * Nearly all filters have the default error rate.  This returns their geometry
 * with constants in it, so that inlined code is unrolled for it.  No kind but
 * the Bloom filter may have tables of this geometry.
 */
BLF_SPECIALIZED BlfGeometry
blf_default_geometry(uint64_t blocks, int cell_bits)
{
	return (BlfGeometry){.blocks = blocks, .block_log = 9, .cell_bits = cell_bits, .hashes = 6};
}

BLF_SPECIALIZED bool
blf_geometry_is_default(const BlfGeometry *geometry, int cell_bits)
{
	BlfGeometry constant = blf_default_geometry(geometry->blocks, cell_bits);

	return blf_geometries_equal(geometry, &constant);
}

static inline uint64_t
blf_block_of(const BlfGeometry *geometry, uint64_t hash)
{
	return blf_scale(hash, geometry->blocks);
}

static inline uint64_t
blf_block_offset(const BlfGeometry *geometry, uint64_t hash)
{
	return blf_block_of(geometry, hash) * blf_block_bytes(geometry);
}

static inline uint32_t
blf_next_cell(uint64_t *hash, int block_log)
{
	*hash *= BLF_MULTIPLIER;
	return (uint32_t) (*hash >> (64 - block_log));
}

static inline uint32_t
blf_cell_max(int bits)
{
	return (UINT32_C(1) << bits) - 1;
}

BLF_SPECIALIZED uint32_t
blf_cell_get(int bits, const uint8_t *block, size_t cell)
{
	if (bits == 1)
		return (blf_load64(block + cell / 64 * 8) >> (cell % 64)) & 1;
	if (bits == 16)
		return blf_load16(block + cell * 2);
	return (block[cell * bits / 8] >> (cell * bits % 8)) & blf_cell_max(bits);
}

/* For counters.  The caller makes sure that the cell neither overflows nor goes below zero. */
BLF_SPECIALIZED void
blf_cell_change(int bits, uint8_t *block, size_t cell, uint32_t change)
{
	if (bits == 16)
		blf_store16(block + cell * 2, blf_load16(block + cell * 2) + change);
	else
		block[cell * bits / 8] += change << (cell * bits % 8);
}

BLF_SPECIALIZED uint32_t
blf_block_count_in(int bits, const BlfGeometry *geometry, const uint8_t *block, uint64_t hash)
{
	uint32_t lowest = blf_cell_max(bits);

	/* Leaving at the first empty cell would cost more in mispredictions than it saves. */
#pragma GCC unroll 6
	for (int i = 0; i < geometry->hashes; i++)
	{
		uint32_t value = blf_cell_get(bits, block, blf_next_cell(&hash, geometry->block_log));

		if (bits == 1)
			lowest &= value;
		else
			lowest = value < lowest ? value : lowest;
	}
	return lowest;
}

/*
 * The result of raising one of the two 4-bit counters in a byte.  The index is
 * twice the byte, plus 1 for its high counter.  An entry holds the new byte, and
 * has bit 16 set if the counter was empty.  Computing that takes twice the
 * instructions.
 */
extern const uint32_t blf_raised_counters[512];

BLF_SPECIALIZED uint32_t
blf_block_raise_nibbles(BlfGeometry geometry, uint8_t *block, uint64_t hash)
{
	uint32_t sum = 0;

#pragma GCC unroll 6
	for (int i = 0; i < geometry.hashes; i++)
	{
		size_t cell = blf_next_cell(&hash, geometry.block_log);
		uint32_t raised = blf_raised_counters[2 * (size_t) block[cell / 2] + cell % 2];

		block[cell / 2] = (uint8_t) raised;
		sum += raised;
	}
	return sum >> 16;
}

BLF_SPECIALIZED uint32_t
blf_block_set_bits(BlfGeometry geometry, uint8_t *block, uint64_t hash)
{
	uint32_t newly_used = 0;

#pragma GCC unroll 6
	for (int i = 0; i < geometry.hashes; i++)
	{
		size_t cell = blf_next_cell(&hash, geometry.block_log);
		uint64_t before = blf_load64(block + cell / 64 * 8);
		uint64_t after = before | UINT64_C(1) << (cell % 64);

		blf_store64(block + cell / 64 * 8, after);
		newly_used += before < after;
	}
	return newly_used;
}

BLF_SPECIALIZED uint32_t
blf_block_add_in(int bits, BlfGeometry geometry, uint8_t *block, uint64_t hash, uint32_t times)
{
	uint32_t newly_used = 0;

	if (bits == 1)
		return blf_block_set_bits(geometry, block, hash);
	if (bits == 4 && times == 1)
		return blf_block_raise_nibbles(geometry, block, hash);

	for (int i = 0; i < geometry.hashes; i++)
	{
		uint32_t cell = blf_next_cell(&hash, geometry.block_log);
		uint32_t value = blf_cell_get(bits, block, cell);
		uint32_t room = blf_cell_max(bits) - value;

		blf_cell_change(bits, block, cell, times < room ? times : room);
		newly_used += value == 0;
	}
	return newly_used;
}

/* The lowest of the key's cells: 0 if the key is absent. */
BLF_SPECIALIZED uint32_t
blf_block_count(const BlfGeometry *geometry, const uint8_t *block, uint64_t hash)
{
	return BLF_FOR_CELL_BITS(geometry->cell_bits, blf_block_count_in, geometry, block, hash);
}

/* Returns how many cells were empty before. */
BLF_SPECIALIZED uint32_t
blf_block_add(const BlfGeometry *geometry, uint8_t *block, uint64_t hash, uint32_t times)
{
	return BLF_FOR_CELL_BITS(geometry->cell_bits, blf_block_add_in, *geometry, block, hash, times);
}

/* For a key that tests present.  Returns how many cells became empty. */
static inline uint32_t
blf_block_remove(const BlfGeometry *geometry, uint8_t *block, uint64_t hash)
{
	int bits = geometry->cell_bits;
	uint32_t emptied = 0;

	for (int i = 0; i < geometry->hashes; i++)
	{
		uint32_t cell = blf_next_cell(&hash, geometry->block_log);
		uint32_t value = blf_cell_get(bits, block, cell);

		/* A false positive that hits a cell twice can find it empty the second time. */
		if (value == 0 || value == blf_cell_max(bits))
			continue;
		blf_cell_change(bits, block, cell, UINT32_MAX);
		emptied += value == 1;
	}
	return emptied;
}

static inline bool
blf_block_has_full_cell(const BlfGeometry *geometry, const uint8_t *block, uint64_t hash)
{
	for (int i = 0; i < geometry->hashes; i++)
	{
		uint32_t cell = blf_next_cell(&hash, geometry->block_log);

		if (blf_cell_get(geometry->cell_bits, block, cell) == blf_cell_max(geometry->cell_bits))
			return true;
	}
	return false;
}

BLF_SPECIALIZED void
blf_block_prefetch(const BlfGeometry *geometry, const uint8_t *block, uint64_t hash)
{
	size_t bytes = blf_block_bytes(geometry);

	/* A key touches nearly every line of a narrow block. */
	if (bytes <= (size_t) geometry->hashes * BLF_CACHE_LINE)
	{
#pragma GCC unroll 4
		for (size_t offset = 0; offset < bytes; offset += BLF_CACHE_LINE)
			__builtin_prefetch(block + offset);
		return;
	}
	for (int i = 0; i < geometry->hashes; i++)
		__builtin_prefetch(block +
						   blf_next_cell(&hash, geometry->block_log) * geometry->cell_bits / 8);
}

#endif
