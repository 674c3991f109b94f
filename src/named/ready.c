/*
 * ready.c
 *	  Whether a named filter's rows, as a snapshot sees them, hold all of its keys.
 *
 * A missing row reads as zeros, so everything that hides rows must be noticed.
 * README.md goes through the cases.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_class.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_subscription_rel.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "named/replicas.h"

/* A quick test that spares most calls a scan of the catalog. */
static bool
is_older_than(Snapshot snapshot, int cache, Oid object)
{
	HeapTuple tuple = SearchSysCache1(cache, ObjectIdGetDatum(object));
	bool older;

	if (!tuple)
		return false;
	older = TransactionIdPrecedes(HeapTupleHeaderGetXmin(tuple->t_data), snapshot->xmin);
	ReleaseSysCache(tuple);
	return older;
}

/* A copy of the object's catalog row as the snapshot sees it, or NULL. */
static void *
catalog_row_as_of(Snapshot snapshot, Oid catalog_id, Oid object)
{
	Relation catalog = table_open(catalog_id, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, get_object_attnum_oid(catalog_id), BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(object));
	scan = systable_beginscan(catalog, get_object_oid_index(catalog_id), true, snapshot, 1, &key);
	tuple = heap_copytuple(systable_getnext(scan));
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return tuple ? GETSTRUCT(tuple) : NULL;
}

/*
 * Names are looked up as they are now, but rows are read as of the snapshot.  A
 * table that was swapped in since then, alone or with its schema, may have been
 * only half filled.
 */
static bool
had_this_name(Relation table, Snapshot snapshot)
{
	Oid schema = RelationGetNamespace(table);

	if (!is_older_than(snapshot, RELOID, RelationGetRelid(table)))
	{
		Form_pg_class then =
			catalog_row_as_of(snapshot, RelationRelationId, RelationGetRelid(table));

		if (!then || then->relnamespace != schema ||
			namestrcmp(&then->relname, RelationGetRelationName(table)) != 0)
			return false;
	}
	if (!is_older_than(snapshot, NAMESPACEOID, schema))
	{
		Form_pg_namespace then = catalog_row_as_of(snapshot, NamespaceRelationId, schema);

		return then && namestrcmp(&then->nspname, get_namespace_name(schema)) == 0;
	}
	return true;
}

/* Has the relation got another file since the snapshot? */
static bool
was_rewritten(Relation relation, Snapshot snapshot)
{
	Form_pg_class then;

	if (is_older_than(snapshot, RELOID, RelationGetRelid(relation)))
		return false;
	then = catalog_row_as_of(snapshot, RelationRelationId, RelationGetRelid(relation));
	return !then || then->relfilenode != relation->rd_rel->relfilenode;
}

/* Can the snapshot still reach the rows that it saw? */
static bool
has_rows_of_snapshot(BlfNamed *named)
{
	BlfRowStore *store = &named->store;
	Snapshot snapshot = store->snapshot;

	/* The primary keeps nothing for a standby's snapshots when it builds a file. */
	if (snapshot->takenDuringRecovery)
		return !was_rewritten(store->table, snapshot) &&
			   !was_rewritten(blf_rows_index(store), snapshot) &&
			   !XidInMVCCSnapshot(
				   HeapTupleHeaderGetXmin(blf_rows_index(store)->rd_indextuple->t_data), snapshot);

	/*
	 * A rewrite that keeps the header's history keeps that of every row.  A header of our own
	 * proves nothing, since we may have written it into a table that was just truncated.
	 */
	return !was_rewritten(store->table, snapshot) ||
		   (blf_rows_fetch(store, BLF_HEADER_ROW, &named->header) &&
			!XidInMVCCSnapshot(named->header.writer, snapshot) &&
			!TransactionIdIsCurrentTransactionId(named->header.writer));
}

bool
blf_named_is_too_new(BlfNamed *named)
{
	return !had_this_name(named->store.table, named->store.snapshot) ||
		   !has_rows_of_snapshot(named);
}

static bool
says_synced(HeapTuple tuple)
{
	char state = ((Form_pg_subscription_rel) GETSTRUCT(tuple))->srsubstate;

	return state == SUBREL_STATE_SYNCDONE || state == SUBREL_STATE_READY;
}

const char *
blf_named_awaits_sync(BlfNamed *named)
{
	CatCList *states = SearchSysCacheList1(SUBSCRIPTIONRELMAP,
										   ObjectIdGetDatum(RelationGetRelid(named->store.table)));
	bool is_synced = true;
	bool skipped_copy = false;

	for (int i = 0; i < states->n_members; i++)
	{
		HeapTuple tuple = &states->members[i]->tuple;

		/* Only the end of a copy records a position. */
		skipped_copy |= heap_attisnull(tuple, Anum_pg_subscription_rel_srsublsn, NULL);

		/* The state changes after the rows have come, so a snapshot that sees it sees them. */
		is_synced &= says_synced(tuple) && !XidInMVCCSnapshot(HeapTupleHeaderGetXmin(tuple->t_data),
															  named->store.snapshot);
	}
	ReleaseSysCacheList(states);
	if (blf_is_marked(named->store.table))
		return "It may lack keys, because replication brought only a part of it or a crash emptied "
			   "it. End any subscription to it. Then call bloom_reset and add its keys again, or "
			   "truncate it and subscribe to all of it with copy_data = true.";
	if (!is_synced)
		return "Its subscription had not finished copying it when this query's snapshot was taken. "
			   "Try again when it has.";

	/* The header comes with the publisher's first key, and later updates don't bring it. */
	if (skipped_copy && !blf_rows_fetch(&named->store, BLF_HEADER_ROW, &named->header))
		return "It was subscribed without a copy, and has no keys yet. If the publisher's has any, "
			   "subscribe to it again with copy_data = true.";
	return NULL;
}

/* Did the snapshot see a copy under way?  The subscription may have been dropped since. */
static bool
was_being_copied(Oid table, Snapshot snapshot)
{
	Relation catalog = table_open(SubscriptionRelRelationId, AccessShareLock);
	bool is_synced = true;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_subscription_rel_srrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));
	scan =
		systable_beginscan(catalog, SubscriptionRelSrrelidSrsubidIndexId, true, snapshot, 1, &key);
	while ((tuple = systable_getnext(scan)))
		is_synced &= says_synced(tuple);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return !is_synced;
}

/* A header comes with the copy, or shows a local filter.  One with a seed has it from the start. */
const char *
blf_named_awaits_copy(const BlfNamed *named)
{
	Oid table = RelationGetRelid(named->store.table);
	Snapshot snapshot = named->store.snapshot;
	bool has_header = ItemPointerIsValid(&named->header.version);

	if (!has_header && was_being_copied(table, snapshot))
		return "It was still being copied when this query's snapshot was taken. Try again in a new "
			   "transaction.";
	if ((!has_header || named->shared.model.shape.seed != 0) &&
		blf_pglogical_may_copy(table, snapshot))
		return "pglogical had not finished copying tables when this query's snapshot was taken. "
			   "Try again when it has.";
	return NULL;
}

/* An unlogged filter is made with a header, so that a crash can be told from a fresh start. */
const char *
blf_named_lost_rows(const BlfNamed *named)
{
	BlfDefinition definition;

	if (ItemPointerIsValid(&named->header.version))
		return NULL;

	/* Making the table logged brings no rows back. */
	if (!blf_rows_are_unlogged(&named->store) &&
		blf_read_definition(named->store.table, &definition) && !definition.is_unlogged)
		return NULL;
	return "It is unlogged, and has lost its rows. Call bloom_clear, and add its keys again in the "
		   "same transaction.";
}

bool
blf_named_is_unused(const BlfNamed *named)
{
	return !ItemPointerIsValid(&named->header.version) && !blf_named_lost_rows(named) &&
		   !(named->pending && blf_pending_key_type(named->pending, named->command));
}

bool
blf_is_subscribed(Oid table)
{
	CatCList *states = SearchSysCacheList1(SUBSCRIPTIONRELMAP, ObjectIdGetDatum(table));
	bool is_subscribed = states->n_members > 0;

	ReleaseSysCacheList(states);
	return is_subscribed || blf_pglogical_subscribes(table);
}
