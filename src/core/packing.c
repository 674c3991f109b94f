/*
 * packing.c
 *	  A shorter form for counters that are stored.
 *
 * Each byte of the first half is paired with the same byte of the second.  The
 * low bits of a pair's nibbles make one byte, and their high bits another.
 */
#include "core/bytes.h"
#include "core/packing.h"

#define LOW_BITS 0x33333333U
#define HIGH_BITS 0xccccccccU

/* The pair's number, and then its high bits. */
#define ENTRY_BYTES 3

size_t
blf_pack(uint8_t *into, const uint8_t *cells, size_t bytes)
{
	size_t half = bytes / 2;
	size_t length = half;

	assert(bytes % 8 == 0 && half <= UINT16_MAX);
	for (size_t at = 0; at < half; at += sizeof(uint32_t))
	{
		uint32_t first = blf_load32(cells + at);
		uint32_t second = blf_load32(cells + half + at);
		uint32_t high = (first & HIGH_BITS) >> 2 | (second & HIGH_BITS);

		blf_store32(into + at, (first & LOW_BITS) | (second & LOW_BITS) << 2);
		for (size_t pair = at; high != 0; pair++, high >>= 8)
		{
			if ((uint8_t) high == 0)
				continue;
			if (length + ENTRY_BYTES >= bytes)
			{
				memcpy(into, cells, bytes);
				return bytes;
			}
			blf_store16(into + length, (uint16_t) pair);
			into[length + sizeof(uint16_t)] = (uint8_t) high;
			length += ENTRY_BYTES;
		}
	}
	return length;
}

bool
blf_unpack(uint8_t *cells, size_t bytes, const uint8_t *packed, size_t packed_bytes)
{
	size_t half = bytes / 2;

	assert(bytes % 8 == 0);
	if (packed_bytes == bytes)
	{
		memcpy(cells, packed, bytes);
		return true;
	}
	if (packed_bytes < half || packed_bytes > bytes || (packed_bytes - half) % ENTRY_BYTES != 0)
		return false;

	for (size_t at = 0; at < half; at += sizeof(uint32_t))
	{
		uint32_t low = blf_load32(packed + at);

		blf_store32(cells + at, low & LOW_BITS);
		blf_store32(cells + half + at, (low & HIGH_BITS) >> 2);
	}
	for (size_t at = half; at < packed_bytes; at += ENTRY_BYTES)
	{
		size_t pair = blf_load16(packed + at);
		uint32_t high = packed[at + sizeof(uint16_t)];

		if (pair >= half)
			return false;
		cells[pair] |= (uint8_t) ((high & LOW_BITS) << 2);
		cells[half + pair] |= (uint8_t) (high & HIGH_BITS);
	}
	return true;
}
