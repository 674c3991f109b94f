/*
 * builder.h
 *	  Builds a filter from a stream of hashes, for aggregates.
 */
#ifndef BLF_BUILDER_H
#define BLF_BUILDER_H

#include "core/bins.h"
#include "core/formats/format.h"

/* Hashes, or a foreign filter's bit positions, that wait to be applied together. */
typedef struct BlfQueue
{
	BlfBins *bins; /* where hashes wait next, or NULL */
	size_t room;
	size_t length;
	uint64_t entries[];
} BlfQueue;

/* RedisBloom hashes a key to 128 bits, so a tally can't gather its keys. */
typedef struct BlfDigestList
{
	uint64_t (*pairs)[2];
	size_t length;
	size_t room;
} BlfDigestList;

typedef enum BlfBuildMode
{
	/* Keys go straight into the filter. */
	BLF_BUILD_DIRECT,

	/* Keys are gathered, and added at the end: growing filters can't be overlaid. */
	BLF_BUILD_GATHERED,

	/* The same, and the filter is sized from them. */
	BLF_BUILD_SELF_SIZED,

	/* Both, so that removing keys can take the result back to the sparse form. */
	BLF_BUILD_REVERSIBLE
} BlfBuildMode;

typedef struct BlfBuilder
{
	BlfBuildMode mode;
	double error_rate;	   /* for sizing */
	BlfFilter filter;	   /* has the key type and the seed in every mode */
	BlfFilter *gathered;   /* unsized; NULL in direct mode, and if foreign */
	BlfDigestList digests; /* in its place */
	BlfQueue *queue;	   /* NULL until there is a table, and after settling */
} BlfBuilder;

/* The model is empty.  To size from the keys, it is unsized. */
extern void blf_builder_init(BlfBuilder *builder, const BlfFilter *model, BlfBuildMode mode,
							 double error_rate, BlfArena *arena);

extern void blf_builder_add_directly(BlfBuilder *builder, uint64_t hash);
extern void blf_builder_apply_queue(BlfBuilder *builder);

static inline void
blf_builder_enqueue(BlfBuilder *builder, uint64_t entry)
{
	BlfQueue *queue = builder->queue;

	queue->entries[queue->length++] = entry;
	if (queue->length == queue->room)
		blf_builder_apply_queue(builder);
}

/* Inline, because an aggregate calls it for every row. */
static inline void
blf_builder_add(BlfBuilder *builder, uint64_t hash)
{
	if (builder->queue)
		blf_builder_enqueue(builder, hash);
	else
		blf_builder_add_directly(builder, hash);
}

extern void blf_builder_add_digest(BlfBuilder *builder, const BlfDigest *digest);

/* Not in direct mode.  Returns false, leaving the builder useless, if a counter is full. */
extern bool blf_builder_remove(BlfBuilder *builder, uint64_t hash);

/* Applies what is waiting.  The calls below need a settled builder. */
extern void blf_builder_settle(BlfBuilder *builder);

/* The builders have one mode, and matching filters. */
extern void blf_builder_merge(BlfBuilder *into, const BlfBuilder *from);

/* The filter so far, in the builder or in the arena.  More keys may follow. */
extern BlfFilter *blf_builder_result(BlfBuilder *builder, BlfArena *arena);

#endif
