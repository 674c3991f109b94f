/*
 * format.h
 *	  What the modules for other libraries' formats share, and importing through them.
 */
#ifndef BLF_CORE_FORMATS_FORMAT_H
#define BLF_CORE_FORMATS_FORMAT_H

#include "core/formats/foreign.h"

/* The format must have an import function. */
extern void blf_import(BlfFilter *filter, BlfFormatId format, BlfKeyEncoding encoding,
					   const uint8_t *data, size_t size, BlfArena *arena);

/* For the modules. */

/* A layer of this many bits, all in use.  Fails if it is too large for a value. */
extern BlfLayer blf_foreign_layer(double bits, uint64_t hashes);

/* Starts a filter that has no layer yet, and no known capacity. */
extern void blf_start_import(BlfFilter *filter, BlfFormatId format, BlfKeyEncoding encoding,
							 BlfArena *arena);

extern void blf_check_hash_count(uint64_t hashes);
extern void blf_check_import_size(uint64_t size, uint64_t expected);

/* Copies 64-bit words between a table and big-endian order, either way. */
extern void blf_copy_swapping_words(uint8_t *to, const uint8_t *from, uint64_t words);

/* redisbloom.c: RedisBloom's dumps, which come in chunks. */

/* The iterator of the first chunk, which describes the rest. */
#define BLF_HEADER_ITERATOR 1

/* A reply of BF.SCANDUMP, or the arguments of BF.LOADCHUNK. */
typedef struct BlfChunk
{
	int64_t iterator;
	const uint8_t *data;
	size_t size;
} BlfChunk;

/* Replaces a chunk, zeroed at first, with the next one of a dense filter.  False at the end. */
extern bool blf_redisbloom_next_chunk(const BlfFilter *filter, BlfChunk *chunk, BlfArena *arena);

/* Sorts the chunks, which may come in any order. */
extern void blf_redisbloom_load(BlfFilter *filter, BlfChunk *chunks, size_t count,
								BlfKeyEncoding encoding, BlfArena *arena);

#endif
