/*
 * lookup.c
 *	  A named filter as its reader sees it: the rows, in either layout, and what is pending.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "core/estimate.h"
#include "core/kinds.h"
#include "core/sizing.h"
#include "datum/datum.h"
#include "named/layers.h"

/* Enough to know a filter's keys within 0.2%. */
#define CENSUS_ROWS 16384

/* Full counters are a problem past this share of those that its capacity would use. */
#define STUCK_SHARE 0.1

/* A table is bloated at so many times the size of its rows, if it also wastes this much. */
#define BLOAT_FACTOR 4
#define BLOAT_BYTES (8 << 20)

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

	blf_sort_by_hash(changes, count);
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

/* No removal lowers a full counter, so as keys come and go the error rate only climbs. */
static const char *
describe_full_counters(const BlfNamed *named, const BlfCensus *census)
{
	const BlfGeometry *first = &census->head.layers->geometry;
	const BlfShape *shape = &named->shared.model.shape;

	if (shape->kind != BLF_COUNTING ||
		(double) census->saturated <=
			STUCK_SHARE * blf_bloom_fill(first, shape->capacity) * (double) blf_cell_count(first))
		return NULL;
	return psprintf("About " UINT64_FORMAT " of its counters are full, so removed keys stay and "
					"its error rate climbs. %s, and load its keys again.",
					census->saturated,
					blf_named_grows(named)
						? "Empty it with bloom_reset, which makes its counts exact"
						: "Replace it with a removable filter that grows, whose counts are exact");
}

static char *
pretty_size(double bytes)
{
	return TextDatumGetCString(DirectFunctionCall1(pg_size_pretty, Int64GetDatum((int64) bytes)));
}

/* Keys that are pending may be about to use the room. */
static const char *
describe_bloat(const BlfNamed *named, double table_bytes, double row_bytes)
{
	if (named->pending || table_bytes <= BLOAT_FACTOR * row_bytes ||
		table_bytes - row_bytes <= BLOAT_BYTES)
		return NULL;
	return psprintf("It is bloated: its table takes %s for about %s of rows. End any long "
					"transaction, which keeps old rows, and run VACUUM FULL on the table.",
					pretty_size(table_bytes), pretty_size(row_bytes));
}

/* Each of these returns the bytes of the rows. */
static double
take_census_of_list(BlfNamed *named, BlfCensus *census, double pending_keys)
{
	BlfListSize size = blf_measure_list(named, CENSUS_ROWS);

	census->keys = Max(0, size.keys + pending_keys);
	census->layers = 1;
	census->error_rate = census->keys / 0x1p64;
	return size.bytes;
}

static double
take_census_of_cells(BlfNamed *named, BlfCensus *census, double pending_keys)
{
	BlfUse use = blf_measure_cells(named, &census->head, CENSUS_ROWS, &census->layers);

	census->keys = Max(0, blf_estimate_keys(&census->head) + pending_keys);
	census->saturated = use.saturated;
	census->advice = describe_full_counters(named, census);
	if (!census->advice && blf_is_overfilled(&census->head))
		census->advice = blf_describe_named_overfill(&census->head);
	return (double) use.bytes;
}

void
blf_named_take_census(BlfShared *shared, BlfCensus *census)
{
	BlfNamed *named = (BlfNamed *) shared;
	double pending_keys = named->pending ? count_pending_keys(named) : 0;
	double row_bytes = named->layout == BLF_HASH_LIST
						   ? take_census_of_list(named, census, pending_keys)
						   : take_census_of_cells(named, census, pending_keys);

	census->kind = blf_kind_name(shared->model.shape.kind);
	census->bytes = DatumGetInt64(DirectFunctionCall1(
		pg_total_relation_size, ObjectIdGetDatum(RelationGetRelid(named->store.table))));
	if (!census->advice)
		census->advice = describe_bloat(named, (double) census->bytes, row_bytes);
}

/* Bits can't be taken back, so a bf that is made from counters keeps the keys being removed. */
static void
apply_to_value(BlfFilter *into, const BlfChange *changes, size_t count)
{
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
}

/* A value can't tell how much a layer holds that it did not plan, so it would overfill one. */
static void
add_as_layer(BlfFilter *into, const BlfChange *changes, size_t count)
{
	BlfShape shape = into->shape;
	BlfLayer *layer;

	shape.capacity = count;
	shape.error_rate /= BLF_SLICES;
	layer = blf_append_layer(into, &(BlfLayer){.geometry = blf_plan_layer(&shape, 0)});
	for (size_t i = 0; i < count; i++)
	{
		uint64 hash = changes[i].hash;

		CHECK_FOR_INTERRUPTS();
		if (changes[i].amount > 0)
			layer->used += blf_block_add(
				&layer->geometry, layer->cells + blf_block_offset(&layer->geometry, hash), hash, 1);
	}
}

static void
copy_pending(BlfNamed *named, BlfFilter *into)
{
	size_t count;
	BlfChange *changes = blf_list_pending(named->pending, named->command, named->period, &count);

	/* The same keys should make the same value. */
	blf_sort_changes(changes, count);
	if (named->layout == BLF_HASH_LIST ||
		blf_is_like_a_value(&named->shared, named->shared.model.shape.kind))
		apply_to_value(into, changes, count);
	else if (count > 0)
		add_as_layer(into, changes, count);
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
