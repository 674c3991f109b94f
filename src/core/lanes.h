/*
 * lanes.h
 *	  What vector.c needs of a CPU, beyond the operators that the compiler gives any vector.
 *
 * This is the only file with intrinsics.  To serve another instruction set, such as
 * NEON, define all of it for that set, and let cpu.h choose it.
 */
#ifndef BLF_LANES_H
#define BLF_LANES_H

#include <immintrin.h>

#include "core/bytes.h"
#include "core/cpu.h"

#define BLF_LANES 8
#define BLF_ON_LANES BLF_SPECIALIZED BLF_VECTOR_CODE

/* The same bytes, in two widths. */
typedef uint32_t BlfLanes __attribute__((vector_size(32)));
typedef uint64_t BlfWideLanes __attribute__((vector_size(32)));

BLF_ON_LANES BlfLanes
blf_lanes_load(const void *at)
{
	return (BlfLanes) _mm256_loadu_si256(at);
}

BLF_ON_LANES void
blf_lanes_store(void *at, BlfLanes lanes)
{
	_mm256_storeu_si256(at, (__m256i) lanes);
}

BLF_ON_LANES BlfLanes
blf_lanes_of(uint32_t value)
{
	return (BlfLanes) _mm256_set1_epi32((int) value);
}

/* Loads the halves of BLF_LANES numbers. */
BLF_ON_LANES void
blf_lanes_split(const uint64_t *numbers, BlfLanes *low, BlfLanes *high)
{
	__m256 a = (__m256) blf_lanes_load(numbers);
	__m256 b = (__m256) blf_lanes_load(numbers + BLF_LANES / 2);

	*low = (BlfLanes) _mm256_permute4x64_epi64((__m256i) _mm256_shuffle_ps(a, b, 0x88), 0xd8);
	*high = (BlfLanes) _mm256_permute4x64_epi64((__m256i) _mm256_shuffle_ps(a, b, 0xdd), 0xd8);
}

/* Swaps the halves of each wide lane. */
BLF_ON_LANES BlfLanes
blf_lanes_swap_pairs(BlfLanes lanes)
{
	return (BlfLanes) _mm256_shuffle_epi32((__m256i) lanes, 0xb1);
}

/* The high half of each product. */
BLF_ON_LANES BlfLanes
blf_lanes_multiply_high(BlfLanes lanes, uint32_t factor)
{
	__m256i factors = (__m256i) blf_lanes_of(factor);
	__m256i even = _mm256_mul_epu32((__m256i) lanes, factors);
	__m256i odd = _mm256_mul_epu32(_mm256_srli_epi64((__m256i) lanes, 32), factors);

	return (BlfLanes) _mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xaa);
}

/* Sets one bit of each lane, or none if its position is 32 or more. */
BLF_ON_LANES BlfLanes
blf_lanes_bit(BlfLanes positions)
{
	return (BlfLanes) _mm256_sllv_epi32(_mm256_set1_epi32(1), (__m256i) positions);
}

/* Of the 16 words at "line", those that the top four bits of each lane name. */
BLF_ON_LANES BlfLanes
blf_lanes_pick_words(const uint8_t *line, BlfLanes choices)
{
	__m256i words = (__m256i) (choices >> 28);
	__m256i first = _mm256_permutevar8x32_epi32((__m256i) blf_lanes_load(line), words);
	__m256i second = _mm256_permutevar8x32_epi32((__m256i) blf_lanes_load(line + 32), words);

	return (BlfLanes) _mm256_blendv_ps((__m256) first, (__m256) second, (__m256) choices);
}

BLF_ON_LANES bool
blf_lanes_include(BlfLanes whole, BlfLanes part)
{
	return _mm256_testc_si256((__m256i) whole, (__m256i) part);
}

/* How many bits are set in each byte. */
BLF_ON_LANES __m256i
blf_lanes_bits_by_byte(BlfLanes lanes)
{
	__m256i counts = _mm256_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4, 0, 1, 1, 2, 1,
									  2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);

	return _mm256_add_epi8(_mm256_shuffle_epi8(counts, (__m256i) (lanes & 0x0f0f0f0f)),
						   _mm256_shuffle_epi8(counts, (__m256i) (lanes >> 4 & 0x0f0f0f0f)));
}

/* The lanes of the result add up to the number of bits that are set in both arguments. */
BLF_ON_LANES BlfWideLanes
blf_lanes_count_bits(BlfLanes a, BlfLanes b)
{
	return (BlfWideLanes) _mm256_sad_epu8(
		_mm256_add_epi8(blf_lanes_bits_by_byte(a), blf_lanes_bits_by_byte(b)),
		_mm256_setzero_si256());
}

/* A set of lanes has a bit for each.  This is the set of those that are not zero. */
BLF_ON_LANES unsigned
blf_lanes_in_use(BlfLanes lanes)
{
	return _mm256_movemask_ps((__m256) (lanes == 0)) ^ 0xff;
}

/* For each set, the numbers of its members in order, four bits each. */
extern const uint32_t blf_lane_members[1 << BLF_LANES];

/* Moves a set's lanes to the front.  The rest become copies of the first lane. */
BLF_ON_LANES BlfLanes
blf_lanes_keep(BlfLanes lanes, unsigned set)
{
	BlfLanes members =
		blf_lanes_of(blf_lane_members[set]) >> (BlfLanes){0, 4, 8, 12, 16, 20, 24, 28};

	return (BlfLanes) _mm256_permutevar8x32_epi32((__m256i) lanes, (__m256i) members);
}

#endif
