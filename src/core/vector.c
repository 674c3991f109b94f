/*
 * vector.c
 *	  The loops of batch.c that vector instructions make faster.
 *
 * A key's cells are the top bits of h M, h M^2, and so on (block.h).  With the powers
 * of M at hand, no cell waits for another.  So the lanes of a register can hold either
 * the cells of one key, or one cell of several keys.
 */
#include "core/vector.h"

#ifdef BLF_VECTOR_CODE

#include "core/hash.h"
#include "core/lanes.h"

/* The keys that are sifted together.  Their first cache lines should all stay in L1. */
#define SIEVE_KEYS 256

/* These macros spell out blf_lane_members. */
#define MEMBER(set, lane)                                                                          \
	(((set) >> (lane) &1U) * (lane) << 4 * __builtin_popcount((set) & ((1 << (lane)) - 1)))
#define MEMBERS(set)                                                                               \
	(MEMBER(set, 1) | MEMBER(set, 2) | MEMBER(set, 3) | MEMBER(set, 4) | MEMBER(set, 5) |          \
	 MEMBER(set, 6) | MEMBER(set, 7))
#define MEMBERS_4(n) MEMBERS(n), MEMBERS((n) + 1), MEMBERS((n) + 2), MEMBERS((n) + 3)
#define MEMBERS_16(n) MEMBERS_4(n), MEMBERS_4((n) + 4), MEMBERS_4((n) + 8), MEMBERS_4((n) + 12)
#define MEMBERS_64(n)                                                                              \
	MEMBERS_16(n), MEMBERS_16((n) + 16), MEMBERS_16((n) + 32), MEMBERS_16((n) + 48)

const uint32_t blf_lane_members[] = {MEMBERS_64(0), MEMBERS_64(64), MEMBERS_64(128),
									 MEMBERS_64(192)};

/* A 64-bit number in each lane. */
typedef struct Numbers
{
	BlfLanes low;
	BlfLanes high;
} Numbers;

/* The high half of each product, modulo 2^64. */
BLF_ON_LANES BlfLanes
top_of_products(Numbers numbers, uint32_t low, uint32_t high)
{
	return blf_lanes_multiply_high(numbers.low, low) + numbers.high * low + numbers.low * high;
}

/* Spare lanes repeat the last power, since it does no harm to set or test a bit twice. */
BLF_ON_LANES Numbers
powers_of_multiplier(int count)
{
	uint64_t powers[BLF_LANES] = {BLF_MULTIPLIER};
	Numbers result;

	for (int i = 1; i < BLF_LANES; i++)
		powers[i] = i < count ? powers[i - 1] * BLF_MULTIPLIER : powers[i - 1];
	blf_lanes_split(powers, &result.low, &result.high);
	return result;
}

/* The top nine bits of each lane are a cell.  Halves are cheaper to load than to shift out. */
BLF_ON_LANES BlfLanes
cells_of_key(Numbers powers, const uint64_t *hash)
{
	const uint8_t *bytes = (const uint8_t *) hash;

	return top_of_products(powers, blf_load32(bytes), blf_load32(bytes + 4));
}

BLF_VECTOR_CODE void
blf_vector_probe(BlfGeometry geometry, const uint8_t *cells, const uint64_t *hashes, size_t count,
				 bool *found)
{
	BlfGeometry line = blf_default_geometry(geometry.blocks, 1);
	Numbers powers = powers_of_multiplier(geometry.hashes);

	assert(blf_block_fits_registers(&geometry));
	blf_prefetch_first(&line, cells, hashes, count);
	for (size_t i = 0; i < count; i++)
	{
		const uint8_t *block = cells + blf_reach_block(&line, cells, hashes, i, count);
		BlfLanes key = cells_of_key(powers, &hashes[i]);

		found[i] =
			blf_lanes_include(blf_lanes_pick_words(block, key), blf_lanes_bit(key >> 23 & 31));
	}
}

/* Returns a count of the bits that were not set before. */
BLF_ON_LANES BlfWideLanes
set_bits(uint8_t *block, const uint32_t *cells)
{
	const BlfLanes first_cells = {0, 32, 64, 96, 128, 160, 192, 224};
	BlfLanes old_first = blf_lanes_load(block);
	BlfLanes old_second = blf_lanes_load(block + sizeof(BlfLanes));
	BlfLanes first = old_first;
	BlfLanes second = old_second;

#pragma GCC unroll 6
	for (int i = 0; i < 6; i++)
	{
		first |= blf_lanes_bit(cells[i] ^ first_cells);
		second |= blf_lanes_bit(cells[i] ^ (first_cells + 256));
	}
	blf_lanes_store(block, first);
	blf_lanes_store(block + sizeof(BlfLanes), second);
	return blf_lanes_count_bits(first ^ old_first, second ^ old_second);
}

BLF_VECTOR_CODE uint64_t
blf_vector_add(BlfGeometry geometry, uint8_t *cells, const uint64_t *hashes, size_t count)
{
	enum
	{
		AHEAD = 32
	};
	BlfGeometry line = blf_default_geometry(geometry.blocks, 1);
	Numbers powers = powers_of_multiplier(geometry.hashes);
	uint32_t keys[AHEAD][BLF_LANES] __attribute__((aligned(32)));
	uint8_t *blocks[AHEAD];
	BlfWideLanes used = {0};

	assert(blf_block_fits_registers(&geometry));
	for (size_t i = 0; i < count + AHEAD; i++)
	{
		size_t slot = i % AHEAD;

		if (i >= AHEAD)
			used += set_bits(blocks[slot], keys[slot]);
		if (i < count)
		{
			blocks[slot] = cells + blf_block_offset(&line, hashes[i]);
			__builtin_prefetch(blocks[slot]);
			blf_lanes_store(keys[slot], cells_of_key(powers, &hashes[i]) >> 23);
		}
	}
	return used[0] + used[1] + used[2] + used[3];
}

/* The keys that no cell has ruled out.  Up to a whole register, stale ones follow them. */
typedef struct Sieve
{
	uint32_t low[SIEVE_KEYS]; /* of the hash */
	uint32_t high[SIEVE_KEYS];
	uint32_t cell[SIEVE_KEYS]; /* some cell of its block, counted from the table's start */
	uint32_t position[SIEVE_KEYS];
	size_t count;
} Sieve;

BLF_ON_LANES void
fill_sieve(Sieve *sieve, BlfGeometry geometry, const uint64_t *hashes, size_t count)
{
	uint32_t blocks = (uint32_t) geometry.blocks;
	uint64_t last[BLF_LANES] = {0};
	size_t whole = count - count % BLF_LANES;

	memcpy(last, hashes + whole, (count - whole) * sizeof(uint64_t));
	for (size_t i = 0; i < count; i += BLF_LANES)
	{
		BlfLanes low;
		BlfLanes high;
		BlfLanes carries;

		/* This is blf_block_of().  A comparison gives -1 where it holds. */
		blf_lanes_split(i < whole ? hashes + i : last, &low, &high);
		carries = (BlfLanes) (blf_lanes_multiply_high(low, blocks) > ~(high * blocks));
		blf_lanes_store(sieve->cell + i, (blf_lanes_multiply_high(high, blocks) - carries)
											 << geometry.block_log);
		blf_lanes_store(sieve->low + i, low);
		blf_lanes_store(sieve->high + i, high);
		blf_lanes_store(sieve->position + i, (BlfLanes){0, 1, 2, 3, 4, 5, 6, 7} + (uint32_t) i);
	}
	sieve->count = count;
}

BLF_ON_LANES void
keep_lanes(uint32_t *array, size_t to, size_t from, unsigned set)
{
	blf_lanes_store(array + to, blf_lanes_keep(blf_lanes_load(array + from), set));
}

/* Tests the cell of each key that this power of the multiplier gives. */
BLF_ON_LANES void
sift_once(Sieve *sieve, BlfGeometry geometry, const uint8_t *cells, uint64_t power)
{
	int cell_log = __builtin_ctz(geometry.cell_bits);
	size_t count = sieve->count;
	uint32_t words[SIEVE_KEYS];
	size_t kept = 0;

	for (size_t i = 0; i < count; i += BLF_LANES)
	{
		Numbers hashes = {blf_lanes_load(sieve->low + i), blf_lanes_load(sieve->high + i)};
		BlfLanes cell =
			(blf_lanes_load(sieve->cell + i) & UINT32_MAX << geometry.block_log) |
			top_of_products(hashes, (uint32_t) power, power >> 32) >> (32 - geometry.block_log);

		blf_lanes_store(sieve->cell + i, cell);
		blf_lanes_store(words + i, cell >> (5 - cell_log));
	}

	/* So short a loop overlaps more cache misses than prefetches or a gather instruction do. */
#pragma GCC unroll 8
	for (size_t i = 0; i < blf_round_up(count, BLF_LANES); i++)
		words[i] = blf_load32(cells + (size_t) words[i] * sizeof(uint32_t));

	for (size_t i = 0; i < count; i += BLF_LANES)
	{
		BlfLanes shifts = blf_lanes_load(sieve->cell + i) << cell_log & 31;
		unsigned set = blf_lanes_in_use(blf_lanes_load(words + i) >> shifts &
										blf_cell_max(geometry.cell_bits));

		set &= (1U << blf_min(count - i, BLF_LANES)) - 1;
		keep_lanes(sieve->low, kept, i, set);
		keep_lanes(sieve->high, kept, i, set);
		keep_lanes(sieve->cell, kept, i, set);
		keep_lanes(sieve->position, kept, i, set);
		kept += __builtin_popcount(set);
	}
	sieve->count = kept;
}

/* Each cell rules out half of the absent keys that are left, so they cost two cells each. */
BLF_VECTOR_CODE void
blf_vector_sift(BlfGeometry geometry, const uint8_t *cells, const uint64_t *hashes, size_t count,
				bool *found)
{
	assert(blf_cell_count(&geometry) <= UINT32_MAX);
	memset(found, false, count);
	for (size_t first = 0; first < count; first += SIEVE_KEYS)
	{
		Sieve sieve;
		uint64_t power = 1;

		fill_sieve(&sieve, geometry, hashes + first, blf_min(count - first, SIEVE_KEYS));
		for (int i = 0; i < geometry.hashes && sieve.count > 0; i++)
			sift_once(&sieve, geometry, cells, power *= BLF_MULTIPLIER);
		for (size_t i = 0; i < sieve.count; i++)
			found[first + sieve.position[i]] = true;
	}
}

BLF_ON_LANES BlfWideLanes
rotate_left(BlfWideLanes lanes, int bits)
{
	return lanes << bits | lanes >> (64 - bits);
}

/* XXH3's steps for an input of eight bytes, as its specification gives them. */
BLF_VECTOR_CODE size_t
blf_vector_hash_integers(uint64_t *numbers, size_t count, uint64_t seed)
{
	const size_t step = sizeof(BlfWideLanes) / sizeof(uint64_t);
	const uint64_t secret = UINT64_C(0x1cad21f72c81017c) ^ UINT64_C(0xdb979083e96dd4de);
	const uint64_t prime = UINT64_C(0x9fb21c651e98df25);
	uint64_t flips = secret - (seed ^ (uint64_t) __builtin_bswap32((uint32_t) seed) << 32);
	size_t done = 0;

	for (; done + step <= count; done += step)
	{
		BlfWideLanes hashes =
			rotate_left((BlfWideLanes) blf_lanes_load(numbers + done), 32) ^ flips;

		hashes = (hashes ^ rotate_left(hashes, 49) ^ rotate_left(hashes, 24)) * prime;
		hashes = (hashes ^ ((hashes >> 35) + sizeof(uint64_t))) * prime;
		blf_lanes_store(numbers + done, (BlfLanes) (hashes ^ hashes >> 28));
	}
	return done;
}

#endif
