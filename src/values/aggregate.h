/*
 * aggregate.h
 *	  Shared by the parts of X_agg and X_agg_like, whose state is a BlfBuilder.
 */
#ifndef BLF_VALUES_AGGREGATE_H
#define BLF_VALUES_AGGREGATE_H

#include "nodes/primnodes.h"

#include "base/function.h"
#include "core/builder.h"

/* Where an aggregate's state lives.  Raises an error outside an aggregate. */
extern MemoryContext blf_aggregate_context(FunctionCallInfo fcinfo);

/* Is it the transition function of X_agg and X_agg_like for some kind? */
extern bool blf_is_transition(PGFunction function, BlfKind *kind);

/* Reads the arguments of X_agg that follow the key. */
extern BlfShape blf_requested_size(BlfKind kind, int narguments, const NullableDatum *arguments);

/* The state of an X_agg that has no groups, for a shape that blf_requested_size() returned. */
extern BlfBuilder *blf_builder_for_size(const BlfShape *shape, MemoryContext context);

/* Raises an error unless two parts of one group asked for the same filter. */
extern void blf_require_same_request(const BlfBuilder *builder, const BlfShape *shape,
									 double error_rate);

/* parallel.c: The partial states that X_agg and X_agg_like combine. */

/* Every partial state starts with this, whether it is serialized or not. */
typedef enum BlfPartialKind
{
	BLF_PARTIAL_BUILDER,
	BLF_PARTIAL_BATCH
} BlfPartialKind;

/* Several fit the queue from a parallel worker, and one fits the CPU's nearest cache. */
#define BLF_BATCH_HASHES 2048

/* This is its own serialized form, which never leaves this server. */
typedef struct BlfHashBatch
{
	BlfPartialKind kind;
	uint32 count;
	BlfShape shape;		   /* unsized, if the filter is to be sized from its keys */
	double noted_capacity; /* from blf_noted_capacity() */
	BlfKeyType key_type;
	uint64 hashes[BLF_BATCH_HASHES];
} BlfHashBatch;

extern PGDLLEXPORT Datum blf_agg_combine(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum blf_agg_deserialize(PG_FUNCTION_ARGS);

/* batches.c: Batches of hashes, which a plan node passes to X_agg as partial states. */

/* Is it X_agg, with a capacity and error rate or without? */
extern bool blf_takes_batches(const Aggref *aggregate, BlfKind *kind);

extern BlfHashBatch *blf_allocate_batch(void);

/* Checks and records the aggregate's arguments after the key. */
extern void blf_start_batch(BlfHashBatch *batch, const Aggref *aggregate,
							const NullableDatum *request, const BlfKeyType *key_type);

/* The datum is the batch itself, and not a copy. */
extern Datum blf_batch_get_datum(BlfHashBatch *batch);

#endif
