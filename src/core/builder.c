/*
 * builder.c
 *	  Builds a filter from a stream of hashes, for aggregates.
 *
 * A large table doesn't fit the CPU's caches.  So each key's cells are
 * prefetched when it arrives, and changed some keys later, by which time the
 * caller's own work has hidden the wait.
 */
#include <stdlib.h>

#include "core/builder.h"
#include "core/algebra.h"
#include "core/sizing.h"

void
blf_builder_init(BlfBuilder *builder, const BlfFilter *model, BlfBuildMode mode, double error_rate,
				 BlfArena *arena)
{
	*builder = (BlfBuilder){.mode = mode, .error_rate = error_rate};
	blf_create_like(&builder->filter, model, arena);
	if (mode != BLF_BUILD_DIRECT && !blf_is_foreign(model))
	{
		BlfShape unsized = blf_default_shape(model->shape.kind);

		builder->gathered = blf_alloc(arena, sizeof(BlfFilter));
		blf_create(builder->gathered, &unsized, arena);
	}
}

static void
start_queue(BlfBuilder *builder)
{
	builder->queue = blf_alloc(builder->filter.arena, sizeof(BlfQueue));
	builder->queue->pushed = 0;
}

/* Once the queue is full, each entry that goes in pushes the oldest out. */
static inline bool
push(BlfQueue *queue, uint64_t entry, uint64_t *oldest)
{
	uint64_t *slot = &queue->hashes[queue->pushed % BLF_PREFETCH_DISTANCE];
	bool full = queue->pushed++ >= BLF_PREFETCH_DISTANCE;

	if (full)
		*oldest = *slot;
	*slot = entry;
	return full;
}

static __attribute__((noinline)) void
add_without_queue(BlfBuilder *builder, uint64_t hash)
{
	if (builder->gathered)
		blf_add(builder->gathered, hash);
	if (builder->mode == BLF_BUILD_DIRECT || builder->mode == BLF_BUILD_REVERSIBLE)
		blf_add(&builder->filter, hash);

	if (builder->mode == BLF_BUILD_DIRECT && builder->filter.dense)
		start_queue(builder);
}

void
blf_builder_add(BlfBuilder *builder, uint64_t hash)
{
	uint64_t oldest;

	if (!builder->queue)
		add_without_queue(builder, hash);
	else if (push(builder->queue, hash, &oldest))
		blf_add_pipelined(&builder->filter, oldest, hash);
}

static int
compare_pairs(const void *a, const void *b)
{
	return memcmp(a, b, 2 * sizeof(uint64_t));
}

static void
drop_repeats(BlfDigestList *list)
{
	size_t kept = 1;

	qsort(list->pairs, list->length, sizeof(*list->pairs), compare_pairs);
	for (size_t i = 1; i < list->length; i++)
	{
		if (compare_pairs(list->pairs[i], list->pairs[kept - 1]) != 0)
			memmove(list->pairs[kept++], list->pairs[i], sizeof(*list->pairs));
	}
	list->length = kept;
	blf_poll();
}

static void
gather_pair(BlfBuilder *builder, const uint64_t *pair)
{
	BlfDigestList *list = &builder->digests;

	if (list->room == 0)
	{
		list->room = 4;
		list->pairs = blf_alloc(builder->filter.arena, list->room * sizeof(*list->pairs));
	}
	else if (list->length == list->room)
	{
		drop_repeats(list);
		list->room = blf_max(list->room, 3 * list->length);
		list->pairs = blf_realloc(list->pairs, list->room * sizeof(*list->pairs));
	}
	memcpy(list->pairs[list->length++], pair, sizeof(*list->pairs));
}

static void
queue_bits(BlfBuilder *builder, const BlfFormat *format, const BlfDigest *digest)
{
	BlfLayer *layer;

	if (!builder->queue)
	{
		blf_make_dense(&builder->filter);
		start_queue(builder);
	}
	layer = builder->filter.layers;
	for (uint32_t i = 0; i < layer->geometry.hashes; i++)
	{
		uint64_t position = format->position(layer, digest, i);
		uint64_t oldest;

		__builtin_prefetch(layer->cells + position / 8);
		if (push(builder->queue, position, &oldest))
			blf_set_bit(layer, oldest);
	}
}

void
blf_builder_add_digest(BlfBuilder *builder, const BlfDigest *digest)
{
	const BlfFormat *format = blf_format(builder->filter.shape.format);

	if (builder->mode == BLF_BUILD_GATHERED)
		gather_pair(builder, digest->words);
	else if (format->admit_key)
		blf_foreign_add(&builder->filter, digest);
	else
		queue_bits(builder, format, digest);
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

static void
drain_queue(BlfBuilder *builder)
{
	BlfQueue *queue = builder->queue;
	size_t waiting = blf_min(queue->pushed, BLF_PREFETCH_DISTANCE);

	if (blf_is_foreign(&builder->filter))
	{
		for (size_t i = 0; i < waiting; i++)
			blf_set_bit(builder->filter.layers, queue->hashes[i]);
	}
	else
		blf_add_many(&builder->filter, queue->hashes, waiting);
	queue->pushed = 0;
}

void
blf_builder_settle(BlfBuilder *builder)
{
	if (builder->queue)
		drain_queue(builder);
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
	for (size_t i = 0; i < from->digests.length; i++)
		gather_pair(into, from->digests.pairs[i]);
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

	if (builder->gathered)
		blf_add_gathered(result, builder->gathered);

	/* A chain depends on the order of adds, which must not be that of the workers. */
	if (builder->digests.length > 0)
		drop_repeats(&builder->digests);
	for (size_t i = 0; i < builder->digests.length; i++)
	{
		const uint64_t *pair = builder->digests.pairs[i];

		blf_foreign_add(result, &(BlfDigest){{pair[0], pair[1]}});
		blf_poll_sometimes(i);
	}
	return result;
}
