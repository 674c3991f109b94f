/*
 * format.c
 *	  What all other libraries' filters have in common.
 */
#include <inttypes.h>
#include <math.h>

#include "core/formats/format.h"
#include "core/codec.h"

const BlfFormat *
blf_format(BlfFormatId id)
{
	static const BlfFormat *const formats[] = {
		[BLF_FORMAT_GUAVA] = &blf_guava_format,
		[BLF_FORMAT_GUAVA_STRATEGY0] = &blf_guava_strategy0_format,
		[BLF_FORMAT_GO] = &blf_go_format,
		[BLF_FORMAT_REDISBLOOM] = &blf_redisbloom_format,
		[BLF_FORMAT_PARQUET] = &blf_parquet_format,
		[BLF_FORMAT_GUAVA_OLD_RULE] = &blf_guava_old_rule_format,
	};

	return formats[id];
}

BlfFamily
blf_encoding_family(BlfKeyEncoding encoding)
{
	if (encoding == BLF_ENCODING_BYTES)
		return BLF_FAMILY_BYTES;
	if (encoding == BLF_ENCODING_UTF8 || encoding == BLF_ENCODING_UTF16LE)
		return BLF_FAMILY_TEXT;
	return BLF_FAMILY_NUMBER;
}

static bool
layer_contains(const BlfFilter *filter, const BlfLayer *layer, const BlfDigest *digest)
{
	const BlfFormat *format = blf_format(filter->shape.format);

	for (uint32_t i = 0; i < layer->geometry.hashes; i++)
	{
		uint64_t position = format->position(layer, digest, i);

		if ((*blf_layer_read(filter, layer, position / 8, 1) >> (position % 8) & 1) == 0)
			return false;
	}
	return true;
}

bool
blf_foreign_contains(const BlfFilter *filter, const BlfDigest *digest)
{
	for (uint32_t i = filter->nlayers; filter->dense && i-- > 0;)
	{
		if (layer_contains(filter, &filter->layers[i], digest))
			return true;
		if (i > 0)
			blf_poll();
	}
	return false;
}

void
blf_foreign_add(BlfFilter *filter, const BlfDigest *digest)
{
	const BlfFormat *format = blf_format(filter->shape.format);
	BlfLayer *layer;

	if (format->admit_key && blf_foreign_contains(filter, digest))
		return;
	blf_make_dense(filter);
	layer = format->admit_key ? format->admit_key(filter) : filter->layers;
	for (uint32_t i = 0; i < layer->geometry.hashes; i++)
		blf_set_bit(layer, format->position(layer, digest, i));
}

static double
fill_of(const BlfLayer *layer)
{
	double bits = (double) layer->foreign.modulus;

	return fmin((double) layer->used, bits - 0.5) / bits;
}

double
blf_foreign_keys(const BlfLayer *layer)
{
	return (double) layer->foreign.modulus / layer->geometry.hashes * -log1p(-fill_of(layer));
}

double
blf_foreign_error_rate(const BlfFilter *filter, const BlfLayer *layer)
{
	const BlfFormat *format = blf_format(filter->shape.format);

	if (format->error_rate)
		return format->error_rate(layer, blf_foreign_keys(layer));
	return pow(fill_of(layer), layer->geometry.hashes);
}

static bool
has_chain_fields(const BlfForeignLayer *foreign)
{
	return foreign->count != 0 || foreign->capacity != 0 || foreign->error_rate != 0 ||
		   foreign->bits_per_key != 0 || foreign->expansion != 0 || foreign->options != 0 ||
		   foreign->modulus_log != 0;
}

bool
blf_foreign_layer_is_valid(const BlfShape *shape, const BlfLayer *layer)
{
	const BlfFormat *format = blf_format(shape->format);
	const BlfGeometry *geometry = &layer->geometry;

	return geometry->block_log == 0 && geometry->cell_bits == 1 && geometry->hashes >= 1 &&
		   geometry->hashes <= BLF_MAX_FOREIGN_HASHES &&
		   geometry->blocks <= BLF_MAX_VALUE_BYTES * 8 && layer->foreign.modulus >= 1 &&
		   layer->foreign.modulus <= geometry->blocks &&
		   (format->admit_key || !has_chain_fields(&layer->foreign)) &&
		   (!format->layer_is_valid || format->layer_is_valid(layer));
}

BlfLayer
blf_foreign_layer(double bits, uint64_t hashes)
{
	blf_check_size((uint64_t) fmin(bits / 8, 1e18));
	if (hashes > BLF_MAX_FOREIGN_HASHES)
		blf_fail(BLF_TOO_LARGE, "A layer may have at most %d hashes.", BLF_MAX_FOREIGN_HASHES);
	return (BlfLayer){.geometry = {.blocks = (uint64_t) bits, .cell_bits = 1, .hashes = hashes},
					  .foreign = {.modulus = (uint64_t) bits}};
}

void
blf_start_import(BlfFilter *filter, BlfFormatId format, BlfKeyEncoding encoding, BlfArena *arena)
{
	*filter = (BlfFilter){.shape = {.kind = BLF_PLAIN, .format = format, .encoding = encoding},
						  .dense = true,
						  .arena = arena,
						  .key_type = {.family = blf_encoding_family(encoding)},
						  .tally = blf_tally_empty(arena, 1)};
}

void
blf_import(BlfFilter *filter, BlfFormatId format, BlfKeyEncoding encoding, const uint8_t *data,
		   size_t size, BlfArena *arena)
{
	blf_start_import(filter, format, encoding, arena);
	blf_format(format)->import(filter, data, size);
	blf_count_used(filter, filter->layers);
}

void
blf_check_hash_count(uint64_t hashes)
{
	if (hashes == 0 || hashes > BLF_MAX_FOREIGN_HASHES)
		blf_fail(BLF_BAD_IMPORT, "Its hash count is %" PRIu64 ", and must be from 1 to %d.", hashes,
				 BLF_MAX_FOREIGN_HASHES);
}

void
blf_check_import_size(uint64_t size, uint64_t expected)
{
	if (size != expected)
		blf_fail(BLF_BAD_IMPORT, "It has %" PRIu64 " bytes, but its header calls for %" PRIu64 ".",
				 size, expected);
}

void
blf_copy_swapping_words(uint8_t *to, const uint8_t *from, uint64_t words)
{
	for (uint64_t i = 0; i < words; i++)
	{
		blf_store64(to + 8 * i, blf_load64_big(from + 8 * i));
		blf_poll_sometimes(i);
	}
}
