/*
 * builder.c
 *	  Builds a filter from a stream of hashes, for aggregates.
 */
#include "core/algebra.h"
#include "core/bloom.h"
#include "core/builder.h"
#include "core/counters.h"
#include "core/kinds.h"
#include "core/sizing.h"

/* A table that is worth fewer keys than this is about as small as a sparse filter gets to be. */
#define MIN_DEFERRAL_LIMIT ((size_t) 2 * BLF_MAX_SPARSE_ENTRIES)

/* So many keys have a stretch of the table that stays in a core's own cache. */
#define STRETCH_KEYS ((size_t) 16 * 1024)

/* The server rounds an allocation up to a power of two, and each group has a builder. */
_Static_assert(sizeof(BlfBuilder) <= 256, "a builder has outgrown its allocation");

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
static uint32_t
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
		if (blf_is_sized(pattern))
			blf_create(builder->gathered, &unsized, arena);
		else
			blf_create_like(builder->gathered, pattern, arena);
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

static void
settle_filter(BlfBuilder *builder)
{
	if (builder->queue)
		blf_queue_finish(builder->queue, &builder->filter);
	builder->queue = NULL;
	if (builder->bits)
		builder->filter.methods->foreign->finish_bits(builder->bits, &builder->filter);
	builder->bits = NULL;
	blf_settle(&builder->filter);
}

void
blf_builder_settle(BlfBuilder *builder)
{
	settle_filter(builder);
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

static void
create_self_sized(BlfFilter *result, const BlfBuilder *builder, uint64_t keys, BlfArena *arena)
{
	const BlfTally *hashes = &builder->gathered->tally;
	BlfShape shape = builder->filter.shape;

	shape.capacity = blf_capacity_for(shape.kind, keys);
	shape.error_rate = builder->error_rate;
	blf_create(result, &shape, arena);
	if (shape.kind == BLF_COUNTING)
		shape.counter_bits = blf_choose_counter_bits(&result->layers->geometry, hashes, keys);
	if (shape.counter_bits != result->shape.counter_bits)
	{
		blf_destroy(result);
		blf_create(result, &shape, arena);
	}
	result->key_type = builder->filter.key_type;
}

/*
 * Fills an empty Bloom filter that does not grow.  Blocks follow hash order, so it can
 * zero and fill one stretch at a time.  It starts at the end, where the tally can give
 * back as much memory as the table takes.
 */
static void
fill_by_stretches(BlfFilter *filter, BlfTally *hashes, uint64_t keys, bool consume)
{
	BlfTally copy = *hashes;
	BlfTally *rest = consume ? hashes : &copy;
	BlfLayer *layer = filter->layers;
	uint64_t stretches = 1 + keys / STRETCH_KEYS;
	uint64_t zeroed = blf_layer_bytes(filter, layer);

	blf_reserve_first_table(filter);
	for (uint64_t i = stretches; i-- > 0;)
	{
		uint64_t lowest = UINT64_MAX / stretches * i;
		uint64_t offset = blf_block_offset(&layer->geometry, lowest);
		BlfTally top = blf_tally_take_top(rest, lowest);

		memset(layer->cells + offset, 0, zeroed - offset);
		zeroed = offset;
		filter->methods->add_items(filter, &top);
		blf_add_many(filter, top.pending, top.pending_length);
		if (consume)
			blf_tally_trim(rest);
		blf_poll();
	}
}

BlfFilter *
blf_builder_result(BlfBuilder *builder, bool is_last, BlfArena *arena)
{
	BlfFilter *filter = &builder->filter;
	BlfTally *hashes = builder->gathered ? &builder->gathered->tally : NULL;
	uint64_t keys = hashes ? blf_tally_settle_top(hashes, BLF_SAMPLED_KEYS) : 0;
	BlfFilter *result;

	settle_filter(builder);
	if (builder->mode == BLF_BUILD_DIRECT ||
		(builder->mode == BLF_BUILD_REVERSIBLE &&
		 (!blf_is_dense(filter) || keys > blf_sparse_limit(filter))))
		return filter;

	result = blf_alloc(arena, sizeof(BlfFilter));
	if (builder->mode == BLF_BUILD_SELF_SIZED && keys > 0)
		create_self_sized(result, builder, keys, arena);
	else
		blf_create_like(result, filter, arena);

	if (keys > BLF_MAX_SPARSE_ENTRIES && blf_is_sized(result) &&
		result->methods == &blf_bloom_methods && !blf_depends_on_order(result))
		fill_by_stretches(result, hashes, keys, is_last);
	else if (hashes)
	{
		blf_tally_settle(hashes);
		blf_add_keys_of(result, builder->gathered);
	}
	if (builder->digests)
		result->methods->foreign->add_digests(builder->digests, result);
	if (is_last && hashes)
		blf_tally_free(hashes);
	return result;
}
