/*
 * cuckoo.c
 *	  Sized cuckoo filters.
 *
 * All that such a filter knows of a key is its item: the pair of buckets and
 * the fingerprint, packed into 64 bits.  The filter is a multiset of items.
 *
 * After Fan, Andersen, Kaminsky and Mitzenmacher, "Cuckoo Filter: Practically
 * Better Than Bloom", 2014, with three changes:
 *
 * - A key's two buckets add up to an odd number derived from its fingerprint,
 *	 modulo an even bucket count.  So the count need not be a power of two, and
 *	 one bucket is always even and the other odd.
 * - An item takes one slot however often it is added.  Its repeats are counted
 *	 in the filter's tally.
 * - Room is found by breadth-first search before anything moves, so a failed add
 *	 has nothing to undo.
 */
#include <math.h>

#include "core/filter.h"

#define SLOTS (1 << BLF_BUCKET_LOG)
#define EMPTY_SLOT 0

/* Enough to fill a table to 97%. */
#define MAX_SEARCH_STEPS 2048

/* Nearly all filters have the default error rate, and so fingerprints of this width. */
#define DEFAULT_FINGERPRINT_BITS 10

/* How many keys a batch looks ahead, which is a power of two. */
#define LOOKAHEAD 32

typedef struct Place
{
	uint64_t fingerprint;
	uint64_t buckets[2];
} Place;

/* A bucket, reached by evicting one slot of an earlier step's bucket. */
typedef struct SearchStep
{
	uint64_t bucket;
	int parent;
	int slot;
} SearchStep;

static inline uint64_t
low_bits(int bits)
{
	return (UINT64_C(1) << bits) - 1;
}

static inline uint64_t
other_bucket(const BlfGeometry *geometry, uint64_t bucket, uint64_t fingerprint)
{
	uint64_t mixed = fingerprint * BLF_MULTIPLIER;
	uint64_t sum;

	/* Evenly spaced sums would leave evictions too few buckets to reach. */
	mixed = (mixed ^ mixed >> 32) * BLF_MULTIPLIER;
	sum = blf_scale(mixed, geometry->blocks) | 1;
	return sum - bucket + (sum < bucket ? geometry->blocks : 0);
}

static inline Place
place_at(const BlfGeometry *geometry, uint64_t bucket, uint64_t fingerprint)
{
	return (Place){fingerprint, {bucket, other_bucket(geometry, bucket, fingerprint)}};
}

static inline Place
place_of_hash(const BlfGeometry *geometry, uint64_t hash)
{
	return place_at(geometry, blf_block_of(geometry, hash),
					1 + blf_scale(hash * BLF_MULTIPLIER, low_bits(geometry->cell_bits)));
}

static uint64_t
item_of_place(const BlfGeometry *geometry, const Place *place)
{
	uint64_t even_bucket = place->buckets[place->buckets[0] % 2];

	return even_bucket / 2 << geometry->cell_bits | place->fingerprint;
}

static bool
item_is_valid(const BlfGeometry *geometry, uint64_t item)
{
	return item >> geometry->cell_bits < geometry->blocks / 2 &&
		   (item & low_bits(geometry->cell_bits)) != EMPTY_SLOT;
}

static Place
place_of_item(const BlfGeometry *geometry, uint64_t item)
{
	if (!item_is_valid(geometry, item))
		blf_fail(BLF_DAMAGED, "An entry lies outside the table.");
	return place_at(geometry, (item >> geometry->cell_bits) * 2,
					item & low_bits(geometry->cell_bits));
}

static uint64_t
item_of_hash(const BlfGeometry *geometry, uint64_t hash)
{
	Place place = place_of_hash(geometry, hash);

	return item_of_place(geometry, &place);
}

/* How many different items there can be. */
static double
item_space(const BlfGeometry *geometry)
{
	return (double) geometry->blocks / 2 * (double) low_bits(geometry->cell_bits);
}

static inline uint64_t
slot_position(const BlfGeometry *geometry, uint64_t bucket, int slot)
{
	return (bucket * SLOTS + slot) * geometry->cell_bits;
}

static inline uint64_t
read_bits(const uint8_t *bytes, uint64_t position)
{
	return blf_load64(bytes + position / 8) >> (position % 8);
}

static inline uint64_t
get_slot(const BlfLayer *layer, uint64_t bucket, int slot)
{
	return read_bits(layer->cells, slot_position(&layer->geometry, bucket, slot)) &
		   low_bits(layer->geometry.cell_bits);
}

static inline void
set_slot(BlfLayer *layer, uint64_t bucket, int slot, uint64_t fingerprint)
{
	uint64_t position = slot_position(&layer->geometry, bucket, slot);
	uint8_t *word = layer->cells + position / 8;
	uint64_t mask = low_bits(layer->geometry.cell_bits) << (position % 8);

	blf_store64(word, (blf_load64(word) & ~mask) | fingerprint << (position % 8));
}

/* One load in nine reaches into a second cache line. */
BLF_SPECIALIZED void
prefetch_bucket(const BlfLayer *layer, uint64_t bucket)
{
	const uint8_t *start = layer->cells + slot_position(&layer->geometry, bucket, 0) / 8;

	__builtin_prefetch(start);
	__builtin_prefetch(start + sizeof(uint64_t) - 1);
}

/* A bucket starts on a half byte, so up to 60 bits come in one load. */
static inline bool
fits_one_load(uint64_t bits)
{
	return SLOTS * bits <= 60;
}

/* Sets the top bit of the first slot that holds the fingerprint, and maybe of later slots. */
static inline uint64_t
match_slots(uint64_t slots, uint64_t bits, uint64_t fingerprint)
{
	uint64_t ones = (1 | UINT64_C(1) << bits) | (1 | UINT64_C(1) << bits) << (2 * bits);
	uint64_t difference = slots ^ fingerprint * ones;

	return (difference - ones) & ~difference & ones << (bits - 1);
}

/* Returns -1 if no slot of the bucket holds the fingerprint. */
BLF_SPECIALIZED int
find_slot(const BlfLayer *layer, uint64_t bucket, uint64_t fingerprint)
{
	uint64_t bits = layer->geometry.cell_bits;

	if (fits_one_load(bits))
	{
		uint64_t matches = match_slots(
			read_bits(layer->cells, slot_position(&layer->geometry, bucket, 0)), bits, fingerprint);
		uint64_t first = matches & -matches;

		return matches == 0
				   ? -1
				   : (first >> bits != 0) + (first >> 2 * bits != 0) + (first >> 3 * bits != 0);
	}
	for (int slot = 0; slot < SLOTS; slot++)
	{
		if (get_slot(layer, bucket, slot) == fingerprint)
			return slot;
	}
	return -1;
}

BLF_SPECIALIZED bool
bucket_holds(const BlfFilter *filter, uint64_t bucket, uint64_t fingerprint)
{
	const BlfLayer *layer = filter->layers;
	uint64_t bits = layer->geometry.cell_bits;
	uint64_t start = slot_position(&layer->geometry, bucket, 0);
	uint64_t skip = start % 8;
	const uint8_t *bytes =
		blf_layer_read(filter, layer, start / 8, (skip + (SLOTS - 1) * bits) / 8 + 8);
	bool found = false;

	if (fits_one_load(bits))
		return match_slots(read_bits(bytes, skip), bits, fingerprint) != 0;
	for (int slot = 0; slot < SLOTS; slot++)
		found |= (read_bits(bytes, skip + slot * bits) & low_bits((int) bits)) == fingerprint;
	return found;
}

BLF_SPECIALIZED bool
table_holds(const BlfFilter *filter, const Place *place)
{
	/* Test both, so that the two cache misses overlap. */
	bool in_first = bucket_holds(filter, place->buckets[0], place->fingerprint);
	bool in_second = bucket_holds(filter, place->buckets[1], place->fingerprint);

	return in_first | in_second;
}

/*
 * Moves each fingerprint on the path one step along, and puts the new one at
 * its start.  The path is a shortest one, so it passes no bucket twice.
 */
BLF_SPECIALIZED void
shift_along_path(BlfLayer *layer, const SearchStep *steps, int last, int free_slot,
				 uint64_t fingerprint)
{
	const SearchStep *step = &steps[last];

	for (; step->parent >= 0; step = &steps[step->parent])
	{
		set_slot(layer, step->bucket, free_slot,
				 get_slot(layer, steps[step->parent].bucket, step->slot));
		free_slot = step->slot;
	}
	set_slot(layer, step->bucket, free_slot, fingerprint);
}

/* A copy of the filter's layer, which stores to its cells can't change, with a constant width. */
BLF_SPECIALIZED BlfLayer
table_of_width(const BlfFilter *filter, int bits)
{
	return (BlfLayer){.geometry = {.blocks = filter->layers->geometry.blocks, .cell_bits = bits},
					  .cells = filter->layers->cells};
}

/* Returns whether it found room.  If not, it changes nothing. */
BLF_SPECIALIZED bool
search_for_room(BlfLayer table, const Place *place)
{
	SearchStep steps[MAX_SEARCH_STEPS + 2 * SLOTS];
	int nsteps = 0;
	int expanded = 0;

	steps[nsteps++] = (SearchStep){place->buckets[0], -1, 0};
	steps[nsteps++] = (SearchStep){place->buckets[1], -1, 0};
	for (int i = nsteps; i < MAX_SEARCH_STEPS; i++)
	{
		int free_slot;

		/* Eight buckets are fetched at once, and most searches end among the first eight. */
		for (int left = i == nsteps ? 2 : 0; left > 0; left--, expanded++)
		{
			uint64_t bucket = steps[expanded].bucket;

#pragma GCC unroll 4
			for (int slot = 0; slot < SLOTS; slot++)
			{
				uint64_t next =
					other_bucket(&table.geometry, bucket, get_slot(&table, bucket, slot));

				prefetch_bucket(&table, next);
				steps[nsteps++] = (SearchStep){next, expanded, slot};
			}
		}
		free_slot = find_slot(&table, steps[i].bucket, EMPTY_SLOT);
		if (free_slot >= 0)
		{
			shift_along_path(&table, steps, i, free_slot, place->fingerprint);
			return true;
		}
	}
	return false;
}

/* For a place with both buckets full. */
static __attribute__((noinline)) void
insert_by_evicting(BlfFilter *filter, const Place *place)
{
	int bits = filter->layers->geometry.cell_bits;

	if (!(bits == DEFAULT_FINGERPRINT_BITS
			  ? search_for_room(table_of_width(filter, DEFAULT_FINGERPRINT_BITS), place)
			  : search_for_room(table_of_width(filter, bits), place)))
		blf_fail(BLF_FULL,
				 "Its capacity is %.0f, and it has no room after about %.0f distinct keys.",
				 (double) filter->shape.capacity, (double) filter->layers->used);
}

/* Both return whether the item was new.  This one loads each bucket once, and seldom branches. */
BLF_SPECIALIZED bool
insert_narrow(BlfFilter *filter, const BlfLayer *table, const Place *place)
{
	uint64_t bits = table->geometry.cell_bits;
	uint64_t first = slot_position(&table->geometry, place->buckets[0], 0);
	uint64_t second = slot_position(&table->geometry, place->buckets[1], 0);
	uint64_t in_first = read_bits(table->cells, first);
	uint64_t in_second = read_bits(table->cells, second);
	uint64_t free_in_first = match_slots(in_first, bits, EMPTY_SLOT);
	uint64_t take_second = -(uint64_t) (free_in_first == 0);
	uint64_t free = free_in_first | (match_slots(in_second, bits, EMPTY_SLOT) & take_second);
	uint64_t start = first ^ ((first ^ second) & take_second);
	uint8_t *word = table->cells + start / 8;

	if (match_slots(in_first, bits, place->fingerprint) |
		match_slots(in_second, bits, place->fingerprint))
		return false;
	if (free == 0)
		insert_by_evicting(filter, place);
	else
		blf_store64(word, blf_load64(word) | place->fingerprint
												 << (start % 8 + __builtin_ctzll(free) + 1 - bits));
	return true;
}

static bool
insert_wide(BlfFilter *filter, const Place *place)
{
	BlfLayer *layer = filter->layers;
	int first = find_slot(layer, place->buckets[0], EMPTY_SLOT);
	int second = find_slot(layer, place->buckets[1], EMPTY_SLOT);

	if (table_holds(filter, place))
		return false;
	if (first < 0 && second < 0)
		insert_by_evicting(filter, place);
	else
		set_slot(layer, place->buckets[first < 0], first < 0 ? second : first, place->fingerprint);
	return true;
}

/* Returns false if the table holds the item already.  "table" is the filter's layer or a copy. */
BLF_SPECIALIZED bool
insert(BlfFilter *filter, const BlfLayer *table, const Place *place)
{
	bool is_new = fits_one_load(table->geometry.cell_bits) ? insert_narrow(filter, table, place)
														   : insert_wide(filter, place);

	filter->layers->used += is_new;
	return is_new;
}

BLF_SPECIALIZED void
add_at(BlfFilter *filter, const BlfLayer *table, const Place *place)
{
	if (!insert(filter, table, place))
		blf_tally_add(&filter->tally, item_of_place(&table->geometry, place));
}

static void
add_key(BlfFilter *filter, uint64_t hash)
{
	Place place = place_of_hash(&filter->layers->geometry, hash);

	add_at(filter, filter->layers, &place);
}

/* If both buckets are full, starts to load those to which their items could move. */
BLF_SPECIALIZED void
prefetch_evictions(const BlfLayer *table, const Place *place)
{
	uint64_t bits = table->geometry.cell_bits;
	uint64_t room = 0;

	for (int i = 0; i < 2; i++)
		room |= match_slots(
			read_bits(table->cells, slot_position(&table->geometry, place->buckets[i], 0)), bits,
			EMPTY_SLOT);
	if (room != 0)
		return;
#pragma GCC unroll 8
	for (int i = 0; i < 2 * SLOTS; i++)
	{
		uint64_t bucket = place->buckets[i / SLOTS];

		prefetch_bucket(table,
						other_bucket(&table->geometry, bucket, get_slot(table, bucket, i % SLOTS)));
	}
}

/*
 * Works out each key's place once, some keys ahead, and starts to load its buckets then.
 * Halfway to the key's turn they have come, and tell whether it will need others.
 */
BLF_SPECIALIZED void
add_batch(BlfFilter *filter, BlfLayer table, const uint64_t *hashes, size_t count)
{
	Place upcoming[LOOKAHEAD];

	for (size_t i = 0; i < count + LOOKAHEAD; i++)
	{
		Place *place = &upcoming[i % LOOKAHEAD];

		if (i >= LOOKAHEAD)
			add_at(filter, &table, place);
		if (fits_one_load(table.geometry.cell_bits) && i >= LOOKAHEAD / 2 &&
			i - LOOKAHEAD / 2 < count)
			prefetch_evictions(&table, &upcoming[(i - LOOKAHEAD / 2) % LOOKAHEAD]);
		if (i < count)
		{
			*place = place_of_hash(&table.geometry, hashes[i]);
			prefetch_bucket(&table, place->buckets[0]);
			prefetch_bucket(&table, place->buckets[1]);
		}
		blf_poll_sometimes(i);
	}
}

void
blf_cuckoo_add_many(BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	int bits = filter->layers->geometry.cell_bits;

	assert(blf_is_dense(filter) && filter->methods == &blf_cuckoo_methods);
	if (bits == DEFAULT_FINGERPRINT_BITS)
		add_batch(filter, table_of_width(filter, DEFAULT_FINGERPRINT_BITS), hashes, count);
	else
		add_batch(filter, table_of_width(filter, bits), hashes, count);
}

static void
add_items(BlfFilter *filter, const BlfTally *items)
{
	BlfTally repeats = blf_tally_empty(filter->arena, UINT32_MAX);

	for (size_t i = 0; i < items->length; i++)
	{
		uint64_t item = blf_tally_value(items, i);
		uint32_t count = blf_tally_count(items, i);
		Place place = place_of_item(&filter->layers->geometry, item);

		if (insert(filter, filter->layers, &place) && count < UINT32_MAX)
			count--;
		if (count > 0)
			blf_tally_append(&repeats, item, count);
		blf_poll_sometimes(i);
	}
	blf_tally_merge(&filter->tally, &repeats);
	blf_tally_free(&repeats);
}

static bool
remove_key(BlfFilter *filter, uint64_t hash)
{
	BlfLayer *layer = filter->layers;
	Place place = place_of_hash(&layer->geometry, hash);

	for (int i = 0; i < 2; i++)
	{
		int slot = find_slot(layer, place.buckets[i], place.fingerprint);

		if (slot < 0)
			continue;
		if (!blf_tally_remove(&filter->tally, item_of_place(&layer->geometry, &place)))
		{
			set_slot(layer, place.buckets[i], slot, EMPTY_SLOT);
			layer->used -= layer->used > 0;
		}
		return true;
	}
	return false;
}

static bool
contains_key(const BlfFilter *filter, uint64_t hash)
{
	Place place = place_of_hash(&filter->layers->geometry, hash);

	if (blf_is_dense(filter))
		return table_holds(filter, &place);
	return blf_tally_lookup(&filter->tally, item_of_place(&filter->layers->geometry, &place)) > 0;
}

/* Bisects a tally that is not in memory, until what is left is worth one read. */
static uint32_t
look_up_in_source(const BlfFilter *filter, uint64_t item)
{
	BlfSource *source = filter->source;
	BlfTally part = filter->tally;
	uint64_t offset = filter->tally_offset;
	size_t entry_bytes = blf_tally_entry_bytes(&part);

	while (part.length > 256)
	{
		size_t half = part.length / 2;

		if (blf_load64(source->read(source, offset + half * entry_bytes, 8)) <= item)
		{
			offset += half * entry_bytes;
			part.length -= half;
		}
		else
			part.length = half;
	}
	part.entries = (uint8_t *) source->read(source, offset, blf_tally_bytes(&part));
	return blf_tally_lookup(&part, item);
}

static uint64_t
count_key(const BlfFilter *filter, uint64_t hash)
{
	Place place = place_of_hash(&filter->layers->geometry, hash);
	uint64_t item = item_of_place(&filter->layers->geometry, &place);
	uint64_t in_table = blf_is_dense(filter);

	if (in_table && !table_holds(filter, &place))
		return 0;
	if (filter->tally.length == 0)
		return in_table;
	return blf_min(in_table + (filter->state == BLF_EXCERPTED
								   ? look_up_in_source(filter, item)
								   : blf_tally_lookup(&filter->tally, item)),
				   UINT32_MAX);
}

static void
prefetch_key(const BlfLayer *layer, uint64_t hash)
{
	Place place = place_of_hash(&layer->geometry, hash);

	prefetch_bucket(layer, place.buckets[0]);
	prefetch_bucket(layer, place.buckets[1]);
}

/* Returns how many slots are in use, and adds their items to the tally if there is one. */
static uint64_t
walk_table(const BlfLayer *layer, BlfTally *items)
{
	uint64_t used = 0;

	for (uint64_t bucket = 0; bucket < layer->geometry.blocks; bucket++)
	{
		for (int slot = 0; slot < SLOTS; slot++)
		{
			Place place = place_at(&layer->geometry, bucket, get_slot(layer, bucket, slot));

			if (place.fingerprint == EMPTY_SLOT)
				continue;
			used++;
			if (items)
				blf_tally_add(items, item_of_place(&layer->geometry, &place));
		}
		blf_poll_sometimes(bucket);
	}
	return used;
}

static void
add_hashes(BlfFilter *filter, const BlfTally *hashes)
{
	uint64_t batch[1024];
	size_t length = 0;

	/* Two adds put an item in the tally in either form, where the rest are quick to count. */
	for (size_t i = 0; i < hashes->length; i++)
	{
		batch[length] = batch[length + 1] = blf_tally_value(hashes, i);
		length += blf_min(blf_tally_count(hashes, i), 2);
		if (length + 2 > sizeof(batch) / sizeof(batch[0]) || i + 1 == hashes->length)
		{
			blf_add_many(filter, batch, length);
			length = 0;
			blf_poll();
		}
	}
	blf_settle(filter);
	for (size_t i = 0; i < hashes->length; i++)
	{
		uint32_t count = blf_tally_count(hashes, i);

		if (count > 2)
			blf_tally_raise(&filter->tally,
							item_of_hash(&filter->layers->geometry, blf_tally_value(hashes, i)),
							count == UINT32_MAX ? count : count - 2);
		blf_poll_sometimes(i);
	}
}

static void
add_layer(BlfFilter *into, BlfLayer *ours, const BlfLayer *layer)
{
	const BlfGeometry *geometry = &layer->geometry;

	for (uint64_t bucket = 0; bucket < geometry->blocks; bucket++)
	{
		uint64_t upcoming = blf_min(bucket + BLF_PREFETCH_DISTANCE / SLOTS, geometry->blocks - 1);

		for (int slot = 0; slot < SLOTS; slot++)
		{
			Place place = place_at(geometry, bucket, get_slot(layer, bucket, slot));

			prefetch_bucket(ours,
							other_bucket(geometry, upcoming, get_slot(layer, upcoming, slot)));
			if (place.fingerprint != EMPTY_SLOT)
				add_at(into, ours, &place);
		}
		blf_poll_sometimes(bucket);
	}
}

static BlfTally
all_items(const BlfFilter *filter, BlfArena *arena)
{
	BlfTally items = blf_tally_empty(arena, UINT32_MAX);

	if (blf_is_dense(filter))
		walk_table(filter->layers, &items);
	blf_tally_merge(&items, &filter->tally);
	return items;
}

/* Does the tally hold only items that belong there, and is the count of used slots right? */
static bool
body_is_valid(const BlfFilter *filter)
{
	const BlfLayer *layer = filter->layers;

	for (size_t i = 0; i < filter->tally.length; i++)
	{
		uint64_t item = blf_tally_value(&filter->tally, i);
		Place place;

		if (!item_is_valid(&layer->geometry, item))
			return false;
		place = place_of_item(&layer->geometry, item);
		if (blf_is_dense(filter) && !table_holds(filter, &place))
			return false;
		blf_poll_sometimes(i);
	}
	return !blf_is_dense(filter) || walk_table(layer, NULL) == layer->used;
}

static int
compare_layer(const BlfFilter *a, const BlfFilter *b, BLF_UNUSED uint32_t layer, BlfArena *scratch)
{
	BlfTally in_a = all_items(a, scratch);
	BlfTally in_b = all_items(b, scratch);
	int order = blf_tally_compare(&in_a, &in_b);

	blf_tally_free(&in_a);
	blf_tally_free(&in_b);
	return order;
}

static uint64_t
hash_layer(const BlfFilter *filter, BLF_UNUSED uint32_t layer, uint64_t seed, BlfArena *scratch)
{
	BlfTally items = all_items(filter, scratch);
	uint64_t hash = blf_tally_hash(&items, seed);

	blf_tally_free(&items);
	return hash;
}

static double
layer_error_rate(const BlfFilter *filter, const BlfLayer *layer, BLF_UNUSED double keys)
{
	double items = (double) (blf_is_dense(filter) ? layer->used : filter->tally.length);

	return fmin(items, item_space(&layer->geometry) - 1) / item_space(&layer->geometry);
}

/* Some keys share an item, so there are more keys than items. */
static double
layer_keys(const BlfFilter *filter, const BlfLayer *layer)
{
	return -item_space(&layer->geometry) * log1p(-layer_error_rate(filter, layer, 0));
}

static double
sparse_fill(const BlfGeometry *geometry, uint64_t items)
{
	return (double) items / (double) blf_cell_count(geometry);
}

static bool
form_is_valid(BLF_UNUSED const BlfFilter *filter, uint32_t nlayers)
{
	return nlayers == 1;
}

static bool
layer_is_valid(BLF_UNUSED const BlfShape *shape, const BlfLayer *layer)
{
	const BlfGeometry *geometry = &layer->geometry;

	return geometry->block_log == BLF_BUCKET_LOG && geometry->hashes == 2 &&
		   geometry->blocks % 2 == 0 && geometry->cell_bits >= BLF_MIN_FINGERPRINT_BITS &&
		   geometry->cell_bits <= BLF_MAX_FINGERPRINT_BITS &&
		   blf_bit_length(geometry->blocks / 2) + geometry->cell_bits <= 64;
}

const BlfMethods blf_cuckoo_methods = {
	/* can_be_full */ true,
	/* Checks. */
	blf_native_shape_is_valid, form_is_valid, layer_is_valid, body_is_valid,
	/* Keys. */
	item_of_hash, contains_key, count_key, add_hashes, add_key, remove_key, prefetch_key, add_items,
	/* Unions. */
	add_layer, NULL,
	/* Estimates. */
	layer_keys, layer_error_rate, sparse_fill, NULL,
	/* Equality. */
	compare_layer, hash_layer, /* foreign */ NULL};
