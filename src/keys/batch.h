/*
 * batch.h
 *	  Lets a call treat one key and an array of keys alike.
 */
#ifndef BLF_KEYS_BATCH_H
#define BLF_KEYS_BATCH_H

#include "keys/array.h"

/* The key or keys of a call. */
typedef struct BlfBatch
{
	BlfArrayReader *reader;
	ArrayType *array; /* NULL for a single key */
	Datum key;
	size_t count; /* of keys that are not NULL */
} BlfBatch;

/* Reads the second argument. */
extern BlfBatch blf_read_batch(FunctionCallInfo fcinfo, bool is_array);

/* Sets the key type if it is not known yet. */
extern uint64 *blf_hash_batch(const BlfBatch *batch, BlfKeyType *key_type, uint64 seed);

/* A boolean or a boolean[], as the keys came. */
extern Datum blf_batch_result(const BlfBatch *batch, const bool *answers);

#endif
