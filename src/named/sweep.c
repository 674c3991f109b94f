/*
 * sweep.c
 *	  Gives back the rows that a burst of keys took, once those keys have expired.
 *
 * Adds renew the first layer's rows by themselves, but may never come to a later
 * layer again.  So each add also deletes some expired rows, from the last layer
 * backwards.  It never waits for one, and so brings no deadlock.
 */
#include "postgres.h"

#include "named/layers.h"
#include "named/named.h"

/* Single adds sweep once in so many times, and then do the work of as many. */
#define SWEEP_INTERVAL 16

/* A key makes at most one row, so sweeping keeps up. */
#define ROWS_PER_KEY 4

static bool
has_expired(const BlfNamed *named, BlfRow *row)
{
	BlfNamedLayer layer = blf_named_layer(named, (uint32) (row->id >> BLF_LAYER_SHIFT));

	blf_named_accept_run(named, &layer, row);
	for (int slot = 0; slot < BLF_SLICES; slot++)
	{
		if (blf_named_cells(named, row, slot))
			return false;
	}
	return true;
}

void
blf_named_sweep(BlfNamed *named, size_t count, uint64 hash)
{
	BlfRow *row = &named->row;
	size_t budget = ROWS_PER_KEY * Max(count, SWEEP_INTERVAL);

	if (!blf_named_expires(named) || !blf_named_grows(named) || hash % SWEEP_INTERVAL >= count)
		return;

	/* A layer that is in use has the ones before it in use too. */
	blf_rows_start_scan(&named->store, INT64CONST(1) << BLF_LAYER_SHIFT, PG_INT64_MAX);
	for (; budget > 0 && blf_rows_previous(&named->store, row) && has_expired(named, row); budget--)
		(void) blf_rows_delete(&named->store, row, false);
}
