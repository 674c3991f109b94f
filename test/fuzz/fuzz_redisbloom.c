/*
 * fuzz_redisbloom.c
 *	  RedisBloom's dumps.
 *
 * The input is a run of chunks: an 8-byte iterator, a 2-byte size, and the data.
 */
#include "support/fuzz.h"

#define PREFIX_BYTES 10

static Export
split(Bytes input)
{
	Export dump = {.format = BLF_FORMAT_REDISBLOOM,
				   .chunks = blf_alloc(arena, input.size / PREFIX_BYTES * sizeof(BlfChunk))};

	for (size_t at = 0; at + PREFIX_BYTES <= input.size;)
	{
		Bytes rest = {input.data + at + PREFIX_BYTES, input.size - at - PREFIX_BYTES};
		Bytes data = prefix_of(rest, blf_min(blf_load16(input.data + at + 8), rest.size));

		dump.chunks[dump.count++] =
			(BlfChunk){(int64_t) blf_load64(input.data + at), data.data, data.size};
		at += PREFIX_BYTES + data.size;
	}
	return dump;
}

/* The chunks' data in a row, each after its prefix if that is wanted. */
static Bytes
join(const Export *dump, bool prefixed)
{
	Bytes all = {blf_alloc(arena, 0), 0};

	for (const BlfChunk *chunk = dump->chunks; chunk < dump->chunks + dump->count; chunk++)
	{
		all.data = blf_realloc(all.data, all.size + PREFIX_BYTES + chunk->size);
		if (prefixed)
		{
			blf_store64(all.data + all.size, chunk->iterator);
			blf_store16(all.data + all.size + 8, chunk->size);
			all.size += PREFIX_BYTES;
		}
		memcpy(all.data + all.size, chunk->data, chunk->size);
		all.size += chunk->size;
	}
	return all;
}

void
fuzz(Bytes input)
{
	Export given = split(input);
	int outcome = try_import(&given);
	Export again;
	Bytes before;
	Bytes after;

	CHECK(outcome == SUCCEEDED || outcome == BLF_BAD_IMPORT || outcome == BLF_TOO_LARGE);
	if (outcome != SUCCEEDED)
		return;

	/* The import sorted the chunks, and an export may cut them elsewhere. */
	again = export_of(reread(&given.imported));
	before = join(&given, false);
	after = join(&again, false);
	CHECK(after.size == before.size && memcmp(after.data, before.data, after.size) == 0);
	exercise(&given.imported);
}

void
write_seeds(void)
{
	for (uint32_t expansion = 0; expansion <= 2; expansion++)
	{
		BlfShape shape = growing(expansion > 0 ? 6 : 40, 0.01, expansion);
		Export dump = export_of(foreign_filter(BLF_FORMAT_REDISBLOOM, shape, 20));

		write_seed(join(&dump, true));
	}
}
