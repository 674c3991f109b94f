/*
 * leaf.h
 *	  Reading one index that has pages, as opposed to a partitioned one.
 */
#ifndef BLF_INDEX_LEAF_H
#define BLF_INDEX_LEAF_H

#include "utils/snapshot.h"

#include "index/meta.h"

typedef struct BlfLeaf
{
	Relation index;
	BlfMeta meta; /* must be read after the snapshot was taken */
} BlfLeaf;

/* Does the live generation have the keys of all the rows that the snapshot sees? */
extern bool blf_leaf_is_complete(const BlfLeaf *leaf, Snapshot snapshot);

extern bool blf_leaf_contains(BlfLeaf *leaf, Snapshot snapshot, uint64 hash);

/* Describes the live generation as a filter without cells, from a sample of its pages. */
extern BlfFilter blf_leaf_measure(BlfLeaf *leaf);

/* Appends the live generation's layers to a dense filter. */
extern void blf_leaf_copy_layers(BlfLeaf *leaf, BlfFilter *into);

/* At most this share of the keys belongs to rows that VACUUM has removed. */
extern double blf_stale_share(double dead_rows, double keys);

#endif
