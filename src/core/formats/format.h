/*
 * format.h
 *	  Plain filters that hash and size as another library does.
 *
 * Each library is one module behind BlfFormat.  Its filters are layers of bits
 * like ours, so the codec, sliced reads and the algebra serve them too.  They
 * have no tally: one that is not dense is empty.
 */
#ifndef BLF_FORMAT_H
#define BLF_FORMAT_H

#include "core/filter.h"

/* Far more than any error rate needs, and still quick to loop over. */
#define BLF_MAX_FOREIGN_HASHES 2048

/* All that a format computes from a key's bytes. */
typedef struct BlfDigest
{
	uint64_t words[4];
} BlfDigest;

typedef struct BlfFormat
{
	const char *name;

	/* Sizes the first layer as the library would.  It may adjust the shape. */
	BlfLayer (*plan)(BlfShape *shape);

	BlfDigest (*digest)(const uint8_t *key, size_t length);

	/* A bit number below the layer's modulus, for each index below its hash count. */
	uint64_t (*position)(const BlfLayer *layer, const BlfDigest *digest, uint32_t index);

	/* Could the library have such a layer?  Bounds common to all are checked already. */
	bool (*layer_is_valid)(const BlfLayer *layer); /* NULL if any will do */

	/* NULL if the format is not one run of bytes.  "import" appends one layer. */
	uint64_t (*export_size)(const BlfLayer *layer);
	void (*export_layer)(const BlfLayer *layer, uint8_t *out);
	void (*import)(BlfFilter *filter, const uint8_t *data, size_t size);

	/* NULL unless the format counts keys and grows: books a new key, and says where it goes. */
	BlfLayer *(*admit_key)(BlfFilter *filter);

	/* NULL if a key's bits are independent. */
	double (*error_rate)(const BlfLayer *layer, double keys);
} BlfFormat;

extern const BlfFormat blf_guava_format;
extern const BlfFormat blf_guava_old_rule_format;
extern const BlfFormat blf_guava_strategy0_format;
extern const BlfFormat blf_go_format;
extern const BlfFormat blf_redisbloom_format;
extern const BlfFormat blf_parquet_format;

/* Any but BLF_FORMAT_NATIVE. */
extern const BlfFormat *blf_format(BlfFormatId id);

extern BlfFamily blf_encoding_family(BlfKeyEncoding encoding);

extern void blf_foreign_add(BlfFilter *filter, const BlfDigest *digest);
extern bool blf_foreign_contains(const BlfFilter *filter, const BlfDigest *digest);

extern double blf_foreign_keys(const BlfLayer *layer);
extern double blf_foreign_error_rate(const BlfFilter *filter, const BlfLayer *layer);
extern bool blf_foreign_layer_is_valid(const BlfShape *shape, const BlfLayer *layer);

/* The format must have an import function. */
extern void blf_import(BlfFilter *filter, BlfFormatId format, BlfKeyEncoding encoding,
					   const uint8_t *data, size_t size, BlfArena *arena);

/* For the modules. */

static inline void
blf_set_bit(BlfLayer *layer, uint64_t position)
{
	uint8_t *byte = &layer->cells[position / 8];

	layer->used += ~*byte >> (position % 8) & 1;
	*byte |= 1 << (position % 8);
}

/* A layer of this many bits, all in use.  Fails if it is too large for a value. */
extern BlfLayer blf_foreign_layer(double bits, uint64_t hashes);

/* Starts a filter that has no layer yet, and no known capacity. */
extern void blf_start_import(BlfFilter *filter, BlfFormatId format, BlfKeyEncoding encoding,
							 BlfArena *arena);

extern void blf_check_hash_count(uint64_t hashes);
extern void blf_check_import_size(uint64_t size, uint64_t expected);

/* Copies 64-bit words between a table and big-endian order, either way. */
extern void blf_copy_swapping_words(uint8_t *to, const uint8_t *from, uint64_t words);

#endif
