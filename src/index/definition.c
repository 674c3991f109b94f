/*
 * definition.c
 *	  What an index is declared to hold.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "storage/bufmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "index/index.h"

static void *
read_tree(Relation index, AttrNumber column)
{
	bool isnull;
	Datum tree = SysCacheGetAttr(INDEXRELID, index->rd_indextuple, column, &isnull);

	return isnull ? NULL : stringToNode(TextDatumGetCString(tree));
}

List *
blf_index_expressions(Relation index)
{
	return read_tree(index, Anum_pg_index_indexprs);
}

List *
blf_index_predicate(Relation index)
{
	return make_ands_implicit(read_tree(index, Anum_pg_index_indpred));
}

/* As bit numbers offset by FirstLowInvalidHeapAttributeNumber. */
static Bitmapset *
columns_of(Relation index)
{
	Bitmapset *columns = NULL;

	for (int i = 0; i < index->rd_index->indnatts; i++)
	{
		AttrNumber column = index->rd_index->indkey.values[i];

		if (column != InvalidAttrNumber)
			columns = bms_add_member(columns, column - FirstLowInvalidHeapAttributeNumber);
	}
	pull_varattnos((Node *) blf_index_expressions(index), 1, &columns);
	pull_varattnos((Node *) blf_index_predicate(index), 1, &columns);
	return columns;
}

bool
blf_may_read_key(Relation index)
{
	Oid table = index->rd_index->indrelid;
	Bitmapset *columns;

	if (pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		return true;

	columns = columns_of(index);
	for (int bit = -1; (bit = bms_next_member(columns, bit)) >= 0;)
	{
		AttrNumber column = (AttrNumber) (bit + FirstLowInvalidHeapAttributeNumber);

		if (column <= 0 ||
			pg_attribute_aclcheck(table, column, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
			return false;
	}
	return !bms_is_empty(columns);
}

void
blf_refuse_composite(Oid type)
{
	if (type_is_rowtype(type))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("composite type %s cannot be the key of this index", format_type_be(type)),
				errhint("Index its fields instead, as in (((c).a), ((c).b))."));
}

BlockNumber
blf_table_pages(Relation index)
{
	Relation table = table_open(index->rd_index->indrelid, NoLock);
	BlockNumber pages = RelationGetNumberOfBlocks(table);

	table_close(table, NoLock);
	return pages;
}
