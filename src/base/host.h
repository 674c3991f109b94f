/*
 * host.h
 *	  The core's arenas, which are memory contexts.
 */
#ifndef BLF_BASE_HOST_H
#define BLF_BASE_HOST_H

#include "core/host.h"

static inline BlfArena *
blf_arena(MemoryContext context)
{
	return (BlfArena *) context;
}

static inline BlfArena *
blf_current_arena(void)
{
	return blf_arena(CurrentMemoryContext);
}

/* A number that nobody can foresee. */
extern uint64 blf_random(void);

#endif
