/*
 * tally.h
 *	  An exact multiset of 64-bit values, kept as a sorted array.
 *
 * The entries are in their stored form, so a tally can be read where it lies
 * in a datum.  Additions wait in a buffer and removals leave entries of count
 * zero; blf_tally_settle() tidies up both, and readers need a settled tally.
 */
#ifndef BLF_CORE_TALLY_H
#define BLF_CORE_TALLY_H

#include <stddef.h>
#include <stdint.h>

#include "core/bytes.h"
#include "core/host.h"

typedef struct BlfTally
{
	BlfArena *arena;
	uint32_t max_count; /* counts stick here; 1 makes a set, whose entries have no counts */
	bool has_zeros;
	uint8_t *entries;
	size_t length;
	size_t room; /* 0 while the entries are borrowed */
	uint64_t *pending;
	size_t pending_length;
	size_t pending_room;
	size_t pending_sampled; /* so many have been searched for the sample; see tally.c */
} BlfTally;

static inline BlfTally
blf_tally_empty(BlfArena *arena, uint32_t max_count)
{
	return (BlfTally){.arena = arena, .max_count = max_count};
}

static inline bool
blf_tally_is_settled(const BlfTally *tally)
{
	return tally->pending_length == 0 && !tally->has_zeros;
}

static inline size_t
blf_tally_entry_bytes(const BlfTally *tally)
{
	return tally->max_count == 1 ? 8 : 12;
}

static inline size_t
blf_tally_bytes(const BlfTally *tally)
{
	return tally->length * blf_tally_entry_bytes(tally);
}

static inline uint64_t
blf_tally_value(const BlfTally *tally, size_t index)
{
	return blf_load64(tally->entries + index * blf_tally_entry_bytes(tally));
}

static inline uint32_t
blf_tally_count(const BlfTally *tally, size_t index)
{
	return tally->max_count == 1 ? 1 : blf_load32(tally->entries + index * 12 + 8);
}

/* Returns whether the length may have changed. */
extern bool blf_tally_add(BlfTally *tally, uint64_t value);

extern void blf_tally_add_many(BlfTally *tally, const uint64_t *values, size_t count);

/* Like that many adds at once, for a settled tally.  Slow unless the value is there. */
extern void blf_tally_raise(BlfTally *tally, uint64_t value, uint32_t count);

/* For a value higher than all before it. */
extern void blf_tally_append(BlfTally *tally, uint64_t value, uint32_t count);

/* Returns whether the value was there.  A full count is left as it is. */
extern bool blf_tally_remove(BlfTally *tally, uint64_t value);

extern void blf_tally_settle(BlfTally *tally);
extern void blf_tally_free(BlfTally *tally);

/*
 * Settles the highest "count" values at least, and returns how many are distinct in all.  Others
 * may stay in the buffer, in order, which spares a long one the time and memory of a merge.
 */
extern uint64_t blf_tally_settle_top(BlfTally *tally, size_t count);

/* After that, takes the values from "lowest" up out of the tally.  They stay in its memory. */
extern BlfTally blf_tally_take_top(BlfTally *tally, uint64_t lowest);

/* Gives back spare memory, if there is enough to be worth a system call. */
extern void blf_tally_trim(BlfTally *tally);

/* The index of the first entry that is not below the value. */
extern size_t blf_tally_seek(const BlfTally *tally, uint64_t value);
extern uint32_t blf_tally_lookup(const BlfTally *tally, uint64_t value);

extern void blf_tally_merge(BlfTally *into, const BlfTally *from);
extern void blf_tally_keep_lower(BlfTally *into, const BlfTally *from);

/* Returns false, and changes nothing, unless "into" includes "from". */
extern bool blf_tally_subtract(BlfTally *into, const BlfTally *from);

/* A total order, and a hash that agrees with it. */
extern int blf_tally_compare(const BlfTally *a, const BlfTally *b);
extern uint64_t blf_tally_hash(const BlfTally *tally, uint64_t seed);

/* Are the values ascending and the counts in range? */
extern bool blf_tally_is_valid(const BlfTally *tally);

/* sort.c: Radix sort for 64-bit hashes. */

/* How many values the scratch must have room for, which is never more than "count". */
extern size_t blf_sort_scratch(size_t count);

extern void blf_sort(uint64_t *values, uint64_t *scratch, size_t count);

#endif
