/*
 * cells_write.c
 *	  Writes changes into the bits or counters of a named filter.
 *
 * A change reads a row, alters a copy and writes it back, and starts that row
 * again if another writer came between.  Adds and removals go in one pass, which
 * writes its rows in order of id, each at most once, and doesn't see its own writes.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "named/layers.h"

/* The work in one layer. */
typedef struct Pass
{
	BlfNamed *named;
	BlfNamedLayer layer; /* with the slot of the change in hand */
	BlfGrowth growth[BLF_SLICES];
} Pass;

static uint8 *
block_for(const Pass *pass, uint64 hash)
{
	uint8 *cells = blf_named_cells(pass->named, &pass->named->row, pass->layer.slot);

	return cells ? cells + blf_offset_in_run(&pass->layer.runs, hash) : NULL;
}

static bool
block_has(const Pass *pass, const uint8 *block, uint64 hash)
{
	return blf_block_count(&pass->layer.runs.geometry, block, hash) > 0;
}

/* A key goes to the first layer where it tests true or finds its run open. */
static bool
add_here(Pass *pass, const BlfChange *change)
{
	BlfNamed *named = pass->named;
	uint8 *block;

	if (blf_named_expires(named))
		blf_renew_slice(blf_named_slice(&named->row, pass->layer.slot),
						named->row.size / BLF_SLICES, change->period);
	block = block_for(pass, change->hash);
	if (blf_named_grows(named) && !block_has(pass, block, change->hash) &&
		blf_close_if_full(named, &pass->layer, &pass->growth[pass->layer.slot], change->hash))
		return false;
	blf_block_add(&pass->layer.runs.geometry, block, change->hash, (uint32) change->amount);
	return true;
}

/* No key turns true in a closed run, so the first layer that has it is the one that took it. */
static bool
remove_here(Pass *pass, const BlfChange *change)
{
	BlfNamed *named = pass->named;
	uint8 *block = block_for(pass, change->hash);

	if (!block)
		return true;

	/* If the slot has been renewed since the call, what tests true there is another key. */
	if (!block_has(pass, block, change->hash) ||
		(blf_named_expires(named) &&
		 blf_slice_period(blf_named_slice(&named->row, pass->layer.slot)) != change->period))
		return !blf_named_is_closed(named, &named->row, pass->layer.slot);

	for (int64 left = Min(-change->amount, PG_UINT16_MAX);
		 left > 0 && block_has(pass, block, change->hash); left--)
		blf_block_remove(&pass->layer.runs.geometry, block, change->hash);
	return true;
}

/* Applies changes that all fall in one run, and says which need not go on to the next layer. */
static void
change_run(Pass *pass, const BlfChange *changes, size_t count, bool *done)
{
	BlfNamed *named = pass->named;
	BlfRow *row = &named->row;
	uint8 before[sizeof(row->data)];

	for (;;)
	{
		bool was_closed;

		blf_named_read_run(named, &pass->layer, changes->place, row);
		was_closed = row->closed;
		memcpy(before, row->data, row->size);
		for (size_t i = 0; i < count; i++)
		{
			pass->layer.slot = (int) (changes[i].period % blf_named_slots(named));
			done[i] = (changes[i].amount > 0 ? add_here : remove_here)(pass, &changes[i]);
			blf_poll_sometimes(i);
		}
		if ((row->closed == was_closed && memcmp(before, row->data, row->size) == 0) ||
			blf_named_write_run(named, row))
			return;

		/* The writer that came between may have filled the layer. */
		for (int slot = 0; slot < BLF_SLICES; slot++)
			pass->growth[slot].fullness = BLF_NOT_MEASURED;
	}
}

static void
start_growth(Pass *pass, const BlfChange *changes, size_t count)
{
	int slots = blf_named_slots(pass->named);
	size_t adds[BLF_SLICES] = {0};

	for (size_t i = 0; i < count; i++)
		adds[changes[i].period % slots] += changes[i].amount > 0;
	for (int slot = 0; slot < slots; slot++)
	{
		if (adds[slot] > 0)
			pass->growth[slot] = blf_start_growth(pass->named, &pass->layer, adds[slot]);
	}
}

/* Keeps the changes that are for a later layer, and returns how many they are. */
static size_t
change_layer(BlfNamed *named, uint32 number, BlfChange *changes, size_t count, bool *done)
{
	Pass pass = {named, blf_named_layer(named, number)};
	size_t left = 0;

	if (blf_named_grows(named))
		start_growth(&pass, changes, count);
	for (size_t i = 0; i < count; i++)
		changes[i].place = blf_run_of(&pass.layer.runs, changes[i].hash);
	blf_sort_changes(changes, count);

	for (size_t start = 0, end = 1; start < count; start = end++)
	{
		while (end < count && changes[end].place == changes[start].place)
			end++;
		if (end + BLF_KEYS_AHEAD < count)
		{
			int64 id = pass.layer.first_row + (int64) changes[end + BLF_KEYS_AHEAD].place;

			blf_expect_remembered(&named->store, id, id);
		}
		change_run(&pass, changes + start, end - start, done + start);
	}
	for (size_t i = 0; i < count; i++)
	{
		if (!done[i])
			changes[left++] = changes[i];
	}
	return left;
}

void
blf_write_to_cells(BlfNamed *named, BlfChange *changes, size_t count)
{
	bool *done = blf_alloc(blf_current_arena(), count * sizeof(bool));

	for (uint32 number = 0; count > 0; number++)
		count = change_layer(named, number, changes, count, done);
	blf_free(done);
}

void
blf_commit_to_cells(BlfNamed *named, BlfChange *changes, size_t count)
{
	size_t adds = 0;

	for (size_t i = 0; i < count; i++)
		adds += changes[i].amount > 0;
	blf_write_to_cells(named, changes, count);
	if (adds > 0)
	{
		blf_named_check_fill_after_add(named, adds, changes->hash);
		blf_named_sweep(named, adds, changes->hash);
	}
}
