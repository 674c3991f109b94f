/*
 * murmur.c
 *	  The two of Austin Appleby's hashes that other libraries' filters use.
 */
#include "core/bytes.h"
#include "core/formats/murmur.h"

static inline uint64_t
rotate_left(uint64_t x, int bits)
{
	return x << bits | x >> (64 - bits);
}

static inline uint64_t
fold(uint64_t x, int bits)
{
	return x ^ x >> bits;
}

/* Up to eight bytes, padded with zeros. */
static inline uint64_t
load_partial(const uint8_t *data, size_t length)
{
	uint64_t word = 0;

	if (length >= 8)
		return blf_load64(data);
	for (size_t i = 0; i < length; i++)
		word |= (uint64_t) data[i] << (8 * i);
	return word;
}

uint64_t
blf_murmur2(const uint8_t *data, size_t length, uint64_t seed)
{
	const uint64_t m = BLF_MURMUR2_MULTIPLIER;
	uint64_t hash = seed ^ length * m;

	for (; length >= 8; data += 8, length -= 8)
		hash = (hash ^ fold(blf_load64(data) * m, 47) * m) * m;
	if (length > 0)
		hash = (hash ^ load_partial(data, length)) * m;
	return fold(fold(hash, 47) * m, 47);
}

#define C1 UINT64_C(0x87c37b91114253d5)
#define C2 UINT64_C(0x4cf5ad432745937f)

static inline uint64_t
mix_first(uint64_t word)
{
	return rotate_left(word * C1, 31) * C2;
}

static inline uint64_t
mix_second(uint64_t word)
{
	return rotate_left(word * C2, 33) * C1;
}

static inline void
absorb_block(uint64_t hash[2], uint64_t first, uint64_t second)
{
	hash[0] = (rotate_left(hash[0] ^ mix_first(first), 27) + hash[1]) * 5 + 0x52dce729;
	hash[1] = (rotate_left(hash[1] ^ mix_second(second), 31) + hash[0]) * 5 + 0x38495ab5;
}

static inline uint64_t
avalanche(uint64_t x)
{
	x = fold(x, 33) * UINT64_C(0xff51afd7ed558ccd);
	x = fold(x, 33) * UINT64_C(0xc4ceb9fe1a85ec53);
	return fold(x, 33);
}

void
blf_murmur3(const uint8_t *data, size_t length, bool append_one, uint64_t hash[2])
{
	uint64_t total = length + append_one;
	uint64_t state[2] = {0, 0};
	uint64_t tail[2];

	for (; length >= 16; data += 16, length -= 16)
		absorb_block(state, blf_load64(data), blf_load64(data + 8));

	tail[0] = load_partial(data, length);
	tail[1] = length > 8 ? load_partial(data + 8, length - 8) : 0;
	if (append_one)
		tail[length / 8] |= UINT64_C(1) << (length % 8 * 8);

	if (append_one && length == 15)
		absorb_block(state, tail[0], tail[1]);
	else
	{
		state[0] ^= mix_first(tail[0]);
		state[1] ^= mix_second(tail[1]);
	}

	state[0] = (state[0] ^ total) + (state[1] ^ total);
	state[1] = avalanche((state[1] ^ total) + state[0]);
	hash[0] = avalanche(state[0]) + state[1];
	hash[1] = state[1] + hash[0];
}
