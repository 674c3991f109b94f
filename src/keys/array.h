/*
 * array.h
 *	  Arguments that hold many keys.
 */
#ifndef BLF_KEYS_ARRAY_H
#define BLF_KEYS_ARRAY_H

#include "utils/arrayaccess.h"

#include "keys/reader.h"

/* What one call site knows about its arrays.  It holds no pointers. */
typedef struct BlfArrayReader
{
	BlfKeyReader element;
	Oid literal_type; /* valid if the argument is text that spells an array */
	int16 element_length;
	bool element_by_value;
	char element_align;
} BlfArrayReader;

/* Walks the keys that are not NULL. */
typedef struct BlfKeyCursor
{
	BlfArrayReader *reader;
	array_iter iterator;
	int length;
	int next;
	Datum key;
	MemoryContext key_context; /* current during the walk, and emptied now and then */
	MemoryContext outer_context;
} BlfKeyCursor;

extern void blf_array_reader_init(BlfArrayReader *reader, Oid type, Oid collation);

/* The reader of a call's second argument, kept in fn_extra.  For a single key, use "element". */
extern BlfArrayReader *blf_keys_argument_reader(FunctionCallInfo fcinfo, bool is_array);

extern ArrayType *blf_read_array(const BlfArrayReader *reader, Datum argument);

/* How many elements are not NULL. */
extern size_t blf_array_key_count(ArrayType *keys);

/* Call blf_next_key() until it returns false. */
extern void blf_start_keys(BlfKeyCursor *cursor, BlfArrayReader *reader, ArrayType *keys);
extern bool blf_next_key(BlfKeyCursor *cursor);

/* Hashes the keys that are not NULL, and sets the key type if it is not known yet. */
extern uint64 *blf_hash_keys(BlfArrayReader *reader, ArrayType *keys, BlfKeyType *key_type,
							 uint64 seed);

/* A boolean[] with the bounds and NULLs of "keys", and an answer for each other element. */
extern ArrayType *blf_answers_like(ArrayType *keys, const bool *answers);

/* As ANY does if true is decisive, and ALL if false is.  There is an answer for each key. */
extern Datum blf_decide_by(FunctionCallInfo fcinfo, ArrayType *keys, const bool *answers,
						   bool decisive);

/* batch.c: Lets a call treat one key and an array of keys alike. */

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
