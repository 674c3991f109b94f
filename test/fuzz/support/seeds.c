/*
 * seeds.c
 *	  Writes the inputs that a search starts from.
 */
#include <stdio.h>
#include <stdlib.h>

#include "../../unit/support/samples.h"
#include "fuzz.h"

void
write_seed(Bytes seed)
{
	static int written;
	char path[1024];
	FILE *file;

	snprintf(path, sizeof(path), "%s/seed-%02d", getenv("SEEDS"), ++written);
	file = fopen(path, "wb");
	CHECK_THAT(file, "could not create %s", path);
	CHECK_EQUAL(fwrite(seed.data, 1, seed.size, file), seed.size);
	CHECK(fclose(file) == 0);
}

void
write_stored_seeds(void)
{
	for (int i = 0; i < SAMPLES; i++)
		write_seed(stored_form(sample(i)));
	for (BlfKind kind = BLF_PLAIN; kind <= BLF_CUCKOO; kind++)
		write_seed(stored_form(empty_filter(shape_of_kind(kind, 20, 0.01))));
	for (int keys = 0; keys <= 20; keys += 20)
	{
		write_seed(stored_form(foreign_filter(BLF_FORMAT_GUAVA, plain(20, 0.01), keys)));
		write_seed(stored_form(foreign_filter(BLF_FORMAT_GO, plain(20, 0.01), keys)));
		write_seed(stored_form(foreign_filter(BLF_FORMAT_PARQUET, plain(20, 0.01), keys)));
		write_seed(stored_form(foreign_filter(BLF_FORMAT_REDISBLOOM, growing(4, 0.01, 2), keys)));
	}
}
