/*
 * methods.h
 *	  What a kind of filter must supply: bloom.c, cuckoo.c and formats/foreign.c each do.
 *
 * The methods are called for sized filters only, since unsized ones are all just
 * tallies of hashes.  Each kind lists its methods in order and without designators,
 * so that the compiler (with -Wextra) reports one that is missing.
 */
#ifndef BLF_METHODS_H
#define BLF_METHODS_H

#include "core/state.h"

struct BlfBitQueue;
struct BlfDigestList;

typedef struct BlfMethods
{
	/* Can its table refuse a key?  If not, it overfills instead. */
	bool can_be_full;

	/* Checks of a stored form, in the order in which codec.c applies them. */
	bool (*shape_is_valid)(const BlfShape *shape);
	bool (*form_is_valid)(const BlfFilter *filter, uint32_t nlayers);
	bool (*layer_is_valid)(const BlfShape *shape, const BlfLayer *layer);
	bool (*body_is_valid)(const BlfFilter *filter);

	/* The item that stands for a key in the tally.  NULL if that is the hash itself. */
	uint64_t (*item)(const BlfGeometry *geometry, uint64_t hash);

	/* For either form.  add_hashes takes the tally of an unsized filter. */
	bool (*contains)(const BlfFilter *filter, uint64_t hash);
	uint64_t (*count)(const BlfFilter *filter, uint64_t hash);
	void (*add_hashes)(BlfFilter *filter, const BlfTally *hashes);

	/* For dense filters. */
	void (*add)(BlfFilter *filter, uint64_t hash);
	bool (*remove)(BlfFilter *filter, uint64_t hash);
	void (*prefetch)(const BlfLayer *layer, uint64_t hash);
	void (*add_items)(BlfFilter *filter, const BlfTally *items);

	/* The union of two layers that match, and whether ours has room for it (NULL if always). */
	void (*add_layer)(BlfFilter *into, BlfLayer *ours, const BlfLayer *theirs);
	bool (*has_room)(const BlfFilter *into, uint32_t position, const BlfLayer *theirs);

	/* Estimates, which need only the head.  is_within_plan is NULL if it can be full. */
	double (*layer_keys)(const BlfFilter *filter, const BlfLayer *layer);
	double (*layer_error_rate)(const BlfFilter *filter, const BlfLayer *layer, double keys);
	double (*sparse_fill)(const BlfGeometry *geometry, uint64_t items);
	bool (*is_within_plan)(const BlfFilter *filter);

	/* A layer's contents, whatever the form.  The filters compared have equal heads. */
	int (*compare_layer)(const BlfFilter *a, const BlfFilter *b, uint32_t layer, BlfArena *scratch);
	uint64_t (*hash_layer)(const BlfFilter *filter, uint32_t layer, uint64_t seed,
						   BlfArena *scratch);

	/* NULL unless keys come as digests, and another library's rules take the place of ours. */
	const struct BlfForeignMethods *foreign;
} BlfMethods;

/* All that the rest of the core asks of formats/.  foreign.h there describes the last three. */
typedef struct BlfForeignMethods
{
	BlfLayer (*plan)(BlfFilter *model); /* also sets its key type, and may adjust its shape */
	const char *(*name)(const BlfShape *shape);
	bool (*counts_keys)(const BlfShape *shape);
	void (*finish_bits)(struct BlfBitQueue *queue, BlfFilter *filter);
	void (*merge_digests)(struct BlfDigestList **into, const struct BlfDigestList *from,
						  BlfArena *arena);
	void (*add_digests)(struct BlfDigestList *list, BlfFilter *filter);
} BlfForeignMethods;

extern const BlfMethods blf_cuckoo_methods;
extern const BlfMethods blf_foreign_methods;

/* What blf_add_many() does for a dense cuckoo filter. */
extern void blf_cuckoo_add_many(BlfFilter *filter, const uint64_t *hashes, size_t count);

#endif
