/*
 * scan.c
 *	  Reading a table's keys again, after its index was built.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "catalog/index.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/procarray.h"
#include "utils/guc.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "index/index.h"
#include "relation/relation.h"

/* A sample looks no further for a live row on a page. */
#define SAMPLE_TRIES 16

/* No snapshot on this server sees a row that was deleted before a horizon. */
typedef struct Horizons
{
	TransactionId first;  /* from before the scan */
	TransactionId latest; /* by which the scan has left a row out */
} Horizons;

/* Are this version and all its HOT successors dead?  The page is locked. */
static bool
is_chain_dead(Buffer buffer, HeapTupleData version, TransactionId horizon)
{
	Page page = BufferGetPage(buffer);

	for (int length = 0; length < MaxHeapTuplesPerPage; length++)
	{
		OffsetNumber offset;
		ItemId item;

		if (HeapTupleSatisfiesVacuum(&version, horizon, buffer) != HEAPTUPLE_DEAD)
			return false;
		if (!HeapTupleIsHotUpdated(&version))
			return true;

		version.t_self = version.t_data->t_ctid;
		offset = ItemPointerGetOffsetNumber(&version.t_self);
		if (offset > PageGetMaxOffsetNumber(page))
			return false;
		item = PageGetItemId(page, offset);
		if (!ItemIdIsNormal(item))
			return false;
		version.t_data = (HeapTupleHeader) PageGetItem(page, item);
		version.t_len = ItemIdGetLength(item);
	}
	return false;
}

/*
 * Other backends ignore VACUUM's snapshot, so a row that died during the scan may
 * have lost its TOAST data already.  Such a row is judged by the present horizon.
 * A HOT successor has the same key, in the same TOAST rows, and keeps them alive.
 */
static bool
is_dead_to_all(TableScanDesc scan, HeapTuple tuple, Horizons *horizons)
{
	Buffer buffer = ((HeapScanDesc) scan)->rs_cbuf;
	HTSV_Result state;
	TransactionId present;
	bool is_dead;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	state = HeapTupleSatisfiesVacuum(tuple, horizons->first, buffer);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	if (state != HEAPTUPLE_RECENTLY_DEAD || !HeapTupleHasExternal(tuple))
		return state == HEAPTUPLE_DEAD;

	present = GetOldestNonRemovableTransactionId(scan->rs_rd);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	is_dead = is_chain_dead(buffer, *tuple, present);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	if (is_dead && TransactionIdFollows(present, horizons->latest))
		horizons->latest = present;
	return is_dead;
}

/* For a transaction that is not in the future. */
static FullTransactionId
with_epoch(TransactionId transaction)
{
	FullTransactionId next = ReadNextFullTransactionId();
	uint32 age = XidFromFullTransactionId(next) - transaction;

	return FullTransactionIdFromU64(U64FromFullTransactionId(next) - age);
}

/* table_index_build_range_scan() skips too much: see "Rebuilding in VACUUM" in README.md. */
FullTransactionId
blf_scan_to_rebuild(Relation index, BlockNumber first, BlockNumber count,
					IndexBuildCallback callback, void *state)
{
	Relation table = table_open(index->rd_index->indrelid, NoLock);
	TransactionId horizon = GetOldestNonRemovableTransactionId(table);
	Horizons horizons = {horizon, horizon};
	IndexInfo *info = BuildIndexInfo(index);
	EState *executor = CreateExecutorState();
	ExprContext *context = GetPerTupleExprContext(executor);
	ExprState *predicate = ExecPrepareQual(info->ii_Predicate, executor);
	TupleTableSlot *slot = table_slot_create(table, NULL);
	TableScanDesc scan = table_beginscan_strat(table, SnapshotAny, 0, NULL, true, false);
	BlockNumber pages = ((HeapScanDesc) scan)->rs_nblocks;

	Assert(!blf_why_never_rebuilt(index));
	if (first < pages)
		heap_setscanlimits(scan, first, Min(count, pages - first));
	context->ecxt_scantuple = slot;
	while (first < pages && table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		Datum values[INDEX_MAX_KEYS];
		bool isnull[INDEX_MAX_KEYS];

		blf_vacuum_delay_point();
		ResetExprContext(context);
		if (is_dead_to_all(scan, ExecFetchSlotHeapTuple(slot, false, NULL), &horizons) ||
			!ExecQual(predicate, context))
			continue;
		FormIndexDatum(info, slot, executor, values, isnull);
		callback(index, &slot->tts_tid, values, isnull, true, state);
	}
	table_endscan(scan);
	ExecDropSingleTupleTableSlot(slot);
	FreeExecutorState(executor);
	table_close(table, NoLock);
	return with_epoch(horizons.latest);
}

/*
 * The index's expressions are the owner's code.  They must not run with the
 * caller's rights, nor find the caller's functions through the search_path.
 */
void
blf_scan_to_verify(Relation index, IndexBuildCallback callback, void *state)
{
	Relation table = table_open(index->rd_index->indrelid, NoLock);
	IndexInfo *info;
	Oid user;
	int security;
	int settings;

	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(table->rd_rel->relowner, security | SECURITY_RESTRICTED_OPERATION);
	settings = NewGUCNestLevel();
	blf_restrict_search_path();

	info = BuildIndexInfo(index);
	info->ii_Expressions = blf_index_expressions(index);
	info->ii_Predicate = blf_index_predicate(index);

	/* This makes the scan keep to our snapshot, and expect other writers. */
	info->ii_Concurrent = true;
	table_index_build_scan(table, index, info, true, false, callback, state,
						   table_beginscan_strat(table, GetActiveSnapshot(), 0, NULL, true, true));

	AtEOXact_GUC(false, settings);
	SetUserIdAndSecContext(user, security);
	table_close(table, NoLock);
}

/* SnapshotSelf sees only rows that the index has taken, and makes no serializable conflict. */
void
blf_scan_to_sample(Relation index, int count, IndexBuildCallback callback, void *state)
{
	Relation table = table_open(index->rd_index->indrelid, NoLock);
	BlockNumber pages = RelationGetNumberOfBlocks(table);
	IndexInfo *info = BuildIndexInfo(index);
	EState *executor = CreateExecutorState();
	ExprContext *context = GetPerTupleExprContext(executor);
	ExprState *predicate = ExecPrepareQual(info->ii_Predicate, executor);
	TupleTableSlot *slot = table_slot_create(table, NULL);

	Assert(blf_keys_are_repeatable(index));
	context->ecxt_scantuple = slot;
	for (int i = 0; i < count && pages > 0; i++)
	{
		/* Each page starts at another place, lest a pattern in the rows give one key each time. */
		for (int tries = 0; tries < SAMPLE_TRIES; tries++)
		{
			Datum values[INDEX_MAX_KEYS];
			bool isnull[INDEX_MAX_KEYS];
			ItemPointerData row;

			ItemPointerSet(&row, blf_middle_of_part(pages, i, count),
						   FirstOffsetNumber + (i + tries) % SAMPLE_TRIES);
			if (!table_tuple_fetch_row_version(table, &row, SnapshotSelf, slot) ||
				!ExecQual(predicate, context))
				continue;
			FormIndexDatum(info, slot, executor, values, isnull);
			callback(index, &row, values, isnull, true, state);
			break;
		}
		ResetExprContext(context);
	}
	ExecDropSingleTupleTableSlot(slot);
	FreeExecutorState(executor);
	table_close(table, NoLock);
}
