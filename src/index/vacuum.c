/*
 * vacuum.c
 *	  Forgetting the keys of deleted rows.
 *
 * VACUUM tells an index which rows are dead, but not their keys, so we can't
 * take them out.  We count them, and when there are enough, fill a new generation
 * from the table.  Readers and writers carry on meanwhile:
 *
 * 1. Announce the new generation.  From now on writers insert into both.
 * 2. Scan the table.  A writer that missed the announcement had put its row in
 *	  the table before, so the scan finds it.
 * 3. Make the new generation the live one.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "catalog/index.h"
#include "commands/vacuum.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "postmaster/autovacuum.h"
#include "storage/procarray.h"
#include "utils/rel.h"

#include "core/estimate.h"
#include "index/am.h"
#include "index/insert.h"
#include "index/keys.h"
#include "index/leaf.h"

/* A rebuild reads the whole table, so it waits until it has this much to forget. */
#define REBUILD_STALE_SHARE 0.25

#define SAMPLE_TABLE_PAGES 4096

/* No snapshot on this server sees a row that was deleted before a horizon. */
typedef struct Horizons
{
	TransactionId first;  /* from before the scan */
	TransactionId latest; /* by which the scan has left a row out */
} Horizons;

/* All that we can do is ask whether a given row is dead, so ask of each in a sample of pages. */
static double
count_dead_rows(Relation table, IndexBulkDeleteCallback is_dead, void *state)
{
	uint64 npages = RelationGetNumberOfBlocks(table);
	uint64 nstrata = Min(npages, SAMPLE_TABLE_PAGES);
	double dead = 0;

	for (uint64 stratum = 0; stratum < nstrata; stratum++)
	{
		BlockNumber first = stratum * npages / nstrata;
		BlockNumber size = (stratum + 1) * npages / nstrata - first;
		BlockNumber page = first + murmurhash32(first) % size;

		CHECK_FOR_INTERRUPTS();
		for (int offset = FirstOffsetNumber; offset <= MaxHeapTuplesPerPage; offset++)
		{
			ItemPointerData row;

			ItemPointerSet(&row, page, offset);
			if (is_dead(&row, state))
				dead += size;
		}
	}
	return dead;
}

IndexBulkDeleteResult *
blf_am_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
				   IndexBulkDeleteCallback is_dead, void *state)
{
	Relation table;
	double dead;
	BlfMeta meta;

	if (!stats)
		stats = palloc0(sizeof(IndexBulkDeleteResult));

	/* A concurrent build calls this too, and would take each row we named for one that we hold. */
	if (!info->index->rd_index->indisvalid)
		return stats;

	table = table_open(info->index->rd_index->indrelid, AccessShareLock);
	dead = count_dead_rows(table, is_dead, state);
	table_close(table, NoLock);

	blf_meta_begin_change(info->index, &meta);
	meta.dead_rows += (uint64) dead;
	blf_meta_end_change(info->index, &meta);
	return stats;
}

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

/*
 * table_index_build_range_scan() won't do.  It skips a row that was HOT-updated,
 * trusting to meet the new version; but with writers about, that may lie behind
 * it, and the index is not told of HOT updates.  So we take every version that
 * was not dead before the scan began.
 */
static void
load_table(Relation table, BlfLoader *loader, const BlfKeyType *key_type, Horizons *horizons)
{
	IndexInfo *info = BuildIndexInfo(loader->index);
	BlfIndexKeys *keys = blf_index_keys(loader->index);
	EState *executor = CreateExecutorState();
	ExprContext *context = GetPerTupleExprContext(executor);
	ExprState *predicate = ExecPrepareQual(info->ii_Predicate, executor);
	TupleTableSlot *slot = table_slot_create(table, NULL);
	TableScanDesc scan = table_beginscan_strat(table, SnapshotAny, 0, NULL, true, false);

	keys->key_type = *key_type;
	context->ecxt_scantuple = slot;
	while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		Datum values[INDEX_MAX_KEYS];
		bool isnull[INDEX_MAX_KEYS];
		uint64 hash;

		blf_vacuum_delay_point();
		ResetExprContext(context);
		if (is_dead_to_all(scan, ExecFetchSlotHeapTuple(slot, false, NULL), horizons) ||
			!ExecQual(predicate, context))
			continue;
		FormIndexDatum(info, slot, executor, values, isnull);
		if (blf_hash_index_key(keys, values, isnull, &hash))
			blf_load_hash(loader, hash);
	}
	table_endscan(scan);
	ExecDropSingleTupleTableSlot(slot);
	FreeExecutorState(executor);
	blf_finish_loading(loader);
}

/* For a transaction that is not in the future. */
static FullTransactionId
with_epoch(TransactionId transaction)
{
	FullTransactionId next = ReadNextFullTransactionId();
	uint32 age = XidFromFullTransactionId(next) - transaction;

	return FullTransactionIdFromU64(U64FromFullTransactionId(next) - age);
}

static void
rebuild(Relation table, Relation index, double keys)
{
	TransactionId horizon = GetOldestNonRemovableTransactionId(table);
	Horizons horizons = {horizon, horizon};
	bool has_own_budget = MyBackendType == B_AUTOVAC_WORKER && autovacuum_work_mem != -1;
	BlfLoader loader;
	BlfMeta meta;

	blf_meta_begin_change(index, &meta);
	blf_meta_start_generation(index, &meta, &meta.next, (uint64) keys);
	blf_meta_end_change(index, &meta);

	loader = blf_start_loading(index, meta.next.id,
							   has_own_budget ? autovacuum_work_mem : maintenance_work_mem);
	load_table(table, &loader, &meta.key_type, &horizons);

	blf_meta_begin_change(index, &meta);
	meta.live = meta.next;
	memset(&meta.next, 0, sizeof(meta.next));
	meta.dead_rows = 0;
	meta.horizon = with_epoch(horizons.latest);
	blf_meta_end_change(index, &meta);
}

static void
rebuild_if_stale(const IndexVacuumInfo *info)
{
	BlfLeaf leaf = {.index = info->index};
	BlfFilter head;
	Relation table;
	double keys;

	blf_meta_read(leaf.index, &leaf.meta);
	if (leaf.meta.dead_rows == 0)
		return;
	head = blf_leaf_measure(&leaf);
	keys = blf_estimate_keys(&head);
	if (blf_stale_share((double) leaf.meta.dead_rows, keys) < REBUILD_STALE_SHARE &&
		leaf.meta.next.id == 0)
		return;

	/* Only the heap lets us ask which versions are dead.  Elsewhere it takes REINDEX. */
	table = table_open(leaf.index->rd_index->indrelid, AccessShareLock);
	if (table->rd_tableam == GetHeapamTableAmRoutine())
	{
		rebuild(table, leaf.index, Min(keys, Max(0, info->num_heap_tuples)));
		ereport(info->message_level, errmsg("index \"%s\" was rebuilt to forget deleted keys",
											RelationGetRelationName(leaf.index)));
	}
	table_close(table, NoLock);
}

IndexBulkDeleteResult *
blf_am_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	if (info->analyze_only)
		return stats;
	if (info->index->rd_index->indisvalid)
		rebuild_if_stale(info);

	if (!stats)
		stats = palloc0(sizeof(IndexBulkDeleteResult));
	stats->num_pages = RelationGetNumberOfBlocks(info->index);
	stats->num_index_tuples = info->num_heap_tuples;
	stats->estimated_count = info->estimated_count;
	return stats;
}
