/*
 * digests.h
 *	  Holds back the keys of a foreign filter that is being built.
 */
#ifndef BLF_CORE_FORMATS_DIGESTS_H
#define BLF_CORE_FORMATS_DIGESTS_H

#include "core/formats/foreign.h"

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

/* An empty list, or queue, is NULL.  The calls that add to one return its new address. */
extern BlfDigestList *blf_digests_append(BlfDigestList *list, const uint64_t *pair,
										 BlfArena *arena);
extern void blf_digests_add_to(BlfDigestList *list, BlfFilter *filter);

/* For formats that don't count keys.  Finishing sets the bits that wait, and frees the queue. */
extern BlfBitQueue *blf_bits_enqueue(BlfBitQueue *queue, BlfFilter *filter,
									 const BlfDigest *digest);
extern void blf_bits_finish(BlfBitQueue *queue, BlfFilter *filter);

#endif
