/*
 * batch.c
 *	  Taking many hashes through a generation's layers.
 *
 * A writer locks one page at a time, and only while it changes that page.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "index/page.h"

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
