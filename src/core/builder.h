/*
 * builder.h
 *	  Builds a filter from a stream of hashes, for aggregates.
 *
 * The keys of a foreign filter come in through formats/digests.c.
 */
#ifndef BLF_BUILDER_H
#define BLF_BUILDER_H

#include "core/queue.h"

typedef enum BlfBuildMode
{
	/* Keys go straight into the filter. */
	BLF_BUILD_DIRECT,

	/*
	 * Keys are gathered for as long as they take much less memory than the table,
	 * and then the mode turns direct.  This is for many builders at once, which
	 * thus take memory by their keys.  The result is that of direct mode, except
	 * that a cuckoo filter may hold its items in other slots.
	 */
	BLF_BUILD_DEFERRED,

	/*
	 * Keys are gathered exactly, and added in a fixed order at the end.  Builders
	 * can then be merged even if the filter depends on the order of adds.
	 */
	BLF_BUILD_GATHERED,

	/* Keys are gathered, and at the end a filter is sized for their number and their repeats. */
	BLF_BUILD_SELF_SIZED,

	/*
	 * Keys go into the filter and are gathered too.  A table can't turn sparse
	 * again, so when few keys are left the result is made from the gathered ones.
	 */
	BLF_BUILD_REVERSIBLE
} BlfBuildMode;

typedef struct BlfBuilder
{
	BlfBuildMode mode;
	uint32_t deferral_limit; /* how many keys deferred mode may gather */
	double error_rate;		 /* for sizing */
	BlfFilter filter;		 /* has the key type and the seed in every mode */

	/* The gathered keys: a native filter's in an unsized filter, a foreign one's in a list. */
	BlfFilter *gathered;
	struct BlfDigestList *digests;

	/* What waits for a native or a foreign table in direct mode.  NULL when settled. */
	BlfQueue *queue;
	struct BlfBitQueue *bits;
} BlfBuilder;

/* Does the order of adds decide which layer a key goes to, or whether it is refused? */
extern bool blf_depends_on_order(const BlfFilter *filter);

/* The result will be like the pattern.  To size from the keys, that is unsized. */
extern void blf_builder_init(BlfBuilder *builder, const BlfFilter *pattern, BlfBuildMode mode,
							 double error_rate, BlfArena *arena);

extern void blf_builder_add_directly(BlfBuilder *builder, uint64_t hash);

/* Inline, because an aggregate calls it for every row. */
static inline void
blf_builder_add(BlfBuilder *builder, uint64_t hash)
{
	BlfQueue *queue = builder->queue;

	if (!queue)
	{
		if (builder->mode == BLF_BUILD_SELF_SIZED)
			blf_tally_add(&builder->gathered->tally, hash);
		else
			blf_builder_add_directly(builder, hash);
		return;
	}
	queue->hashes[queue->length++] = hash;
	if (queue->length == queue->room)
		blf_queue_pass_on(queue, &builder->filter);
}

extern void blf_builder_add_many(BlfBuilder *builder, const uint64_t *hashes, size_t count);

/* Not in direct or deferred mode.  Returns false, leaving the builder useless, if a counter is
 * full. */
extern bool blf_builder_remove(BlfBuilder *builder, uint64_t hash);

/* Applies what is waiting.  Only settled builders can be merged. */
extern void blf_builder_settle(BlfBuilder *builder);

/* The builders were started in one mode, and have matching filters. */
extern void blf_builder_merge(BlfBuilder *into, const BlfBuilder *from);

/*
 * The filter so far, in the builder or in the arena.  More keys may follow, unless this
 * is the last call, which uses up the gathered keys to make room for the result.
 */
extern BlfFilter *blf_builder_result(BlfBuilder *builder, bool is_last, BlfArena *arena);

#endif
