/*
 * insert.h
 *	  Setting keys' bits in a generation.
 */
#ifndef BLF_INDEX_INSERT_H
#define BLF_INDEX_INSERT_H

#include "index/meta.h"

/* Collects hashes, so that each page is visited and logged once for many of them. */
typedef struct BlfLoader
{
	Relation index;
	uint32 generation;
	uint64 *hashes;
	size_t count;
	size_t room;
	size_t limit;
} BlfLoader;

/* Does nothing if the generation has been retired.  It may read "meta" again. */
extern void blf_insert_hash(Relation index, BlfMeta *meta, uint32 generation, uint64 hash);

extern BlfLoader blf_start_loading(Relation index, uint32 generation, int memory_kb);
extern void blf_load_hash(BlfLoader *loader, uint64 hash);
extern void blf_finish_loading(BlfLoader *loader);

#endif
