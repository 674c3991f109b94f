/*
 * filter.c
 *	  Adding, removing and looking up keys, by their hashes, in a native filter.
 */
#include "core/batch.h"
#include "core/filter.h"

static inline uint64_t
item_of(const BlfFilter *filter, uint64_t hash)
{
	if (blf_is_sized(filter) && filter->methods->item)
		return filter->methods->item(&filter->layers->geometry, hash);
	return hash;
}

size_t
blf_sparse_limit(const BlfFilter *filter)
{
	uint64_t same_size =
		blf_layer_bytes(filter, filter->layers) / blf_tally_entry_bytes(&filter->tally);

	return blf_min(blf_min(same_size, filter->shape.capacity), BLF_MAX_SPARSE_ENTRIES);
}

void
blf_make_dense(BlfFilter *filter)
{
	BlfFilter dense;

	if (filter->form != BLF_SPARSE)
		return;
	blf_tally_settle(&filter->tally);

	/* Build it aside, so that a failure loses nothing. */
	blf_create_like(&dense, filter, filter->arena);
	blf_allocate_first_table(&dense);
	if (filter->tally.length > 0)
		filter->methods->add_items(&dense, &filter->tally);

	blf_destroy(filter);
	*filter = dense;
}

static void
make_dense_if_smaller(BlfFilter *filter)
{
	if (filter->form == BLF_SPARSE && filter->tally.length > blf_sparse_limit(filter))
		blf_make_dense(filter);
}

void
blf_settle(BlfFilter *filter)
{
	blf_tally_settle(&filter->tally);
	make_dense_if_smaller(filter);
}

void
blf_add_tally(BlfFilter *filter, const BlfTally *items)
{
	assert(filter->state == BLF_WHOLE);
	if (filter->form == BLF_SPARSE && items->length > blf_sparse_limit(filter))
		blf_make_dense(filter);

	if (!blf_is_dense(filter))
		blf_tally_merge(&filter->tally, items);
	else if (items->length > 0)
		filter->methods->add_items(filter, items);
	blf_settle(filter);
}

void
blf_add(BlfFilter *filter, uint64_t hash)
{
	assert(filter->state == BLF_WHOLE && !blf_is_foreign(filter));

	/* Letting more keys wait could pile up more than the table will take. */
	if (filter->form == BLF_SPARSE && filter->methods->can_be_full &&
		filter->tally.length + filter->tally.pending_length > blf_sparse_limit(filter))
		blf_settle(filter);

	if (blf_is_dense(filter))
		filter->methods->add(filter, hash);
	else if (blf_tally_add(&filter->tally, item_of(filter, hash)))
		make_dense_if_smaller(filter);
}

void
blf_prefetch(const BlfFilter *filter, uint64_t hash)
{
	if (blf_is_dense(filter) && filter->state == BLF_WHOLE)
		filter->methods->prefetch(&filter->layers[filter->nlayers - 1], hash);
}

static inline void
look_ahead(const BlfFilter *filter, const uint64_t *hashes, size_t index, size_t count)
{
	if (index + BLF_PREFETCH_DISTANCE < count)
		blf_prefetch(filter, hashes[index + BLF_PREFETCH_DISTANCE]);
	blf_poll_sometimes(index);
}

static void
prefetch_first(const BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	for (size_t i = 0; i < blf_min(count, BLF_PREFETCH_DISTANCE); i++)
		blf_prefetch(filter, hashes[i]);
}

void
blf_add_many(BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	assert(filter->state == BLF_WHOLE);
	if (filter->shape.kind == BLF_CUCKOO && blf_is_dense(filter))
	{
		blf_cuckoo_add_many(filter, hashes, count);
		return;
	}
	if (blf_try_add_batch(filter, hashes, count))
		return;
	prefetch_first(filter, hashes, count);
	for (size_t i = 0; i < count; i++)
	{
		look_ahead(filter, hashes, i, count);
		blf_add(filter, hashes[i]);
	}
}

bool
blf_remove(BlfFilter *filter, uint64_t hash)
{
	assert(filter->state == BLF_WHOLE);
	if (blf_is_dense(filter))
		return filter->methods->remove(filter, hash);
	return blf_tally_remove(&filter->tally, item_of(filter, hash));
}

void
blf_remove_many(BlfFilter *filter, const uint64_t *hashes, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		look_ahead(filter, hashes, i, count);
		blf_remove(filter, hashes[i]);
	}
}

uint64_t
blf_count(const BlfFilter *filter, uint64_t hash)
{
	assert(blf_is_readable(filter) && !blf_is_foreign(filter));
	if (blf_is_sized(filter))
		return filter->methods->count(filter, hash);
	return blf_tally_lookup(&filter->tally, hash);
}

bool
blf_contains_in_general(const BlfFilter *filter, uint64_t hash)
{
	assert(blf_is_readable(filter) && !blf_is_foreign(filter));
	return blf_is_sized(filter) ? filter->methods->contains(filter, hash)
								: blf_count(filter, hash) > 0;
}

void
blf_contains_many(const BlfFilter *filter, const uint64_t *hashes, size_t count, bool *found)
{
	assert(blf_is_readable(filter));
	if (blf_try_probe_batch(filter, hashes, count, found))
		return;
	prefetch_first(filter, hashes, count);
	for (size_t i = 0; i < count; i++)
	{
		look_ahead(filter, hashes, i, count);
		found[i] = blf_contains_in_general(filter, hashes[i]);
	}
}
