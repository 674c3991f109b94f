/*
 * claims.c
 *	  Makes the transactions that add one new key, or remove one key, take turns.
 *
 * Rows are written only at the commit, so their locks can't do that.  A writer puts a claim
 * with its transaction ID into a table in shared memory instead.  A claim counts for as long
 * as that transaction or subtransaction runs, prepared or not, so nobody ever releases one.
 *
 * The table has a fixed size.  A writer that finds no room claims the whole filter, and from
 * then on only looks for others' claims.  It waits for none but those of its own keys.  Until
 * its call has found none, it gives way to the writers that it may have to wait for.
 *
 * A claim has a tag in place of its key.  Keys that share a tag and a bucket only wait for
 * each other needlessly, and the table's secret keeps anyone from choosing them.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/twophase.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "storage/dsm.h"
#include "storage/latch.h"
#include "storage/lmgr.h"
#include "storage/procarray.h"
#include "storage/shmem.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/wait_event.h"

#include "base/compat.h"
#include "core/block.h"
#include "core/hash.h"
#include "named/named.h"

/* The table outlives an update of the library, so another layout needs another name. */
#define NAME "bloomfilter claims"

/* These take 8 MB, and a transaction runs out of room at about 400,000 claims. */
#define BUCKET_SLOTS 32
#define KEY_BUCKETS 32768
#define FILTER_BUCKETS 256

/* A call with more keys would leave little room for others. */
#define MAX_CLAIMS_IN_CALL 250000

/* A transaction with so many claims leaves some slots of each bucket to smaller ones. */
#define MANY_CLAIMS 10000
#define SPARED_SLOTS 4

/* How long to sleep while another call looks through its keys. */
#define NAP_MILLISECONDS 1

/* So many keys are claimed under one hold of the lock. */
#define STRIDE 128

/* Sets the commit lock apart from any other that names the table as an object. */
#define COMMIT_LOCK_SUBID 0xB1F

typedef struct Bucket
{
	uint32 tags[BUCKET_SLOTS];
	TransactionId owners[BUCKET_SLOTS];
} Bucket;

/* How far the claim of a whole filter has come. */
typedef enum Stage
{
	CHECKING, /* its call is looking for others' claims */
	YIELDING, /* its call waits for one, and will then look again */
	HELD
} Stage;

typedef struct Claims
{
	Bucket keys[KEY_BUCKETS];
	Bucket filters[FILTER_BUCKETS];
	Stage stages[FILTER_BUCKETS][BUCKET_SLOTS];
	LWLock lock;
	uint64 secret;
} Claims;

/* Where a claim belongs. */
typedef struct Spot
{
	Bucket *bucket;
	uint32 tag;
} Spot;

typedef struct Claimer
{
	const BlfRowStore *store;
	TransactionId self;
	Spot whole;
	bool wants_whole;
	size_t count;
	size_t next;
	size_t unclaimed; /* the first key that the whole filter's claim is to cover */
	size_t contested; /* the key that the last rival had claimed, or else the count */
	bool *is_settled; /* NULL until any key is */
	bool has_met_another;
	TransactionId running; /* the last that was found to be, while the lock has been held */
} Claimer;

/* Whom a claimer must wait for, if anyone. */
typedef struct Obstacle
{
	TransactionId rival;
	bool is_brief; /* the rival need not end first */
} Obstacle;

static Claims *claims;

/* How many claims this transaction has taken, in all filters. */
static FullTransactionId counted_in;
static uint64 claims_taken;

static Claims *
create_claims(dsm_handle *handle)
{
	dsm_segment *segment = dsm_create(sizeof(Claims), 0);
	Claims *created = dsm_segment_address(segment);

	memset(created, 0, sizeof(Claims));
	created->secret = blf_random();
	LWLockInitialize(&created->lock, blf_new_lock_tranche(NAME));
	dsm_pin_segment(segment);
	dsm_pin_mapping(segment);
	*handle = dsm_segment_handle(segment);
	return created;
}

/* The server keeps room for small structs such as the handle, so we need not be preloaded. */
static void
attach_to_claims(void)
{
	dsm_handle *handle;
	bool found;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	handle = ShmemInitStruct(NAME, sizeof(dsm_handle), &found);
	if (!found)
		*handle = DSM_HANDLE_INVALID;
	if (*handle == DSM_HANDLE_INVALID)
		claims = create_claims(handle);
	else
	{
		dsm_segment *segment = dsm_attach(*handle);

		if (!segment)
			elog(ERROR, "could not attach to the " NAME);
		dsm_pin_mapping(segment);
		claims = dsm_segment_address(segment);
	}
	LWLockRelease(AddinShmemInitLock);
	blf_name_lock_tranche(claims->lock.tranche, NAME);
}

static inline Spot
spot_among(Bucket *buckets, uint32 count, uint64 hash)
{
	return (Spot){&buckets[blf_scale(hash, count)], (uint32) hash};
}

/* An ID from before a wraparound can seem to lie ahead, and would count as in progress. */
static bool
is_running(Claimer *claimer, TransactionId owner)
{
	if (!TransactionIdIsValid(owner) || TransactionIdPrecedes(owner, RecentXmin))
		return false;
	if (owner == claimer->running || TransactionIdIsCurrentTransactionId(owner))
		return true;
	if (!XidInMVCCSnapshot(owner, claimer->store->snapshot) ||
		!TransactionIdPrecedes(owner, ReadNextTransactionId()) || !TransactionIdIsInProgress(owner))
		return false;
	claimer->running = owner;
	return true;
}

/* The slot that has the tag, whether or not its claim still counts, or -1. */
static inline int
find_tag(Spot spot)
{
	int found = -1;

	/* Without a way out of the loop, the compiler compares several tags at once. */
	for (int slot = 0; slot < BUCKET_SLOTS; slot++)
		found = spot.bucket->tags[slot] == spot.tag ? slot : found;
	return found;
}

static TransactionId
holder_of(Claimer *claimer, Spot spot, int slot)
{
	return slot >= 0 && is_running(claimer, spot.bucket->owners[slot]) ? spot.bucket->owners[slot]
																	   : InvalidTransactionId;
}

static bool
is_another(TransactionId owner)
{
	return TransactionIdIsValid(owner) && !TransactionIdIsCurrentTransactionId(owner);
}

/* Nobody holds the claim, and "slot" is where it last was.  Returns false if there is no room. */
static bool
take(Claimer *claimer, Spot spot, int slot)
{
	uint32 spared = claims_taken < MANY_CLAIMS ? 0 : SPARED_SLOTS;

	for (uint32 i = 0; slot < 0 && i < BUCKET_SLOTS; i++)
	{
		uint32 candidate = (spot.tag + i) % BUCKET_SLOTS;

		if (candidate >= spared && !is_running(claimer, spot.bucket->owners[candidate]))
			slot = (int) candidate;
	}
	if (slot < 0)
		return false;
	spot.bucket->tags[slot] = spot.tag;
	spot.bucket->owners[slot] = claimer->self;
	claims_taken++;
	return true;
}

static Stage *
stage_of_whole(const Claimer *claimer)
{
	return &claims->stages[claimer->whole.bucket - claims->filters][find_tag(claimer->whole)];
}

/* Goes through the next keys until one has a rival, whom it returns, or finds no room. */
static TransactionId
claim_spots(Claimer *claimer, const Spot *spots, size_t count, bool only_looks)
{
	for (size_t i = 0; i < count; i++, claimer->next++)
	{
		int slot = find_tag(spots[i]);
		TransactionId holder = holder_of(claimer, spots[i], slot);

		if (claimer->is_settled && claimer->is_settled[claimer->next])
			continue;
		claimer->has_met_another |= slot >= 0 && is_another(spots[i].bucket->owners[slot]);
		if (is_another(holder))
		{
			claimer->contested = claimer->next;
			return holder;
		}
		if (!only_looks && !TransactionIdIsValid(holder) && !take(claimer, spots[i], slot))
		{
			claimer->wants_whole = true;
			claimer->unclaimed = claimer->next;
			break;
		}
	}
	return InvalidTransactionId;
}

/* Others may claim keys, or the filter, while we wait.  So the search then starts again. */
static TransactionId
claim_whole(Claimer *claimer, const Spot *spots, size_t count)
{
	TransactionId rival;

	if (!take(claimer, claimer->whole, find_tag(claimer->whole)))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				errmsg("too many filters have very large changes under way"),
				errhint("Commit after loading each filter."));

	rival = claim_spots(claimer, spots, count, true);
	if (TransactionIdIsValid(rival))
	{
		*stage_of_whole(claimer) = YIELDING;
		claimer->next = claimer->unclaimed;
	}
	else
		*stage_of_whole(claimer) = claimer->next < claimer->count ? CHECKING : HELD;
	return rival;
}

/* The caller holds the lock. */
static Obstacle
claim_some(Claimer *claimer, const Spot *spots, size_t count)
{
	TransactionId holder = holder_of(claimer, claimer->whole, find_tag(claimer->whole));
	bool is_held = TransactionIdIsValid(holder) && *stage_of_whole(claimer) == HELD;

	/* Nobody waits for a writer without claims.  Keeping those out lets the holder finish. */
	if (is_another(holder) && (is_held || claims_taken == 0))
		return (Obstacle){holder};
	if (is_another(holder) && *stage_of_whole(claimer) == CHECKING)
		return (Obstacle){holder, .is_brief = true};

	if (claimer->wants_whole && !is_held)
		return (Obstacle){claim_whole(claimer, spots, count)};
	return (Obstacle){claim_spots(claimer, spots, count, is_held)};
}

static void
wait_out(Claimer *claimer, Obstacle obstacle)
{
	if (obstacle.is_brief)
	{
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, NAP_MILLISECONDS,
						 PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
	}
	else if (TransactionIdIsValid(obstacle.rival))
	{
		claimer->has_met_another = true;
		XactLockTableWait(obstacle.rival, NULL, NULL, XLTW_None);
	}
}

/* Those who wait for one add must not go on to wait for each other. */
static bool
try_to_settle(Claimer *claimer, BlfSettle settle, void *call)
{
	if (claimer->contested == claimer->count || !settle(call, claimer->contested))
		return false;
	if (!claimer->is_settled)
		claimer->is_settled = palloc0(claimer->count * sizeof(bool));
	claimer->is_settled[claimer->contested] = true;
	return true;
}

/* A restart or a promotion loses the claims of prepared transactions, but not their locks. */
static bool
wait_for_recovered_writers(Oid table)
{
	VirtualTransactionId *writers;
	LOCKTAG tag;
	int count;
	bool has_waited = false;

	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, RelationRelationId, table, COMMIT_LOCK_SUBID);
	writers = GetLockConflicts(&tag, ExclusiveLock, &count);
	for (int i = 0; i < count; i++)
	{
		if (VirtualTransactionIdIsRecoveredPreparedXact(writers[i]))
			has_waited |= VirtualXactLock(writers[i], true);
	}
	pfree(writers);
	return has_waited;
}

bool
blf_claim_keys(const BlfRowStore *store, const uint64 *hashes, size_t count, BlfSettle settle,
			   void *call)
{
	Oid table = RelationGetRelid(store->table);
	Claimer claimer = {.store = store,
					   .self = GetCurrentTransactionId(),
					   .wants_whole = count > MAX_CLAIMS_IN_CALL,
					   .count = count};
	uint64 salt;

	if (!claims)
		attach_to_claims();
	if (!FullTransactionIdEquals(counted_in, GetTopFullTransactionId()))
	{
		counted_in = GetTopFullTransactionId();
		claims_taken = 0;
	}
	if (max_prepared_xacts > 0)
		claimer.has_met_another = wait_for_recovered_writers(table);

	salt = blf_hash_integer((int64) ((uint64) MyDatabaseId << 32 | table), claims->secret);
	claimer.whole = spot_among(claims->filters, FILTER_BUCKETS, salt);
	while (claimer.next < count)
	{
		size_t length = Min(STRIDE, count - claimer.next);
		Spot spots[STRIDE];
		Obstacle obstacle;

		/* The cache misses overlap, and are over before the lock is taken. */
		for (size_t i = 0; i < length; i++)
		{
			spots[i] = spot_among(claims->keys, KEY_BUCKETS,
								  blf_hash_integer((int64) hashes[claimer.next + i], salt));
			for (size_t at = 0; at < sizeof(Bucket); at += BLF_CACHE_LINE)
				__builtin_prefetch((char *) spots[i].bucket + at);
		}

		CHECK_FOR_INTERRUPTS();
		claimer.running = InvalidTransactionId;
		claimer.contested = count;
		LWLockAcquire(&claims->lock, LW_EXCLUSIVE);
		obstacle = claim_some(&claimer, spots, length);
		LWLockRelease(&claims->lock);
		if (!try_to_settle(&claimer, settle, call))
		{
			wait_out(&claimer, obstacle);
			try_to_settle(&claimer, settle, call);
		}
	}
	return claimer.has_met_another;
}

void
blf_lock_for_rows(Oid table, bool is_exclusive)
{
	LockDatabaseObject(RelationRelationId, table, COMMIT_LOCK_SUBID,
					   is_exclusive ? ExclusiveLock : RowExclusiveLock);
}
