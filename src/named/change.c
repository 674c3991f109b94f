/*
 * change.c
 *	  Adding, removing and clearing keys, in a named filter that is open for writing.
 *
 * A call only works out its answers, and records their effects for the commit to write.  A
 * first reading settles the keys whose answer is false.  Only one transaction may hear "true"
 * of a key, so the others are claimed, and then read again as the last claimant left them.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "named/named.h"

typedef struct Key
{
	uint64 hash;
	uint32 position; /* among the caller's answers */

	/* Only in the first of equal keys. */
	uint32 times;
} Key;

#define ST_SORT sort_keys
#define ST_ELEMENT_TYPE Key
#define ST_COMPARE(a, b)                                                                           \
	((a)->hash != (b)->hash ? BLF_ORDER((a)->hash, (b)->hash)                                      \
							: BLF_ORDER((a)->position, (b)->position))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

typedef struct Call
{
	BlfNamed *named;
	BlfAction action;
	const BlfKeyType *key_type;
	bool *answers;

	/* Where the keys to be claimed start, and their hashes. */
	Key **claimed;
	uint64 *claimed_hashes;
	size_t nclaimed;
	bool has_met_another;
} Call;

static void
record(Call *call, uint64 hash, uint64 period, int64 amount)
{
	call->named->pending = blf_record_change(RelationGetRelid(call->named->store.table),
											 call->key_type, (BlfChange){hash, period, amount, 0});
}

static bool
has_counts(const BlfNamed *named)
{
	return named->shared.model.shape.kind == BLF_COUNTING;
}

static void
add_present_key(Call *call, const Key *key)
{
	BlfNamed *named = call->named;

	if (call->action == BLF_ADD && (has_counts(named) || blf_named_expires(named)))
		record(call, key->hash, named->period, key->times);
	else if (named->store.has_read_recent_row)
		record(call, key->hash, named->period, 0);
}

static void
add_new_key(Call *call, const Key *key)
{
	record(call, key->hash, call->named->period, call->action == BLF_ADD ? key->times : 1);
	call->answers[key->position] = true;
}

/* Where cells say true in several places, removing from a false one would erase another key. */
static uint32
count_removable(BlfNamed *named, const Key *key, BlfHolding *holding)
{
	int64 count = blf_named_look_up(named, key->hash, holding);

	if (count == 0 || named->layout == BLF_HASH_LIST)
		return Min(count, key->times);
	if (holding->is_in_doubt || holding->counts[blf_oldest_held(holding)] != count)
		return 0;
	return holding->has_lost_count ? key->times : Min(count, key->times);
}

/* The oldest adds go first, so that the key lasts as long as its latest. */
static void
remove_key(Call *call, const Key *key, BlfHolding *holding, uint32 times)
{
	for (uint32 i = 0; i < times; i++)
		call->answers[key[i].position] = true;
	while (times > 0)
	{
		int oldest = blf_oldest_held(holding);
		uint32 taken = holding->has_lost_count ? times : Min(holding->counts[oldest], times);

		record(call, key->hash, holding->periods[oldest], -(int64) taken);
		holding->counts[oldest] -= taken;
		times -= taken;
	}
}

/* Returns whether the key needs a claim, and otherwise does all that it calls for. */
static bool
read_first(Call *call, Key *key)
{
	BlfHolding holding;
	uint32 removable;

	if (call->action != BLF_REMOVE)
	{
		if (blf_named_look_up(call->named, key->hash, &holding) == 0)
			return true;
		add_present_key(call, key);
		return false;
	}

	/* With one snapshot for the transaction, these are the answers, unless it has to fail. */
	removable = count_removable(call->named, key, &holding);
	if (IsolationUsesXactSnapshot())
		key->times = removable;
	return removable > 0;
}

static void
remove_claimed_key(Call *call, const Key *key)
{
	BlfHolding holding;
	uint32 removable = count_removable(call->named, key, &holding);

	if (removable < key->times && IsolationUsesXactSnapshot() &&
		blf_held_count(&holding) < key->times)
		blf_rows_report_conflict(&call->named->store);
	remove_key(call, key, &holding, removable);
}

static void
add_claimed_key(Call *call, const Key *key)
{
	BlfNamed *named = call->named;
	BlfHolding holding;

	if (blf_named_look_up(named, key->hash, &holding) == 0)
	{
		add_new_key(call, key);
		return;
	}

	/* Other keys can have filled its cells.  That is no conflict, as "not new" is only a maybe. */
	if (IsolationIsSerializable() ||
		(IsolationUsesXactSnapshot() && (call->has_met_another || named->layout == BLF_HASH_LIST)))
		blf_rows_report_conflict(&named->store);

	/* The transaction's own snapshot will never show the key, so bits are set for it anyway. */
	if (IsolationUsesXactSnapshot() && !has_counts(named))
		record(call, key->hash, named->period, 1);
	else
		add_present_key(call, key);
}

static Key *
sort_into_keys(const uint64 *hashes, size_t count)
{
	Key *keys = blf_alloc(blf_current_arena(), count * sizeof(Key));

	for (size_t i = 0; i < count; i++)
		keys[i] = (Key){hashes[i], i, 0};
	sort_keys(keys, count);
	for (size_t i = 0, first = 0; i < count; i++)
	{
		if (keys[i].hash != keys[first].hash)
			first = i;
		keys[first].times++;
	}
	return keys;
}

static bool
change_claimed_keys(Call *call)
{
	BlfNamed *named = call->named;
	bool has_moved_on;

	/* Calls claim their keys in one order, so two of them can't deadlock. */
	if (!RelationUsesLocalBuffers(named->store.table))
		call->has_met_another = blf_claim_keys(RelationGetRelid(named->store.table),
											   call->claimed_hashes, call->nclaimed);

	has_moved_on = blf_rows_see_commits(&named->store);
	if (has_moved_on && named->is_blank)
	{
		blf_named_read_header(named);
		if (!blf_key_types_agree(&named->shared.model.key_type, call->key_type))
			return false;
	}
	if (has_moved_on)
		blf_named_note_period(named);

	for (size_t i = 0; i < call->nclaimed; i++)
	{
		if (call->action == BLF_REMOVE)
			remove_claimed_key(call, call->claimed[i]);
		else if (has_moved_on)
			add_claimed_key(call, call->claimed[i]);
		else
			add_new_key(call, call->claimed[i]);
		CHECK_FOR_INTERRUPTS();
	}
	return true;
}

bool
blf_named_change(BlfNamed *named, BlfAction action, const BlfKeyType *key_type,
				 const uint64 *hashes, size_t count, bool *answers)
{
	Key *keys = sort_into_keys(hashes, count);
	Call call = {.named = named,
				 .action = action,
				 .key_type = key_type,
				 .answers = answers,
				 .claimed = blf_alloc(blf_current_arena(), count * sizeof(Key *)),
				 .claimed_hashes = blf_alloc(blf_current_arena(), count * sizeof(uint64))};
	bool is_done;

	memset(answers, false, count);
	blf_named_note_key_count(named, count);
	for (size_t i = 0, next; i < count; i = next)
	{
		next = i + keys[i].times;
		if (i + BLF_KEYS_AHEAD < count)
			blf_named_expect(named, keys[i + BLF_KEYS_AHEAD].hash);
		if (read_first(&call, &keys[i]))
		{
			call.claimed[call.nclaimed] = &keys[i];
			call.claimed_hashes[call.nclaimed++] = keys[i].hash;
		}
	}
	is_done = call.nclaimed == 0 || change_claimed_keys(&call);

	blf_free(call.claimed);
	blf_free(call.claimed_hashes);
	blf_free(keys);
	return is_done;
}

void
blf_named_clear(BlfNamed *named)
{
	bool is_unused = blf_named_is_unused(named);

	blf_record_clear(RelationGetRelid(named->store.table));
	if (is_unused)
	{
		CommandCounterIncrement();
		return;
	}

	blf_rows_start_scan(&named->store, BLF_HEADER_ROW + 1, PG_INT64_MAX);
	while (blf_rows_next(&named->store, &named->row))
	{
		if (!blf_rows_delete(&named->store, &named->row, true))
			blf_rows_report_conflict(&named->store);
	}

	/* A new version of the header is what tells writers with old snapshots. */
	blf_named_reset_header(named);
}
