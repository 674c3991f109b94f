/*
 * commit.c
 *	  Writes a transaction's changes to named filters as it commits.
 *
 * Every transaction takes the filters in order of OID, and each one's rows in order of id.  So
 * commits can't deadlock, and they hold their row locks for no longer than they take.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_class.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "named/layers.h"
#include "relation/relation.h"

static bool is_committing;

static object_access_hook_type previous_access_hook;
static ExecutorRun_hook_type previous_run_hook;

void
blf_require_open_transaction(void)
{
	if (is_committing)
		ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
				errmsg("cannot change a filter while the transaction commits"),
				errhint("Make the change in a statement or a trigger."));
}

static void
write_changes(Oid table)
{
	BlfNamed *named = blf_named_open_to_commit(table);
	const BlfKeyType *key_type = blf_pending_key_type(named->pending, BLF_ALL_COMMANDS);
	size_t count;
	BlfChange *changes = blf_list_pending(named->pending, BLF_ALL_COMMANDS, named->period, &count);

	/* The committer's search_path must not choose what the owner's code calls. */
	if (list_length(RelationGetIndexList(named->store.table)) > 1)
		blf_restrict_search_path();

	/* Even keys that have cancelled out or expired decide the type. */
	while (!blf_named_record_key_type(named, key_type))
		continue;

	blf_named_note_key_count(named, count);
	if (count > 0 && named->layout == BLF_HASH_LIST)
		blf_write_to_list(named, changes, count);
	else if (count > 0)
		blf_commit_to_cells(named, changes, count);
	blf_named_close(named);
}

/* An index that the owner has added can run the owner's code, which VACUUM confines like this. */
static void
write_as_owner(Oid table)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	Oid user;
	int context;
	int settings;

	/* The transaction has dropped it. */
	if (!tuple)
		return;

	GetUserIdAndSecContext(&user, &context);
	SetUserIdAndSecContext(((Form_pg_class) GETSTRUCT(tuple))->relowner,
						   context | SECURITY_RESTRICTED_OPERATION | SECURITY_NOFORCE_RLS);
	ReleaseSysCache(tuple);
	settings = NewGUCNestLevel();
	write_changes(table);
	AtEOXact_GUC(false, settings);
	SetUserIdAndSecContext(user, context);
}

static void
write_all_changes(void)
{
	MemoryContext context =
		AllocSetContextCreate(TopTransactionContext, "bloomfilter commit", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
	List *tables = blf_tables_with_pending();
	ListCell *cell;

	/* Waiting for a merge while we held another filter's rows would hold up its writers too. */
	foreach (cell, tables)
		blf_lock_for_rows(lfirst_oid(cell), false);

	CommandCounterIncrement();
	PushActiveSnapshot(GetTransactionSnapshot());
	MemoryContextSwitchTo(context);
	foreach (cell, tables)
	{
		write_as_owner(lfirst_oid(cell));
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(outer);
	PopActiveSnapshot();
}

/* Deferred triggers have run by PRE_COMMIT, and the check for serializability is yet to come. */
static void
follow_transaction(XactEvent event, void *argument)
{
	is_committing = event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE;
	if (!is_committing)
		blf_forget_pending();
	else if (blf_has_pending_changes())
		write_all_changes();
}

static void
follow_subtransaction(SubXactEvent event, SubTransactionId subtransaction, SubTransactionId parent,
					  void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		blf_undo_pending(subtransaction);
}

static void
follow_truncate(ObjectAccessType access, Oid catalog, Oid object, int column, void *argument)
{
	if (previous_access_hook)
		previous_access_hook(access, catalog, object, column, argument);
	if (access == OAT_TRUNCATE && blf_find_pending(object))
		blf_record_clear(object);
}

/* A plan depends on each function in it that is not built in, and any of those could probe. */
static bool
could_probe_in_workers(const PlannedStmt *statement)
{
	ListCell *cell;

	if (!statement->parallelModeNeeded)
		return false;
	foreach (cell, statement->invalItems)
	{
		if (lfirst_node(PlanInvalItem, cell)->cacheId == PROCOID)
			return true;
	}
	return false;
}

/* Workers can't see what is pending.  A parallel plan must cope with getting none. */
static void
run_without_workers(BLF_RUN_PARAMETERS)
{
	ExecutorRun_hook_type run = previous_run_hook ? previous_run_hook : standard_ExecutorRun;
	int settings;

	if (!blf_has_pending_changes() || !could_probe_in_workers(query->plannedstmt))
	{
		run(BLF_RUN_ARGUMENTS);
		return;
	}
	settings = NewGUCNestLevel();
	set_config_option("max_parallel_workers", "0", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
					  true, 0, false);
	run(BLF_RUN_ARGUMENTS);
	AtEOXact_GUC(true, settings);
}

void
blf_register_named_filters(void)
{
	RegisterXactCallback(follow_transaction, NULL);
	RegisterSubXactCallback(follow_subtransaction, NULL);
	previous_access_hook = object_access_hook;
	object_access_hook = follow_truncate;
	previous_run_hook = ExecutorRun_hook;
	ExecutorRun_hook = run_without_workers;
}
