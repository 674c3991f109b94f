/*
 * open.c
 *	  Making, opening and closing a named filter.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "core/expiry.h"
#include "named/layers.h"
#include "named/named.h"
#include "relation/relation.h"

static void
close_shared(BlfShared *shared)
{
	blf_named_close((BlfNamed *) shared);
}

static BlfNamed *
open_rows(Oid table, Snapshot snapshot)
{
	static const BlfSharedMethods methods = {blf_named_probe, blf_named_take_census,
											 blf_named_copy_layers, NULL, close_shared};
	BlfNamed *named = palloc(sizeof(BlfNamed));

	blf_rows_open(&named->store, table, snapshot);
	named->shared = (BlfShared){.methods = &methods,
								.name = pstrdup(RelationGetRelationName(named->store.table)),
								.ready = true};
	named->is_batch = false;
	named->period = 0;
	return named;
}

/*
 * The statement's time stands still in a procedure, so this reads the clock.  It does so
 * after the snapshot: whatever that lacks because it had expired, has expired for us too.
 */
static void
note_period(BlfNamed *named)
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
	BlfNamed *named = open_rows(table, GetTransactionSnapshot());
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

void
blf_named_reset(Oid table, uint64 capacity, double error_rate)
{
	BlfNamed *named = open_rows(table, GetTransactionSnapshot());
	bool is_subscribed = blf_is_subscribed(table);
	bool needs_header = false;
	BlfDefinition definition;

	/* A subscriber's rows are its publisher's, and may be of the new shape already. */
	if (!is_subscribed || !blf_read_definition(named->store.table, &definition))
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
	start_empty(table, &definition, needs_header);
}

BlfNamed *
blf_named_open_to_read(Oid table)
{
	BlfNamed *named = open_rows(table, GetActiveSnapshot());

	blf_require_privileges(table, ACL_SELECT);
	named->shared.ready = !blf_named_is_too_new(named);
	set_not_ready(named, blf_named_awaits_sync(named));

	/* Keys are still checked against the header.  Workers too may take this fresh snapshot. */
	if (!named->shared.ready)
		blf_rows_use_snapshot(&named->store, GetCatalogSnapshot(table));
	blf_named_read_header(named);
	set_not_ready(named, blf_named_lost_rows(named));
	note_period(named);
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
require_current_header(BlfNamed *named)
{
	Snapshot own = RegisterSnapshot(named->store.snapshot);
	bool exists;

	blf_rows_use_snapshot(&named->store, GetLatestSnapshot());
	blf_named_read_header(named);
	exists = ItemPointerIsValid(&named->header.version);

	blf_rows_use_snapshot(&named->store, own);
	UnregisterSnapshot(own);
	if (blf_rows_fetch(&named->store, BLF_HEADER_ROW, &named->row) != exists ||
		(exists && !ItemPointerEquals(&named->row.version, &named->header.version)))
		blf_rows_report_conflict(&named->store);
}

static BlfNamed *
open_to_change(text *name, AclMode privileges, LOCKMODE lock)
{
	Oid table = blf_look_up_filter(name, lock, check_before_locking, &privileges);
	BlfNamed *named;

	/* As in any volatile function, see what the statement has written so far. */
	CommandCounterIncrement();
	named = open_rows(table, GetTransactionSnapshot());
	if (!named->store.table->rd_islocaltemp)
		PreventCommandIfReadOnly("a change to a filter");
	set_not_ready(named, blf_named_awaits_sync(named));
	blf_require_ready(&named->shared);

	if (IsolationUsesXactSnapshot())
		require_current_header(named);
	else
		blf_named_read_header(named);
	note_period(named);
	return named;
}

BlfNamed *
blf_named_open_to_write(text *name, AclMode privileges)
{
	BlfNamed *named = open_to_change(name, privileges, RowExclusiveLock);

	set_not_ready(named, blf_named_lost_rows(named));
	blf_require_ready(&named->shared);
	return named;
}

/* This lock waits for the writers that are under way, and lets readers pass. */
BlfNamed *
blf_named_open_to_clear(text *name)
{
	return open_to_change(name, ACL_SELECT | ACL_DELETE, ShareRowExclusiveLock);
}

void
blf_named_close(BlfNamed *named)
{
	bool wrote = named->store.executor != NULL;

	blf_rows_close(&named->store);
	if (wrote)
		CommandCounterIncrement();
	pfree(named);
}
