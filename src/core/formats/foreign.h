/*
 * foreign.h
 *	  Plain filters that hash and size as another library does.
 *
 * Each library is one module in formats/, behind BlfFormat.  Its filters are
 * layers of bits like ours, so the codec, reads of excerpts and the algebra serve them
 * too.  Their tally is always empty, so a sparse one has no keys.
 */
#ifndef BLF_CORE_FORMATS_FOREIGN_H
#define BLF_CORE_FORMATS_FOREIGN_H

#include "core/builder.h"

/* Far more than any error rate needs, and still quick to loop over. */
#define BLF_MAX_FOREIGN_HASHES 2048

/* Holds any format's header. */
#define BLF_IMPORT_HEAD_BYTES 32

/* All that a format computes from a key's bytes. */
typedef struct BlfDigest
{
	uint64_t words[4];
} BlfDigest;

typedef struct BlfFormat
{
	const char *name;
	bool can_grow;		  /* its filters may have an expansion, and several layers */
	bool counts_keys;	  /* its layers record their keys' number, through admit_key */
	bool has_no_unsigned; /* its language has only signed integers */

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

	/*
	 * NULL unless other bytes may follow the filter.  How many bytes "import" will read,
	 * judging by the first BLF_IMPORT_HEAD_BYTES.  If those are no header, it reads no more.
	 */
	uint64_t (*import_size)(const uint8_t *data, size_t size);

	/* Counts a key that is not there yet, and returns the layer that is to take it. */
	BlfLayer *(*admit_key)(BlfFilter *filter);

	/* NULL if a key's bits are independent. */
	double (*error_rate)(const BlfLayer *layer, double keys);
} BlfFormat;

/* The modules define these. */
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

extern bool blf_foreign_layer_is_valid(const BlfShape *shape, const BlfLayer *layer);

static inline void
blf_set_bit(BlfLayer *layer, uint64_t position)
{
	uint8_t *byte = &layer->cells[position / 8];

	layer->used += ~*byte >> (position % 8) & 1;
	*byte |= 1 << (position % 8);
}

static inline bool
blf_is_for_floats(BlfKeyEncoding encoding)
{
	return encoding.id == BLF_ENCODING_FLOAT32LE || encoding.id == BLF_ENCODING_FLOAT64LE;
}

/* Is it one of the encodings that only Parquet's decimals need? */
static inline bool
blf_is_for_decimals(BlfKeyEncoding encoding)
{
	return encoding.scale > 0 || encoding.id == BLF_ENCODING_SHORTEST ||
		   blf_fixed_width(encoding) > 0;
}

/* digests.c: Holds back the keys of a foreign filter that is being built. */

/*
 * Keys that are to be added at the end.  Only RedisBloom needs this.  Its digest
 * is a pair of words, which is too wide for a tally.
 */
typedef struct BlfDigestList
{
	size_t length;
	size_t room;
	uint64_t pairs[][2];
} BlfDigestList;

/* Bits that are on their way into the cache, and will be set together. */
typedef struct BlfBitQueue BlfBitQueue;

extern void blf_builder_add_digest(BlfBuilder *builder, const BlfDigest *digest);
extern void blf_digests_merge(BlfDigestList **into, const BlfDigestList *from, BlfArena *arena);
extern void blf_digests_add_to(BlfDigestList *list, BlfFilter *filter);

/* For formats that don't count keys.  Finishing sets the bits that wait, and frees the queue. */
extern void blf_bits_finish(BlfBitQueue *queue, BlfFilter *filter);

#endif
