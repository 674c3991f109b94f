/*
 * codec.c
 *	  Filters as bytes.  docs/format.md has the layout.
 */
#include "core/codec.h"
#include "core/cells.h"
#include "core/cuckoo.h"
#include "core/formats/format.h"
#include "core/hash.h"

#define MAGIC 0xBF
#define FORMAT_VERSION 1

/* Offsets within the fixed part of the head. */
enum
{
	AT_MAGIC = 0,
	AT_VERSION = 1,
	AT_KIND = 2,
	AT_FORMAT = 3,
	AT_COUNTER_BITS = 4,
	AT_DENSE = 5,
	AT_FAMILY = 6,
	AT_NFIELDS = 7,
	AT_SEED = 8,
	AT_CAPACITY = 16,
	AT_ERROR_RATE = 24,
	AT_EXPANSION = 32,
	AT_NLAYERS = 36,
	AT_ENCODING = 38,
	AT_HEAD_RESERVED = 39,
	AT_TALLY_LENGTH = 40
};

/* Offsets within a layer's part of the head. */
enum
{
	AT_BLOCKS = 0,
	AT_USED = 8,
	AT_BLOCK_LOG = 16,
	AT_CELL_BITS = 17,
	AT_HASHES = 18,
	AT_LAYER_RESERVED = 20,

	/* Only in other libraries' formats. */
	AT_MODULUS = 24,
	AT_LINK_COUNT = 32,
	AT_LINK_CAPACITY = 40,
	AT_LINK_ERROR_RATE = 48,
	AT_LINK_BITS_PER_KEY = 56,
	AT_CHAIN_EXPANSION = 64,
	AT_CHAIN_OPTIONS = 68,
	AT_MODULUS_LOG = 69,
	AT_FOREIGN_RESERVED = 70
};

void
blf_check_size(uint64_t stored_size)
{
	const double mebibyte = 1024 * 1024;

	if (stored_size + BLF_CHECKSUM_BYTES > BLF_MAX_VALUE_BYTES)
		blf_fail(BLF_TOO_LARGE, "It would take %.1f MiB, and a value may take up to %.0f MiB.",
				 (double) stored_size / mebibyte, BLF_MAX_VALUE_BYTES / mebibyte);
}

static size_t
layer_head_size(bool foreign)
{
	return BLF_LAYER_HEAD_BYTES + (foreign ? BLF_FOREIGN_HEAD_BYTES : 0);
}

/* With this many layers, which is also where the next layer's part begins. */
static size_t
head_size(const BlfFilter *filter, size_t nlayers)
{
	return BLF_FIXED_HEAD_BYTES + filter->key_type.nfields +
		   nlayers * layer_head_size(blf_is_foreign(filter));
}

size_t
blf_head_size(const uint8_t *stored)
{
	return BLF_FIXED_HEAD_BYTES + stored[AT_NFIELDS] +
		   blf_load16(stored + AT_NLAYERS) *
			   layer_head_size(stored[AT_FORMAT] != BLF_FORMAT_NATIVE);
}

uint64_t
blf_stored_size(const BlfFilter *filter)
{
	uint64_t size = head_size(filter, filter->nlayers);

	for (uint32_t i = 0; filter->dense && i < filter->nlayers; i++)
		size += blf_layer_bytes(filter, &filter->layers[i]);
	return size + blf_tally_bytes(&filter->tally);
}

static void
write_foreign(const BlfForeignLayer *foreign, uint8_t *out)
{
	blf_store64(out + AT_MODULUS, foreign->modulus);
	blf_store64(out + AT_LINK_COUNT, foreign->count);
	blf_store64(out + AT_LINK_CAPACITY, foreign->capacity);
	blf_store_double(out + AT_LINK_ERROR_RATE, foreign->error_rate);
	blf_store_double(out + AT_LINK_BITS_PER_KEY, foreign->bits_per_key);
	blf_store32(out + AT_CHAIN_EXPANSION, foreign->expansion);
	out[AT_CHAIN_OPTIONS] = foreign->options;
	out[AT_MODULUS_LOG] = foreign->modulus_log;
}

/* Returns the end of what it wrote. */
static uint8_t *
write_head(const BlfFilter *filter, uint8_t *out)
{
	memset(out, 0, head_size(filter, filter->nlayers));
	out[AT_MAGIC] = MAGIC;
	out[AT_VERSION] = FORMAT_VERSION;
	out[AT_KIND] = filter->shape.kind;
	out[AT_FORMAT] = filter->shape.format;
	out[AT_ENCODING] = filter->shape.encoding;
	out[AT_COUNTER_BITS] = filter->shape.counter_bits;
	out[AT_DENSE] = filter->dense;
	out[AT_FAMILY] = filter->key_type.family;
	out[AT_NFIELDS] = filter->key_type.nfields;
	blf_store64(out + AT_SEED, filter->shape.seed);
	blf_store64(out + AT_CAPACITY, filter->shape.capacity);
	blf_store_double(out + AT_ERROR_RATE, filter->shape.error_rate);
	blf_store32(out + AT_EXPANSION, filter->shape.expansion);
	blf_store16(out + AT_NLAYERS, filter->nlayers);
	blf_store64(out + AT_TALLY_LENGTH, filter->tally.length);
	out += BLF_FIXED_HEAD_BYTES;

	memcpy(out, filter->key_type.fields, filter->key_type.nfields);
	out += filter->key_type.nfields;

	for (uint32_t i = 0; i < filter->nlayers; i++, out += layer_head_size(blf_is_foreign(filter)))
	{
		const BlfLayer *layer = &filter->layers[i];

		blf_store64(out + AT_BLOCKS, layer->geometry.blocks);
		blf_store64(out + AT_USED, layer->used);
		out[AT_BLOCK_LOG] = layer->geometry.block_log;
		out[AT_CELL_BITS] = layer->geometry.cell_bits;
		blf_store16(out + AT_HASHES, layer->geometry.hashes);
		if (blf_is_foreign(filter))
			write_foreign(&layer->foreign, out);
	}
	return out;
}

void
blf_write(const BlfFilter *filter, uint8_t *stored)
{
	uint8_t *out = write_head(filter, stored);

	for (uint32_t i = 0; filter->dense && i < filter->nlayers; i++)
	{
		size_t bytes = blf_layer_bytes(filter, &filter->layers[i]);

		memcpy(out, filter->layers[i].cells, bytes);
		out += bytes;
	}
	if (filter->tally.length > 0)
		memcpy(out, filter->tally.entries, blf_tally_bytes(&filter->tally));
}

/* Copies from the end down, giving back the memory of each piece that is done. */
static void
move_table(BlfLayer *layer, size_t bytes, uint8_t *out)
{
	const size_t piece = (size_t) 2 * 1024 * 1024;
	size_t padding = layer->cells - (uint8_t *) layer->allocation;

	for (; bytes > piece; bytes -= piece)
	{
		memcpy(out + bytes - piece, layer->cells + bytes - piece, piece);
		layer->allocation = blf_realloc(layer->allocation, padding + bytes - piece);
		layer->cells = (uint8_t *) layer->allocation + padding;
	}
	memcpy(out, layer->cells, bytes);
}

void
blf_write_and_destroy(BlfFilter *filter, uint8_t *stored)
{
	if (filter->nlayers == 1 && filter->layers->allocation && filter->tally.length == 0)
		move_table(filter->layers, blf_layer_bytes(filter, filter->layers),
				   write_head(filter, stored));
	else
		blf_write(filter, stored);
	blf_destroy(filter);
}

static bool
is_zero(const uint8_t *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
	{
		if (bytes[i] != 0)
			return false;
	}
	return true;
}

static bool
foreign_shape_is_valid(const BlfShape *shape)
{
	return shape->kind == BLF_PLAIN && shape->counter_bits == 0 && shape->seed == 0 &&
		   shape->encoding != BLF_ENCODING_NONE && shape->capacity <= BLF_MAX_CAPACITY &&
		   shape->error_rate >= 0 && shape->error_rate <= 1 &&
		   shape->expansion <= (blf_format(shape->format)->admit_key ? BLF_MAX_EXPANSION : 0);
}

static bool
shape_is_valid(const BlfShape *shape)
{
	BlfShape unsized = blf_default_shape(shape->kind);

	if (shape->format != BLF_FORMAT_NATIVE)
		return foreign_shape_is_valid(shape);
	if (shape->encoding != BLF_ENCODING_NONE)
		return false;
	if (shape->capacity == 0)
		return blf_shapes_equal(shape, &unsized);
	return shape->capacity <= BLF_MAX_CAPACITY && blf_error_rate_is_valid(shape->error_rate) &&
		   shape->expansion <= (shape->kind == BLF_PLAIN ? BLF_MAX_EXPANSION : 0) &&
		   (shape->kind == BLF_COUNTING ? blf_counter_bits_are_valid(shape->counter_bits)
										: shape->counter_bits == 0);
}

static bool
form_is_valid(const BlfFilter *filter, uint32_t nlayers)
{
	if (blf_is_foreign(filter))
		return filter->tally.length == 0 && nlayers >= 1 &&
			   nlayers <= (filter->dense && blf_format(filter->shape.format)->admit_key
							   ? BLF_MAX_LAYERS
							   : 1) &&
			   filter->key_type.family == blf_encoding_family(filter->shape.encoding);
	if (filter->shape.capacity == 0)
		return nlayers == 0 && !filter->dense;
	if (filter->dense && filter->shape.kind != BLF_CUCKOO && filter->tally.length > 0)
		return false;
	return nlayers >= 1 &&
		   nlayers <= (filter->dense && filter->shape.expansion > 0 ? BLF_MAX_LAYERS : 1);
}

static bool
geometry_is_valid(const BlfShape *shape, const BlfGeometry *geometry)
{
	/* Bound the block count first, so that no size computed from it overflows. */
	if (geometry->blocks == 0 || geometry->blocks > BLF_MAX_BLOCKS)
		return false;
	if (shape->kind == BLF_CUCKOO)
		return geometry->block_log == BLF_BUCKET_LOG && geometry->hashes == 2 &&
			   geometry->blocks % 2 == 0 && geometry->cell_bits >= BLF_MIN_FINGERPRINT_BITS &&
			   geometry->cell_bits <= BLF_MAX_FINGERPRINT_BITS &&
			   blf_bit_length(geometry->blocks / 2) + geometry->cell_bits <= 64;
	return geometry->block_log >= BLF_MIN_BLOCK_LOG && geometry->block_log <= BLF_MAX_BLOCK_LOG &&
		   geometry->hashes >= 1 && geometry->hashes <= BLF_MAX_HASHES &&
		   geometry->cell_bits == (shape->kind == BLF_COUNTING ? shape->counter_bits : 1);
}

static bool
read_foreign(const BlfFilter *filter, BlfLayer *layer, const uint8_t *in)
{
	layer->foreign = (BlfForeignLayer){.modulus = blf_load64(in + AT_MODULUS),
									   .count = blf_load64(in + AT_LINK_COUNT),
									   .capacity = blf_load64(in + AT_LINK_CAPACITY),
									   .error_rate = blf_load_double(in + AT_LINK_ERROR_RATE),
									   .bits_per_key = blf_load_double(in + AT_LINK_BITS_PER_KEY),
									   .expansion = blf_load32(in + AT_CHAIN_EXPANSION),
									   .options = in[AT_CHAIN_OPTIONS],
									   .modulus_log = in[AT_MODULUS_LOG]};

	return blf_load16(in + AT_FOREIGN_RESERVED) == 0 &&
		   blf_foreign_layer_is_valid(&filter->shape, layer);
}

static bool
read_layer(const BlfFilter *filter, BlfLayer *layer, const uint8_t *in)
{
	*layer = (BlfLayer){.geometry = {.blocks = blf_load64(in + AT_BLOCKS),
									 .block_log = in[AT_BLOCK_LOG],
									 .cell_bits = in[AT_CELL_BITS],
									 .hashes = blf_load16(in + AT_HASHES)},
						.used = blf_load64(in + AT_USED)};

	return is_zero(in + AT_LAYER_RESERVED, BLF_LAYER_HEAD_BYTES - AT_LAYER_RESERVED) &&
		   (blf_is_foreign(filter) ? read_foreign(filter, layer, in)
								   : geometry_is_valid(&filter->shape, &layer->geometry)) &&

		   layer->used <= (filter->dense ? blf_cell_count(&layer->geometry) : 0);
}

static const char *
check_preamble(const uint8_t *in, uint64_t size)
{
	if (size < BLF_FIXED_HEAD_BYTES)
		return "It is too short to be a filter.";
	if (in[AT_MAGIC] != MAGIC)
		return "It does not begin as a filter does.";
	if (in[AT_VERSION] != FORMAT_VERSION)
		return "Its format version is not one that this release knows.";
	return NULL;
}

static const char *
read_fixed_head(BlfFilter *filter, const uint8_t *in, uint64_t size, BlfArena *arena)
{
	uint64_t tally_length = blf_load64(in + AT_TALLY_LENGTH);

	*filter = (BlfFilter){.shape = {.kind = in[AT_KIND],
									.counter_bits = in[AT_COUNTER_BITS],
									.expansion = blf_load32(in + AT_EXPANSION),
									.capacity = blf_load64(in + AT_CAPACITY),
									.error_rate = blf_load_double(in + AT_ERROR_RATE),
									.seed = blf_load64(in + AT_SEED),
									.format = in[AT_FORMAT],
									.encoding = in[AT_ENCODING]},
						  .dense = in[AT_DENSE],
						  .arena = arena,
						  .key_type = {.family = in[AT_FAMILY], .nfields = in[AT_NFIELDS]}};

	if (in[AT_KIND] < BLF_PLAIN || in[AT_KIND] > BLF_CUCKOO ||
		in[AT_FORMAT] > BLF_LAST_STORED_FORMAT || in[AT_ENCODING] > BLF_ENCODING_BYTES ||
		in[AT_DENSE] > 1 || in[AT_HEAD_RESERVED] != 0)
		return "It uses a feature that this release does not know.";
	if (!shape_is_valid(&filter->shape))
		return "Its shape is impossible.";
	if (blf_head_size(in) > size || tally_length > size)
		return "It is shorter than its head says.";

	memcpy(filter->key_type.fields, in + BLF_FIXED_HEAD_BYTES,
		   blf_min(filter->key_type.nfields, BLF_MAX_KEY_FIELDS));
	if (!blf_key_type_is_valid(&filter->key_type))
		return "Its key type is not one that this release knows.";

	filter->tally = blf_tally_empty(arena, blf_max_count(&filter->shape));
	filter->tally.length = tally_length;
	return NULL;
}

static const char *
read_head(BlfFilter *filter, const uint8_t *stored, uint64_t size, uint64_t max_table_bytes,
		  BlfArena *arena)
{
	const char *problem = check_preamble(stored, size);
	uint32_t nlayers;
	uint64_t offset;

	if (problem || (problem = read_fixed_head(filter, stored, size, arena)))
		return problem;

	nlayers = blf_load16(stored + AT_NLAYERS);
	if (!form_is_valid(filter, nlayers))
		return "Its layers do not fit its shape.";
	if (nlayers > 0)
		filter->layers = blf_alloc(arena, nlayers * sizeof(BlfLayer));

	offset = blf_head_size(stored);
	for (uint32_t i = 0; i < nlayers; i++)
	{
		BlfLayer *layer = &filter->layers[i];

		if (!read_layer(filter, layer, stored + head_size(filter, i)) ||
			blf_layer_bytes(filter, layer) > max_table_bytes)
			return "It describes an impossible table.";
		filter->nlayers++;
		layer->offset = offset;
		if (filter->dense)
			offset += blf_layer_bytes(filter, layer);
	}
	filter->tally_offset = offset;

	if (offset + blf_tally_bytes(&filter->tally) != size)
		return "Its length differs from what its head says.";
	if (!blf_key_type_is_known(&filter->key_type) && !blf_is_empty(filter))
		return "It holds keys but does not say of what type.";
	return NULL;
}

const char *
blf_read_head(BlfFilter *filter, const uint8_t *stored, uint64_t size, BlfArena *arena)
{
	return read_head(filter, stored, size, BLF_MAX_VALUE_BYTES, arena);
}

void
blf_attach(BlfFilter *filter, const uint8_t *stored)
{
	for (uint32_t i = 0; filter->dense && i < filter->nlayers; i++)
		filter->layers[i].cells = (uint8_t *) stored + filter->layers[i].offset;
	filter->tally.entries = (uint8_t *) stored + filter->tally_offset;
}

void
blf_append_checksum(uint8_t *stored, size_t size)
{
	blf_store64(stored + size, blf_hash_bytes(stored, size, 0));
}

/* Are the bits between the last cell and the end of the table all zero? */
static bool
padding_is_zero(const BlfFilter *filter, const BlfLayer *layer)
{
	uint64_t bits = blf_cell_count(&layer->geometry) * layer->geometry.cell_bits;
	uint64_t whole_bytes = blf_round_up(bits, 8) / 8;

	return (bits % 8 == 0 || layer->cells[bits / 8] >> (bits % 8) == 0) &&
		   is_zero(layer->cells + whole_bytes, blf_layer_bytes(filter, layer) - whole_bytes);
}

static bool
body_is_valid(const BlfFilter *filter)
{
	bool cuckoo = filter->shape.kind == BLF_CUCKOO;

	for (uint32_t i = 0; filter->dense && i < filter->nlayers; i++)
	{
		const BlfLayer *layer = &filter->layers[i];

		if (!padding_is_zero(filter, layer))
			return false;
		if (!cuckoo && layer->used != blf_cells_used(layer->cells, blf_layer_bytes(filter, layer),
													 layer->geometry.cell_bits))
			return false;
	}
	return blf_tally_is_valid(&filter->tally) &&
		   (!cuckoo || !blf_is_sized(filter) || blf_cuckoo_is_valid(filter));
}

static const char *
read_portable_head(BlfFilter *filter, const uint8_t *portable, size_t size,
				   uint64_t max_table_bytes, BlfArena *arena)
{
	size_t stored_size = size - blf_min(size, BLF_CHECKSUM_BYTES);
	const char *problem = check_preamble(portable, stored_size);

	if (problem)
		return problem;
	if (size > BLF_MAX_VALUE_BYTES)
		return "It is longer than any filter.";
	if (blf_load64(portable + stored_size) != blf_hash_bytes(portable, stored_size, 0))
		return "Its checksum does not match, so it was cut short or altered.";
	return read_head(filter, portable, stored_size, max_table_bytes, arena);
}

const char *
blf_validate_model(BlfFilter *filter, const uint8_t *portable, size_t size, BlfArena *arena)
{
	const char *problem = read_portable_head(filter, portable, size, UINT64_MAX, arena);

	if (problem)
		return problem;
	if (filter->dense || !blf_is_empty(filter) || !blf_is_sized(filter) || blf_is_foreign(filter) ||
		filter->shape.kind == BLF_CUCKOO)
		return "It is not an empty Bloom filter of our own.";
	return NULL;
}

const char *
blf_validate(BlfFilter *filter, const uint8_t *portable, size_t size, BlfArena *arena)
{
	const char *problem = read_portable_head(filter, portable, size, BLF_MAX_VALUE_BYTES, arena);

	if (problem)
		return problem;
	blf_attach(filter, portable);
	return body_is_valid(filter) ? NULL : "Its contents contradict its head.";
}
