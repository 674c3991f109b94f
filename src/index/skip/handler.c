/*
 * handler.c
 *	  The bloomskip index access method, and how its index is built and kept up.
 *
 * A skip index holds no row pointers.  It tells a bitmap scan which ranges of pages may
 * have a key, and the scan checks each row there.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/reloptions.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/function.h"
#include "index/skip/skip.h"

IndexBuildResult *
blf_skip_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	BlfSkipLoader *loader = blf_make_skip_loader(index, true, maintenance_work_mem);

	if (table->rd_tableam != GetHeapamTableAmRoutine())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot build a skip index on table \"%s\", which is not a heap",
					   RelationGetRelationName(table)),
				errhint("Use an index that the table's access method provides."));
	if (RelationGetNumberOfBlocks(index) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	blf_skip_create(index, MAIN_FORKNUM);

	/* A segment is sized when the scan leaves it, so the scan must start at the first page. */
	result->heap_tuples = blf_scan_to_build(table, index, info, true, blf_skip_load_row, loader);
	blf_skip_flush(loader);
	result->index_tuples = loader->rows;
	MemoryContextDelete(loader->keys->scratch);
	return result;
}

static void
build_empty(Relation index)
{
	blf_skip_create(index, INIT_FORKNUM);
}

static bool
insert(Relation index, Datum *values, bool *isnull, ItemPointer row, Relation table,
	   IndexUniqueCheck unique_check, bool key_unchanged, IndexInfo *info)
{
	if (blf_row_is_built(index, info, row))
		return false;
	if (!info->ii_AmCache)
	{
		MemoryContext outer = MemoryContextSwitchTo(info->ii_Context);

		info->ii_AmCache = blf_make_skip_loader(index, false, work_mem);
		MemoryContextSwitchTo(outer);
	}
	blf_skip_load_row(index, row, values, isnull, true, info->ii_AmCache);
	blf_skip_flush(info->ii_AmCache);

	/* A serializable scan may have come between the server's own check and our bits. */
	CheckForSerializableConflictIn(index, NULL, InvalidBlockNumber);
	return false;
}

static bytea *
parse_options(Datum options, bool validate)
{
	List *given = validate ? untransformRelOptions(options) : NIL;
	local_relopts known;
	ListCell *cell;

	foreach (cell, given)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;

		if (strcmp(name, "max_stale") != 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("a skip index has no option \"%s\"", name),
					errhint("It sizes itself. Its only option is max_stale."));
	}
	init_local_reloptions(&known, sizeof(BlfVacuumOptions));
	add_local_real_reloption(&known, "max_stale", BLF_MAX_STALE_DESCRIPTION, BLF_DEFAULT_MAX_STALE,
							 0, 1, offsetof(BlfVacuumOptions, max_stale));
	return build_local_reloptions(&known, options, validate);
}

/* A class needs an equality operator for its own type.  Whether that can hash is checked by a
 * build. */
static bool
validate(Oid opclass)
{
	Oid type = get_opclass_input_type(opclass);

	return OidIsValid(
		get_opfamily_member(get_opclass_family(opclass), type, type, BLF_SKIP_EQUALS));
}

BLF_FUNCTION(blf_skip_handler)
{
	IndexAmRoutine *routine = blf_make_index_routine();

	routine->amstrategies = BLF_SKIP_OVERLAPS;
	routine->amoptionalkey = true;
	routine->ambuild = blf_skip_build;
	routine->ambuildempty = build_empty;
	routine->aminsert = insert;
	routine->ambulkdelete = blf_skip_bulk_delete;
	routine->amvacuumcleanup = blf_skip_vacuum_cleanup;
	routine->amcostestimate = blf_skip_estimate_cost;
	routine->amoptions = parse_options;
	routine->amvalidate = validate;
	routine->ambeginscan = blf_skip_begin_scan;
	routine->amrescan = blf_skip_rescan;
	routine->amgetbitmap = blf_skip_get_bitmap;
	routine->amendscan = blf_skip_end_scan;
	PG_RETURN_POINTER(routine);
}
