/*
 * bounded.h
 *	  Builds a Bloom filter from any number of keys, within a limit on memory.
 *
 * Hashes wait in a list, so that a few keys get a table that fits them.  If the list
 * overflows, a table is sized by a guess.  Keys beyond the guess raise the error rate.
 */
#ifndef BLF_BOUNDED_H
#define BLF_BOUNDED_H

#include "core/filter.h"

#define BLF_MIN_BOUND ((size_t) 1024)

typedef struct BlfBounded
{
	BlfFilter filter; /* without a table until the list overflows or the build is finished */
	uint64_t guessed_blocks;
	uint64_t *hashes;
	size_t count;
	size_t room;
	size_t max_room;
} BlfBounded;

/* The keys so far, in a form that can be copied to another process. */
typedef struct BlfBoundedKeys
{
	void *data;
	size_t bytes;
	bool is_table; /* or else a list of hashes */
} BlfBoundedKeys;

extern void blf_bounded_init(BlfBounded *build, size_t max_bytes, uint64_t expected_keys,
							 BlfArena *arena);
extern void blf_bounded_make_room(BlfBounded *build);

static inline void
blf_bounded_add(BlfBounded *build, uint64_t hash)
{
	if (build->count == build->room)
		blf_bounded_make_room(build);
	build->hashes[build->count++] = hash;
}

extern size_t blf_bounded_bytes(const BlfBounded *build);

/* The result points into the build. */
extern BlfBoundedKeys blf_bounded_keys(BlfBounded *build);

/* The keys must come from a build with the same limit and expectation. */
extern void blf_bounded_merge(BlfBounded *build, BlfBoundedKeys keys);

/* Drops all keys, and frees their memory. */
extern void blf_bounded_clear(BlfBounded *build);

/* No keys may be added afterwards. */
extern const BlfFilter *blf_bounded_finish(BlfBounded *build);

#endif
