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
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/function.h"
#include "named/rows.h"
#include "relation/relation.h"

/* A page is pruned when it has no room for this many more row versions. */
#define SPARE_VERSIONS 2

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

static Relation
open_primary_key(Relation table)
{
	list_free(RelationGetIndexList(table));
	if (OidIsValid(table->rd_pkindex))
	{
		Relation index = index_open(table->rd_pkindex, AccessShareLock);
		Form_pg_index form = index->rd_index;

		if (form->indimmediate && form->indnkeyatts == 1 && form->indkey.values[0] == ID + 1)
			return index;
	}
	blf_report_not_a_filter(RelationGetRelid(table), "It lacks a filter's primary key.");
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
	store->index = open_primary_key(store->table);
	store->slot = table_slot_create(store->table, NULL);
	blf_rows_use_snapshot(store, snapshot);
}

static void
release_snapshot(BlfRowStore *store)
{
	if (store->scan)
	{
		ExecClearTuple(store->slot);
		index_endscan(store->scan);
		UnregisterSnapshot(store->snapshot);
	}
}

void
blf_rows_use_snapshot(BlfRowStore *store, Snapshot snapshot)
{
	snapshot = RegisterSnapshot(snapshot);
	release_snapshot(store);
	store->snapshot = snapshot;
	store->scan = blf_index_beginscan(store->table, store->index, snapshot, 2);
}

void
blf_rows_see_own_writes(BlfRowStore *store)
{
	CommandCounterIncrement();
	blf_rows_use_snapshot(store, GetTransactionSnapshot());
}

TransactionId
blf_rows_writer(BlfRowStore *store)
{
	return HeapTupleHeaderGetRawXmin(ExecFetchSlotHeapTuple(store->slot, false, NULL)->t_data);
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
	release_snapshot(store);
	ExecDropSingleTupleTableSlot(store->slot);
	index_close(store->index, NoLock);
	table_close(store->table, NoLock);
}

bool
blf_rows_are_unlogged(const BlfRowStore *store)
{
	return store->table->rd_rel->relpersistence == RELPERSISTENCE_UNLOGGED;
}

static void
start_scan(BlfRowStore *store, int64 first, int64 last, bool wants_ids)
{
	ScanKeyData keys[2];

	ScanKeyInit(&keys[0], 1, BTGreaterEqualStrategyNumber, F_INT8GE, Int64GetDatum(first));
	ScanKeyInit(&keys[1], 1, BTLessEqualStrategyNumber, F_INT8LE, Int64GetDatum(last));
	if (store->scan->xs_want_itup != wants_ids)
	{
		blf_rows_use_snapshot(store, store->snapshot);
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
blf_rows_start_listing(BlfRowStore *store, int64 first, int64 last)
{
	start_scan(store, first, last, true);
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

/* Our lock keeps the table from shrinking. */
static bool
is_within_heap(BlfRowStore *store, ItemPointer address)
{
	if (!ItemPointerIsValid(address))
		return false;
	if (store->pages == 0 && store->table->rd_tableam == GetHeapamTableAmRoutine())
		store->pages = RelationGetNumberOfBlocks(store->table);
	return ItemPointerGetBlockNumber(address) < store->pages;
}

bool
blf_rows_fetch_at(BlfRowStore *store, ItemPointerData address, int64 id, BlfRow *row)
{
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
		pgstat_count_heap_fetch(store->table);
		ExecStoreBufferHeapTuple(&store->tuple, store->slot, buffer);
		read_slot(store, row);
		ExecClearTuple(store->slot);
	}

	/* An index scan would prune after nearly every update, since pages start at their limit. */
	if (is_crowded)
		blf_prune_page(store->table, buffer);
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

/* As INSERT ... ON CONFLICT DO NOTHING does. */
static bool
try_insert(BlfRowStore *store)
{
	List *arbiter = list_make1_oid(RelationGetRelid(store->index));
	TransactionId transaction = GetCurrentTransactionId();
	bool conflict;

	open_indexes(store);
	do
	{
		uint32 token = SpeculativeInsertionLockAcquire(transaction);

		CHECK_FOR_INTERRUPTS();
		conflict = false;
		table_tuple_insert_speculative(store->table, store->new_row, GetCurrentCommandId(true), 0,
									   NULL, token);
		blf_insert_index_tuples(store->target, store->new_row, store->executor, &conflict, arbiter,
								false);
		table_tuple_complete_speculative(store->table, store->new_row, token, !conflict);
		SpeculativeInsertionLockRelease(transaction);

		/* The check waits for the other inserter, and passes if that one gave up. */
	} while (conflict &&
			 blf_check_index_constraints(store->target, store->new_row, store->executor, arbiter));

	list_free(arbiter);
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

bool
blf_rows_write(BlfRowStore *store, const BlfRow *row)
{
	Assert(row->size <= sizeof(row->data));
	Assert(CheckRelationLockedByMe(store->table, RowExclusiveLock, true));
	CheckCmdReplicaIdentity(store->table,
							ItemPointerIsValid(&row->version) ? CMD_UPDATE : CMD_INSERT);
	prepare_to_write(store);
	store_new_row(store, row);
	if (ItemPointerIsValid(&row->version) ? try_update(store, row->version) : try_insert(store))
		return true;

	if (IsolationUsesXactSnapshot())
		blf_rows_report_conflict(store);
	blf_rows_use_snapshot(store, GetTransactionSnapshot());
	return false;
}

bool
blf_rows_delete(BlfRowStore *store, const BlfRow *row, bool waits)
{
	ItemPointerData version = row->version;

	CheckCmdReplicaIdentity(store->table, CMD_DELETE);
	prepare_to_write(store);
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
