/*
 * bounded.c
 *	  Builds a Bloom filter from any number of keys, within a limit on memory.
 */
#include "core/bounded.h"
#include "core/kinds.h"

/* At 16 bits each, about one absent key in a thousand passes. */
#define KEYS_PER_BLOCK 32

/* The list may take this part of the limit. */
#define LIST_SHARE 8
#define FIRST_ROOM 16

/* Keys that were expected to fit the list, and don't, are taken to be so many times more. */
#define MIN_GUESS 8

static void
create_empty(BlfFilter *filter, BlfArena *arena)
{
	BlfShape shape = blf_default_shape(BLF_PLAIN);

	blf_create(filter, &shape, arena);
}

void
blf_bounded_init(BlfBounded *build, size_t max_bytes, uint64_t expected_keys, BlfArena *arena)
{
	size_t list_bytes = max_bytes / LIST_SHARE;
	uint64_t max_keys = (max_bytes - list_bytes) / BLF_CACHE_LINE * KEYS_PER_BLOCK;
	uint64_t guess = blf_min(expected_keys, max_keys);

	assert(max_bytes >= BLF_MIN_BOUND && max_bytes <= BLF_MAX_VALUE_BYTES);
	*build = (BlfBounded){.max_room = list_bytes / sizeof(uint64_t)};
	build->guessed_blocks = blf_max(guess, MIN_GUESS * build->max_room) / KEYS_PER_BLOCK;
	create_empty(&build->filter, arena);
}

/* If there is no table yet, it gets so many blocks. */
static void
move_list_to_table(BlfBounded *build, uint64_t blocks)
{
	if (!blf_is_dense(&build->filter))
	{
		blf_set_first_layer(&build->filter,
							&(BlfLayer){.geometry = blf_default_geometry(blocks, 1)});
		blf_allocate_first_table(&build->filter);
	}
	blf_add_many(&build->filter, build->hashes, build->count);
	build->count = 0;
}

void
blf_bounded_make_room(BlfBounded *build)
{
	size_t room = blf_min(blf_max(2 * build->room, FIRST_ROOM), build->max_room);

	if (room == build->room)
		move_list_to_table(build, build->guessed_blocks);
	else if (build->hashes)
		build->hashes = blf_realloc(build->hashes, room * sizeof(uint64_t));
	else
		build->hashes = blf_alloc(build->filter.arena, room * sizeof(uint64_t));
	build->room = room;
}

static size_t
table_bytes(const BlfBounded *build)
{
	return blf_is_dense(&build->filter) ? blf_layer_bytes(&build->filter, build->filter.layers) : 0;
}

size_t
blf_bounded_bytes(const BlfBounded *build)
{
	return build->room * sizeof(uint64_t) + table_bytes(build);
}

BlfBoundedKeys
blf_bounded_keys(BlfBounded *build)
{
	if (!blf_is_dense(&build->filter))
		return (BlfBoundedKeys){build->hashes, build->count * sizeof(uint64_t), false};
	move_list_to_table(build, build->guessed_blocks);
	return (BlfBoundedKeys){build->filter.layers->cells, table_bytes(build), true};
}

void
blf_bounded_merge(BlfBounded *build, BlfBoundedKeys keys)
{
	if (keys.is_table)
	{
		BlfLayer theirs = {.geometry = blf_default_geometry(keys.bytes / BLF_CACHE_LINE, 1),
						   .cells = keys.data};

		move_list_to_table(build, build->guessed_blocks);
		blf_overlay(&build->filter, build->filter.layers, &theirs);
		return;
	}
	for (size_t i = 0; i < keys.bytes / sizeof(uint64_t); i++)
		blf_bounded_add(build, ((const uint64_t *) keys.data)[i]);
}

static void
free_list(BlfBounded *build)
{
	if (build->hashes)
		blf_free(build->hashes);
	build->hashes = NULL;
	build->count = build->room = 0;
}

void
blf_bounded_clear(BlfBounded *build)
{
	BlfArena *arena = build->filter.arena;

	free_list(build);
	blf_destroy(&build->filter);
	create_empty(&build->filter, arena);
}

const BlfFilter *
blf_bounded_finish(BlfBounded *build)
{
	move_list_to_table(build, build->count / KEYS_PER_BLOCK + 1);
	free_list(build);
	return &build->filter;
}
