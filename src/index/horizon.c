/*
 * horizon.c
 *	  Whether an index has all the rows that a snapshot sees.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "index/index.h"

/* Such a build ends by updating the catalog row.  The relation cache's copy lacks that mark. */
static bool
may_be_built_concurrently(Relation index)
{
	HeapTuple row = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(RelationGetRelid(index)));
	bool is_updated;

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for index %u", RelationGetRelid(index));
	is_updated = row->t_data->t_infomask & HEAP_UPDATED;
	ReleaseSysCache(row);
	return is_updated;
}

bool
blf_index_is_too_new(Relation index, Snapshot snapshot)
{
	TransactionId made_valid = HeapTupleHeaderGetXmin(index->rd_indextuple->t_data);

	/* This is the planner's rule, in get_relation_info(). */
	if (index->rd_index->indcheckxmin && !TransactionIdPrecedes(made_valid, TransactionXmin))
		return true;

	/*
	 * A concurrent build waits for older snapshots before it ends.  But it can't see
	 * a standby's, and it misses one that is imported while it waits.
	 */
	return !TransactionIdIsCurrentTransactionId(made_valid) &&
		   XidInMVCCSnapshot(made_valid, snapshot) &&
		   (snapshot->takenDuringRecovery || may_be_built_concurrently(index));
}

/* The primary keeps the rows that its own snapshots see, but knows nothing of a standby's. */
bool
blf_is_within_horizon(Snapshot snapshot, FullTransactionId horizon)
{
	return !snapshot->takenDuringRecovery ||
		   U64FromFullTransactionId(ReadNextFullTransactionId()) >
			   U64FromFullTransactionId(horizon) + PG_INT32_MAX / 2 ||
		   !TransactionIdPrecedes(snapshot->xmin, XidFromFullTransactionId(horizon));
}
