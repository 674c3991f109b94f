/*
 * parquet.c
 *	  Parquet's split-block filter: a Thrift header, then blocks of eight 32-bit words.
 *
 * The header has only one variable part, the size.  We accept it only as every
 * known writer spells it, and so need no Thrift parser.
 */
#include <math.h>

#include "core/formats/format.h"
#include "core/hash.h"

#define BLOCK_BITS 256
#define WORDS_PER_BLOCK 8

/* Arrow reads nothing larger. */
#define MAX_PLANNED_BITS (8.0 * 128 * 1024 * 1024)

#define SIZE_FIELD_TAG 0x15
#define MAX_VARINT_BYTES 5

/* Block algorithm, xxHash, no compression, and the end of the header. */
static const uint8_t header_end[] = {0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0};

#define MAX_HEADER_BYTES (1 + MAX_VARINT_BYTES + sizeof(header_end))

/* As Arrow does. */
static BlfLayer
plan(BlfShape *shape)
{
	double needed = floor(-8 * (double) shape->capacity / log(1 - pow(shape->error_rate, 1.0 / 8)));
	double bits = BLOCK_BITS;

	while (bits < needed && bits < MAX_PLANNED_BITS)
		bits *= 2;
	return blf_foreign_layer(bits, WORDS_PER_BLOCK);
}

static __attribute__((nonnull)) BlfDigest
digest(const uint8_t *key, size_t length)
{
	return (BlfDigest){{XXH64(key, length, 0)}};
}

static uint64_t
position(const BlfLayer *layer, const BlfDigest *hash, uint32_t index)
{
	static const uint32_t salts[WORDS_PER_BLOCK] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
													0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
	uint64_t block = (hash->words[0] >> 32) * (layer->geometry.blocks / BLOCK_BITS) >> 32;

	return block * BLOCK_BITS + index * 32 + ((uint32_t) hash->words[0] * salts[index] >> 27);
}

/*
 * With j keys in its block, a probe passes with chance (1 - q^j)^8, where q is
 * 31/32.  Expand that, and the mean of each q^(i j) over Poisson j is closed.
 */
static double
error_rate(const BlfLayer *layer, double keys)
{
	double load = keys * BLOCK_BITS / (double) layer->geometry.blocks;
	double coefficient = 1;
	double total = 0;

	for (int i = 0; i <= WORDS_PER_BLOCK; i++)
	{
		total += coefficient * expm1(load * (pow(31.0 / 32, i) - 1));
		coefficient *= (double) (i - WORDS_PER_BLOCK) / (i + 1);
	}
	return fmin(1, fmax(0, total));
}

static bool
layer_is_valid(const BlfLayer *layer)
{
	return layer->geometry.hashes == WORDS_PER_BLOCK && layer->geometry.blocks % BLOCK_BITS == 0 &&
		   layer->foreign.modulus == layer->geometry.blocks;
}

/* Returns the header's length.  Thrift doubles a positive integer, and writes 7 bits a byte. */
static size_t
write_header(uint64_t bytes, uint8_t *out)
{
	uint64_t rest = 2 * bytes;
	size_t length = 0;

	out[length++] = SIZE_FIELD_TAG;
	for (; rest >= 0x80; rest >>= 7)
		out[length++] = rest | 0x80;
	out[length++] = rest;
	memcpy(out + length, header_end, sizeof(header_end));
	return length + sizeof(header_end);
}

static uint64_t
export_size(const BlfLayer *layer)
{
	uint8_t header[MAX_HEADER_BYTES];
	uint64_t bytes = layer->geometry.blocks / 8;

	return write_header(bytes, header) + bytes;
}

static void
export_layer(const BlfLayer *layer, uint8_t *out)
{
	uint64_t bytes = layer->geometry.blocks / 8;

	memcpy(out + write_header(bytes, out), layer->cells, bytes);
}

/* Returns the header's length, or 0 if there is none, and the size of the table after it. */
static size_t
read_header(const uint8_t *data, size_t size, uint64_t *bytes)
{
	uint8_t header[MAX_HEADER_BYTES];
	uint64_t doubled = 0;
	size_t length;

	for (size_t i = 0; i < MAX_VARINT_BYTES && 1 + i < size; i++)
	{
		doubled |= (uint64_t) (data[1 + i] & 0x7f) << (7 * i);
		if (data[1 + i] < 0x80)
			break;
	}
	*bytes = doubled / 2;
	length = write_header(*bytes, header);
	return size >= length && memcmp(data, header, length) == 0 ? length : 0;
}

static uint64_t
import_size(const uint8_t *data, size_t size)
{
	uint64_t bytes;
	size_t header_bytes = read_header(data, size, &bytes);

	return header_bytes > 0 ? header_bytes + bytes : size;
}

/* Many files don't record where a filter ends, so the rest of the file may follow it. */
static void
import(BlfFilter *filter, const uint8_t *data, size_t size)
{
	uint64_t bytes;
	size_t header_bytes = read_header(data, size, &bytes);
	BlfLayer layer;

	if (header_bytes == 0)
		blf_fail(BLF_BAD_IMPORT,
				 "It does not begin with the header of an uncompressed split-block filter.");
	if (bytes == 0 || bytes % (BLOCK_BITS / 8) != 0)
		blf_fail(BLF_BAD_IMPORT, "Its size is not a positive multiple of 32 bytes.");
	blf_check_import_size(blf_min(size, header_bytes + bytes), header_bytes + bytes);

	layer = blf_foreign_layer(8 * (double) bytes, WORDS_PER_BLOCK);
	memcpy(blf_append_layer(filter, &layer)->cells, data + header_bytes, bytes);
}

const BlfFormat blf_parquet_format = {
	.name = "parquet",
	.plan = plan,
	.digest = digest,
	.position = position,
	.layer_is_valid = layer_is_valid,
	.export_size = export_size,
	.export_layer = export_layer,
	.import = import,
	.import_size = import_size,
	.error_rate = error_rate,
};
