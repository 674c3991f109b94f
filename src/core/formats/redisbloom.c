/*
 * redisbloom.c
 *	  RedisBloom 2.2.1 and later: a chain of filters, or "links".
 *
 * A dump is a little-endian header, and then the links' bits in chunks.  The
 * header's iterator is 1, and that of a chunk is 1 more than where it ends.
 * The links' counts decide when Redis grows a filter or refuses a key, so we
 * keep them as Redis would.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/formats/format.h"
#include "core/formats/murmur.h"

#define CHUNK_BYTES ((uint64_t) 16 * 1024 * 1024)

/* BF.RESERVE lowers a higher rate to this, refuses a higher capacity, and has this default. */
#define MAX_ERROR_RATE 0.25
#define MAX_CAPACITY (1 << 30)
#define DEFAULT_EXPANSION 2

/* RedisBloom's own, shortened, values of ln 2 and its square.  The true ones size differently. */
#define LN2 0.693147180559945
#define LN2_SQUARED 0.480453013918201

enum
{
	OPTION_NO_ROUNDING = 1,
	OPTION_64_BIT_HASH = 4,
	OPTION_NO_SCALING = 8,
	ALL_OPTIONS = 15
};

/* Offsets within the start of the header. */
enum
{
	AT_TOTAL = 0,
	AT_NLINKS = 8,
	AT_OPTIONS = 12,
	AT_EXPANSION = 16,
	CHAIN_BYTES = 20
};

/* Offsets within a link's part of the header. */
enum
{
	AT_BYTES = 0,
	AT_BITS = 8,
	AT_COUNT = 16,
	AT_ERROR_RATE = 24,
	AT_BITS_PER_KEY = 32,
	AT_HASHES = 40,
	AT_CAPACITY = 44,
	AT_MODULUS_LOG = 52,
	LINK_BYTES = 53
};

static BlfLayer
plan_link(double capacity, double error_rate, uint8_t options, uint32_t expansion)
{
	double bits_per_key = -log(error_rate) / LN2_SQUARED;
	double bits = fmax(1, floor(capacity * bits_per_key));
	BlfLayer link = blf_foreign_layer(64 * ceil(bits / 64), (uint64_t) ceil(LN2 * bits_per_key));

	link.foreign.capacity = (uint64_t) capacity;
	link.foreign.error_rate = error_rate;
	link.foreign.bits_per_key = bits_per_key;
	link.foreign.options = options;
	link.foreign.expansion = expansion;
	return link;
}

static BlfLayer
plan(BlfShape *shape)
{
	const uint8_t options = OPTION_NO_ROUNDING | OPTION_64_BIT_HASH;
	double capacity = (double) shape->capacity;

	if (shape->capacity > MAX_CAPACITY)
		blf_fail(BLF_TOO_LARGE, "RedisBloom allows a capacity of at most %d.", MAX_CAPACITY);
	shape->error_rate = fmin(shape->error_rate, MAX_ERROR_RATE);
	if (shape->expansion == 0)
		return plan_link(capacity, shape->error_rate, options | OPTION_NO_SCALING,
						 DEFAULT_EXPANSION);
	return plan_link(capacity, shape->error_rate / 2, options, shape->expansion);
}

/* Every link's rate must pass, so that a next link never has a rate of zero. */
static bool
can_halve(double error_rate)
{
	return error_rate / 2 > 0;
}

static BlfLayer *
admit_key(BlfFilter *filter)
{
	BlfLayer *last = &filter->layers[filter->nlayers - 1];
	const BlfForeignLayer *link = &last->foreign;

	if (link->count >= link->capacity)
	{
		BlfLayer next;

		if (filter->shape.expansion == 0)
			blf_fail(BLF_CHAIN_FULL, "Its capacity is %" PRIu64 ", and it does not scale.",
					 link->capacity);
		if (!can_halve(link->error_rate / 2))
			blf_fail(BLF_CHAIN_FULL, "It has %u links, and their error rate cannot halve again.",
					 filter->nlayers);
		next = plan_link((double) link->capacity * filter->shape.expansion, link->error_rate / 2,
						 link->options, link->expansion);
		last = blf_append_layer(filter, &next);
	}
	last->foreign.count++;
	return last;
}

static BlfDigest
digest(const uint8_t *key, size_t length)
{
	uint64_t first = blf_murmur2(key, length, BLF_MURMUR2_MULTIPLIER);

	return (BlfDigest){{first, blf_murmur2(key, length, first)}};
}

static uint64_t
position(const BlfLayer *layer, const BlfDigest *hash, uint32_t index)
{
	return (hash->words[0] + index * hash->words[1]) % layer->foreign.modulus;
}

static uint64_t
modulus_of(const BlfLayer *layer)
{
	int log = layer->foreign.modulus_log;

	return log == 0 ? layer->geometry.blocks : log < 64 ? UINT64_C(1) << log : 0;
}

/* Written so that NaN fails. */
static bool
layer_is_valid(const BlfLayer *layer)
{
	const BlfForeignLayer *link = &layer->foreign;

	return layer->geometry.blocks % 8 == 0 && link->modulus == modulus_of(layer) &&
		   can_halve(link->error_rate) && link->error_rate < 1 &&
		   ceil(LN2 * link->bits_per_key) == layer->geometry.hashes && link->capacity >= 1 &&
		   link->capacity <= BLF_MAX_CAPACITY && link->count <= BLF_MAX_CAPACITY &&
		   link->options <= ALL_OPTIONS && (link->options & OPTION_64_BIT_HASH) &&
		   link->expansion <= BLF_MAX_EXPANSION;
}

static BlfChunk
write_header(const BlfFilter *filter, BlfArena *arena)
{
	size_t size = CHAIN_BYTES + (size_t) filter->nlayers * LINK_BYTES;
	uint8_t *header = blf_alloc(arena, size);
	uint8_t *out = header + CHAIN_BYTES;
	uint64_t total = 0;

	for (uint32_t i = 0; i < filter->nlayers; i++, out += LINK_BYTES)
	{
		const BlfLayer *layer = &filter->layers[i];

		blf_store64(out + AT_BYTES, layer->geometry.blocks / 8);
		blf_store64(out + AT_BITS, layer->geometry.blocks);
		blf_store64(out + AT_COUNT, layer->foreign.count);
		blf_store_double(out + AT_ERROR_RATE, layer->foreign.error_rate);
		blf_store_double(out + AT_BITS_PER_KEY, layer->foreign.bits_per_key);
		blf_store32(out + AT_HASHES, layer->geometry.hashes);
		blf_store64(out + AT_CAPACITY, layer->foreign.capacity);
		out[AT_MODULUS_LOG] = layer->foreign.modulus_log;
		total += layer->foreign.count;
	}
	blf_store64(header + AT_TOTAL, total);
	blf_store32(header + AT_NLINKS, filter->nlayers);
	blf_store32(header + AT_OPTIONS, filter->layers->foreign.options);
	blf_store32(header + AT_EXPANSION, filter->layers->foreign.expansion);
	return (BlfChunk){BLF_HEADER_ITERATOR, header, size};
}

bool
blf_redisbloom_next_chunk(const BlfFilter *filter, BlfChunk *chunk, BlfArena *arena)
{
	uint64_t offset = chunk->iterator - BLF_HEADER_ITERATOR;

	if (chunk->iterator == 0)
	{
		*chunk = write_header(filter, arena);
		return true;
	}
	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		uint64_t bytes = filter->layers[i].geometry.blocks / 8;

		if (offset < bytes)
		{
			chunk->data = filter->layers[i].cells + offset;
			chunk->size = blf_min(CHUNK_BYTES, bytes - offset);
			chunk->iterator += (int64_t) chunk->size;
			return true;
		}
		offset -= bytes;
	}
	return false;
}

static BlfLayer
read_link(const BlfShape *shape, const uint8_t *header, uint32_t index)
{
	const uint8_t *in = header + CHAIN_BYTES + (size_t) index * LINK_BYTES;
	uint64_t bits = blf_load64(in + AT_BITS);
	BlfLayer layer = {.geometry = {.blocks = bits, .cell_bits = 1},
					  .foreign = {.count = blf_load64(in + AT_COUNT),
								  .capacity = blf_load64(in + AT_CAPACITY),
								  .error_rate = blf_load_double(in + AT_ERROR_RATE),
								  .bits_per_key = blf_load_double(in + AT_BITS_PER_KEY),
								  .expansion = blf_load32(header + AT_EXPANSION),
								  .options = header[AT_OPTIONS],
								  .modulus_log = in[AT_MODULUS_LOG]}};

	if (bits / 8 != blf_load64(in + AT_BYTES))
		blf_fail(BLF_BAD_IMPORT, "The bit and byte counts of link %u disagree.", index + 1);
	blf_check_size(bits / 8);
	blf_check_hash_count(blf_load32(in + AT_HASHES));
	layer.geometry.hashes = blf_load32(in + AT_HASHES);
	layer.foreign.modulus = modulus_of(&layer);
	if (!blf_foreign_layer_is_valid(shape, &layer))
		blf_fail(BLF_BAD_IMPORT, "The header of link %u is inconsistent.", index + 1);
	return layer;
}

/* Returns the number of links. */
static uint32_t
check_header(const BlfShape *shape, const BlfChunk *header)
{
	uint32_t nlinks;
	uint32_t options;
	uint64_t total = 0;
	uint64_t bytes = 0;

	if (header->size < CHAIN_BYTES)
		blf_fail(BLF_BAD_IMPORT, "Its first chunk is too short to be RedisBloom's header.");
	nlinks = blf_load32(header->data + AT_NLINKS);
	options = blf_load32(header->data + AT_OPTIONS);

	if (nlinks == 0 || nlinks > BLF_MAX_LAYERS)
		blf_fail(BLF_BAD_IMPORT, "It has %u links, and must have from 1 to %d.", nlinks,
				 BLF_MAX_LAYERS);
	blf_check_import_size(header->size, CHAIN_BYTES + (uint64_t) nlinks * LINK_BYTES);
	if (options > ALL_OPTIONS || !(options & OPTION_64_BIT_HASH))
		blf_fail(BLF_BAD_IMPORT, "Its options, %u, are unknown or call for the old 32-bit hash.",
				 options);

	for (uint32_t i = 0; i < nlinks; i++)
	{
		BlfLayer link = read_link(shape, header->data, i);

		total += link.foreign.count;
		bytes += link.geometry.blocks / 8;
	}
	if (total != blf_load64(header->data + AT_TOTAL))
		blf_fail(BLF_BAD_IMPORT, "Its count of keys is not the sum of its links' counts.");
	blf_check_size(bytes);
	return nlinks;
}

/* Redis would leave zeros where a chunk is missing, and then deny the keys that were there. */
static void
check_coverage(const BlfShape *shape, const BlfChunk *chunks, size_t count, uint32_t nlinks)
{
	uint64_t covered = 0;
	uint64_t link_end = 0;
	size_t next = 1;

	for (uint32_t i = 0; i < nlinks; i++)
	{
		link_end += read_link(shape, chunks->data, i).geometry.blocks / 8;
		for (; covered < link_end; next++)
		{
			uint64_t end =
				next < count ? (uint64_t) chunks[next].iterator - BLF_HEADER_ITERATOR : 0;

			if (next == count || end > covered + chunks[next].size)
				blf_fail(BLF_BAD_IMPORT,
						 "The chunk after iterator %" PRId64 " is missing or short.",
						 chunks[next - 1].iterator);
			if (end < covered + chunks[next].size || end > link_end || end == covered)
				blf_fail(BLF_BAD_IMPORT,
						 "The chunk of iterator %" PRId64
						 " overlaps another, or overruns its link.",
						 chunks[next].iterator);
			covered = end;
		}
	}
	if (next < count)
		blf_fail(BLF_BAD_IMPORT, "The chunk of iterator %" PRId64 " is one too many.",
				 chunks[next].iterator);
}

static int
compare_chunks(const void *a, const void *b)
{
	return BLF_ORDER(((const BlfChunk *) a)->iterator, ((const BlfChunk *) b)->iterator);
}

static void
adopt_shape(BlfFilter *filter)
{
	const BlfForeignLayer *first = &filter->layers->foreign;
	bool scales = !(first->options & OPTION_NO_SCALING) && first->expansion > 0;

	filter->shape.expansion = scales ? first->expansion : 0;
	filter->shape.capacity = first->capacity;
	filter->shape.error_rate = fmin(1, scales ? 2 * first->error_rate : first->error_rate);
}

void
blf_redisbloom_load(BlfFilter *filter, BlfChunk *chunks, size_t count, BlfKeyEncoding encoding,
					BlfArena *arena)
{
	const BlfChunk *chunk;
	uint32_t nlinks;

	/* BF.SCANDUMP closes with an empty reply, which people pass on with the rest. */
	qsort(chunks, count, sizeof(BlfChunk), compare_chunks);
	for (; count > 0 && chunks->iterator == 0 && chunks->size == 0; count--)
		chunks++;
	if (count == 0 || chunks->iterator != BLF_HEADER_ITERATOR)
		blf_fail(BLF_BAD_IMPORT, "Its lowest iterator is not that of the header, which is 1.");

	blf_start_import(filter, BLF_FORMAT_REDISBLOOM, encoding, arena);
	nlinks = check_header(&filter->shape, chunks);
	check_coverage(&filter->shape, chunks, count, nlinks);

	chunk = chunks + 1;
	for (uint32_t i = 0; i < nlinks; i++)
	{
		BlfLayer link = read_link(&filter->shape, chunks->data, i);
		BlfLayer *layer = blf_append_layer(filter, &link);

		for (uint64_t at = 0; at < link.geometry.blocks / 8; at += chunk++->size)
			memcpy(layer->cells + at, chunk->data, chunk->size);
		blf_count_used(filter, layer);
	}
	adopt_shape(filter);
}

const BlfFormat blf_redisbloom_format = {
	.name = "redisbloom",
	.can_grow = true,
	.counts_keys = true,
	.plan = plan,
	.digest = digest,
	.position = position,
	.layer_is_valid = layer_is_valid,
	.admit_key = admit_key,
};
