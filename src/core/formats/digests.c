/*
 * digests.c
 *	  Holds back the keys of a foreign filter that is being built.
 */
#include <stdlib.h>

#include "core/formats/foreign.h"

#define FIRST_LIST_ROOM 4

struct BlfBitQueue
{
	size_t room;
	size_t length;
	uint64_t positions[];
};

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

/* An empty list, or queue, is NULL.  The calls that add to one return its new address. */
static BlfDigestList *
append_digest(BlfDigestList *list, const uint64_t *pair, BlfArena *arena)
{
	if (!list)
	{
		list = blf_alloc(arena, sizeof(BlfDigestList) + FIRST_LIST_ROOM * sizeof(*list->pairs));
		*list = (BlfDigestList){.room = FIRST_LIST_ROOM};
	}
	else if (list->length == list->room)
	{
		drop_repeats(list);
		list->room = blf_max(list->room, 3 * list->length);
		list = blf_realloc(list, sizeof(BlfDigestList) + list->room * sizeof(*list->pairs));
	}
	memcpy(list->pairs[list->length++], pair, sizeof(*list->pairs));
	return list;
}

void
blf_digests_merge(BlfDigestList **into, const BlfDigestList *from, BlfArena *arena)
{
	for (size_t i = 0; i < from->length; i++)
		*into = append_digest(*into, from->pairs[i], arena);
}

void
blf_digests_add_to(BlfDigestList *list, BlfFilter *filter)
{
	/* This sorts them too.  A chain depends on the order of adds, but must not on the workers'. */
	drop_repeats(list);
	for (size_t i = 0; i < list->length; i++)
	{
		blf_foreign_add(filter, &(BlfDigest){{list->pairs[i][0], list->pairs[i][1]}});
		blf_poll_sometimes(i);
	}
}

static void
set_bits(BlfBitQueue *queue, BlfLayer *layer)
{
	size_t length = queue->length;

	queue->length = 0;
	for (size_t i = 0; i < length; i++)
		blf_set_bit(layer, queue->positions[i]);
}

static BlfBitQueue *
enqueue_bits(BlfBitQueue *queue, BlfFilter *filter, const BlfDigest *digest)
{
	const BlfFormat *format = blf_format(filter->shape.format);
	BlfLayer *layer;

	assert(!format->counts_keys);
	if (!queue)
	{
		blf_make_dense(filter);
		queue = blf_alloc(filter->arena,
						  sizeof(BlfBitQueue) + blf_queue_room(filter) * sizeof(uint64_t));
		*queue = (BlfBitQueue){.room = blf_queue_room(filter)};
	}
	layer = filter->layers;
	for (uint32_t i = 0; i < layer->geometry.hashes; i++)
	{
		uint64_t position = format->position(layer, digest, i);

		__builtin_prefetch(layer->cells + position / 8);
		queue->positions[queue->length++] = position;
		if (queue->length == queue->room)
			set_bits(queue, layer);
	}
	return queue;
}

void
blf_bits_finish(BlfBitQueue *queue, BlfFilter *filter)
{
	set_bits(queue, filter->layers);
	blf_free(queue);
}

void
blf_builder_add_digest(BlfBuilder *builder, const BlfDigest *digest)
{
	BlfFilter *filter = &builder->filter;

	if (builder->mode == BLF_BUILD_GATHERED)
		builder->digests = append_digest(builder->digests, digest->words, filter->arena);
	else if (blf_format(filter->shape.format)->counts_keys)
		blf_foreign_add(filter, digest);
	else
		builder->bits = enqueue_bits(builder->bits, filter, digest);
}
