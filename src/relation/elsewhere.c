/*
 * elsewhere.c
 *	  Tables whose rows another extension keeps outside their heap.
 *
 * Nothing in PostgreSQL marks such a table, so we read the other extensions'
 * catalogs.  We read them as they are now: rows that have moved since the query's
 * snapshot are gone from the heap for that snapshot too.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "relation/relation.h"

/* A bit of a TimescaleDB chunk's status.  It stays set when more rows are inserted. */
#define CHUNK_IS_COMPRESSED 1

#define CITUS_CATALOG "pg_dist_partition"
#define TIMESCALE_SCHEMA "_timescaledb_catalog"

typedef struct Lookup
{
	Relation catalog;
	ScanKeyData keys[2];
	int nkeys;
} Lookup;

/* Whoever may create a schema could otherwise make every filter fail. */
static bool
open_catalog(Lookup *lookup, Oid schema, const char *name)
{
	Oid oid = get_relname_relid(name, schema);

	if (!OidIsValid(oid) || get_rel_relkind(oid) != RELKIND_RELATION)
		return false;
	lookup->catalog = table_open(oid, AccessShareLock);
	lookup->nkeys = 0;
	if (superuser_arg(lookup->catalog->rd_rel->relowner))
		return true;
	table_close(lookup->catalog, AccessShareLock);
	return false;
}

static AttrNumber
column_number(const Lookup *lookup, const char *name, Oid type)
{
	Oid catalog = RelationGetRelid(lookup->catalog);
	AttrNumber column = get_attnum(catalog, name);

	if (column == InvalidAttrNumber || get_atttype(catalog, column) != type)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot tell whether another extension has moved a table's rows"),
				errdetail("Its catalog \"%s\" has no column \"%s\" of type %s.",
						  RelationGetRelationName(lookup->catalog), name, format_type_be(type)),
				errhint("Install a release of bloomfilter that knows this version of it."));
	return column;
}

static void
add_key(Lookup *lookup, const char *column, Oid type, RegProcedure equals, Datum value)
{
	Assert(lookup->nkeys < lengthof(lookup->keys));
	ScanKeyInit(&lookup->keys[lookup->nkeys++], column_number(lookup, column, type),
				BTEqualStrategyNumber, equals, value);
}

/* Returns a copy of the row that has the keys, or NULL. */
static HeapTuple
find_row(Lookup *lookup, const char *index_name)
{
	Oid index = get_relname_relid(index_name, RelationGetNamespace(lookup->catalog));
	SysScanDesc scan = systable_beginscan(lookup->catalog, index, OidIsValid(index), NULL,
										  lookup->nkeys, lookup->keys);
	HeapTuple row = heap_copytuple(systable_getnext(scan));

	systable_endscan(scan);
	return row;
}

/* Distributed, reference and managed local tables are all listed here, but their shards are not. */
static bool
is_citus_table(Oid table)
{
	Lookup lookup;
	bool found;

	if (!open_catalog(&lookup, PG_CATALOG_NAMESPACE, CITUS_CATALOG))
		return false;
	add_key(&lookup, "logicalrelid", REGCLASSOID, F_OIDEQ, ObjectIdGetDatum(table));
	found = find_row(&lookup, "pg_dist_partition_logical_relid_index") != NULL;
	table_close(lookup.catalog, AccessShareLock);
	return found;
}

/* Earlier versions of TimescaleDB list a chunk by its name, and later ones by its OID. */
static HeapTuple
find_chunk(Lookup *lookup, Oid table)
{
	NameData schema;
	NameData name;

	if (get_attnum(RelationGetRelid(lookup->catalog), "relid") != InvalidAttrNumber)
	{
		add_key(lookup, "relid", REGCLASSOID, F_OIDEQ, ObjectIdGetDatum(table));
		return find_row(lookup, "chunk_relid_key");
	}
	namestrcpy(&schema, get_namespace_name(get_rel_namespace(table)));
	namestrcpy(&name, get_rel_name(table));
	add_key(lookup, "schema_name", NAMEOID, F_NAMEEQ, NameGetDatum(&schema));
	add_key(lookup, "table_name", NAMEOID, F_NAMEEQ, NameGetDatum(&name));
	return find_row(lookup, "chunk_schema_name_table_name_key");
}

static bool
is_compressed_chunk(Oid table)
{
	Oid schema = get_namespace_oid(TIMESCALE_SCHEMA, true);
	Lookup lookup;
	HeapTuple chunk;
	int32 status = 0;
	bool isnull;

	if (!OidIsValid(schema) || !open_catalog(&lookup, schema, "chunk"))
		return false;
	chunk = find_chunk(&lookup, table);
	if (chunk)
		status = DatumGetInt32(heap_getattr(chunk, column_number(&lookup, "status", INT4OID),
											RelationGetDescr(lookup.catalog), &isnull));
	table_close(lookup.catalog, AccessShareLock);
	return status & CHUNK_IS_COMPRESSED;
}

/* Counts the invalidations of the caches in which the two catalogs are looked up. */
static uint64 name_changes = 1;

static void
count_name_change(Datum argument, int cache, uint32 hash)
{
	name_changes++;
}

/* Most databases have neither extension, which stays so until some name changes. */
static bool
may_have_catalogs(void)
{
	static bool is_registered;
	static uint64 absent_at;
	uint64 now = name_changes;

	if (absent_at == now)
		return false;
	if (!is_registered)
	{
		CacheRegisterSyscacheCallback(RELNAMENSP, count_name_change, 0);
		CacheRegisterSyscacheCallback(NAMESPACENAME, count_name_change, 0);
		is_registered = true;
	}
	if (OidIsValid(get_relname_relid(CITUS_CATALOG, PG_CATALOG_NAMESPACE)) ||
		OidIsValid(get_namespace_oid(TIMESCALE_SCHEMA, true)))
		return true;
	absent_at = now;
	return false;
}

void
blf_require_local_rows(Oid table)
{
	if (!may_have_catalogs())
		return;
	if (is_citus_table(table))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot use a filter, because Citus manages table \"%s\"", get_rel_name(table)),
			errdetail("Its rows are in shards, which the filter does not see."),
			errhint("Keep a named filter in a local table, or build a value with bf_agg. "
					"undistribute_table() makes a table local again."));
	if (is_compressed_chunk(table))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot use a filter, because TimescaleDB has compressed chunk \"%s\"",
					   get_rel_name(table)),
				errdetail("Its rows are in another table, which the filter does not see."),
				errhint("Decompress the chunk, or use a named filter."));
}
