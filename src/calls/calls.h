/*
 * calls.h
 *	  What the bloom_ functions share.
 */
#ifndef BLF_CALLS_H
#define BLF_CALLS_H

#include "relation/shared.h"

/* open.c: Opening a shared filter of any kind by its name. */

/* The filter can then be read as of the active snapshot, which this sets if there is none. */
extern BlfShared *blf_open_shared(text *name);

/* The same, but it refuses a skip index. */
extern BlfShared *blf_open_to_probe(text *name);

extern void blf_close_shared(BlfShared *shared);

/* copy.c: Copying a shared filter into a value. */

/* Raises an error unless the filter is ready, and a value of that kind can hold it. */
extern Datum blf_copy_shared(BlfShared *shared, BlfKind kind);

/* snapshots.c: Lets the calls of X_snapshot in a statement share one copy of the filter. */

/* Makes a flat value of an open filter, in the current context. */
typedef Datum (*BlfCopier)(BlfShared *shared, BlfKind kind);

/* The filter that the first argument names, copied afresh unless an earlier copy is as good. */
extern Datum blf_current_copy(FunctionCallInfo fcinfo, BlfKind kind, BlfCopier copier);

#endif
