/*
 * hashlist.h
 *	  A list of whole hashes, cut into parts that each hold one range of hash values.
 *
 * Counters can't tell a key from a false positive, so removing one can erase another.  A
 * list can, and it counts exactly.  A part stores each hash as its distance from the start
 * of the range, which takes fewer bytes as ranges shrink.  docs/format.md gives the bytes.
 */
#ifndef BLF_HASHLIST_H
#define BLF_HASHLIST_H

#include "core/journal.h"

/* A part with more entries is split.  At some 500 bytes, its row has overheads of an eighth. */
#define BLF_LIST_FULL 80

/* Only the periods of a single hash, which can't be split, take a part past BLF_LIST_FULL. */
#define BLF_LIST_MAX_ENTRIES 255
#define BLF_LIST_MAX_BYTES (8 + BLF_LIST_MAX_ENTRIES * (10 + 10 + 1 + 8))

/* A range includes both ends.  It starts at an even hash, half of which fits a bigint. */
typedef struct BlfListRange
{
	uint64_t first;
	uint64_t last;
} BlfListRange;

/* An entry is a BlfChange whose amount is positive: how often the hash was added in its period. */
typedef BlfChange BlfListEntry;

/* Returns false if the bytes can't be those of a part that starts there. */
extern bool blf_list_range(const uint8_t *part, size_t size, uint64_t first, BlfListRange *range);

/*
 * These take a part's range from blf_list_range(), and skip the entries that have expired
 * by the period "now".  They return how many they found, or -1 if the part is malformed.
 */
extern int blf_list_read(const uint8_t *part, size_t size, BlfListRange range, uint64_t now,
						 BlfListEntry *entries);
extern int blf_list_find(const uint8_t *part, size_t size, BlfListRange range, uint64_t now,
						 uint64_t hash, BlfListEntry *entries);

/* Reorders the entries, and returns the part's size. */
extern size_t blf_list_write(uint8_t *part, BlfListRange range, BlfListEntry *entries,
							 size_t count);

/*
 * Applies changes, sorted by hash and period, to a part's entries.  The result needs room for both,
 * and its length is returned.  What has expired is left out, and so is a removal that finds
 * nothing.
 */
extern size_t blf_list_apply(const BlfListEntry *entries, size_t nentries, BlfChange *changes,
							 size_t nchanges, uint64_t now, BlfListEntry *result);

/* Ends the range after those of the sorted entries that make one part, and returns how many. */
extern size_t blf_list_cut(const BlfListEntry *entries, size_t count, BlfListRange *range);

#endif
