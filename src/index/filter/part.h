/*
 * part.h
 *	  Reading a part of a filter index: one partition's index, or the only one.
 */
#ifndef BLF_INDEX_FILTER_PART_H
#define BLF_INDEX_FILTER_PART_H

#include "index/filter/meta.h"
#include "index/index.h"

typedef struct BlfPart
{
	Relation index;
	BlfMeta meta; /* must be read after the snapshot was taken */
} BlfPart;

/* Does the live generation have the keys of all the rows that the snapshot sees? */
static inline bool
blf_part_is_complete(const BlfPart *part, Snapshot snapshot)
{
	return blf_is_within_horizon(snapshot, part->meta.horizon);
}

/* Release 1.0.0 ran any expression in VACUUM, where it may have given other keys. */
extern bool blf_part_was_rebuilt_unsafely(const BlfPart *part);

/*
 * A false answer stands in for a scan of the table, so it must conflict with inserts
 * too.  Read the metapage after this.
 */
extern void blf_part_lock_predicate(const BlfPart *part, Snapshot snapshot);

extern bool blf_part_contains(BlfPart *part, Snapshot snapshot, uint64 hash);

/* The same, but it counts in the index's statistics. */
extern bool blf_part_probe(BlfPart *part, Snapshot snapshot, uint64 hash);

/* Describes the live generation as a filter without cells, from a sample of its pages. */
extern BlfFilter blf_part_measure(BlfPart *part);

/* Appends the live generation's layers to a filter that is not sparse. */
extern void blf_part_copy_layers(BlfPart *part, BlfFilter *into);

/* insert.c: Setting keys' bits in a generation. */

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
