/*
 * directory.h
 *	  The metapage of a skip index, and its directory of segments.
 *
 * The table is cut into segments of 512 ranges of pages.  Each segment has a filter of
 * its own, in layers and generations as index/README.md describes.  Pages that neither the
 * directory, the inbox nor a layer claims are free.
 */
#ifndef BLF_INDEX_SKIP_DIRECTORY_H
#define BLF_INDEX_SKIP_DIRECTORY_H

#include <math.h>

#include "access/transam.h"

#include "core/shifting.h"
#include "index/page.h"
#include "index/skip/keys.h"

#define BLF_RANGE_PAGES 8
#define BLF_SEGMENT_PAGES (BLF_RANGES * BLF_RANGE_PAGES)

/* Each page of a layer is one shifting filter of this size. */
#define BLF_SKIP_RUN_BYTES (BLCKSZ - BLF_CELLS_OFFSET)

/* Once a segment has this many, its last layer takes all further pairs. */
#define BLF_MAX_SKIP_LAYERS 12

/* Writing a layer can't be cancelled, so none is larger than this. */
#define BLF_MAX_LAYER_PAGES 2048

/* The directory lies in extents of 1, 2, 4... pages.  These are enough for the largest table. */
#define BLF_DIRECTORY_EXTENTS 19

/* The structures below are stored, in the machine's byte order as all pages are. */

typedef struct BlfSkipMeta
{
	uint32 magic;
	uint32 version;
	FullTransactionId horizon; /* of the build */
	uint32 last_generation;
	uint32 nsegments; /* no row after these has ever had a key */
	uint32 rebuild_has_failed;
	uint32 nextents;
	BlockNumber extents[BLF_DIRECTORY_EXTENTS];
	BlfSplitColumns split_columns; /* in version 1, an extent that no table needs, and so 0 */
	uint64 checksum;
} BlfSkipMeta;

/* It gets its first layer with its first pair. */
typedef struct BlfSkipGeneration
{
	uint32 id; /* 0 if there is none */
	uint32 nlayers;
	BlfExtent layers[BLF_MAX_SKIP_LAYERS];
} BlfSkipGeneration;

typedef struct BlfSegment
{
	uint32 number;
	float4 dead_rows;		   /* that VACUUM has removed since the live generation was made */
	FullTransactionId horizon; /* of its last rebuild */
	BlfSkipGeneration live;
	BlfSkipGeneration next; /* being filled, or left by a VACUUM that didn't finish */
	uint64 checksum;
} BlfSegment;

#define BLF_SEGMENTS_PER_PAGE                                                                      \
	((BLCKSZ - MAXALIGN(SizeOfPageHeaderData) - sizeof(BlfRunHead)) / sizeof(BlfSegment))

/* It may take the place of a retired layer's page, so it has a stamp that no layer has. */
typedef struct BlfDirectoryPage
{
	BlfRunHead stamp; /* all zeros */
	BlfSegment entries[BLF_SEGMENTS_PER_PAGE];
} BlfDirectoryPage;

/* Visits all the segments in order, reading each page of the directory once. */
typedef struct BlfDirectoryScan
{
	Relation index;
	BlfSkipMeta meta;
	uint32 position;
	BlfSegment page[BLF_SEGMENTS_PER_PAGE];
} BlfDirectoryScan;

extern void blf_skip_create(Relation index, ForkNumber fork, BlfSplitColumns split_columns);

extern void blf_skip_read_meta(Relation index, BlfSkipMeta *meta);

/* Do the metapage and all the entries pass their checksums? */
extern bool blf_directory_is_readable(Relation index);

/* Reads the segment as it is now.  Returns false if the directory doesn't reach that far. */
extern bool blf_read_segment(Relation index, uint32 number, BlfSegment *segment);

/* The same, but adds the segment to the directory if need be. */
extern void blf_reach_segment(Relation index, uint32 number, BlfSegment *segment);

extern void blf_start_directory_scan(BlfDirectoryScan *scan, Relation index);
extern BlfSegment *blf_next_segment(BlfDirectoryScan *scan);

static inline double
blf_generation_pages(const BlfSkipGeneration *generation)
{
	double pages = 0;

	for (uint32 i = 0; i < generation->nlayers; i++)
		pages += generation->layers[i].pages;
	return pages;
}

/* NULL if it has been retired. */
static inline BlfSkipGeneration *
blf_find_skip_generation(BlfSegment *segment, uint32 id)
{
	return segment->live.id == id ? &segment->live : segment->next.id == id ? &segment->next : NULL;
}

/* Locks the layout and reads the segment, which it adds to the directory if need be. */
extern void blf_begin_segment_change(Relation index, uint32 number, BlfSegment *segment);
extern void blf_end_segment_change(Relation index, BlfSegment *segment);

/* Within a change: replaces the next generation with one that has no layers. */
extern void blf_start_next_generation(Relation index, BlfSegment *segment);

/* Within a change. */
extern void blf_add_skip_layer(Relation index, BlfSkipGeneration *generation, BlockNumber pages);

extern void blf_record_rebuild_outcome(Relation index, bool has_failed);

/*
 * Pins and locks a page of a layer.  If the generation has been retired since the
 * segment was read, this reads it again and returns InvalidBuffer.
 */
extern Buffer blf_lock_skip_page(Relation index, BlfSegment *segment,
								 const BlfSkipGeneration *generation, uint32 layer, uint32 run,
								 int mode);

/* The pages after the metapage that an index with split columns sets aside. */
extern BlfExtent blf_inbox_extent(Relation index, BlfSplitColumns split_columns);

/*
 * A search for a text asks for many grams, and a range must have them all.  So each can be
 * wrong far more often than a lone key.
 */
#define BLF_GRAM_HASHES 4

static inline int
blf_hashes_of_key(bool is_split_index, uint64 key)
{
	return is_split_index && (key & BLF_GRAM_BIT) ? BLF_GRAM_HASHES : BLF_SHIFTING_HASHES;
}

/* How many pairs of lone keys would set as many bits.  All counts of pairs are in this unit. */
static inline double
blf_weigh_pairs(bool is_split_index, const uint64 *pairs, size_t count)
{
	size_t hashes = 0;

	for (size_t i = 0; i < count; i++)
		hashes += blf_hashes_of_key(is_split_index, pairs[i]);
	return (double) hashes / BLF_SHIFTING_HASHES;
}

static inline double
blf_count_table_ranges(BlockNumber pages)
{
	return Max(1, ceil((double) pages / BLF_RANGE_PAGES));
}

static inline uint32
blf_range_of_page(BlockNumber page)
{
	return page % BLF_SEGMENT_PAGES / BLF_RANGE_PAGES;
}

static inline uint32
blf_run_of_key(const BlfExtent *layer, uint64 hash)
{
	return (uint32) blf_scale(blf_pair(hash, 0), layer->pages);
}

#endif
