/*
 * open.c
 *	  Making, opening and closing a named filter.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/resowner.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "core/expiry.h"
#include "named/layers.h"
#include "named/replicas.h"
#include "relation/relation.h"

static void
close_shared(BlfShared *shared)
{
	blf_named_close((BlfNamed *) shared);
}

BlfNamed *
blf_named_open_rows(Oid table, Snapshot snapshot)
{
	static const BlfSharedMethods methods = {blf_named_probe, blf_named_take_census,
											 blf_named_copy_layers, NULL, close_shared};
	BlfNamed *named = palloc(sizeof(BlfNamed));

	blf_rows_open(&named->store, table, snapshot);
	named->shared = (BlfShared){.methods = &methods,
								.name = pstrdup(RelationGetRelationName(named->store.table)),
								.ready = true};
	named->pending = blf_find_pending(table);
	named->command = BLF_ALL_COMMANDS;
	named->row.read_in = 0;
	memset(named->runs, 0, sizeof(named->runs));
	named->is_batch = false;
	named->period = 0;
	return named;
}

/*
 * The statement's time stands still in a procedure, so this reads the clock.  It does so
 * after the snapshot: whatever that lacks because it had expired, has expired for us too.
 */
void
blf_named_note_period(BlfNamed *named)
{
	if (blf_named_expires(named))
		named->period =
			blf_period_at(GetCurrentTimestamp() - SetEpochTimestamp(), named->shared.ttl);
}

static void
set_not_ready(BlfNamed *named, const char *reason)
{
	if (reason && named->shared.ready)
	{
		named->shared.ready = false;
		named->shared.reason = reason;
	}
}

/* Other filters get their header with their first key, so that a subscriber's has no rows. */
static void
start_empty(Oid table, const BlfDefinition *definition, bool needs_header)
{
	BlfNamed *named = blf_named_open_rows(table, GetTransactionSnapshot());
	BlfGeometry first;

	blf_named_assume(named, definition);

	/* A size that can't be planned or stored is refused now, and not at some later key. */
	first = blf_named_layer(named, 0).runs.geometry;
	blf_check_capacity(definition->shape.capacity,
					   (double) blf_table_bytes(definition->shape.kind, &first) *
						   blf_named_slots(named));
	if (needs_header)
		blf_named_reset_header(named);
	blf_named_close(named);
}

Oid
blf_named_create(Oid schema, const char *name, const BlfDefinition *definition)
{
	Oid table = blf_create_filter_table(schema, name, definition);

	start_empty(table, definition, definition->is_seeded || definition->is_unlogged);
	return table;
}

/* Rows that came without a copy can lack their header.  The filter is then not ready. */
static bool
is_only_defined(BlfNamed *named, BlfDefinition *definition)
{
	return blf_read_definition(named->store.table, definition) && !definition->is_seeded &&
		   !definition->is_unlogged &&
		   !blf_rows_fetch(&named->store, BLF_HEADER_ROW, &named->header);
}

void
blf_named_reset(Oid table, uint64 capacity, double error_rate)
{
	BlfNamed *named = blf_named_open_rows(table, GetTransactionSnapshot());
	bool is_subscribed = blf_is_subscribed(table);
	bool needs_header = false;
	BlfDefinition definition;

	/* A subscriber's rows are its publisher's, and may be of the new shape already. */
	if (is_subscribed ? !blf_read_definition(named->store.table, &definition)
					  : !(blf_is_marked(named->store.table) && is_only_defined(named, &definition)))
	{
		blf_named_read_header(named);
		definition = blf_named_definition(named);
		needs_header = !is_subscribed && !blf_named_is_unused(named);
	}
	blf_named_close(named);

	if (capacity > 0)
		definition.shape.capacity = capacity;
	if (error_rate > 0)
		definition.shape.error_rate = error_rate;
	blf_redefine_filter_table(table, &definition, !is_subscribed);
	if (!is_subscribed)
		blf_unmark(table);
	blf_record_clear(table);
	start_empty(table, &definition, needs_header);
	CommandCounterIncrement();
}

BlfNamed *
blf_named_open_to_read(Oid table)
{
	BlfNamed *named = blf_named_open_rows(table, GetActiveSnapshot());
	BlfDefinition definition;

	blf_require_privileges(table, ACL_SELECT);
	named->command = GetActiveSnapshot()->curcid;
	named->shared.ready = !blf_named_is_too_new(named);
	set_not_ready(named, blf_named_awaits_sync(named));

	/* Keys are still checked against the header.  Workers too may take this fresh snapshot. */
	if (!named->shared.ready)
		blf_rows_use_snapshot(&named->store, GetCatalogSnapshot(table));
	if (named->shared.reason && is_only_defined(named, &definition))
		blf_named_assume(named, &definition);
	else
		blf_named_read_header(named);
	set_not_ready(named, blf_named_lost_rows(named));
	set_not_ready(named, blf_named_awaits_copy(named));
	blf_named_note_period(named);
	return named;
}

/* Runs before the lock is taken, so that nobody can block a table that they may not write. */
static void
check_before_locking(const RangeVar *name, Oid table, Oid previous, void *privileges)
{
	char kind = OidIsValid(table) ? get_rel_relkind(table) : '\0';

	if (kind == RELKIND_RELATION)
		blf_require_privileges(table, *(AclMode *) privileges);
	else if (kind != '\0')
		blf_report_not_a_filter(
			table,
			"Only a filter made by bloom_reserve, cbf_reserve or bf_reserve can be written to.");
}

/* An old snapshot could show a key as present, so not add it, though the filter was cleared. */
static void
read_current_header(BlfNamed *named)
{
	BlfRowStore *store = &named->store;
	Snapshot own = RegisterSnapshot(store->snapshot);
	ItemPointerData latest;

	ItemPointerSetInvalid(&latest);
	blf_rows_use_snapshot(store, GetLatestSnapshot());
	if (blf_fetch_by_address(store, BLF_HEADER_ROW, false, &named->header))
		latest = named->header.version;
	blf_rows_use_snapshot(store, own);
	UnregisterSnapshot(own);

	if (ItemPointerIsValid(&latest) && blf_named_is_too_new(named))
		blf_rows_report_conflict(store);
	blf_named_read_header(named);
	if (!named->is_blank &&
		(!ItemPointerIsValid(&latest) || !ItemPointerEquals(&latest, &named->header.version)))
		blf_rows_report_conflict(store);
}

/* The publisher's next change to a row would overwrite ours, or collide with it. */
static void
refuse_subscribed(const BlfNamed *named)
{
	if (blf_is_subscribed(RelationGetRelid(named->store.table)))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot change filter \"%s\", because it is subscribed", named->shared.name),
				errdetail("Its rows come from a publisher, whose changes would erase these."),
				errhint("Change it on the publisher, or drop the subscription first."));
}

/* pg_repack learns of changes by a trigger, which a filter's writes don't fire. */
static void
refuse_during_repack(const BlfNamed *named)
{
	const TriggerDesc *triggers = named->store.table->trigdesc;

	for (int i = 0; triggers && i < triggers->numtriggers; i++)
	{
		if (strcmp(triggers->triggers[i].tgname, "repack_trigger") == 0)
			ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
					errmsg("cannot change filter \"%s\" while pg_repack is copying it",
						   named->shared.name),
					errhint("Try again when it has finished. If it was interrupted, drop the "
							"table's trigger repack_trigger."));
	}
}

/* All that could refuse the change is checked now, and not at the commit. */
static BlfNamed *
open_to_change(Oid table)
{
	BlfNamed *named = blf_named_open_rows(table, GetTransactionSnapshot());

	blf_require_open_transaction();
	if (!named->store.table->rd_islocaltemp)
		PreventCommandIfReadOnly("a change to a filter");
	CheckCmdReplicaIdentity(named->store.table, CMD_UPDATE);
	set_not_ready(named, blf_named_awaits_sync(named));
	blf_require_ready(&named->shared);
	refuse_subscribed(named);
	refuse_during_repack(named);

	if (IsolationUsesXactSnapshot())
		read_current_header(named);
	else
		blf_named_read_header(named);
	named->store.has_read_recent_row = false;
	blf_named_note_period(named);
	return named;
}

/* A statement that clears and loads would lose the keys of the writers that it waited for. */
static void
refuse_load_with_clear(const BlfNamed *named)
{
	if (named->pending && ActiveSnapshotSet() &&
		blf_misses_cleared_writers(named->pending, GetActiveSnapshot()))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot change filter \"%s\" in the statement that emptied it",
					   named->shared.name),
				errdetail("Its snapshot lacks rows whose keys may have been cleared."),
				errhint("Add the keys in a later statement of the same transaction."));
}

/* A cursor that fails takes its locks with it, but not what its earlier rows have recorded. */
static Oid
lock_to_change(text *name, LOCKMODE lock, AclMode privileges)
{
	Oid table = blf_look_up_filter(name, lock, check_before_locking, &privileges);
	ResourceOwner owner = CurrentResourceOwner;

	CurrentResourceOwner = CurTransactionResourceOwner;
	LockRelationOid(table, lock);
	CurrentResourceOwner = owner;
	return table;
}

static BlfNamed *
open_whole(Oid table)
{
	BlfNamed *named = open_to_change(table);

	refuse_load_with_clear(named);
	set_not_ready(named, blf_named_lost_rows(named));
	blf_require_ready(&named->shared);
	return named;
}

/* Holding this lock from the call on keeps a clear from coming between it and the commit. */
BlfNamed *
blf_named_open_to_write(text *name, AclMode privileges)
{
	return open_whole(lock_to_change(name, RowExclusiveLock, privileges));
}

BlfNamed *
blf_named_open_to_merge(text *name, AclMode privileges)
{
	Oid table = lock_to_change(name, RowExclusiveLock, privileges);

	blf_lock_for_rows(table, true);
	return open_whole(table);
}

/* This lock waits for the writers that are under way, and lets readers pass. */
BlfNamed *
blf_named_open_to_clear(text *name)
{
	AclMode privileges = ACL_SELECT | ACL_DELETE;

	return open_to_change(lock_to_change(name, ShareRowExclusiveLock, privileges));
}

/* Building on rows that its snapshot can't see would let a serializable transaction skew. */
BlfNamed *
blf_named_open_to_commit(Oid table)
{
	bool follows_commits = !IsolationIsSerializable();
	BlfNamed *named = blf_named_open_rows(table, follows_commits ? GetLatestSnapshot()
																 : GetTransactionSnapshot());

	named->store.follows_commits = follows_commits;
	blf_named_read_header(named);
	blf_named_note_period(named);
	return named;
}

void
blf_named_close(BlfNamed *named)
{
	bool wrote = named->store.executor != NULL;

	for (int i = 0; i < BLF_CACHED_RUNS && named->runs[i]; i++)
		pfree(named->runs[i]);
	blf_rows_close(&named->store);

	/* As after any volatile function, the next call sees what this one wrote. */
	if (wrote)
		CommandCounterIncrement();
	pfree(named);
}
