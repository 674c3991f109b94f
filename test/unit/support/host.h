/*
 * host.h
 *	  The core's host, made of malloc() and longjmp().
 */
#ifndef TEST_HOST_H
#define TEST_HOST_H

#include "core/host.h"

/* The outcomes of attempt(), beside those of BlfFailure. */
enum
{
	SUCCEEDED = -1,
	OUT_OF_MEMORY = -2,
	CANCELLED = -3
};

typedef struct Allocation Allocation;

struct BlfArena
{
	Allocation *first;
	size_t bytes;
	size_t peak_bytes;
	size_t limit; /* a larger allocation fails; 0 means none */
};

/* Frees everything, and lifts the limit. */
extern void arena_reset(BlfArena *arena);

/* Returns how the call ended.  Attempts may nest; a failure outside any aborts the program. */
extern int attempt(void (*function)(void *argument), void *argument);

/* Ends the innermost attempt. */
extern void give_up(int outcome, const char *detail) __attribute__((noreturn));

/* What the last failure said. */
extern const char *failure_detail(void);

/* Lets this many allocations or polls pass, and fails the next.  Negative means never. */
extern void fail_allocation_after(long count);
extern void cancel_after(long count);

#endif
