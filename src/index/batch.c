/*
 * batch.c
 *	  Taking many hashes through a generation's layers.
 *
 * A writer locks one page at a time, and only while it changes that page.
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"

#include "core/tally.h"
#include "index/page.h"

static int
differ(const void *a, const void *b)
{
	return *(const uint64 *) a != *(const uint64 *) b;
}

size_t
blf_sort_distinct(uint64 *hashes, size_t count)
{
	uint64 *scratch = MemoryContextAllocHuge(CurrentMemoryContext, count * sizeof(uint64));

	blf_sort(hashes, scratch, count);
	pfree(scratch);
	return qunique(hashes, count, sizeof(uint64), differ);
}

/* README.md says why giving up on a retired generation loses nothing. */
void
blf_write_batch(BlfBatch batch, BlfReachLayer reach_layer, BlfChangePage change_page, void *writer)
{
	for (int number = 0; batch.count > 0; number++)
	{
		int nlayers = reach_layer(writer, number, &batch);

		if (nlayers == BLF_RETIRED)
			return;
		Assert(nlayers > 0 && nlayers >= number);
		batch.may_overfill |= nlayers == number;
		for (size_t start = 0; start < batch.count;)
		{
			int taken;

			CHECK_FOR_INTERRUPTS();
			taken = change_page(writer, Min(number, nlayers - 1), &batch, start);
			if (taken == BLF_RETIRED)
				return;
			start += taken;
		}
		batch = (BlfBatch){batch.overflow, batch.overflowed, batch.hashes};
	}
}
