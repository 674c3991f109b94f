/*
 * algebra.h
 *	  Operations on whole filters.
 *
 * All take whole filters of one kind and leave them settled.  After a failure or
 * a cancel, the filter that was being changed is not to be used.  Only the union
 * serves every kind: the rest need tables whose cells are bits or counters.
 */
#ifndef BLF_CORE_ALGEBRA_H
#define BLF_CORE_ALGEBRA_H

#include "core/filter.h"

typedef enum BlfMismatch
{
	BLF_MATCHING,
	BLF_KEY_TYPES_DIFFER,
	BLF_SHAPES_DIFFER
} BlfMismatch;

/* Can the two be combined?  Needs only their heads. */
extern BlfMismatch blf_compare_shapes(const BlfFilter *a, const BlfFilter *b);

/* These need matching filters.  One that is unsized, or narrower, takes the shape of the other. */
extern void blf_union(BlfFilter *into, const BlfFilter *from);
extern void blf_intersect(BlfFilter *into, const BlfFilter *from);
extern void blf_subtract(BlfFilter *into, const BlfFilter *from);

/*
 * A union that leaves the shape and key type of "into" alone.  "from" must match
 * it, in width too, or be unsized and have keys that were hashed with its seed.
 */
extern void blf_add_keys_of(BlfFilter *into, const BlfFilter *from);

#define BLF_MERGER_LEVELS 8

/* A tally up to this long is quick to merge into. */
#define BLF_SHORT_TALLY 256

/*
 * Makes the union of many filters.  Each union moves the whole of a tally, so the
 * merger keeps the filter's short, and sets the rest aside in levels of growing size.
 */
typedef struct BlfMerger
{
	BlfFilter filter; /* good for blf_compare_shapes(), but it lacks the keys of the levels */
	BlfTally levels[BLF_MERGER_LEVELS];
} BlfMerger;

/* Would a merger be quicker than blf_union() into this filter? */
extern bool blf_needs_merger(const BlfFilter *filter);

extern void blf_merger_init(BlfMerger *merger, const BlfFilter *first, BlfArena *arena);
extern void blf_merger_add(BlfMerger *merger, const BlfFilter *from);

/* What blf_union() would have made so far.  More filters may follow. */
extern const BlfFilter *blf_merger_result(BlfMerger *merger);

/*
 * Makes the smallest filter that keeps the error rate and can be had by "folding",
 * which adds up each group of so many neighbouring blocks into one.
 */
extern void blf_shrink(BlfFilter *result, const BlfFilter *from, BlfArena *arena);

/* Makes the plain filter that answers as a counting one does. */
extern void blf_drop_counters(BlfFilter *result, const BlfFilter *from, BlfArena *arena);

/* equality.c: Comparing filters by content. */

/* A total order, with no meaning beyond equality.  B-tree indexes depend on it. */
extern int blf_compare(const BlfFilter *a, const BlfFilter *b, BlfArena *scratch);

/* The same for equal filters.  Hash indexes keep it on disk, so it must never change. */
extern uint64_t blf_content_hash(const BlfFilter *filter, BlfArena *scratch);

#endif
