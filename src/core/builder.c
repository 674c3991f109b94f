/*
 * builder.c
 *	  Builds a filter from a stream of hashes, for aggregates.
 */
#include "core/algebra.h"
#include "core/bloom.h"
#include "core/builder.h"
#include "core/kinds.h"
#include "core/sizing.h"

/* A table that is worth fewer keys than this is about as small as a sparse filter gets to be. */
#define MIN_DEFERRAL_LIMIT ((size_t) 2 * BLF_MAX_SPARSE_ENTRIES)

bool
blf_depends_on_order(const BlfFilter *filter)
{
	const BlfForeignMethods *foreign = filter->methods->foreign;

	return filter->shape.expansion > 0 || (foreign && foreign->counts_keys(&filter->shape));
}

/*
 * With its buffers, a tally takes up to twice the size of its entries.  Within half
 * its capacity no filter grows or is full, so there the order of adds doesn't matter.
 */
static size_t
deferral_limit(const BlfFilter *filter)
{
	if (!blf_is_sized(filter) || blf_is_foreign(filter))
		return 0;
	return blf_min(blf_layer_bytes(filter, filter->layers) / blf_tally_entry_bytes(&filter->tally),
				   filter->shape.capacity) /
		   2;
}

void
blf_builder_init(BlfBuilder *builder, const BlfFilter *pattern, BlfBuildMode mode,
				 double error_rate, BlfArena *arena)
{
	*builder = (BlfBuilder){.mode = mode, .error_rate = error_rate};
	blf_create_like(&builder->filter, pattern, arena);
	if (mode == BLF_BUILD_DEFERRED)
	{
		builder->deferral_limit = deferral_limit(&builder->filter);
		if (builder->deferral_limit < MIN_DEFERRAL_LIMIT)
			builder->mode = BLF_BUILD_DIRECT;
	}
	if (builder->mode != BLF_BUILD_DIRECT && !blf_is_foreign(pattern))
	{
		BlfShape unsized = blf_default_shape(pattern->shape.kind);

		builder->gathered = blf_alloc(arena, sizeof(BlfFilter));
		blf_create(builder->gathered, &unsized, arena);
	}
}

static void
stop_deferring(BlfBuilder *builder)
{
	blf_settle(builder->gathered);
	blf_add_keys_of(&builder->filter, builder->gathered);
	blf_destroy(builder->gathered);
	blf_free(builder->gathered);
	builder->gathered = NULL;
	builder->mode = BLF_BUILD_DIRECT;
}

static bool
has_deferred_enough(const BlfBuilder *builder)
{
	return builder->gathered && builder->mode == BLF_BUILD_DEFERRED &&
		   builder->gathered->tally.length + builder->gathered->tally.pending_length >=
			   builder->deferral_limit;
}

void
blf_builder_add_directly(BlfBuilder *builder, uint64_t hash)
{
	if (has_deferred_enough(builder))
		stop_deferring(builder);
	if (builder->gathered)
		blf_tally_add(&builder->gathered->tally, hash);
	if (builder->mode == BLF_BUILD_DIRECT || builder->mode == BLF_BUILD_REVERSIBLE)
		blf_add(&builder->filter, hash);

	if (builder->mode == BLF_BUILD_DIRECT && blf_is_dense(&builder->filter))
		builder->queue = blf_queue_create(&builder->filter);
}

void
blf_builder_add_many(BlfBuilder *builder, const uint64_t *hashes, size_t count)
{
	size_t done = 0;

	if (builder->mode == BLF_BUILD_SELF_SIZED)
	{
		blf_tally_add_many(&builder->gathered->tally, hashes, count);
		return;
	}
	while (done < count && !builder->queue)
		blf_builder_add_directly(builder, hashes[done++]);
	if (done < count)
		blf_queue_add_many(builder->queue, &builder->filter, hashes + done, count - done);
}

bool
blf_builder_remove(BlfBuilder *builder, uint64_t hash)
{
	assert(builder->mode != BLF_BUILD_DIRECT && builder->mode != BLF_BUILD_DEFERRED);
	if (builder->mode == BLF_BUILD_REVERSIBLE)
	{
		if (!blf_can_undo_add(&builder->filter, hash))
			return false;
		blf_remove(&builder->filter, hash);
	}
	return blf_can_undo_add(builder->gathered, hash) && blf_remove(builder->gathered, hash);
}

void
blf_builder_settle(BlfBuilder *builder)
{
	if (builder->queue)
		blf_queue_finish(builder->queue, &builder->filter);
	builder->queue = NULL;
	if (builder->bits)
		builder->filter.methods->foreign->finish_bits(builder->bits, &builder->filter);
	builder->bits = NULL;
	blf_settle(&builder->filter);
	if (builder->gathered)
	{
		builder->gathered->key_type = builder->filter.key_type;
		blf_settle(builder->gathered);
	}
}

void
blf_builder_merge(BlfBuilder *into, const BlfBuilder *from)
{
	assert(!into->queue && !into->bits && !from->queue && !from->bits);
	if (into->mode == BLF_BUILD_DEFERRED && from->mode == BLF_BUILD_DIRECT)
		stop_deferring(into);
	assert(into->mode == from->mode ||
		   (into->mode == BLF_BUILD_DIRECT && from->mode == BLF_BUILD_DEFERRED));

	blf_union(&into->filter, &from->filter);
	if (into->gathered)
		blf_union(into->gathered, from->gathered);
	else if (from->gathered)
		blf_add_keys_of(&into->filter, from->gathered);
	if (has_deferred_enough(into))
		stop_deferring(into);
	if (from->digests)
		into->filter.methods->foreign->merge_digests(&into->digests, from->digests,
													 into->filter.arena);
}

BlfFilter *
blf_builder_result(BlfBuilder *builder, BlfArena *arena)
{
	BlfFilter *filter = &builder->filter;
	size_t keys = builder->gathered ? builder->gathered->tally.length : 0;
	BlfFilter *result;

	assert(!builder->queue && !builder->bits && blf_is_whole(filter));
	if (builder->mode == BLF_BUILD_DIRECT ||
		(builder->mode == BLF_BUILD_REVERSIBLE &&
		 (!blf_is_dense(filter) || keys > blf_sparse_limit(filter))))
		return filter;

	result = blf_alloc(arena, sizeof(BlfFilter));
	if (builder->mode == BLF_BUILD_SELF_SIZED && keys > 0)
	{
		BlfShape shape = filter->shape;

		shape.capacity = blf_capacity_for(shape.kind, keys);
		shape.error_rate = builder->error_rate;
		blf_create(result, &shape, arena);
		result->key_type = filter->key_type;
	}
	else
		blf_create_like(result, filter, arena);

	if (builder->gathered)
		blf_add_keys_of(result, builder->gathered);
	if (builder->digests)
		result->methods->foreign->add_digests(builder->digests, result);
	return result;
}
