/*
 * marks.c
 *	  Marks a filter that lacks keys, where neither its rows nor the catalogs would tell.
 *
 * The mark is a check constraint that always holds.  So it is dumped, costs a call no
 * lookup, and leaves the table without a row that a later copy would collide with.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/heap.h"
#include "catalog/pg_constraint.h"
#include "common/sha2.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "base/base.h"
#include "named/replicas.h"
#include "relation/relation.h"

bool
blf_is_marked(Relation table)
{
	const TupleConstr *constraints = RelationGetDescr(table)->constr;

	for (int i = 0; constraints && i < constraints->num_check; i++)
	{
		if (strcmp(constraints->check[i].ccname, BLF_MARK) == 0)
			return true;
	}
	return false;
}

static Oid
find_mark(Oid table)
{
	return get_relation_constraint_oid(table, BLF_MARK, true);
}

/* ALTER TABLE would need the table's owner, and can't run within another ALTER TABLE. */
void
blf_mark(Oid table, const char *cause)
{
	Constraint *mark = blf_make_check_constraint();
	Relation relation;

	if (OidIsValid(find_mark(table)) || !(relation = try_table_open(table, AccessExclusiveLock)))
		return;
	mark->conname = BLF_MARK;
	mark->cooked_expr = nodeToString(makeBoolConst(true, false));
	mark->is_no_inherit = true;
	AddRelationNewConstraints(relation, NIL, list_make1(mark), false, true, true, NULL);
	ereport(WARNING, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("filter \"%s\" may lack keys, so it is not ready",
				   RelationGetRelationName(relation)),
			errdetail("%s", cause));
	table_close(relation, NoLock);
	CommandCounterIncrement();
}

void
blf_unmark(Oid table)
{
	ObjectAddress mark;

	ObjectAddressSet(mark, ConstraintRelationId, find_mark(table));
	if (!OidIsValid(mark.objectId))
		return;
	LockRelationOid(table, AccessExclusiveLock);
	performDeletion(&mark, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
	CommandCounterIncrement();
}

/* Opening an index can run the owner's functions.  The end of the attempt restores the user. */
static bool
become_owner(Oid table)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	Oid user;
	int context;

	if (!tuple)
		return false;
	GetUserIdAndSecContext(&user, &context);
	SetUserIdAndSecContext(((Form_pg_class) GETSTRUCT(tuple))->relowner,
						   context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION |
							   SECURITY_NOFORCE_RLS);
	ReleaseSysCache(tuple);
	return true;
}

static void
examine(void *argument)
{
	BlfCondition *condition = argument;
	BlfDefinition definition;
	BlfNamed *named;

	LockRelationOid(condition->table, AccessShareLock);
	if (!become_owner(condition->table))
		return;
	named = blf_named_open_rows(condition->table, GetLatestSnapshot());
	condition->is_filter = true;
	condition->awaits_sync = blf_named_awaits_sync(named) != NULL;
	condition->has_header = blf_rows_fetch(&named->store, BLF_HEADER_ROW, &named->header);
	condition->hides_crash = !condition->has_header && blf_rows_are_unlogged(&named->store) &&
							 blf_read_definition(named->store.table, &definition) &&
							 !definition.is_seeded && !definition.is_unlogged;
	blf_named_close(named);
}

BlfCondition
blf_examine(Oid table)
{
	BlfCondition condition = {.table = table};
	ErrorData *error;

	if (get_attnum(table, BLF_DATA_COLUMN) == InvalidAttrNumber)
		return condition;
	error = blf_attempt(examine, &condition, false);
	if (error && !blf_is_about_one_filter(error->sqlerrcode))
		ReThrowError(error);
	return condition;
}

char *
blf_checksum_query(Oid table)
{
	return psprintf("SELECT encode(sha256(coalesce(string_agg(sha256(int8send(" BLF_ID_COLUMN
					") || "
					"boolsend(" BLF_CLOSED_COLUMN ") || " BLF_DATA_COLUMN "), '' "
					"ORDER BY " BLF_ID_COLUMN "), '')), 'hex') FROM ONLY %s",
					quote_qualified_identifier(get_namespace_name(get_rel_namespace(table)),
											   get_rel_name(table)));
}

typedef struct Checksum
{
	Oid table;
	char hex[PG_SHA256_DIGEST_STRING_LENGTH];
} Checksum;

static void
compute_checksum(void *argument)
{
	Checksum *checksum = argument;
	int settings;
	char *query;

	LockRelationOid(checksum->table, AccessShareLock);
	if (!become_owner(checksum->table))
		return;
	query = blf_checksum_query(checksum->table);
	settings = NewGUCNestLevel();
	blf_restrict_search_path();
	SPI_connect();
	if (SPI_execute(query, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run \"%s\"", query);
	snprintf(checksum->hex, sizeof(checksum->hex), "%s",
			 SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1));
	SPI_finish();
	AtEOXact_GUC(true, settings);
}

char *
blf_checksum_rows(Oid table)
{
	Checksum checksum = {.table = table};
	ErrorData *error = blf_attempt(compute_checksum, &checksum, false);

	if (error && !blf_is_about_one_filter(error->sqlerrcode))
		ReThrowError(error);
	return pstrdup(checksum.hex);
}
