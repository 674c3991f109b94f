/*
 * pending.c
 *	  The changes that this transaction has made to named filters, and will write as it commits.
 *
 * They follow the rules of rows.  A rollback to a savepoint undoes them, and a cursor goes on
 * finding a key that a later command removed or cleared.  Only adds are seen by every command,
 * since "maybe" is never wrong.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "base/host.h"
#include "core/block.h"
#include "core/expiry.h"
#include "named/pending.h"

/* The changes to the keys of one period. */
typedef struct Sheet
{
	struct Sheet *older;
	uint64 period;
	SubTransactionId marked_in; /* the subtransaction that needs no further Undo for it */
	BlfJournal journal;
} Sheet;

/* The changes since one clear, or since the transaction began. */
typedef struct Era
{
	struct Era *earlier;
	CommandId cleared_by; /* invalid in the first era */
	TransactionId xmax;	  /* of a snapshot that was taken then */
	uint32 xcnt;
	BlfKeyType key_type;  /* if there is a sheet */
	bool may_change_rows; /* it has recorded more than keys that were found */
	Sheet *sheets;		  /* latest period first */
} Era;

struct BlfPending
{
	Oid table;
	Era *era;
};

/* How to take back what a subtransaction wrote on a sheet or, without one, its clear. */
typedef struct Undo
{
	struct Undo *earlier;
	SubTransactionId subtransaction;
	BlfPending *pending;
	Sheet *sheet;
	uint32 mark;
} Undo;

/* All this lies in TopTransactionContext. */
static HTAB *filters;
static Undo *last_undo;
static uint64 sheet_count;

static void *
allocate(size_t size)
{
	return MemoryContextAllocZero(TopTransactionContext, size);
}

BlfPending *
blf_find_pending(Oid table)
{
	return filters ? hash_search(filters, &table, HASH_FIND, NULL) : NULL;
}

static BlfPending *
find_or_make(Oid table)
{
	BlfPending *pending = blf_find_pending(table);
	Era *first;

	if (pending)
		return pending;
	if (!filters)
	{
		HASHCTL control = {
			.keysize = sizeof(Oid), .entrysize = sizeof(BlfPending), .hcxt = TopTransactionContext};

		filters =
			hash_create("bloomfilter changes", 4, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	}
	first = allocate(sizeof(Era));
	first->cleared_by = InvalidCommandId;
	pending = hash_search(filters, &table, HASH_ENTER, NULL);
	pending->era = first;
	return pending;
}

bool
blf_has_pending_changes(void)
{
	return sheet_count > 0;
}

List *
blf_tables_with_pending(void)
{
	List *tables = NIL;
	HASH_SEQ_STATUS scan;
	BlfPending *pending;

	if (!filters)
		return NIL;
	hash_seq_init(&scan, filters);
	while ((pending = hash_seq_search(&scan)))
	{
		if (pending->era->sheets && pending->era->may_change_rows)
			tables = lappend_oid(tables, pending->table);
	}
	list_sort(tables, list_oid_cmp);
	return tables;
}

static void
push_undo(BlfPending *pending, Sheet *sheet)
{
	Undo *undo = allocate(sizeof(Undo));

	*undo = (Undo){last_undo, GetCurrentSubTransactionId(), pending, sheet};
	if (sheet)
	{
		undo->mark = blf_journal_mark(&sheet->journal);
		sheet->marked_in = undo->subtransaction;
	}
	last_undo = undo;
}

/* Where the period's sheet is in the list, or belongs. */
static Sheet **
link_to_sheet(Era *era, uint64 period)
{
	Sheet **link = &era->sheets;

	while (*link && (*link)->period > period)
		link = &(*link)->older;
	return link;
}

BlfPending *
blf_record_change(Oid table, const BlfKeyType *key_type, BlfChange change)
{
	BlfPending *pending = find_or_make(table);
	Sheet **link = link_to_sheet(pending->era, change.period);
	Sheet *sheet = *link;

	if (!sheet || sheet->period != change.period)
	{
		static uint64 salt;

		if (salt == 0)
			salt = blf_random();
		sheet = allocate(sizeof(Sheet));
		*sheet = (Sheet){.older = *link, .period = change.period};
		blf_journal_init(&sheet->journal, blf_arena(TopTransactionContext), salt);
		push_undo(pending, sheet);
		pending->era->key_type = *key_type;
		*link = sheet;
		sheet_count++;
	}
	else if (sheet->marked_in != GetCurrentSubTransactionId())
		push_undo(pending, sheet);

	pending->era->may_change_rows |= change.amount != 0;

	/* Marking the command as used gives the next one another number, as writing a row would. */
	blf_journal_record(&sheet->journal, change.hash, change.amount, GetCurrentCommandId(true));
	return pending;
}

void
blf_record_clear(Oid table)
{
	BlfPending *pending = find_or_make(table);
	Era *era = allocate(sizeof(Era));
	Snapshot latest = GetLatestSnapshot();

	*era = (Era){pending->era, GetCurrentCommandId(true), latest->xmax, latest->xcnt};
	push_undo(pending, NULL);
	pending->era = era;
}

/* The era before this one, if the command has not seen the clear between them. */
static const Era *
earlier_era(const Era *era, CommandId command)
{
	return era->cleared_by >= command ? era->earlier : NULL;
}

/* A transaction that ends either raises xmax, or leaves the list of those in progress. */
bool
blf_misses_cleared_writers(const BlfPending *pending, Snapshot snapshot)
{
	const Era *era = pending->era;

	return earlier_era(era, snapshot->curcid) &&
		   (snapshot->xmax != era->xmax || snapshot->xcnt != era->xcnt);
}

const BlfKeyType *
blf_pending_key_type(const BlfPending *pending, CommandId command)
{
	for (const Era *era = pending->era; era; era = earlier_era(era, command))
	{
		if (era->sheets)
			return &era->key_type;
	}
	return NULL;
}

/* Declares "sheet", and goes through those that the command sees. */
#define foreach_live_sheet(pending, command, now)                                                  \
	for (const Era *era = (pending)->era; era; era = earlier_era(era, command))                    \
		for (const Sheet *sheet = era->sheets; sheet && blf_period_is_live(sheet->period, now);    \
			 sheet = sheet->older)

void
blf_count_pending(const BlfPending *pending, CommandId command, uint64 now, uint64 hash,
				  BlfHolding *holding)
{
	foreach_live_sheet (pending, command, now)
	{
		BlfJournalView view = blf_journal_view(&sheet->journal, hash, command);

		holding->was_just_found |= view.is_recent;
		if (view.amount > 0 || (view.amount < 0 && !holding->has_lost_count))
			blf_hold(holding, sheet->period, view.amount);
	}
}

BlfChange *
blf_list_pending(const BlfPending *pending, CommandId command, uint64 now, size_t *count)
{
	size_t room = 0;
	BlfChange *changes;

	foreach_live_sheet (pending, command, now)
		room += sheet->journal.keys;
	changes = blf_alloc(blf_current_arena(), room * sizeof(BlfChange));
	*count = 0;
	foreach_live_sheet (pending, command, now)
		*count += blf_journal_list(&sheet->journal, command, sheet->period, changes + *count);
	return changes;
}

/* A run that closes partway through its changes must have filled its blocks evenly. */
static inline int
compare_changes(const BlfChange *a, const BlfChange *b)
{
	if (a->place != b->place)
		return BLF_ORDER(a->place, b->place);
	if (a->hash != b->hash)
		return BLF_ORDER(a->hash * BLF_MULTIPLIER, b->hash * BLF_MULTIPLIER);
	return BLF_ORDER(a->period, b->period);
}

#define ST_SORT sort_changes
#define ST_ELEMENT_TYPE BlfChange
#define ST_COMPARE(a, b) compare_changes(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

void
blf_sort_changes(BlfChange *changes, size_t count)
{
	sort_changes(changes, count);
}

void
blf_sort_by_hash(BlfChange *changes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		changes[i].place = changes[i].hash;
	sort_changes(changes, count);
}

static void
undo_sheet(Era *era, Sheet *sheet, uint32 mark)
{
	if (mark > 0)
	{
		blf_journal_go_back(&sheet->journal, mark);
		sheet->marked_in = InvalidSubTransactionId;
		return;
	}
	*link_to_sheet(era, sheet->period) = sheet->older;
	blf_journal_free(&sheet->journal);
	pfree(sheet);
	sheet_count--;
}

/* Subtransactions are numbered as they begin, so those within this one have higher numbers. */
void
blf_undo_pending(SubTransactionId subtransaction)
{
	while (last_undo && last_undo->subtransaction >= subtransaction)
	{
		Undo *undo = last_undo;
		Era *era = undo->pending->era;

		if (undo->sheet)
			undo_sheet(era, undo->sheet, undo->mark);
		else
		{
			Assert(!era->sheets);
			undo->pending->era = era->earlier;
			pfree(era);
		}
		last_undo = undo->earlier;
		pfree(undo);
	}
}

void
blf_forget_pending(void)
{
	filters = NULL;
	last_undo = NULL;
	sheet_count = 0;
}
