/*
 * foreign.c
 *	  Plain filters that hash and size as another library does.
 */
#include <math.h>

#include "core/formats/foreign.h"
#include "core/hash.h"
#include "core/sizing.h"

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

	assert(id != BLF_FORMAT_NATIVE);
	return formats[id];
}

BlfFamily
blf_encoding_family(BlfKeyEncoding encoding)
{
	switch (encoding.id)
	{
		case BLF_ENCODING_BYTES:
			return BLF_FAMILY_BYTES;
		case BLF_ENCODING_UTF8:
		case BLF_ENCODING_UTF16LE:
			return BLF_FAMILY_TEXT;
		case BLF_ENCODING_FLOAT32LE:
			return BLF_FAMILY_FLOAT4;
		case BLF_ENCODING_FLOAT64LE:
			return BLF_FAMILY_FLOAT8;
		case BLF_ENCODING_INT96:
			return BLF_FAMILY_TIMESTAMPTZ;
		default:
			return BLF_FAMILY_NUMBER;
	}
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
	assert(blf_is_readable(filter));
	for (uint32_t i = filter->nlayers; blf_is_dense(filter) && i-- > 0;)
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

	if (format->counts_keys && blf_foreign_contains(filter, digest))
		return;
	blf_make_dense(filter);
	layer = format->counts_keys ? format->admit_key(filter) : filter->layers;
	for (uint32_t i = 0; i < layer->geometry.hashes; i++)
		blf_set_bit(layer, format->position(layer, digest, i));
}

static double
fill_of(const BlfLayer *layer)
{
	double bits = (double) layer->foreign.modulus;

	return fmin((double) layer->used, bits - 0.5) / bits;
}

static double
layer_keys(BLF_UNUSED const BlfFilter *filter, const BlfLayer *layer)
{
	return (double) layer->foreign.modulus / layer->geometry.hashes * -log1p(-fill_of(layer));
}

static double
layer_error_rate(const BlfFilter *filter, const BlfLayer *layer, double keys)
{
	const BlfFormat *format = blf_format(filter->shape.format);

	if (format->error_rate)
		return format->error_rate(layer, keys);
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
		   (format->counts_keys || !has_chain_fields(&layer->foreign)) &&
		   (!format->layer_is_valid || format->layer_is_valid(layer));
}

static bool
shape_is_valid(const BlfShape *shape)
{
	return shape->kind == BLF_PLAIN && shape->counter_bits == 0 && shape->seed == 0 &&
		   shape->encoding.id != BLF_ENCODING_NONE && shape->capacity <= BLF_MAX_CAPACITY &&
		   shape->error_rate >= 0 && shape->error_rate <= 1 &&
		   shape->expansion <= (blf_format(shape->format)->can_grow ? BLF_MAX_EXPANSION : 0);
}

static bool
form_is_valid(const BlfFilter *filter, uint32_t nlayers)
{
	return filter->tally.length == 0 &&
		   (nlayers == 1 || blf_format(filter->shape.format)->can_grow) &&
		   filter->key_type.family == blf_encoding_family(filter->shape.encoding);
}

/* Other libraries leave no margin, so a small filter's fill often passes theirs by chance. */
static bool
is_within_plan(const BlfFilter *filter)
{
	double capacity = (double) filter->shape.capacity;

	return capacity == 0 || (filter->nlayers == 1 &&
							 layer_keys(filter, filter->layers) <= capacity + sqrt(capacity));
}

/* RedisBloom counts a link's keys.  Two links may share some, so the fill has a say. */
static void
add_layer(BlfFilter *into, BlfLayer *ours, const BlfLayer *theirs)
{
	uint64_t most_used = blf_max(ours->used, theirs->used);
	uint64_t sum = blf_min(ours->foreign.count + theirs->foreign.count, BLF_MAX_CAPACITY);
	uint64_t count = blf_max(ours->foreign.count, theirs->foreign.count);

	blf_overlay(into, ours, theirs);

	/* Redis does not count a key that sets no new bit. */
	if (ours->used != most_used)
		count = blf_min(sum, blf_max(count, (uint64_t) layer_keys(into, ours)));
	ours->foreign.count = count;
}

static int
compare_layer(const BlfFilter *a, const BlfFilter *b, uint32_t layer, BLF_UNUSED BlfArena *scratch)
{
	const BlfLayer *ours = &a->layers[layer];
	const BlfLayer *theirs = &b->layers[layer];

	if (blf_is_dense(a) && blf_is_dense(b))
		return memcmp(ours->cells, theirs->cells, blf_layer_bytes(a, ours));
	return BLF_ORDER(ours->used > 0, theirs->used > 0);
}

static uint64_t
hash_layer(const BlfFilter *filter, uint32_t layer, uint64_t seed, BLF_UNUSED BlfArena *scratch)
{
	const BlfLayer *ours = &filter->layers[layer];

	return ours->used == 0 ? seed
						   : blf_hash_bytes(ours->cells, blf_layer_bytes(filter, ours), seed);
}

/* Only a value that was damaged into the wrong kind gets to these two, which leave it alone. */
static bool
remove_key(BLF_UNUSED BlfFilter *filter, BLF_UNUSED uint64_t hash)
{
	return false;
}

static void
prefetch_key(BLF_UNUSED const BlfLayer *layer, BLF_UNUSED uint64_t hash)
{
}

static BlfLayer
plan(BlfFilter *model)
{
	model->key_type.family = blf_encoding_family(model->shape.encoding);
	return blf_format(model->shape.format)->plan(&model->shape);
}

static const char *
name(const BlfShape *shape)
{
	return blf_format(shape->format)->name;
}

static bool
counts_keys(const BlfShape *shape)
{
	return blf_format(shape->format)->counts_keys;
}

static const BlfForeignMethods foreign_only = {
	plan, name, counts_keys, blf_bits_finish, blf_digests_merge, blf_digests_add_to};

const BlfMethods blf_foreign_methods = {
	/* can_be_full */ false,
	/* Checks. */
	shape_is_valid, form_is_valid, blf_foreign_layer_is_valid, blf_used_is_right,
	/* Keys come as digests, through blf_foreign_add() and blf_foreign_contains(). */
	NULL, NULL, NULL, NULL, NULL, remove_key, prefetch_key, NULL,
	/* Unions.  A chain's links have a fixed order, so a link always joins its match. */
	add_layer, NULL,
	/* Estimates. */
	layer_keys, layer_error_rate, blf_bloom_fill, is_within_plan,
	/* Equality. */
	compare_layer, hash_layer, &foreign_only};
