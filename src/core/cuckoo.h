/*
 * cuckoo.h
 *	  Sized cuckoo filters.
 *
 * An "item" is all that such a filter knows of a key: its pair of buckets and
 * its fingerprint, packed into 64 bits.  The filter is a multiset of items.
 */
#ifndef BLF_CUCKOO_H
#define BLF_CUCKOO_H

#include "core/filter.h"

extern uint64_t blf_cuckoo_item(const BlfGeometry *geometry, uint64_t hash);

/* How many different items there can be. */
extern double blf_cuckoo_item_space(const BlfGeometry *geometry);

/* All the items of a filter, of either form. */
extern BlfTally blf_cuckoo_items(const BlfFilter *filter, BlfArena *arena);

/* Adds the keys of an unsized filter to a filter of either form. */
extern void blf_cuckoo_add_hashes(BlfFilter *filter, const BlfTally *hashes);

/* Does the tally hold only items that belong there, and is the count of used slots right? */
extern bool blf_cuckoo_is_valid(const BlfFilter *filter);

/* For dense filters.  An add that finds no room fails, having changed nothing. */
extern void blf_cuckoo_add(BlfFilter *filter, uint64_t hash);
extern void blf_cuckoo_add_tally(BlfFilter *filter, const BlfTally *items);
extern void blf_cuckoo_add_table(BlfFilter *into, const BlfFilter *from);
extern bool blf_cuckoo_remove(BlfFilter *filter, uint64_t hash);
extern bool blf_cuckoo_contains(const BlfFilter *filter, uint64_t hash);
extern uint64_t blf_cuckoo_count(const BlfFilter *filter, uint64_t hash);
extern void blf_cuckoo_prefetch(const BlfLayer *layer, uint64_t hash);

#endif
