/*
 * lookup.c
 *	  A named filter as its reader sees it: the rows, in either layout, and what is pending.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/fmgrprotos.h"
#include "utils/rel.h"

#include "core/estimate.h"
#include "core/kinds.h"
#include "datum/datum.h"
#include "named/layers.h"

/* Enough to know a filter's keys within 0.2%. */
#define CENSUS_ROWS 16384

static void
look_up_in_rows(BlfNamed *named, uint64 hash, BlfHolding *holding)
{
	blf_start_holding(holding);
	if (named->is_blank)
		return;
	if (named->layout == BLF_HASH_LIST)
		blf_look_up_in_list(named, hash, holding);
	else
		blf_look_up_in_cells(named, hash, holding);
}

int64
blf_named_look_up(BlfNamed *named, uint64 hash, BlfHolding *holding)
{
	CHECK_FOR_INTERRUPTS();
	look_up_in_rows(named, hash, holding);
	if (named->pending)
		blf_count_pending(named->pending, named->command, named->period, hash, holding);
	return blf_held_count(holding);
}

void
blf_named_expect(BlfNamed *named, uint64 hash)
{
	if (named->layout == BLF_HASH_LIST)
		blf_expect_in_list(named, hash);
	else
		blf_expect_in_cells(named, hash);
}

void
blf_named_probe(BlfShared *shared, const uint64 *hashes, size_t count, int64 *lowest)
{
	BlfNamed *named = (BlfNamed *) shared;

	blf_named_note_key_count(named, count);
	for (size_t i = 0; i < count; i++)
	{
		BlfHolding holding;

		if (i + BLF_KEYS_AHEAD < count)
			blf_named_expect(named, hashes[i + BLF_KEYS_AHEAD]);
		lowest[i] = blf_named_look_up(named, hashes[i], &holding);
		if (lowest[i] == 0 && holding.was_just_found)
			lowest[i] = 1;
	}
}

/* How many more keys the filter will have when the transaction commits. */
static double
count_pending_keys(BlfNamed *named)
{
	size_t count;
	BlfChange *changes = blf_list_pending(named->pending, named->command, named->period, &count);
	double keys = 0;

	for (size_t i = 0; i < count; i++)
		changes[i].place = changes[i].hash;
	blf_sort_changes(changes, count);
	blf_named_note_key_count(named, count);
	for (size_t i = 0; i < count; i++)
	{
		BlfHolding holding;

		if (i > 0 && changes[i].hash == changes[i - 1].hash)
			continue;
		keys += blf_named_look_up(named, changes[i].hash, &holding) > 0;
		look_up_in_rows(named, changes[i].hash, &holding);
		keys -= blf_held_count(&holding) > 0;
	}
	blf_free(changes);
	return keys;
}

void
blf_named_take_census(BlfShared *shared, BlfCensus *census)
{
	BlfNamed *named = (BlfNamed *) shared;
	double pending_keys = named->pending ? count_pending_keys(named) : 0;

	if (named->layout == BLF_HASH_LIST)
	{
		census->keys = Max(0, blf_count_listed_keys(named, CENSUS_ROWS) + pending_keys);
		census->layers = 1;
		census->error_rate = census->keys / 0x1p64;
	}
	else
	{
		census->saturated = blf_measure_cells(named, &census->head, CENSUS_ROWS, &census->layers);
		census->keys = Max(0, blf_estimate_keys(&census->head) + pending_keys);
		if (blf_is_overfilled(&census->head))
			census->advice = blf_describe_named_overfill(&census->head);
	}
	census->kind = blf_kind_name(shared->model.shape.kind);
	census->bytes = DatumGetInt64(DirectFunctionCall1(
		pg_total_relation_size, ObjectIdGetDatum(RelationGetRelid(named->store.table))));
}

/* Bits can't be taken back, so a bf that is made from counters keeps the keys being removed. */
static void
copy_pending(BlfNamed *named, BlfFilter *into)
{
	size_t count;
	BlfChange *changes = blf_list_pending(named->pending, named->command, named->period, &count);
	bool counts = into->shape.kind == BLF_COUNTING;

	for (size_t i = 0; i < count; i++)
	{
		int64 amount = counts ? changes[i].amount : changes[i].amount > 0;

		CHECK_FOR_INTERRUPTS();
		for (int64 times = Min(amount, PG_UINT16_MAX); times > 0; times--)
			blf_add(into, changes[i].hash);
		for (int64 times = Min(-amount, PG_UINT16_MAX); times > 0; times--)
			blf_remove(into, changes[i].hash);
	}
	blf_settle(into);
	blf_free(changes);
}

void
blf_named_copy_layers(BlfShared *shared, BlfFilter *into)
{
	BlfNamed *named = (BlfNamed *) shared;

	if (named->layout == BLF_HASH_LIST)
		blf_copy_list(named, into);
	else
		blf_copy_cells(named, into);
	if (named->pending)
		copy_pending(named, into);
}
