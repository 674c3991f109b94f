/*
 * fuzz_portable.c
 *	  The validators of a filter and of a named filter's model.
 *
 * The input gets a correct checksum, which the search could never find.
 */
#include "core/codec.h"
#include "support/fuzz.h"

static void
check_bytes(const BlfFilter *filter, Bytes portable)
{
	Bytes again = portable_form(filter);

	CHECK(again.size == portable.size && memcmp(again.data, portable.data, again.size) == 0);
}

/* Its table may be far too large to make, so use one block at a time, as a named filter does. */
static void
exercise_model(const BlfFilter *model)
{
	const BlfGeometry *geometry = &model->layers->geometry;
	size_t bytes = blf_block_bytes(geometry);
	uint8_t *block = memset(blf_alloc(arena, bytes), 0, bytes);

	for (uint64_t key = 0; key < 8; key++)
	{
		uint64_t hash = key_hash(SEQUENTIAL, key, model->shape.seed);

		CHECK(blf_block_offset(geometry, hash) + bytes <= blf_layer_bytes(model, model->layers));
		blf_block_add(geometry, block, hash, 1);
		CHECK(blf_block_count(geometry, block, hash) > 0);
	}
}

void
fuzz(Bytes input)
{
	Bytes portable = with_checksum(input);
	BlfFilter filter;

	if (blf_validate_model(&filter, portable.data, portable.size, arena) == NULL)
	{
		check_bytes(&filter, portable);
		exercise_model(&filter);
	}
	if (blf_validate(&filter, portable.data, portable.size, arena) == NULL)
	{
		check_bytes(&filter, portable);
		exercise(&filter);
	}
}

void
write_seeds(void)
{
	write_stored_seeds();
}
