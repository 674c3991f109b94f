/*
 * codec.c
 *	  Filters as bytes.  docs/format.md has the layout.
 */
#include "core/bloom.h"
#include "core/codec.h"
#include "core/hash.h"
#include "core/kinds.h"

#define FORMAT_VERSION 1

/* Offsets of the fields that are not just copied by the two functions below. */
enum
{
	AT_MAGIC = 0,
	AT_VERSION = 1,
	AT_FORMAT = 3,
	AT_DENSE = 5,
	AT_FAMILY = 6,
	AT_NFIELDS = 7,
	AT_NLAYERS = 36,
	AT_TALLY_LENGTH = 40,

	/* Within a layer's part of the head. */
	AT_LAYER_RESERVED = 20,
	AT_FOREIGN_RESERVED = 70
};

/* Reads or writes one field, so that a single list of fields serves both ways. */
#define FIELD(offset, type, field)                                                                 \
	(writing ? blf_store##type(bytes + (offset), field)                                            \
			 : (void) ((field) = blf_load##type(bytes + (offset))))
#define BYTE(offset, field)                                                                        \
	(writing ? (void) (bytes[offset] = (field)) : (void) ((field) = bytes[offset]))

BLF_SPECIALIZED void
transfer_shape(bool writing, BlfShape *shape, uint8_t *bytes)
{
	BYTE(2, shape->kind);
	BYTE(AT_FORMAT, shape->format);
	BYTE(4, shape->counter_bits);
	FIELD(8, 64, shape->seed);
	FIELD(16, 64, shape->capacity);
	FIELD(24, _double, shape->error_rate);
	FIELD(32, 32, shape->expansion);
	BYTE(38, shape->encoding.id);
	BYTE(39, shape->encoding.scale);
}

BLF_SPECIALIZED void
transfer_layer(bool writing, const BlfFilter *filter, BlfLayer *layer, uint8_t *bytes)
{
	FIELD(0, 64, layer->geometry.blocks);
	FIELD(8, 64, layer->used);
	BYTE(16, layer->geometry.block_log);
	BYTE(17, layer->geometry.cell_bits);
	FIELD(18, 16, layer->geometry.hashes);
	if (!blf_is_foreign(filter))
		return;
	FIELD(24, 64, layer->foreign.modulus);
	FIELD(32, 64, layer->foreign.count);
	FIELD(40, 64, layer->foreign.capacity);
	FIELD(48, _double, layer->foreign.error_rate);
	FIELD(56, _double, layer->foreign.bits_per_key);
	FIELD(64, 32, layer->foreign.expansion);
	BYTE(68, layer->foreign.options);
	BYTE(69, layer->foreign.modulus_log);
}

static size_t
head_size(const BlfFilter *filter, size_t nlayers)
{
	return blf_head_bytes(filter->key_type.nfields, blf_is_foreign(filter), nlayers);
}

size_t
blf_head_size(const uint8_t *stored)
{
	return blf_head_bytes(stored[AT_NFIELDS], stored[AT_FORMAT] != BLF_FORMAT_NATIVE,
						  blf_load16(stored + AT_NLAYERS));
}

/* Returns the end of what it wrote. */
static uint8_t *
write_head(const BlfFilter *filter, uint8_t *out)
{
	assert(blf_is_whole(filter) || filter->state == BLF_MODEL);
	memset(out, 0, head_size(filter, filter->nlayers));
	out[AT_MAGIC] = BLF_MAGIC;
	out[AT_VERSION] = FORMAT_VERSION;
	transfer_shape(true, (BlfShape *) &filter->shape, out);
	out[AT_DENSE] = blf_is_dense(filter);
	out[AT_FAMILY] = filter->key_type.family;
	out[AT_NFIELDS] = filter->key_type.nfields;
	blf_store16(out + AT_NLAYERS, filter->nlayers);
	blf_store64(out + AT_TALLY_LENGTH, filter->tally.length);
	memcpy(out + BLF_FIXED_HEAD_BYTES, filter->key_type.fields, filter->key_type.nfields);
	for (uint32_t i = 0; i < filter->nlayers; i++)
		transfer_layer(true, filter, &filter->layers[i], out + head_size(filter, i));
	return out + head_size(filter, filter->nlayers);
}

void
blf_write(const BlfFilter *filter, uint8_t *stored)
{
	uint8_t *out = write_head(filter, stored);

	for (uint32_t i = 0; blf_is_dense(filter) && i < filter->nlayers; i++)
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

/* Shifts the table within its own memory, which spares the page faults of a copy. */
static uint8_t *
write_around_table(BlfFilter *filter, size_t prefix)
{
	BlfLayer *layer = filter->layers;
	size_t bytes = blf_layer_bytes(filter, layer);
	size_t padding = layer->cells - (uint8_t *) layer->allocation;
	size_t offset = prefix + head_size(filter, 1);
	uint8_t *result = blf_realloc(layer->allocation, blf_max(offset, padding) + bytes);

	layer->allocation = NULL;
	memmove(result + offset, result + padding, bytes);
	write_head(filter, result + prefix);
	return result;
}

uint8_t *
blf_write_and_destroy(BlfFilter *filter, size_t prefix, BlfArena *arena)
{
	bool is_one_table =
		filter->nlayers == 1 && filter->layers->allocation && filter->tally.length == 0;
	uint8_t *result;

	if (is_one_table && filter->arena == arena)
		result = write_around_table(filter, prefix);
	else
	{
		result = blf_alloc(arena, prefix + blf_stored_size(filter));
		if (is_one_table)
			move_table(filter->layers, blf_layer_bytes(filter, filter->layers),
					   write_head(filter, result + prefix));
		else
			blf_write(filter, result + prefix);
	}
	blf_destroy(filter);
	return result;
}

static bool
form_is_valid(const BlfFilter *filter, uint32_t nlayers)
{
	/* A foreign filter has a table even if its capacity is not known. */
	if (filter->shape.capacity == 0 && !blf_is_foreign(filter))
		return !blf_is_sized(filter);
	return nlayers >= 1 && nlayers <= (blf_is_dense(filter) ? BLF_MAX_LAYERS : 1) &&
		   filter->methods->form_is_valid(filter, nlayers);
}

static bool
read_layer(const BlfFilter *filter, BlfLayer *layer, const uint8_t *in)
{
	*layer = (BlfLayer){0};
	transfer_layer(false, filter, layer, (uint8_t *) in);

	/* Bound the block count first, so that no size computed from it overflows. */
	return layer->geometry.blocks >= 1 && layer->geometry.blocks <= BLF_MAX_BLOCKS &&
		   blf_load32(in + AT_LAYER_RESERVED) == 0 &&
		   (!blf_is_foreign(filter) || blf_load16(in + AT_FOREIGN_RESERVED) == 0) &&
		   filter->methods->layer_is_valid(&filter->shape, layer) &&
		   layer->used <= (blf_is_dense(filter) ? blf_cell_count(&layer->geometry) : 0);
}

static const char *
check_preamble(const uint8_t *in, uint64_t size)
{
	if (size < BLF_FIXED_HEAD_BYTES)
		return "It is too short to be a filter.";
	if (in[AT_MAGIC] != BLF_MAGIC)
		return "It does not begin as a filter does.";
	if (in[AT_VERSION] != FORMAT_VERSION)
		return "Its format version is not one that this release knows.";
	return NULL;
}

static const char *
read_fixed_head(BlfFilter *filter, const uint8_t *in, uint64_t size, BlfArena *arena)
{
	uint64_t tally_length = blf_load64(in + AT_TALLY_LENGTH);
	BlfKeyType key_type = {.family = in[AT_FAMILY], .nfields = in[AT_NFIELDS]};
	const BlfMethods *methods;
	BlfShape shape;

	transfer_shape(false, &shape, (uint8_t *) in);
	methods = blf_methods_for(&shape);
	if (!methods || shape.format > BLF_LAST_STORED_FORMAT ||
		!blf_encoding_is_known(shape.encoding) || in[AT_DENSE] > 1)
		return "It uses a feature that this release does not know.";
	if (!methods->shape_is_valid(&shape))
		return "Its shape is impossible.";
	if (blf_head_size(in) > size || tally_length > size)
		return "It is shorter than its head says.";

	memcpy(key_type.fields, in + BLF_FIXED_HEAD_BYTES,
		   blf_min(key_type.nfields, BLF_MAX_KEY_FIELDS));
	if (!blf_key_type_is_valid(&key_type))
		return "Its key type is not one that this release knows.";

	blf_create_layerless(filter, BLF_HEAD_ONLY, &shape, &key_type, arena);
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
	filter->form = stored[AT_DENSE] ? BLF_DENSE : nlayers > 0 ? BLF_SPARSE : BLF_UNSIZED;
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
		if (blf_is_dense(filter))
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
	assert(filter->state == BLF_HEAD_ONLY || filter->state == BLF_WHOLE);
	filter->state = BLF_WHOLE;
	for (uint32_t i = 0; blf_is_dense(filter) && i < filter->nlayers; i++)
		filter->layers[i].cells = (uint8_t *) stored + filter->layers[i].offset;
	filter->tally.entries = (uint8_t *) stored + filter->tally_offset;
}

void
blf_attach_source(BlfFilter *filter, BlfSource *source)
{
	assert(filter->state == BLF_HEAD_ONLY);
	filter->state = BLF_EXCERPTED;
	filter->source = source;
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

	for (uint64_t i = bits / 8; i < blf_layer_bytes(filter, layer); i++)
	{
		if (layer->cells[i] >> (i == bits / 8 ? bits % 8 : 0) != 0)
			return false;
	}
	return true;
}

static bool
body_is_valid(const BlfFilter *filter)
{
	for (uint32_t i = 0; blf_is_dense(filter) && i < filter->nlayers; i++)
	{
		if (!padding_is_zero(filter, &filter->layers[i]))
			return false;
	}
	return blf_tally_is_valid(&filter->tally) &&
		   (!blf_is_sized(filter) || filter->methods->body_is_valid(filter));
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
	if (filter->form != BLF_SPARSE || !blf_is_empty(filter) ||
		filter->methods != &blf_bloom_methods)
		return "It is not an empty Bloom filter of our own.";
	filter->state = BLF_MODEL;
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
