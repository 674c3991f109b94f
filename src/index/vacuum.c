/*
 * vacuum.c
 *	  How VACUUM makes an index forget deleted keys.
 *
 * VACUUM tells an index which rows are dead, but not their keys, so we can't take
 * them out.  We count them, and rebuild when there are enough.  Our indexes point to
 * no row, so VACUUM is safe to go on whatever happens here.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "postmaster/autovacuum.h"
#include "storage/bufmgr.h"
#include "utils/fmgrprotos.h"
#include "utils/rel.h"

#include "base/base.h"
#include "base/compat.h"
#include "index/index.h"

bool
blf_is_too_stale(Relation index, double stale)
{
	const BlfVacuumOptions *options = (const BlfVacuumOptions *) index->rd_options;

	return stale > 0 && stale >= (options ? options->max_stale : BLF_DEFAULT_MAX_STALE);
}

/* All that we can do is ask whether a given row is dead, so ask of each in a sample of pages. */
double
blf_count_dead_rows(const BlfDeadRows *rows, BlockNumber start, BlockNumber count,
					BlockNumber sample)
{
	BlockNumber table_pages = blf_table_pages(rows->index);
	uint64 npages = start < table_pages ? Min(count, table_pages - start) : 0;
	uint64 nstrata = Min(npages, sample);
	double dead = 0;

	for (uint64 stratum = 0; stratum < nstrata; stratum++)
	{
		BlockNumber first = stratum * npages / nstrata;
		BlockNumber size = (stratum + 1) * npages / nstrata - first;
		BlockNumber page = start + first + murmurhash32(first) % size;

		CHECK_FOR_INTERRUPTS();
		for (int offset = FirstOffsetNumber; offset <= MaxHeapTuplesPerPage; offset++)
		{
			ItemPointerData row;

			ItemPointerSet(&row, page, offset);
			if (rows->is_dead(&row, rows->state))
				dead += size;
		}
	}
	return dead;
}

/* Returns the task's error, unless that was a request to stop. */
static ErrorData *
attempt(void (*task)(void *), void *argument)
{
	ErrorData *error = blf_attempt(task, argument, true);

	if (error && ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION)
		ReThrowError(error);
	return error;
}

IndexBulkDeleteResult *
blf_bulk_delete(BlfDeadRows *rows, IndexBulkDeleteResult *stats, void (*record)(void *rows))
{
	ErrorData *error = NULL;

	if (!stats)
		stats = palloc0(sizeof(IndexBulkDeleteResult));

	/* A concurrent build calls this too, and would take each row we named for one that we hold. */
	if (!rows->index->rd_index->indisvalid)
		return stats;

	if (blf_can_start_subtransaction())
		error = attempt(record, rows);
	else
		record(rows);
	if (error)
		ereport(WARNING, errcode(error->sqlerrcode),
				errmsg("could not count the deleted rows of index \"%s\": %s",
					   RelationGetRelationName(rows->index), error->message),
				errdetail("It keeps their keys, and VACUUM goes on."),
				errhint("If this happens again, use REINDEX CONCURRENTLY."));
	return stats;
}

/* A failure must not keep the table from being frozen. */
static void
try_to_rebuild(IndexVacuumInfo *info, void (*rebuild_if_stale)(void *),
			   void (*record_failure)(void *))
{
	const char *name = RelationGetRelationName(info->index);
	ErrorData *error;

	if (!blf_can_start_subtransaction())
	{
		ereport(info->message_level,
				errmsg("index \"%s\" is not rebuilt by a parallel VACUUM", name),
				errhint("Autovacuum and VACUUM (PARALLEL 0) rebuild it."));
		return;
	}
	error = attempt(rebuild_if_stale, info);
	if (!error)
		return;

	ereport(WARNING, errcode(error->sqlerrcode),
			errmsg("could not rebuild index \"%s\": %s", name, error->message),
			errdetail("It keeps the keys of deleted rows, and VACUUM goes on."),
			errhint("The next VACUUM tries again. If that fails too, use REINDEX CONCURRENTLY."));

	/* This fails only if the metapage or a directory is the trouble, which the warning has then
	 * said. */
	(void) attempt(record_failure, info);
}

IndexBulkDeleteResult *
blf_finish_vacuum(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
				  void (*rebuild_if_stale)(void *), void (*record_failure)(void *))
{
	if (info->analyze_only)
		return stats;
	if (info->index->rd_index->indisvalid)
		try_to_rebuild(info, rebuild_if_stale, record_failure);

	if (!stats)
		stats = palloc0(sizeof(IndexBulkDeleteResult));
	stats->num_pages = RelationGetNumberOfBlocks(info->index);
	stats->num_index_tuples = info->num_heap_tuples;
	stats->estimated_count = info->estimated_count;
	return stats;
}

int
blf_rebuild_memory(void)
{
	bool has_own_budget = MyBackendType == B_AUTOVAC_WORKER && autovacuum_work_mem != -1;

	return has_own_budget ? autovacuum_work_mem : maintenance_work_mem;
}

const char *
blf_advise_on_stale_keys(Relation index, double stale, bool has_failed)
{
	const char *reason = has_failed ? "VACUUM failed to rebuild it." : blf_why_never_rebuilt(index);

	if (!reason || !blf_is_too_stale(index, stale))
		return NULL;
	return psprintf(
		"Many of its keys are those of deleted rows. %s Run REINDEX INDEX CONCURRENTLY %s.", reason,
		DatumGetCString(
			DirectFunctionCall1(regclassout, ObjectIdGetDatum(RelationGetRelid(index)))));
}
