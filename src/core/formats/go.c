/*
 * go.c
 *	  Go's bits-and-blooms/bloom v3, as WriteTo() and ReadFrom() have it.
 *
 * The bytes are big-endian 64-bit words: the modulus, the hash count, the bit
 * set's length, which may be more than the modulus, and then its bits.
 */
#include <math.h>

#include "core/formats/format.h"
#include "core/formats/murmur.h"

#define HEADER_BYTES 24

static BlfLayer
plan(BlfShape *shape)
{
	double keys = (double) shape->capacity;
	double bits = ceil(-keys * log(shape->error_rate) / (M_LN2 * M_LN2));

	return blf_foreign_layer(bits, (uint64_t) ceil(M_LN2 * bits / keys));
}

static BlfDigest
digest(const uint8_t *key, size_t length)
{
	BlfDigest result;

	blf_murmur3(key, length, false, result.words);
	blf_murmur3(key, length, true, result.words + 2);
	return result;
}

static uint64_t
position(const BlfLayer *layer, const BlfDigest *hash, uint32_t index)
{
	static const int step_word[] = {2, 3, 3, 2};

	return (hash->words[index % 2] + index * hash->words[step_word[index % 4]]) %
		   layer->foreign.modulus;
}

static uint64_t
words_for(uint64_t bits)
{
	return bits / 64 + (bits % 64 != 0);
}

static uint64_t
export_size(const BlfLayer *layer)
{
	return HEADER_BYTES + 8 * words_for(layer->geometry.blocks);
}

static void
export_layer(const BlfLayer *layer, uint8_t *out)
{
	blf_store64_big(out, layer->foreign.modulus);
	blf_store64_big(out + 8, layer->geometry.hashes);
	blf_store64_big(out + 16, layer->geometry.blocks);
	blf_copy_swapping_words(out + HEADER_BYTES, layer->cells, words_for(layer->geometry.blocks));
}

static void
import(BlfFilter *filter, const uint8_t *data, size_t size)
{
	uint64_t modulus;
	uint64_t hashes;
	uint64_t bits;
	BlfLayer layer;

	if (size < HEADER_BYTES)
		blf_fail(BLF_BAD_IMPORT, "It is too short to hold the Go library's header.");
	modulus = blf_load64_big(data);
	hashes = blf_load64_big(data + 8);
	bits = blf_load64_big(data + 16);

	if (modulus == 0 || modulus > bits)
		blf_fail(BLF_BAD_IMPORT, "Its m is zero, or more than the length of its bit set.");
	blf_check_hash_count(hashes);
	blf_check_import_size(size, HEADER_BYTES + 8 * words_for(bits));
	if (bits % 64 != 0 && blf_load64_big(data + size - 8) >> (bits % 64) != 0)
		blf_fail(BLF_BAD_IMPORT, "It has bits set past the end of its bit set.");

	layer = blf_foreign_layer((double) bits, hashes);
	layer.foreign.modulus = modulus;
	blf_copy_swapping_words(blf_append_layer(filter, &layer)->cells, data + HEADER_BYTES,
							words_for(bits));
}

const BlfFormat blf_go_format = {
	.name = "go",
	.plan = plan,
	.digest = digest,
	.position = position,
	.export_size = export_size,
	.export_layer = export_layer,
	.import = import,
};
