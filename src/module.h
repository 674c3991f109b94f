/*
 * module.h
 *	  Joins the core to the server.
 */
#ifndef BLF_MODULE_H
#define BLF_MODULE_H

#include "compat.h"
#include "core/host.h"

/* Declares a SQL-callable function and opens its definition. */
#define BLF_FUNCTION(name)                                                                         \
	PG_FUNCTION_INFO_V1(name);                                                                     \
	Datum name(PG_FUNCTION_ARGS)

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

#endif
