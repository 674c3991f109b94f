/*
 * fuzz_import.c
 *	  The formats that are one run of bytes: Guava's, Go's and Parquet's.
 */
#include "support/fuzz.h"

static const BlfFormatId formats[] = {BLF_FORMAT_GUAVA, BLF_FORMAT_GO, BLF_FORMAT_PARQUET};

void
fuzz(Bytes input)
{
	for (size_t i = 0; i < lengthof(formats); i++)
	{
		BlfChunk chunk = {0, input.data, input.size};
		Export given = {.format = formats[i], .chunks = &chunk, .count = 1};
		const BlfFormat *format = blf_format(formats[i]);
		int outcome = try_import(&given);

		CHECK(outcome == SUCCEEDED || outcome == BLF_BAD_IMPORT);
		if (outcome != SUCCEEDED)
			continue;
		chunk = export_of(reread(&given.imported)).chunks[0];
		CHECK_EQUAL(chunk.size, format->import_size
									? format->import_size(
										  input.data, blf_min(input.size, BLF_IMPORT_HEAD_BYTES))
									: input.size);
		CHECK(chunk.size <= input.size && memcmp(chunk.data, input.data, chunk.size) == 0);
		exercise(&given.imported);
	}
}

void
write_seeds(void)
{
	for (size_t i = 0; i < lengthof(formats); i++)
	{
		for (uint64_t keys = 1; keys <= 100; keys *= 10)
		{
			BlfChunk *chunk = export_of(foreign_filter(formats[i], plain(keys, 0.01), keys)).chunks;

			write_seed((Bytes){(uint8_t *) chunk->data, chunk->size});
		}
	}
}
