/*
 * change.c
 *	  Changes to a named filter that is open for writing.
 *
 * A change reads a row, alters a copy and writes it back, and starts that row
 * again if another writer came between.  Every call writes its rows in order of
 * id, each at most once, so two calls can't deadlock.  An add or a
 * removal doesn't see its own writes.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "named/layers.h"
#include "named/named.h"
#include "named/rows.h"

/*
 * By run, and within a run in no relation to the blocks, so that a run which
 * closes partway has filled them evenly.  The first of equal keys is the new one.
 */
static inline int
compare_changes(const BlfChange *a, const BlfChange *b)
{
	if (a->run != b->run)
		return a->run < b->run ? -1 : 1;
	if (a->hash != b->hash)
		return a->hash * BLF_MULTIPLIER < b->hash * BLF_MULTIPLIER ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

#define ST_SORT sort_changes
#define ST_ELEMENT_TYPE BlfChange
#define ST_COMPARE(a, b) compare_changes(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* One call's work, in one layer at a time. */
typedef struct Pass
{
	BlfNamed *named;
	BlfAction action;
	BlfChange *changes;
	bool *answers;
	BlfSighting *holders; /* by position, for a removal of keys that expire */

	BlfNamedLayer layer;
	BlfGrowth growth;
	bool must_write; /* the row, even if it is unchanged */
} Pass;

/* Alters named->row for one change.  Returns false to send the change on to the next layer. */
typedef bool (*Apply)(Pass *pass, const BlfChange *change);

static uint8 *
block_in(const Pass *pass, int slot, uint64 hash)
{
	return blf_named_cells(pass->named, &pass->named->row, slot) +
		   blf_offset_in_run(&pass->layer.runs, hash);
}

static bool
block_has(const Pass *pass, const uint8 *block, uint64 hash)
{
	return blf_block_count(&pass->layer.runs.geometry, block, hash) > 0;
}

/* A key goes to the first layer where it tests true or finds its run open. */
static bool
belongs_here(Pass *pass, const uint8 *block, uint64 hash)
{
	return !blf_named_grows(pass->named) || block_has(pass, block, hash) ||
		   !blf_close_if_full(pass->named, &pass->layer, &pass->growth, hash);
}

static bool
add_lasting(Pass *pass, const BlfChange *change)
{
	uint8 *block = block_in(pass, 0, change->hash);

	if (!belongs_here(pass, block, change->hash))
		return false;
	pass->answers[change->position] =
		(pass->action == BLF_ADD || !block_has(pass, block, change->hash)) &&
		blf_block_add(&pass->layer.runs.geometry, block, change->hash, change->times) > 0;
	return true;
}

/* Adds in two periods use two slices, so one that calls a key new must write its first row. */
static bool
add_expiring(Pass *pass, const BlfChange *change)
{
	BlfNamed *named = pass->named;
	uint8 *block = block_in(pass, pass->layer.slot, change->hash);

	if (pass->layer.number == 0)
	{
		bool is_repeat = change > pass->changes && change[-1].hash == change->hash;
		bool is_new = !is_repeat &&
					  blf_named_search(named, &pass->layer, &named->row, change->hash).count == 0;

		pass->answers[change->position] = is_new;
		pass->must_write |= is_new;
		if (pass->action == BLF_ADD_NEW && !is_new)
			return true;
	}
	if (!belongs_here(pass, block, change->hash))
		return false;
	blf_block_add(&pass->layer.runs.geometry, block, change->hash, change->times);
	return true;
}

static bool
remove_from(Pass *pass, int slot, uint64 hash)
{
	uint8 *block = block_in(pass, slot, hash);

	if (!block_has(pass, block, hash))
		return false;
	blf_block_remove(&pass->layer.runs.geometry, block, hash);
	return true;
}

/* No key turns true in a closed run, so the first layer that has it is the one that took it. */
static bool
remove_lasting(Pass *pass, const BlfChange *change)
{
	pass->answers[change->position] = remove_from(pass, 0, change->hash);
	return pass->answers[change->position] || !pass->named->row.closed;
}

static bool
remove_expiring(Pass *pass, const BlfChange *change)
{
	const BlfSighting *holder = &pass->holders[change->position];

	if (pass->layer.number < holder->layer)
		return false;

	/* If the slot was renewed while we waited, what tests true there is another key. */
	pass->answers[change->position] =
		blf_slice_period(blf_named_slice(&pass->named->row, holder->slot)) == holder->stamp &&
		remove_from(pass, holder->slot, change->hash);
	return true;
}

/* Applies changes that all fall in one run, and says which need not go on to the next layer. */
static void
change_run(Pass *pass, Apply apply, const BlfChange *changes, size_t count, bool *done)
{
	BlfNamed *named = pass->named;
	BlfRow *row = &named->row;
	uint8 before[sizeof(row->data)];

	for (;;)
	{
		bool was_closed;

		blf_named_read_run(named, &pass->layer, changes->run, row);
		if (apply == add_expiring)
			blf_renew_slice(blf_named_slice(row, pass->layer.slot), row->size / BLF_SLICES,
							named->period);
		was_closed = row->closed;
		memcpy(before, row->data, row->size);
		pass->must_write = false;
		for (size_t i = 0; i < count; i++)
		{
			done[i] = apply(pass, &changes[i]);
			blf_poll_sometimes(i);
		}

		pass->must_write |= row->closed != was_closed || memcmp(before, row->data, row->size) != 0;
		if (!pass->must_write || blf_named_write_run(named, row))
			return;

		/* The writer that came between may have filled the layer. */
		pass->growth.fullness = BLF_NOT_MEASURED;
	}
}

/* Keeps the changes that are for a later layer, and returns how many they are. */
static size_t
change_layer(Pass *pass, Apply apply, size_t count, bool *done)
{
	BlfChange *changes = pass->changes;
	size_t left = 0;

	for (size_t i = 0; i < count; i++)
		changes[i].run = blf_run_of(&pass->layer.runs, changes[i].hash);
	sort_changes(changes, count);

	for (size_t start = 0, end = 1; start < count; start = end++)
	{
		while (end < count && changes[end].run == changes[start].run)
			end++;
		change_run(pass, apply, changes + start, end - start, done + start);
	}
	for (size_t i = 0; i < count; i++)
	{
		if (!done[i])
			changes[left++] = changes[i];
	}
	return left;
}

/* Answers for the keys that a side layer has.  Keeps the others, and returns how many they are. */
static size_t
drop_keys_in_sides(Pass *pass, size_t count)
{
	size_t left = 0;

	for (size_t i = 0; i < count; i++)
	{
		if (blf_named_sides_contain(pass->named, pass->changes[i].hash))
			pass->answers[pass->changes[i].position] = false;
		else
			pass->changes[left++] = pass->changes[i];
	}
	return left;
}

/*
 * A key that tests true in just one slice is held there.  Of several, any may be
 * a false positive, and removing from that would erase another key.  Keeps the
 * keys that can be removed, and returns how many they are.
 */
static size_t
find_holders(Pass *pass, size_t count)
{
	BlfNamed *named = pass->named;
	BlfNamedLayer first = blf_named_layer(named, 0);
	size_t left = 0;

	pass->holders = blf_alloc(blf_current_arena(), count * sizeof(BlfSighting));
	for (size_t i = 0; i < count; i++)
	{
		BlfChange change = pass->changes[i];

		Assert(change.position < count);
		blf_named_read_run(named, &first, blf_run_of(&first.runs, change.hash), &named->row);
		pass->holders[change.position] = blf_named_search(named, &first, &named->row, change.hash);
		pass->answers[change.position] = false;
		if (pass->holders[change.position].places == 1)
			pass->changes[left++] = change;
	}
	return left;
}

void
blf_named_change(BlfNamed *named, BlfAction action, BlfChange *changes, size_t count, bool *answers)
{
	Pass pass = {named, action, changes, answers};
	bool *done = palloc(count * sizeof(bool));
	Apply apply;

	named->is_batch = count >= BLF_MIN_BATCH;
	if (action == BLF_REMOVE)
		apply = blf_named_expires(named) ? remove_expiring : remove_lasting;
	else
		apply = blf_named_expires(named) ? add_expiring : add_lasting;
	count =
		apply == remove_expiring ? find_holders(&pass, count) : drop_keys_in_sides(&pass, count);

	for (uint32 number = 0; count > 0; number++)
	{
		pass.layer = blf_named_layer(named, number);
		if (blf_named_grows(named))
			pass.growth = blf_start_growth(named, &pass.layer, count);
		count = change_layer(&pass, apply, count, done);
	}
	pfree(done);
}

void
blf_named_clear(BlfNamed *named)
{
	if (blf_named_is_unused(named))
		return;

	/* A new version of the header is what tells writers with old snapshots. */
	blf_named_reset_header(named);

	blf_rows_start_scan(&named->store, BLF_HEADER_ROW + 1, PG_INT64_MAX);
	while (blf_rows_next(&named->store, &named->row))
	{
		if (!blf_rows_delete(&named->store, &named->row, true))
			blf_rows_report_conflict(&named->store);
	}
}
