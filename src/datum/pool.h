/*
 * pool.h
 *	  What a transaction's call sites have read of toasted filters.
 */
#ifndef BLF_DATUM_POOL_H
#define BLF_DATUM_POOL_H

#include "datum/datum.h"

/* A TOAST pointer or a compressed value, and the use that it is read for. */
typedef struct BlfPoolKey
{
	struct varlena *value;
	int use;
} BlfPoolKey;

/* The pool's client fills this in, with memory from the context.  It starts out zeroed. */
typedef struct BlfPooled
{
	BlfSource source; /* first, so that its method can find the rest */
	BlfPoolKey key;
	MemoryContext context;
	BlfFilter filter;
	bool has_head;
	bool is_loaded;
	uint64 stored_size;
	uint64 reads;
	struct varlena *excerpt;
} BlfPooled;

/* A call site's hold on one value at a time.  It ends when the context is reset. */
typedef struct BlfPin BlfPin;

extern BlfPin *blf_make_pin(MemoryContext context);

/* The result lasts until the pin is moved again, or the transaction ends. */
extern BlfPooled *blf_move_pin(BlfPin *pin, BlfPoolKey key);

#endif
