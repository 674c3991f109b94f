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
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "base/base.h"
#include "named/replicas.h"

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

static bool
has_keys(BlfNamed *named)
{
	blf_named_read_header(named);
	blf_named_note_period(named);
	if (named->layout == BLF_HASH_LIST)
		return blf_measure_list(named, PG_UINT64_MAX).keys > 0;
	blf_rows_start_scan(&named->store, BLF_HEADER_ROW + 1, PG_INT64_MAX);
	return blf_rows_next(&named->store, &named->row);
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

	if (blf_read_definition(named->store.table, &definition))
	{
		bool has_header = blf_rows_fetch(&named->store, BLF_HEADER_ROW, &named->header);

		if (definition.is_seeded || definition.is_unlogged)
			condition->is_as_reserved = has_header && !has_keys(named);
		else
			condition->hides_crash = !has_header && blf_rows_are_unlogged(&named->store);
	}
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
