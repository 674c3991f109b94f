/*
 * values.h
 *	  What the SQL functions of filter values share.
 */
#ifndef BLF_VALUES_H
#define BLF_VALUES_H

#include "base/function.h"

/* io.c: Recognizing the filter types. */

/* Is it cbf, bf or cf, or a domain over one of them? */
extern bool blf_is_filter_type(Oid type);

/* go_json.c: Between the Go library's binary form and its JSON. */

extern text *blf_go_to_json(const bytea *binary);
extern bytea *blf_go_from_json(const bytea *json);

/* hashed_key.c: The type bloom_key: a key that has been hashed already. */

typedef struct BlfHashedKey
{
	uint64 hash;	/* with the default seed */
	uint32 family;	/* any but a row */
	uint32 is_null; /* a NULL key still tells the filter its family */
} BlfHashedKey;

/* probe.c: Recognizing the SQL functions that probe a filter for keys. */

/*
 * We know our functions by address, since the extension's schema and so their names can
 * be anything.  NULL for a built-in function, or for InvalidOid.
 */
extern PGFunction blf_address_of(Oid function);

/* Which argument is the filter, if the function is X_contains or X_contained.  Otherwise -1. */
extern int blf_filter_argument_of(Oid function);

/* Where the filter is among the arguments, if the node is any kind of probe.  Otherwise NULL. */
extern ListCell *blf_probed_filter(Node *node);

#endif
