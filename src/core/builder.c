/*
 * builder.c
 *	  Builds a filter from a stream of hashes, for aggregates.
 *
 * A large table doesn't fit the CPU's caches.  So keys wait in a queue, and
 * reach the table in batches, whose cache misses overlap.
 */
#include <stdlib.h>

#include "core/builder.h"
#include "core/algebra.h"
#include "core/sizing.h"

/* The queue takes an eighth of the table's size, up to this many entries. */
#define MAX_QUEUE_ROOM 256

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
	BlfFilter *filter = &builder->filter;
	uint64_t table_bytes = blf_layer_bytes(filter, &filter->layers[filter->nlayers - 1]);
	size_t room = blf_min(1 + table_bytes / 8 / sizeof(uint64_t), MAX_QUEUE_ROOM);
	BlfQueue *queue = blf_alloc(filter->arena, sizeof(BlfQueue) + room * sizeof(uint64_t));

	*queue =
		(BlfQueue){.bins = blf_is_foreign(filter) ? NULL : blf_bins_create(filter), .room = room};
	builder->queue = queue;
}

void
blf_builder_apply_queue(BlfBuilder *builder)
{
	BlfFilter *filter = &builder->filter;
	BlfQueue *queue = builder->queue;
	size_t length = queue->length;

	queue->length = 0;
	if (queue->bins)
		blf_bins_add(queue->bins, filter, queue->entries, length);
	else if (!blf_is_foreign(filter))
		blf_add_many(filter, queue->entries, length);
	else
	{
		for (size_t i = 0; i < length; i++)
			blf_set_bit(filter->layers, queue->entries[i]);
	}
}

static void
finish_queue(BlfBuilder *builder)
{
	blf_builder_apply_queue(builder);
	if (builder->queue->bins)
		blf_bins_finish(builder->queue->bins, &builder->filter);
	blf_free(builder->queue);
	builder->queue = NULL;
}

void
blf_builder_add_directly(BlfBuilder *builder, uint64_t hash)
{
	if (builder->gathered)
		blf_tally_add(&builder->gathered->tally, hash);
	if (builder->mode == BLF_BUILD_DIRECT || builder->mode == BLF_BUILD_REVERSIBLE)
		blf_add(&builder->filter, hash);

	if (builder->mode == BLF_BUILD_DIRECT && builder->filter.dense)
		start_queue(builder);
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

		__builtin_prefetch(layer->cells + position / 8);
		blf_builder_enqueue(builder, position);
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

void
blf_builder_settle(BlfBuilder *builder)
{
	if (builder->queue)
		finish_queue(builder);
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
