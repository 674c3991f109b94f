/*
 * state.h
 *	  A filter in memory: its states, its forms and its layers.
 *
 * Only the constructors here and in kinds.h, and the readers in codec.h, make a
 * filter or change its state.
 *
 * Adding and removing keys may leave work undone in the tally.  The filter is
 * "settled" once blf_settle() has done that work.  Whatever reads a filter's keys
 * needs it settled, and asserts blf_is_readable() or blf_is_whole().
 */
#ifndef BLF_STATE_H
#define BLF_STATE_H

#include "core/keytype.h"
#include "core/shape.h"
#include "core/tally.h"

/* Sizes within the stored form, which limit how far a filter may grow. */
#define BLF_FIXED_HEAD_BYTES 48
#define BLF_LAYER_HEAD_BYTES 24
#define BLF_FOREIGN_HEAD_BYTES 48 /* more for each layer in another library's format */
#define BLF_CHECKSUM_BYTES 8

/* The longest head of a filter that has not grown. */
#define BLF_MAX_FIRST_HEAD_BYTES                                                                   \
	(BLF_FIXED_HEAD_BYTES + BLF_LAYER_HEAD_BYTES + BLF_FOREIGN_HEAD_BYTES)

/* How much of a filter is at hand. */
typedef enum BlfState
{
	BLF_VOID = 0,  /* nothing: it is zeroed or destroyed */
	BLF_WHOLE,	   /* all of it, in memory; no other state can take keys */
	BLF_HEAD_ONLY, /* the head of a stored form, which is enough to describe it */
	BLF_EXCERPTED, /* the head, and a source that reads the rest as probes need it */
	BLF_MODEL,	   /* the shape and key type of a shared filter, of any size, without keys */
	BLF_CENSUS	   /* the geometry and use of a shared filter's layers, without cells */
} BlfState;

/*
 * Where a filter's keys are.  A sized filter starts sparse, and turns dense when
 * its tally is no longer smaller than its table would be.  A sparse filter
 * answers as its table would, so a probe never depends on which it is.
 */
typedef enum BlfForm
{
	BLF_UNSIZED, /* it has no layer, so its keys stay in the tally, which is exact */
	BLF_SPARSE,	 /* it has one layer without a table, and its keys are in the tally */
	BLF_DENSE	 /* each of its layers has a table */
} BlfForm;

/* What a layer in another library's format has besides its geometry. */
typedef struct BlfForeignLayer
{
	uint64_t modulus; /* bit positions are below this */

	/* RedisBloom's record of a link, and of its chain; zero in other formats. */
	uint64_t count;
	uint64_t capacity;
	double error_rate;
	double bits_per_key;
	uint32_t expansion;
	uint8_t options;
	uint8_t modulus_log;
} BlfForeignLayer;

typedef struct BlfLayer
{
	BlfGeometry geometry;
	uint64_t used;	  /* cells that are not zero */
	uint64_t grow_at; /* blf_layer_limit(), or 0 until it is needed */
	uint64_t offset;  /* of the table within the stored form */
	uint8_t *cells;	  /* NULL unless the filter is whole and dense */
	void *allocation; /* NULL if the cells are borrowed */
	BlfForeignLayer foreign;
} BlfLayer;

/* Reads excerpts of a stored form that is not in memory.  A result lasts until the next read. */
typedef struct BlfSource
{
	const uint8_t *(*read)(struct BlfSource *source, uint64_t offset, size_t length);
} BlfSource;

typedef struct BlfFilter
{
	BlfShape shape;
	BlfState state;
	BlfForm form;
	uint32_t nlayers;
	BlfKeyType key_type;
	BlfLayer *layers;
	const struct BlfMethods *methods; /* of its kind */
	BlfSource *source;				  /* only if excerpted */
	BlfArena *arena;

	/*
	 * The items that no table holds, so the filter's keys are those of its tables
	 * plus these.  An "item" is what a kind keeps of a key; see methods.h.
	 */
	BlfTally tally;
	uint64_t tally_offset; /* within the stored form */
} BlfFilter;

static inline bool
blf_is_sized(const BlfFilter *filter)
{
	return filter->form != BLF_UNSIZED;
}

static inline bool
blf_is_dense(const BlfFilter *filter)
{
	return filter->form == BLF_DENSE;
}

/* Is it all in memory, and settled? */
static inline bool
blf_is_whole(const BlfFilter *filter)
{
	return filter->state == BLF_WHOLE && blf_tally_is_settled(&filter->tally);
}

/* Can it be probed? */
static inline bool
blf_is_readable(const BlfFilter *filter)
{
	return blf_is_whole(filter) || (filter->state == BLF_EXCERPTED && blf_is_dense(filter));
}

/* Keys reach such a filter as digests, through formats/foreign.h, and not as hashes. */
static inline bool
blf_is_foreign(const BlfFilter *filter)
{
	return filter->shape.format != BLF_FORMAT_NATIVE;
}

static inline bool
blf_layers_match(const BlfLayer *a, const BlfLayer *b)
{
	return blf_geometries_equal(&a->geometry, &b->geometry) &&
		   a->foreign.modulus == b->foreign.modulus;
}

static inline uint64_t
blf_layer_bytes(const BlfFilter *filter, const BlfLayer *layer)
{
	return blf_table_bytes(filter->shape.kind, &layer->geometry);
}

static inline const uint8_t *
blf_layer_read(const BlfFilter *filter, const BlfLayer *layer, uint64_t offset, size_t length)
{
	if (layer->cells)
		return layer->cells + offset;
	return filter->source->read(filter->source, layer->offset + offset, length);
}

/* With this many layers, which is also where the next layer's part of the head begins. */
static inline size_t
blf_head_bytes(size_t nfields, bool is_foreign, size_t nlayers)
{
	return BLF_FIXED_HEAD_BYTES + nfields +
		   nlayers * (BLF_LAYER_HEAD_BYTES + (is_foreign ? BLF_FOREIGN_HEAD_BYTES : 0));
}

/* Whole and empty, with the pattern's shape, first geometry and key type. */
extern void blf_create_like(BlfFilter *filter, const BlfFilter *pattern, BlfArena *arena);

extern void blf_copy(BlfFilter *filter, const BlfFilter *from, BlfArena *arena);
extern void blf_destroy(BlfFilter *filter);

extern bool blf_is_empty(const BlfFilter *filter);
extern uint64_t blf_stored_size(const BlfFilter *filter);

/* Fails unless a stored form of this size is allowed. */
extern void blf_check_size(uint64_t stored_size);

/* Makes a filter that has no layer sparse, with a layer like the plan. */
extern void blf_set_first_layer(BlfFilter *filter, const BlfLayer *plan);

/* Makes a sparse filter dense, with a table of zeros.  Its tally stays as it is. */
extern void blf_allocate_first_table(BlfFilter *filter);

/* The same, but the caller must write every cell.  Until then they take no memory. */
extern void blf_reserve_first_table(BlfFilter *filter);

/* Appends a layer like the plan, with a table of zeros, to a filter that is not sparse. */
extern BlfLayer *blf_append_layer(BlfFilter *filter, const BlfLayer *plan);

/* Appends a layer to a census, which has no limit on their number or size. */
extern void blf_record_layer(BlfFilter *census, BlfGeometry geometry, uint64_t used);

/* Frees all but the first so many layers. */
extern void blf_truncate_layers(BlfFilter *filter, uint32_t count);

/* These are for tables whose cells are bits or counters. */
extern void blf_count_used(const BlfFilter *filter, BlfLayer *layer);
extern bool blf_used_is_right(const BlfFilter *filter);
extern void blf_overlay(BlfFilter *into, BlfLayer *ours, const BlfLayer *theirs);

#endif
