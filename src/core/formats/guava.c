/*
 * guava.c
 *	  Guava's BloomFilter, as writeTo() and readFrom() have it.
 *
 * The bytes are the strategy, the hash count, a big-endian 32-bit count of
 * words, and those 64-bit words, big-endian.
 */
#include <math.h>

#include "core/formats/format.h"
#include "core/formats/murmur.h"

#define HEADER_BYTES 6

static double
optimal_bits(const BlfShape *shape)
{
	return floor(-(double) shape->capacity * log(shape->error_rate) / (M_LN2 * M_LN2));
}

static BlfLayer
plan_with(const BlfShape *shape, double hashes)
{
	return blf_foreign_layer(64 * ceil(optimal_bits(shape) / 64),
							 (uint64_t) fmax(1, floor(hashes + 0.5)));
}

static BlfLayer
plan(BlfShape *shape)
{
	return plan_with(shape, -log(shape->error_rate) / M_LN2);
}

/* Up to Guava 33.2.  Only the sizing differs, so the result is an ordinary Guava filter. */
static BlfLayer
plan_by_old_rule(BlfShape *shape)
{
	shape->format = BLF_FORMAT_GUAVA;
	return plan_with(shape, optimal_bits(shape) / (double) shape->capacity * M_LN2);
}

static BlfDigest
digest(const uint8_t *key, size_t length)
{
	BlfDigest result = {0};

	blf_murmur3(key, length, false, result.words);
	return result;
}

/* MURMUR128_MITZ_64 */
static uint64_t
position(const BlfLayer *layer, const BlfDigest *hash, uint32_t index)
{
	return ((hash->words[0] + index * hash->words[1]) & INT64_MAX) % layer->foreign.modulus;
}

/* MURMUR128_MITZ_32 */
static uint64_t
position_by_strategy0(const BlfLayer *layer, const BlfDigest *hash, uint32_t index)
{
	uint32_t combined = (uint32_t) hash->words[0] + (index + 1) * (uint32_t) (hash->words[0] >> 32);

	return (combined > INT32_MAX ? ~combined : combined) % layer->foreign.modulus;
}

static bool
layer_is_valid(const BlfLayer *layer)
{
	return layer->geometry.hashes <= UINT8_MAX && layer->geometry.blocks % 64 == 0 &&
		   layer->foreign.modulus == layer->geometry.blocks;
}

static uint64_t
export_size(const BlfLayer *layer)
{
	return HEADER_BYTES + layer->geometry.blocks / 8;
}

static void
export_layer(const BlfLayer *layer, uint8_t *out)
{
	uint64_t words = layer->geometry.blocks / 64;

	out[0] = 1;
	out[1] = layer->geometry.hashes;
	blf_store32(out + 2, __builtin_bswap32(words));
	blf_copy_swapping_words(out + HEADER_BYTES, layer->cells, words);
}

static void
export_strategy0(const BlfLayer *layer, uint8_t *out)
{
	export_layer(layer, out);
	out[0] = 0;
}

static uint64_t
words_in(const uint8_t *header)
{
	return __builtin_bswap32(blf_load32(header + 2));
}

static void
import(BlfFilter *filter, const uint8_t *data, size_t size)
{
	uint64_t words;
	BlfLayer layer;

	if (size < HEADER_BYTES)
		blf_fail(BLF_BAD_IMPORT, "It is too short to hold Guava's header.");
	if (data[0] > 1)
		blf_fail(BLF_BAD_IMPORT, "Its strategy is %d, and Guava has only 0 and 1.", data[0]);
	if (data[1] == 0)
		blf_fail(BLF_BAD_IMPORT, "Its hash count is 0.");
	words = words_in(data);
	if (words == 0 || words > INT32_MAX)
		blf_fail(BLF_BAD_IMPORT, "Its count of words is not positive.");
	blf_check_import_size(size, HEADER_BYTES + 8 * words);

	filter->shape.format = data[0] == 0 ? BLF_FORMAT_GUAVA_STRATEGY0 : BLF_FORMAT_GUAVA;
	layer = blf_foreign_layer(64 * (double) words, data[1]);
	blf_copy_swapping_words(blf_append_layer(filter, &layer)->cells, data + HEADER_BYTES, words);
}

const BlfFormat blf_guava_format = {
	.name = "guava",
	.has_no_unsigned = true,
	.plan = plan,
	.digest = digest,
	.position = position,
	.layer_is_valid = layer_is_valid,
	.export_size = export_size,
	.export_layer = export_layer,
	.import = import,
};

/* Never the format of a filter, so it needs no more. */
const BlfFormat blf_guava_old_rule_format = {
	.name = "guava-old",
	.plan = plan_by_old_rule,
	.import = import,
};

/* Only ever imported. */
const BlfFormat blf_guava_strategy0_format = {
	.name = "guava-strategy0",
	.has_no_unsigned = true,
	.digest = digest,
	.position = position_by_strategy0,
	.layer_is_valid = layer_is_valid,
	.export_size = export_size,
	.export_layer = export_strategy0,
};
