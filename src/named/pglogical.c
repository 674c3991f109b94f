/*
 * pglogical.c
 *	  What pglogical's catalog says of a table.
 *
 * It has a row for each subscription, and one for each table that was or is being copied.
 * Until the first copy ends, nothing says which tables that will bring.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "named/replicas.h"

enum
{
	SCHEMA_COLUMN = 3,
	TABLE_COLUMN,
	STATUS_COLUMN
};

#define STATUS_SYNCDONE 'y'
#define STATUS_READY 'r'

typedef struct Status
{
	bool is_listed;
	bool may_be_copied;
} Status;

/* Filters that share a slot are only looked up more often. */
#define LOCAL_SLOTS 64

typedef struct LocalTable
{
	Oid table;
	LocalTransactionId found_in;
} LocalTable;

static Oid
find_catalog(void)
{
	Oid schema = get_namespace_oid("pglogical", true);

	return OidIsValid(schema) ? get_relname_relid("local_sync_status", schema) : InvalidOid;
}

/* Whoever may create a schema could otherwise make every filter fail. */
static bool
is_genuine(Relation catalog)
{
	Oid oid = RelationGetRelid(catalog);

	return catalog->rd_rel->relkind == RELKIND_RELATION &&
		   superuser_arg(catalog->rd_rel->relowner) && get_atttype(oid, SCHEMA_COLUMN) == NAMEOID &&
		   get_atttype(oid, TABLE_COLUMN) == NAMEOID && get_atttype(oid, STATUS_COLUMN) == CHAROID;
}

static Status
scan_catalog(Relation catalog, Oid table, Snapshot snapshot)
{
	char *schema = get_namespace_name(get_rel_namespace(table));
	char *name = get_rel_name(table);
	TupleDesc columns = RelationGetDescr(catalog);
	SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, snapshot, 0, NULL);
	Status status = {0};
	HeapTuple row;

	while ((row = systable_getnext(scan)))
	{
		bool is_for_all;
		bool isnull;
		Datum its_schema = heap_getattr(row, SCHEMA_COLUMN, columns, &isnull);
		Datum its_name = heap_getattr(row, TABLE_COLUMN, columns, &is_for_all);
		char state;

		if (!is_for_all && (isnull || namestrcmp(DatumGetName(its_name), name) != 0 ||
							namestrcmp(DatumGetName(its_schema), schema) != 0))
			continue;
		state = DatumGetChar(heap_getattr(row, STATUS_COLUMN, columns, &isnull));
		status.is_listed |= !is_for_all;
		status.may_be_copied |= state != STATUS_SYNCDONE && state != STATUS_READY;
	}
	systable_endscan(scan);
	return status;
}

static Status
read_status(Oid catalog_id, Oid table, Snapshot snapshot)
{
	Relation catalog = relation_open(catalog_id, AccessShareLock);
	Status status = is_genuine(catalog) ? scan_catalog(catalog, table, snapshot) : (Status){0};

	relation_close(catalog, AccessShareLock);
	return status;
}

bool
blf_pglogical_may_copy(Oid table, Snapshot snapshot)
{
	Oid catalog = find_catalog();

	return OidIsValid(catalog) && read_status(catalog, table, snapshot).may_be_copied;
}

/* No invalidation tells of a change, so the answer "no" is kept only for the transaction. */
bool
blf_pglogical_subscribes(Oid table)
{
	static LocalTable slots[LOCAL_SLOTS];
	LocalTable *known = &slots[table % LOCAL_SLOTS];
	Oid catalog = find_catalog();

	if (!OidIsValid(catalog) ||
		(known->table == table && known->found_in == blf_local_transaction_id()))
		return false;
	if (read_status(catalog, table, NULL).is_listed)
		return true;
	*known = (LocalTable){table, blf_local_transaction_id()};
	return false;
}
