/*
 * handler.c
 *	  The bloomskip index access method, and how its index is built.
 *
 * A skip index holds no row pointers.  It tells a bitmap scan which ranges of pages may
 * have a key, and the scan checks each row there.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/reloptions.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/function.h"
#include "index/skip/skip.h"

static BlfSplitColumns
create(Relation index, ForkNumber fork)
{
	BlfSplitColumns split_columns = blf_columns_to_split(index);

	blf_skip_create(index, fork, split_columns);
	if (split_columns != 0)
		blf_create_inbox(index, fork, split_columns);
	return split_columns;
}

/* A rewrite of the table builds the index too, and is no occasion for this. */
static void
warn_if_unusable(Relation index, const IndexInfo *info)
{
	BlfSkipAdvice advice = {0};

	if (index->rd_createSubid != InvalidSubTransactionId || info->ii_Concurrent)
		advice = blf_check_usual_operators(index);
	if (advice.fault)
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("queries may not be able to use index \"%s\"", RelationGetRelationName(index)),
			errdetail("%s", advice.fault), errhint("%s", advice.remedy));
}

IndexBuildResult *
blf_skip_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	BlfSkipLoader *loader;

	if (table->rd_tableam != GetHeapamTableAmRoutine())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot build a skip index on table \"%s\", which is not a heap",
					   RelationGetRelationName(table)),
				errhint("Use an index that the table's access method provides."));
	if (RelationGetNumberOfBlocks(index) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	loader = blf_make_skip_loader(index, create(index, MAIN_FORKNUM), BLF_LOAD_FROM_TABLE,
								  blf_batch_limit(maintenance_work_mem));
	warn_if_unusable(index, info);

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
	(void) create(index, INIT_FORKNUM);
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

	routine->amstrategies = BLF_SKIP_HAS_ALL_KEYS;
	routine->amoptionalkey = true;
	routine->ambuild = blf_skip_build;
	routine->ambuildempty = build_empty;
	routine->aminsert = blf_skip_insert;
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
