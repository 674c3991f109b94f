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

/* A key whose answer the first reading found to be true. */
typedef struct Claim
{
	Key *key;		/* NULL once it is settled */
	uint64 periods; /* the sum of those in which it was found */
} Claim;

typedef struct Call
{
	BlfNamed *named;
	BlfAction action;
	const BlfKeyType *key_type;
	bool *answers;

	Claim *claims;
	uint64 *claimed_hashes;
	size_t nclaimed;

	/* What has happened since the first reading. */
	bool has_met_another;
	bool has_moved_on;
	bool has_wrong_type;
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

static uint64
sum_periods(const BlfHolding *holding)
{
	uint64 sum = 0;

	for (int at = 0; at < holding->length; at++)
		sum += holding->counts[at] > 0 ? holding->periods[at] * holding->counts[at] : 0;
	return sum;
}

/* Lists the key for a claim, or else does all that it calls for. */
static void
read_first(Call *call, Key *key)
{
	BlfHolding holding;

	if (call->action == BLF_REMOVE)
	{
		uint32 removable = count_removable(call->named, key, &holding);

		if (removable == 0)
			return;

		/* With one snapshot for the transaction, these are the answers, unless it has to fail. */
		if (IsolationUsesXactSnapshot())
			key->times = removable;
	}
	else if (blf_named_look_up(call->named, key->hash, &holding) > 0)
	{
		add_present_key(call, key);
		return;
	}
	call->claims[call->nclaimed] = (Claim){key, sum_periods(&holding)};
	call->claimed_hashes[call->nclaimed++] = key->hash;
}

static bool
settle_removal(Call *call, const Claim *claim, bool is_claimed)
{
	BlfNamed *named = call->named;
	BlfHolding holding;
	uint32 removable = count_removable(named, claim->key, &holding);

	/* Taken from a period that its snapshot lacks, a removal would hide its own later add. */
	if (IsolationUsesXactSnapshot() &&
		((removable < claim->key->times && blf_held_count(&holding) < claim->key->times) ||
		 (named->layout == BLF_HASH_LIST && sum_periods(&holding) != claim->periods)))
		blf_rows_report_conflict(&named->store);
	if (is_claimed)
		remove_key(call, claim->key, &holding, removable);
	return is_claimed || removable == 0;
}

static bool
settle_add(Call *call, const Key *key, bool is_claimed)
{
	BlfNamed *named = call->named;
	BlfHolding holding;

	if (!call->has_moved_on || blf_named_look_up(named, key->hash, &holding) == 0)
	{
		if (is_claimed)
			add_new_key(call, key);
		return is_claimed;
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
	return true;
}

/* Reads a key again and answers for it.  Without its claim, that answer can only be false. */
static bool
settle(Call *call, Claim *claim, bool is_claimed)
{
	if (claim->key && (call->action == BLF_REMOVE ? settle_removal(call, claim, is_claimed)
												  : settle_add(call, claim->key, is_claimed)))
		claim->key = NULL;
	return !claim->key;
}

static void
see_commits(Call *call)
{
	BlfNamed *named = call->named;

	if (!blf_rows_see_commits(&named->store))
		return;
	call->has_moved_on = true;
	if (named->is_blank)
	{
		blf_named_read_header(named);
		call->has_wrong_type = !blf_key_types_agree(&named->shared.model.key_type, call->key_type);
	}
	blf_named_note_period(named);
}

static bool
settle_contested(void *argument, size_t number)
{
	Call *call = argument;

	call->has_met_another = true;
	see_commits(call);
	return call->has_wrong_type || settle(call, &call->claims[number], false);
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

static void
change_claimed_keys(Call *call)
{
	BlfRowStore *store = &call->named->store;

	/* Calls claim their keys in one order, so two of them can't deadlock. */
	if (!RelationUsesLocalBuffers(store->table) &&
		blf_claim_keys(store, call->claimed_hashes, call->nclaimed, settle_contested, call))
		call->has_met_another = true;

	see_commits(call);
	for (size_t i = 0; i < call->nclaimed && !call->has_wrong_type; i++)
	{
		CHECK_FOR_INTERRUPTS();
		settle(call, &call->claims[i], true);
	}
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
				 .claims = blf_alloc(blf_current_arena(), count * sizeof(Claim)),
				 .claimed_hashes = blf_alloc(blf_current_arena(), count * sizeof(uint64))};

	memset(answers, false, count);
	blf_named_note_key_count(named, count);
	for (size_t i = 0, next; i < count; i = next)
	{
		next = i + keys[i].times;
		if (i + BLF_KEYS_AHEAD < count)
			blf_named_expect(named, keys[i + BLF_KEYS_AHEAD].hash);
		read_first(&call, &keys[i]);
	}
	if (call.nclaimed > 0)
		change_claimed_keys(&call);

	blf_free(call.claims);
	blf_free(call.claimed_hashes);
	blf_free(keys);
	return !call.has_wrong_type;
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
