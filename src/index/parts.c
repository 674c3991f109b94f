/*
 * parts.c
 *	  Opening an index and its parts: privileges, partitions and validity.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/index.h"
#include "catalog/pg_inherits.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "index/index.h"
#include "relation/relation.h"

#define UNFINISHED_BUILD "Its build has not finished. If that failed, REINDEX it."
#define MISSING_PARTITION "A partition has no valid index attached to it. Build and attach one."

static void
report_unseen_rows(Relation index, const char *where)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot probe index \"%s\", because its table has %s",
				   RelationGetRelationName(index), where),
			errdetail("The index does not see their rows."),
			errhint("Probe the indexes of single tables, or use a named filter."));
}

/* Its index is empty, but its query may well have rows. */
static void
require_populated(Relation table)
{
	if (!RelationIsPopulated(table))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("materialized view \"%s\" has not been populated",
					   RelationGetRelationName(table)),
				errhint("Use the REFRESH MATERIALIZED VIEW command."));
}

static void
require_all_rows(Relation root, Relation table, List *tables)
{
	ListCell *cell;

	require_populated(table);
	if (root->rd_rel->relkind == RELKIND_INDEX && table->rd_rel->relhassubclass &&
		find_inheritance_children(RelationGetRelid(table), NoLock) != NIL)
		report_unseen_rows(root, "inheritance children");
	foreach (cell, tables)
	{
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_FOREIGN_TABLE)
			report_unseen_rows(root, "foreign partitions");
		blf_require_local_rows(lfirst_oid(cell));
	}
}

void
blf_set_not_ready(BlfOpenIndex *index, const char *reason)
{
	index->shared.ready = false;
	index->shared.reason = reason;
}

static void
add_part(BlfOpenIndex *index, Oid oid)
{
	Relation part = index_open(oid, AccessShareLock);

	index->parts[index->nparts++] = part;
	blf_require_storage(part);

	/* One that is being built may have no pages yet. */
	if (!part->rd_index->indisvalid || ReindexIsProcessingIndex(oid))
		blf_set_not_ready(index, UNFINISHED_BUILD);
	else if (index->shared.ready && blf_index_is_too_new(part, GetActiveSnapshot()))
		blf_set_not_ready(index, NULL);
}

static void
add_partitions(BlfOpenIndex *index, List *tables)
{
	List *indexes = find_all_inheritors(RelationGetRelid(index->root), NoLock, NULL);
	int expected = 0;
	ListCell *cell;

	foreach (cell, tables)
		expected += get_rel_relkind(lfirst_oid(cell)) == RELKIND_RELATION;

	index->parts = palloc(list_length(indexes) * sizeof(Relation));
	foreach (cell, indexes)
	{
		if (get_rel_relkind(lfirst_oid(cell)) != RELKIND_INDEX)
			continue;

		/* A partition that was attached just now is not locked yet. */
		LockRelationOid(IndexGetRelation(lfirst_oid(cell), false), AccessShareLock);
		add_part(index, lfirst_oid(cell));
	}
	if (index->nparts < expected || !index->root->rd_index->indisvalid)
		blf_set_not_ready(index, MISSING_PARTITION);
}

void
blf_open_index_parts(BlfOpenIndex *index, Relation root, const BlfSharedMethods *methods)
{
	Relation table = table_open(root->rd_index->indrelid, AccessShareLock);
	bool is_partitioned = root->rd_rel->relkind == RELKIND_PARTITIONED_INDEX;
	List *tables;

	if (!blf_may_read_key(root))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for filter %s", RelationGetRelationName(root)),
				errhint("This call needs SELECT on the columns of table %s that the index uses.",
						RelationGetRelationName(table)));
	blf_require_whole_table(table);
	tables = is_partitioned ? find_all_inheritors(RelationGetRelid(table), AccessShareLock, NULL)
							: list_make1_oid(RelationGetRelid(table));
	if (methods->probe)
		require_all_rows(root, table, tables);
	table_close(table, NoLock);

	*index = (BlfOpenIndex){.shared = {.methods = methods,
									   .name = pstrdup(RelationGetRelationName(root)),
									   .ready = true},
							.root = root};
	if (is_partitioned)
		add_partitions(index, tables);
	else
	{
		index->parts = palloc(sizeof(Relation));
		add_part(index, RelationGetRelid(root));
	}
}

int64
blf_index_bytes(const BlfOpenIndex *index)
{
	int64 bytes = 0;

	for (int i = 0; i < index->nparts; i++)
		bytes += (int64) RelationGetNumberOfBlocks(index->parts[i]) * BLCKSZ;
	return bytes;
}

void
blf_close_index_parts(BlfShared *shared)
{
	BlfOpenIndex *index = (BlfOpenIndex *) shared;

	for (int i = 0; i < index->nparts; i++)
		index_close(index->parts[i], NoLock);
	index_close(index->root, NoLock);
	pfree(index->parts);
	pfree(index);
}
