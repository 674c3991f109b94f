/*
 * meta.h
 *	  The metapage of a filter index, and the pages that it lays out.
 *
 * index/README.md explains layers and generations.  Pages that no layer claims are free.
 */
#ifndef BLF_INDEX_FILTER_META_H
#define BLF_INDEX_FILTER_META_H

#include "access/transam.h"

#include "index/page.h"

#define BLF_INDEX_EXPANSION 2

/* From a capacity of 1000, more than a relation can hold. */
#define BLF_MAX_INDEX_LAYERS 36

#define BLF_ALL_PAGES InvalidBlockNumber

/* The structures below are stored, in the machine's byte order as all pages are. */

typedef struct BlfIndexLayer
{
	uint64 blocks;
	float8 closing_fill;
	BlockNumber first_page;
	uint16 hashes;
	uint16 block_log;
} BlfIndexLayer;

typedef struct BlfGeneration
{
	uint32 id; /* 0 if there is none */
	uint32 nlayers;
	uint64 capacity;
	BlfIndexLayer layers[BLF_MAX_INDEX_LAYERS];
} BlfGeneration;

/* The pages set aside for a generation's next layer, which nobody reads until all are written. */
typedef struct BlfUnfinishedLayer
{
	BlockNumber first_page;
	BlockNumber pages; /* 0 if there is none */
	BlockNumber written;
} BlfUnfinishedLayer;

/*
 * What is safe to forget, and is forgotten unless it passes its own checksum.  An index
 * that release 1.0.0 wrote has zeros here.
 */
typedef struct BlfMetaNotes
{
	BlfUnfinishedLayer live;
	BlfUnfinishedLayer next;
	uint32 rebuild_has_failed;
	uint32 unused;
	uint64 checksum;
} BlfMetaNotes;

typedef struct BlfMeta
{
	uint32 magic;
	uint32 version;
	float8 error_rate;
	uint64 min_capacity;

	/* Rows that VACUUM has removed since the live generation was made. */
	uint64 dead_rows;

	/* The live generation may lack rows deleted by transactions before this one. */
	FullTransactionId horizon;

	BlfGeneration live;
	BlfGeneration next; /* being filled, or left by a VACUUM that didn't finish */
	uint32 last_id;
	BlfKeyType key_type;
	uint16 ring_pages; /* which follow this one; see ring.c */
	uint64 checksum;   /* of all that comes before */

	BlfMetaNotes notes;
} BlfMeta;

/* A build makes generation 1. */
static inline bool
blf_was_rebuilt(const BlfMeta *meta)
{
	return meta->live.id > 1;
}

static inline BlfUnfinishedLayer *
blf_unfinished_layer(BlfMeta *meta, const BlfGeneration *generation)
{
	return generation == &meta->live ? &meta->notes.live : &meta->notes.next;
}

static inline BlfRuns
blf_index_runs(const BlfIndexLayer *layer)
{
	BlfGeometry geometry = {layer->blocks, layer->block_log, 1, layer->hashes};

	return blf_cut_into_runs(geometry, BLCKSZ - BLF_CELLS_OFFSET);
}

extern BlfShape blf_generation_shape(const BlfMeta *meta, const BlfGeneration *generation);

extern void blf_check_index_capacity(uint64 capacity, double error_rate);

/* NULL if it has been retired. */
extern BlfGeneration *blf_find_generation(BlfMeta *meta, uint32 id);

extern void blf_meta_read(Relation index, BlfMeta *meta);
extern bool blf_meta_is_readable(Relation index);

/* Lets one backend at a time change the layout.  It is held briefly, not until commit. */
extern void blf_meta_begin_change(Relation index, BlfMeta *meta);
extern void blf_meta_end_change(Relation index, BlfMeta *meta);

/* Makes a fork's first pages.  The caller has set the options, horizon and key type. */
extern void blf_meta_create(Relation index, ForkNumber fork, BlfMeta *meta, uint64 keys,
							int recent_keys);

/*
 * Within a change: replaces the next generation with an empty one, sized for so many keys.
 * From now on, that rate is the one for new layers of either generation.
 */
extern void blf_meta_start_next(Relation index, BlfMeta *meta, uint64 keys, double error_rate);
extern void blf_meta_drop_next(BlfMeta *meta);

/*
 * If the generation lacks this layer, writes up to so many of its pages, and adds the layer
 * if those were its last.  A writer of only a few leaves that to whoever is at it.
 */
extern void blf_meta_grow(Relation index, BlfMeta *meta, uint32 id, uint32 layer,
						  BlockNumber max_pages);

/*
 * Pins and locks a run's page.  If the generation has been retired since "meta"
 * was read, this reads it again and returns InvalidBuffer.
 */
extern Buffer blf_lock_run(Relation index, BlfMeta *meta, const BlfGeneration *generation,
						   uint32 layer, uint64 run, int mode);

#endif
