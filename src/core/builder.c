/*
 * builder.c
 *	  Builds a filter from a stream of hashes, for aggregates.
 *
 * A large table doesn't fit the CPU's caches.  So each key's cells are
 * prefetched when it arrives, and changed some keys later, by which time the
 * caller's own work has hidden the wait.
 */
#include "core/builder.h"
#include "core/algebra.h"
#include "core/sizing.h"

void
blf_builder_init(BlfBuilder *builder, const BlfFilter *model, BlfBuildMode mode, double error_rate,
				 BlfArena *arena)
{
	*builder = (BlfBuilder){.mode = mode, .error_rate = error_rate};
	blf_create_like(&builder->filter, model, arena);
	if (mode != BLF_BUILD_DIRECT)
	{
		BlfShape unsized = blf_default_shape(model->shape.kind);

		builder->gathered = blf_alloc(arena, sizeof(BlfFilter));
		blf_create(builder->gathered, &unsized, arena);
	}
}

static __attribute__((noinline)) void
add_without_queue(BlfBuilder *builder, uint64_t hash)
{
	if (builder->gathered)
		blf_add(builder->gathered, hash);
	if (builder->mode == BLF_BUILD_DIRECT || builder->mode == BLF_BUILD_REVERSIBLE)
		blf_add(&builder->filter, hash);

	if (builder->mode == BLF_BUILD_DIRECT && builder->filter.dense)
	{
		builder->queue = blf_alloc(builder->filter.arena, sizeof(BlfQueue));
		builder->queue->pushed = 0;
	}
}

void
blf_builder_add(BlfBuilder *builder, uint64_t hash)
{
	BlfQueue *queue = builder->queue;
	uint64_t *slot;

	if (!queue)
	{
		add_without_queue(builder, hash);
		return;
	}
	slot = &queue->hashes[queue->pushed % BLF_PREFETCH_DISTANCE];
	if (queue->pushed++ >= BLF_PREFETCH_DISTANCE)
		blf_add_pipelined(&builder->filter, *slot, hash);
	*slot = hash;
}

bool
blf_builder_remove(BlfBuilder *builder, uint64_t hash)
{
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
	BlfQueue *queue = builder->queue;

	if (queue)
	{
		blf_add_many(&builder->filter, queue->hashes,
					 blf_min(queue->pushed, BLF_PREFETCH_DISTANCE));
		queue->pushed = 0;
	}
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
	blf_union(&into->filter, &from->filter);
	if (into->gathered)
		blf_union(into->gathered, from->gathered);
}

BlfFilter *
blf_builder_result(BlfBuilder *builder, BlfArena *arena)
{
	BlfFilter *filter = &builder->filter;
	size_t keys = builder->gathered ? builder->gathered->tally.length : 0;
	BlfFilter *result;

	if (builder->mode == BLF_BUILD_DIRECT || (builder->mode == BLF_BUILD_REVERSIBLE &&
											  (!filter->dense || keys > blf_sparse_limit(filter))))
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
	blf_add_gathered(result, builder->gathered);
	return result;
}
