/*
 * aggregate.h
 *	  Shared by the parts of X_agg and X_agg_like, whose state is a BlfBuilder.
 */
#ifndef BLF_VALUES_AGGREGATE_H
#define BLF_VALUES_AGGREGATE_H

#include "core/builder.h"
#include "module.h"

/* Where an aggregate's state lives.  Raises an error outside an aggregate. */
extern MemoryContext blf_aggregate_context(FunctionCallInfo fcinfo);

/* Raises an error unless two parts of one group asked for the same filter. */
extern void blf_require_same_request(const BlfBuilder *builder, const BlfShape *shape,
									 double error_rate);

/*
 * For a final function whose aggregate saw no row: the call as it was written,
 * or NULL in a window.
 */
extern Aggref *blf_original_aggref(FunctionCallInfo fcinfo);

#endif
