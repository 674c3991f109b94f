/*
 * host.h
 *	  What the core needs from the program that it is linked into.
 *
 * The extension supplies these with memory contexts and ereport(); the unit
 * tests with malloc() and longjmp().  Any of them may leave by a long jump, so
 * the core holds nothing but arena memory, which the host reclaims.
 */
#ifndef BLF_HOST_H
#define BLF_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Opaque to the core: a pool of allocations that are released together. */
typedef struct BlfArena BlfArena;

typedef enum BlfFailure
{
	BLF_TOO_LARGE,		  /* past BLF_MAX_VALUE_BYTES or BLF_MAX_LAYERS */
	BLF_TOO_MANY_CHANGES, /* for one transaction's journal */
	BLF_RATE_UNREACHABLE, /* too many keys for a 64-bit hash at this rate */
	BLF_FULL,			  /* a cuckoo table has no room */
	BLF_NOT_A_PART,		  /* subtracting what was never merged in */
	BLF_LAYERED,		  /* the operation needs a filter of one layer */
	BLF_DAMAGED,		  /* a stored filter contradicts itself */
	BLF_BAD_IMPORT,		  /* another library's bytes do */
	BLF_CHAIN_FULL,		  /* a RedisBloom filter that doesn't scale has no room */
	BLF_NOT_IN_FORMAT	  /* the operation needs a native filter */
} BlfFailure;

extern void *blf_alloc(BlfArena *arena, size_t size);
extern void *blf_realloc(void *pointer, size_t size);
extern void blf_free(void *pointer);

/* Gives the user a chance to cancel. */
extern void blf_poll(void);

/* The detail is a full sentence. */
extern void blf_fail(BlfFailure failure, const char *detail, ...)
	__attribute__((noreturn, format(printf, 2, 3)));

static inline void
blf_poll_sometimes(uint64_t iteration)
{
	if (iteration % 8192 == 8191)
		blf_poll();
}

#endif
