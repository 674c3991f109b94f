/*
 * foreign.h
 *	  Filters in other libraries' formats.  Their keys are 64-bit integers.
 */
#ifndef TEST_FOREIGN_H
#define TEST_FOREIGN_H

#include "core/formats/format.h"
#include "filters.h"

/* What a library would read.  Only RedisBloom has more than one chunk. */
typedef struct Export
{
	BlfFormatId format;
	BlfChunk *chunks;
	size_t count;
	BlfFilter imported;
} Export;

extern BlfDigest digest_of(const BlfFilter *filter, uint64_t key);
extern void add_and_find(BlfFilter *filter, uint64_t key);

/* Holds this many keys, from 0 up. */
extern BlfFilter *foreign_filter(BlfFormatId format, BlfShape shape, uint64_t keys);

/* The filter must be dense, and each of its layers must fit one chunk. */
extern Export export_of(const BlfFilter *filter);

/* Fills in "imported", and returns what attempt() does. */
extern int try_import(Export *from);

#endif
