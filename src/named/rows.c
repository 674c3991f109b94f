/*
 * rows.c
 *	  Reads and writes the rows of a named filter's table.
 *
 * We use the table and index access methods directly.  Through SPI, each row
 * would cost several times as much, and a batch would be little quicker than
 * single calls.  Indexes, WAL, statistics and predicate locks work as for any
 * statement; triggers, rules and constraints that the owner adds are ignored.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/heapam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "storage/freespace.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/function.h"
#include "core/block.h"
#include "named/rows.h"
#include "relation/relation.h"

/* A page is pruned when it has no room for this many more row versions. */
#define SPARE_VERSIONS 2

/* A free space map takes three pages, which is more than it could save a smaller table. */
#define MIN_MAPPED_PAGES 16

enum
{
	ID,
	CLOSED,
	DATA,
	NCOLUMNS
};

static bool
has_filter_columns(TupleDesc descriptor)
{
	static const char *const names[NCOLUMNS] = {BLF_ID_COLUMN, BLF_CLOSED_COLUMN, BLF_DATA_COLUMN};
	static const Oid types[NCOLUMNS] = {INT8OID, BOOLOID, BYTEAOID};

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (i < NCOLUMNS ? column->atttypid != types[i] || column->attgenerated ||
							   strcmp(NameStr(column->attname), names[i]) != 0
						 : !column->attisdropped)
			return false;
	}
	return descriptor->natts >= NCOLUMNS;
}

static bool
is_on_id(Relation index)
{
	Form_pg_index form = index->rd_index;

	return form->indimmediate && form->indnkeyatts == 1 && form->indkey.values[0] == ID + 1;
}

static void
require_primary_key(Relation table, bool has_it)
{
	if (!has_it)
		blf_report_not_a_filter(RelationGetRelid(table), "It lacks a filter's primary key.");
}

static Oid
find_primary_key(Relation table)
{
	if (!table->rd_indexvalid)
		list_free(RelationGetIndexList(table));
	require_primary_key(table, OidIsValid(table->rd_pkindex));
	return table->rd_pkindex;
}

/* A call that finds its rows by address is spared the index and its lock. */
Relation
blf_rows_index(BlfRowStore *store)
{
	if (!store->index)
	{
		store->index = index_open(find_primary_key(store->table), AccessShareLock);
		require_primary_key(store->table, is_on_id(store->index));
	}
	return store->index;
}

void
blf_rows_open(BlfRowStore *store, Oid table, Snapshot snapshot)
{
	*store = (BlfRowStore){.table = relation_open(table, NoLock)};

	if (store->table->rd_rel->relkind != RELKIND_RELATION ||
		!has_filter_columns(RelationGetDescr(store->table)))
		blf_report_not_a_filter(
			table, "It is not a table made by bloom_reserve, cbf_reserve or bf_reserve.");
	blf_require_whole_table(store->table);
	blf_require_local_rows(table);
	(void) find_primary_key(store->table);
	store->slot = table_slot_create(store->table, NULL);
	blf_rows_use_snapshot(store, snapshot);
}

static void
end_scan(BlfRowStore *store)
{
	if (store->scan)
	{
		ExecClearTuple(store->slot);
		index_endscan(store->scan);
		store->scan = NULL;
	}
}

void
blf_rows_use_snapshot(BlfRowStore *store, Snapshot snapshot)
{
	/* The copy that registering makes doesn't have this. */
	store->completions = snapshot->snapXactCompletionCount;
	snapshot = RegisterSnapshot(snapshot);
	end_scan(store);
	UnregisterSnapshot(store->snapshot);
	store->snapshot = snapshot;
	store->view++;
}

static void
renew_snapshot(BlfRowStore *store)
{
	blf_rows_use_snapshot(store,
						  store->follows_commits ? GetLatestSnapshot() : GetTransactionSnapshot());
}

void
blf_rows_see_own_writes(BlfRowStore *store)
{
	CommandCounterIncrement();
	renew_snapshot(store);
}

bool
blf_rows_see_commits(BlfRowStore *store)
{
	Snapshot latest = GetLatestSnapshot();

	if (store->completions != 0 && store->completions == latest->snapXactCompletionCount)
		return false;
	blf_rows_use_snapshot(store, latest);
	return true;
}

void
blf_rows_close(BlfRowStore *store)
{
	if (store->executor)
	{
		ExecCloseIndices(store->target);
		ExecDropSingleTupleTableSlot(store->new_row);
		ExecResetTupleTable(store->executor->es_tupleTable, false);
		FreeExecutorState(store->executor);
	}
	end_scan(store);
	UnregisterSnapshot(store->snapshot);
	ExecDropSingleTupleTableSlot(store->slot);
	if (store->index)
		index_close(store->index, NoLock);
	table_close(store->table, NoLock);
}

bool
blf_rows_are_unlogged(const BlfRowStore *store)
{
	return store->table->rd_rel->relpersistence == RELPERSISTENCE_UNLOGGED;
}

BlockNumber
blf_rows_index_pages(BlfRowStore *store)
{
	return RelationGetNumberOfBlocks(blf_rows_index(store));
}

static void
start_scan(BlfRowStore *store, int64 first, int64 last, bool wants_ids)
{
	ScanKeyData keys[2];

	ScanKeyInit(&keys[0], 1, BTGreaterEqualStrategyNumber, F_INT8GE, Int64GetDatum(first));
	ScanKeyInit(&keys[1], 1, BTLessEqualStrategyNumber, F_INT8LE, Int64GetDatum(last));
	if (!store->scan || store->scan->xs_want_itup != wants_ids)
	{
		end_scan(store);
		store->scan = blf_index_beginscan(store->table, blf_rows_index(store), store->snapshot, 2);
		store->scan->xs_want_itup = wants_ids;
	}
	index_rescan(store->scan, keys, lengthof(keys), NULL, 0);
}

void
blf_rows_start_scan(BlfRowStore *store, int64 first, int64 last)
{
	start_scan(store, first, last, false);
}

void
blf_rows_start_listing(BlfRowStore *store)
{
	start_scan(store, PG_INT64_MIN, PG_INT64_MAX, true);
}

bool
blf_rows_next_address(BlfRowStore *store, int64 *id, ItemPointer address)
{
	IndexScanDesc scan = store->scan;
	bool is_null;

	CHECK_FOR_INTERRUPTS();
	if (!index_getnext_tid(scan, ForwardScanDirection))
		return false;
	*id = DatumGetInt64(index_getattr(scan->xs_itup, 1, scan->xs_itupdesc, &is_null));
	*address = scan->xs_heaptid;
	return true;
}

static void
read_slot(BlfRowStore *store, BlfRow *row)
{
	TupleTableSlot *slot = store->slot;
	bytea *data;

	slot_getsomeattrs(slot, NCOLUMNS);
	row->id = DatumGetInt64(slot->tts_values[ID]);
	if (slot->tts_isnull[CLOSED] || slot->tts_isnull[DATA] ||
		toast_raw_datum_size(slot->tts_values[DATA]) - VARHDRSZ > sizeof(row->data))
		blf_rows_report_damage(store, row->id, "It is NULL or too long.");

	data = DatumGetByteaPP(slot->tts_values[DATA]);
	row->version = slot->tts_tid;
	row->writer = HeapTupleHeaderGetRawXmin(ExecFetchSlotHeapTuple(slot, false, NULL)->t_data);
	row->read_in = store->view;
	store->has_read_recent_row |= !TransactionIdPrecedes(row->writer, TransactionXmin);
	row->closed = DatumGetBool(slot->tts_values[CLOSED]);
	row->size = VARSIZE_ANY_EXHDR(data);
	memcpy(row->data, VARDATA_ANY(data), row->size);
	if (PointerGetDatum(data) != slot->tts_values[DATA])
		pfree(data);
}

static bool
step(BlfRowStore *store, ScanDirection direction, BlfRow *row)
{
	do
	{
		CHECK_FOR_INTERRUPTS();
		if (!index_getnext_tid(store->scan, direction))
			return false;
		store->address = store->scan->xs_heaptid;
	} while (!index_fetch_heap(store->scan, store->slot));
	read_slot(store, row);
	return true;
}

bool
blf_rows_next(BlfRowStore *store, BlfRow *row)
{
	return step(store, ForwardScanDirection, row);
}

bool
blf_rows_previous(BlfRowStore *store, BlfRow *row)
{
	return step(store, BackwardScanDirection, row);
}

bool
blf_rows_fetch(BlfRowStore *store, int64 id, BlfRow *row)
{
	blf_rows_start_scan(store, id, id);
	return blf_rows_next(store, row);
}

/* Our lock keeps the table from shrinking.  One that is no heap has no pages that we may read. */
static BlockNumber
count_pages(BlfRowStore *store)
{
	if (store->pages == 0 && store->table->rd_tableam == GetHeapamTableAmRoutine())
		store->pages = RelationGetNumberOfBlocks(store->table);
	return store->pages;
}

static bool
is_within_heap(BlfRowStore *store, ItemPointer address)
{
	return ItemPointerIsValid(address) && ItemPointerGetBlockNumber(address) < count_pages(store);
}

/*
 * Rows that split or move leave room behind.  Only VACUUM would offer that to other rows,
 * and a busy filter can grow to many times its size before it comes.
 */
static void
prune(BlfRowStore *store, Buffer buffer)
{
	BlockNumber page = BufferGetBlockNumber(buffer);
	Size room;

	if (RecoveryInProgress())
		return;
	blf_prune_page(store->table, buffer);
	if (count_pages(store) < MIN_MAPPED_PAGES)
		return;
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	room = PageGetHeapFreeSpace(BufferGetPage(buffer));
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	if (room >= RelationGetTargetPageFreeSpace(store->table, HEAP_DEFAULT_FILLFACTOR) +
					(Size) SPARE_VERSIONS * store->tuple.t_len)
	{
		RecordPageWithFreeSpace(store->table, page, room);
		FreeSpaceMapVacuumRange(store->table, page, page + 1);
	}
}

/* This only works out addresses and never reads the page, so it needs no pin. */
void
blf_rows_expect(BlfRowStore *store, BlfAddress address)
{
	size_t length = Min(store->tuple.t_len, BLCKSZ - address.offset);
	Buffer buffer;
	char *page;

	if (!is_within_heap(store, &address.item))
		return;
	buffer = PrefetchBuffer(store->table, MAIN_FORKNUM, ItemPointerGetBlockNumber(&address.item))
				 .recent_buffer;
	if (!BufferIsValid(buffer))
		return;
	page = BufferGetBlock(buffer);
	__builtin_prefetch(page);
	__builtin_prefetch(page + SizeOfPageHeaderData +
					   sizeof(ItemIdData) * (ItemPointerGetOffsetNumber(&address.item) - 1));
	for (size_t at = 0; address.offset > 0 && at < length; at += BLF_CACHE_LINE)
		__builtin_prefetch(page + address.offset + at);
}

bool
blf_rows_fetch_at(BlfRowStore *store, BlfAddress *known, int64 id, BlfRow *row)
{
	ItemPointerData address = known->item;
	Buffer buffer;
	bool found;
	bool is_crowded;

	if (!is_within_heap(store, &address))
		return false;

	CHECK_FOR_INTERRUPTS();
	buffer = ReadBuffer(store->table, ItemPointerGetBlockNumber(&address));
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	found = heap_hot_search_buffer(&address, store->table, buffer, store->snapshot, &store->tuple,
								   NULL, true);
	is_crowded = found && PageGetExactFreeSpace(BufferGetPage(buffer)) <
							  (Size) SPARE_VERSIONS * store->tuple.t_len;
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	if (found)
	{
		known->offset = (char *) store->tuple.t_data - (char *) BufferGetPage(buffer);
		pgstat_count_heap_fetch(store->table);
		ExecStoreBufferHeapTuple(&store->tuple, store->slot, buffer);
		read_slot(store, row);
		ExecClearTuple(store->slot);
	}

	/* An index scan would prune after nearly every update, since pages start at their limit. */
	if (is_crowded)
		prune(store, buffer);
	ReleaseBuffer(buffer);
	return found && row->id == id;
}

static void
prepare_to_write(BlfRowStore *store)
{
	if (store->executor)
		return;
	store->executor = CreateExecutorState();
	store->target = blf_make_roomy_node(ResultRelInfo);
	InitResultRelInfo(store->target, store->table, 0, NULL, 0);
	store->new_row = table_slot_create(store->table, NULL);
}

/* Most updates are HOT, and need no index. */
static void
open_indexes(BlfRowStore *store)
{
	if (!store->target->ri_IndexRelationDescs)
	{
		MemoryContext outer = MemoryContextSwitchTo(store->executor->es_query_cxt);

		ExecOpenIndices(store->target, true);
		MemoryContextSwitchTo(outer);
	}
}

static void
store_new_row(BlfRowStore *store, const BlfRow *row)
{
	TupleTableSlot *slot = store->new_row;
	bytea *data;

	ExecClearTuple(slot);
	ResetPerTupleExprContext(store->executor);
	data = MemoryContextAlloc(GetPerTupleMemoryContext(store->executor), VARHDRSZ + row->size);
	SET_VARSIZE(data, VARHDRSZ + row->size);
	memcpy(VARDATA(data), row->data, row->size);

	for (int i = 0; i < slot->tts_tupleDescriptor->natts; i++)
		slot->tts_isnull[i] = i >= NCOLUMNS;
	slot->tts_values[ID] = Int64GetDatum(row->id);
	slot->tts_values[CLOSED] = BoolGetDatum(row->closed);
	slot->tts_values[DATA] = PointerGetDatum(data);
	ExecStoreVirtualTuple(slot);
}

/* REINDEX CONCURRENTLY keeps a second primary key for a while, which finds the same duplicates. */
static List *
list_arbiters(const BlfRowStore *store)
{
	List *arbiters = NIL;

	for (int i = 0; i < store->target->ri_NumIndices; i++)
	{
		Relation index = store->target->ri_IndexRelationDescs[i];

		if (index->rd_index->indisunique && is_on_id(index))
			arbiters = lappend_oid(arbiters, RelationGetRelid(index));
	}
	return arbiters;
}

/* As INSERT ... ON CONFLICT DO NOTHING does. */
static bool
try_insert(BlfRowStore *store)
{
	List *arbiters;
	TransactionId transaction = GetCurrentTransactionId();
	bool conflict;

	open_indexes(store);
	arbiters = list_arbiters(store);
	do
	{
		uint32 token = SpeculativeInsertionLockAcquire(transaction);

		CHECK_FOR_INTERRUPTS();
		conflict = false;
		table_tuple_insert_speculative(store->table, store->new_row, GetCurrentCommandId(true), 0,
									   NULL, token);
		blf_insert_index_tuples(store->target, store->new_row, store->executor, &conflict, arbiters,
								false);
		table_tuple_complete_speculative(store->table, store->new_row, token, !conflict);
		SpeculativeInsertionLockRelease(transaction);

		/* The check waits for the other inserter, and passes if that one gave up. */
	} while (conflict &&
			 blf_check_index_constraints(store->target, store->new_row, store->executor, arbiters));

	list_free(arbiters);
	return !conflict;
}

static bool
try_update(BlfRowStore *store, ItemPointerData version)
{
	BlfIndexUpdates indexes;
	TM_Result result =
		blf_update_tuple(store->table, &version, store->new_row, store->snapshot, &indexes);

	if (result == TM_Updated || result == TM_Deleted)
		return false;
	if (result != TM_Ok)
		elog(ERROR, "unexpected result of updating a filter's row: %d", result);
	if (indexes)
	{
		open_indexes(store);
		blf_insert_index_tuples(store->target, store->new_row, store->executor, NULL, NIL,
								blf_updates_only_summaries(indexes));
	}
	return true;
}

/* No lookup comes to a page that all rows have left, so each row that needs a place tries one. */
static void
look_for_room(BlfRowStore *store)
{
	Buffer buffer;

	if (count_pages(store) == 0)
		return;
	buffer = ReadBuffer(store->table, (BlockNumber) (random() % count_pages(store)));
	prune(store, buffer);
	ReleaseBuffer(buffer);
}

bool
blf_rows_write(BlfRowStore *store, const BlfRow *row)
{
	Assert(row->size <= sizeof(row->data));
	Assert(CheckRelationLockedByMe(store->table, RowExclusiveLock, true));
	CheckCmdReplicaIdentity(store->table,
							ItemPointerIsValid(&row->version) ? CMD_UPDATE : CMD_INSERT);
	prepare_to_write(store);
	store_new_row(store, row);
	store->view++;
	if (ItemPointerIsValid(&row->version) ? try_update(store, row->version) : try_insert(store))
	{
		if (ItemPointerGetBlockNumberNoCheck(&row->version) !=
			ItemPointerGetBlockNumber(&store->new_row->tts_tid))
			look_for_room(store);
		return true;
	}

	if (IsolationUsesXactSnapshot() && !store->follows_commits)
		blf_rows_report_conflict(store);
	renew_snapshot(store);
	return false;
}

bool
blf_rows_delete(BlfRowStore *store, const BlfRow *row, bool waits)
{
	ItemPointerData version = row->version;

	CheckCmdReplicaIdentity(store->table, CMD_DELETE);
	prepare_to_write(store);
	store->view++;
	return blf_delete_tuple(store->table, &version, store->snapshot, waits) == TM_Ok;
}

void
blf_rows_report_conflict(const BlfRowStore *store)
{
	ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not serialize access due to concurrent update of filter \"%s\"",
				   RelationGetRelationName(store->table)),
			errhint("Retry the transaction, or use READ COMMITTED."));
}

void
blf_rows_report_damage(const BlfRowStore *store, int64 id, const char *problem)
{
	ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("row " INT64_FORMAT " of filter \"%s\" is malformed", id,
				   RelationGetRelationName(store->table)),
			errdetail("%s", problem),
			errhint("Only the bloom_ functions may write to a filter's table. Drop the filter, and "
					"build it again."));
}
