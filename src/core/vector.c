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

/* Lanes past the end repeat the last key.  It does no harm to set or test its bits twice. */
BLF_ON_LANES Numbers
load_hashes(const uint64_t *hashes, size_t first, size_t count)
{
	uint64_t padded[BLF_LANES];
	bool is_short = first + BLF_LANES > count;
	Numbers result;

	for (size_t i = 0; is_short && i < BLF_LANES; i++)
		padded[i] = hashes[blf_min(first + i, count - 1)];
	blf_lanes_split(is_short ? padded : hashes + first, &result.low, &result.high);
	return result;
}

/* This is blf_block_of().  A comparison gives -1 in the lanes where it holds. */
BLF_ON_LANES BlfLanes
blocks_of(Numbers hashes, uint32_t blocks)
{
	BlfLanes carries =
		(BlfLanes) (blf_lanes_multiply_high(hashes.low, blocks) > ~(hashes.high * blocks));

	return blf_lanes_multiply_high(hashes.high, blocks) - carries;
}

/* For a key with fewer cells than a register has lanes, the last power repeats. */
static inline void
list_powers(uint64_t powers[BLF_LANES], int count)
{
	powers[0] = BLF_MULTIPLIER;
	for (int i = 1; i < BLF_LANES; i++)
		powers[i] = i < count ? powers[i - 1] * BLF_MULTIPLIER : powers[i - 1];
}

/* Starts to load the key's block, and returns its offset.  Vector units have enough to do. */
BLF_SPECIALIZED uint32_t
fetch_line(const uint8_t *cells, uint64_t blocks, uint64_t hash)
{
	uint64_t offset = blf_scale(hash, blocks) * BLF_CACHE_LINE;

	__builtin_prefetch(cells + offset);
	return (uint32_t) offset;
}

BLF_VECTOR_CODE void
blf_vector_probe(BlfGeometry geometry, const uint8_t *cells, const uint64_t *hashes, size_t count,
				 bool *found)
{
	uint64_t list[BLF_LANES];
	Numbers powers;
	uint32_t lines[BLF_VECTOR_KEYS];

	assert(blf_block_fits_registers(&geometry) && count <= BLF_VECTOR_KEYS);
	for (size_t i = 0; i < blf_min(count, BLF_LINES_AHEAD); i++)
		lines[i] = fetch_line(cells, geometry.blocks, hashes[i]);
	list_powers(list, geometry.hashes);
	blf_lanes_split(list, &powers.low, &powers.high);

	for (size_t i = 0; i < count; i++)
	{
		/* A hash's halves are cheaper to load than to shift out. */
		const uint8_t *hash = (const uint8_t *) &hashes[i];
		BlfLanes tops = top_of_products(powers, blf_load32(hash), blf_load32(hash + 4));

		if (i + BLF_LINES_AHEAD < count)
			lines[i + BLF_LINES_AHEAD] =
				fetch_line(cells, geometry.blocks, hashes[i + BLF_LINES_AHEAD]);
		found[i] = blf_lanes_include(blf_lanes_pick_words(cells + lines[i], tops),
									 blf_lanes_bit(tops >> 23 & 31));
	}
}

/* Returns a count of the bits that were not set before. */
BLF_ON_LANES BlfWideLanes
set_bits(uint8_t *line, uint32_t bits[][BLF_VECTOR_KEYS], size_t key)
{
	const BlfLanes starts = {0, 32, 64, 96, 128, 160, 192, 224};
	BlfLanes old_first = blf_lanes_load(line);
	BlfLanes old_second = blf_lanes_load(line + sizeof(BlfLanes));
	BlfLanes first = old_first;
	BlfLanes second = old_second;

	/* The XOR is below 32 only in the lane that has the bit. */
#pragma GCC unroll 6
	for (int i = 0; i < BLF_VECTOR_CELLS; i++)
	{
		first |= blf_lanes_bit(bits[i][key] ^ starts);
		second |= blf_lanes_bit(bits[i][key] ^ (starts + 256));
	}
	blf_lanes_store(line, first);
	blf_lanes_store(line + sizeof(BlfLanes), second);
	return blf_lanes_count_bits(first ^ old_first, second ^ old_second);
}

BLF_VECTOR_CODE uint64_t
blf_vector_add(BlfGeometry geometry, uint8_t *cells, const uint64_t *hashes, size_t count)
{
	uint32_t bits[BLF_VECTOR_CELLS][BLF_VECTOR_KEYS];
	uint64_t powers[BLF_LANES];
	BlfWideLanes used = {0};
	uint32_t lines[BLF_VECTOR_KEYS];

	assert(blf_block_fits_registers(&geometry) && count <= BLF_VECTOR_KEYS);
	for (size_t i = 0; i < blf_min(count, BLF_LINES_AHEAD); i++)
		lines[i] = fetch_line(cells, geometry.blocks, hashes[i]);
	list_powers(powers, geometry.hashes);
	for (size_t i = 0; i < count; i += BLF_LANES)
	{
		Numbers keys = load_hashes(hashes, i, count);

#pragma GCC unroll 6
		for (int j = 0; j < BLF_VECTOR_CELLS; j++)
			blf_lanes_store(bits[j] + i, top_of_products(keys, powers[j], powers[j] >> 32) >> 23);
	}
	for (size_t i = 0; i < count; i++)
	{
		if (i + BLF_LINES_AHEAD < count)
			lines[i + BLF_LINES_AHEAD] =
				fetch_line(cells, geometry.blocks, hashes[i + BLF_LINES_AHEAD]);
		used += set_bits(cells + lines[i], bits, i);
	}
	return used[0] + used[1] + used[2] + used[3];
}

/* The keys that no cell has ruled out.  Up to a whole register, stale ones follow them. */
typedef struct Sieve
{
	uint32_t low[BLF_VECTOR_KEYS]; /* of the hash */
	uint32_t high[BLF_VECTOR_KEYS];
	uint32_t cell[BLF_VECTOR_KEYS]; /* some cell of its block, counted from the table's start */
	uint32_t position[BLF_VECTOR_KEYS];
	size_t count;
} Sieve;

BLF_ON_LANES void
fill_sieve(Sieve *sieve, BlfGeometry geometry, const uint64_t *hashes, size_t count)
{
	for (size_t i = 0; i < count; i += BLF_LANES)
	{
		Numbers keys = load_hashes(hashes, i, count);

		blf_lanes_store(sieve->low + i, keys.low);
		blf_lanes_store(sieve->high + i, keys.high);
		blf_lanes_store(sieve->cell + i, blocks_of(keys, geometry.blocks) << geometry.block_log);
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
	uint32_t words[BLF_VECTOR_KEYS];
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
	uint64_t power = 1;
	Sieve sieve;

	assert(count <= BLF_VECTOR_KEYS);
	fill_sieve(&sieve, geometry, hashes, count);
	for (int i = 0; i < geometry.hashes && sieve.count > 0; i++)
	{
		power *= BLF_MULTIPLIER;
		sift_once(&sieve, geometry, cells, power);
	}
	memset(found, false, count);
	for (size_t i = 0; i < sieve.count; i++)
		found[sieve.position[i]] = true;
}

BLF_ON_LANES BlfWideLanes
rotate_left(BlfWideLanes lanes, int bits)
{
	return lanes << bits | lanes >> (64 - bits);
}

/* XXH3's steps for an input of eight bytes, as its specification gives them. */
BLF_VECTOR_CODE size_t
blf_vector_hash_integers(const int64_t *values, size_t count, uint64_t seed, uint64_t *hashes)
{
	const size_t step = sizeof(BlfWideLanes) / sizeof(uint64_t);
	const uint64_t secret = UINT64_C(0x1cad21f72c81017c) ^ UINT64_C(0xdb979083e96dd4de);
	const uint64_t prime = UINT64_C(0x9fb21c651e98df25);
	uint64_t flips = secret - (seed ^ (uint64_t) __builtin_bswap32((uint32_t) seed) << 32);
	size_t done = 0;

	for (; done + step <= count; done += step)
	{
		BlfWideLanes x = (BlfWideLanes) blf_lanes_swap_pairs(blf_lanes_load(values + done)) ^ flips;

		x = (x ^ rotate_left(x, 49) ^ rotate_left(x, 24)) * prime;
		x = (x ^ ((x >> 35) + sizeof(uint64_t))) * prime;
		blf_lanes_store(hashes + done, (BlfLanes) (x ^ x >> 28));
	}
	return done;
}

#endif
