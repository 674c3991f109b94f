/*
 * shared.c
 *	  What all shared filters have in common: readiness.
 */
#include "postgres.h"

#include "relation/shared.h"

void
blf_recheck_ready(BlfShared *shared)
{
	if (shared->ready && blf_snapshot_is_too_old(GetActiveSnapshot()))
	{
		shared->ready = false;
		shared->reason = "This query's snapshot is older than old_snapshot_threshold. Try again "
						 "in a new transaction.";
	}
}

const char *
blf_why_not_ready(const BlfShared *shared)
{
	Assert(!shared->ready);
	return shared->reason
			   ? shared->reason
			   : "It is newer than this query's snapshot. Try again in a new transaction.";
}

bool
blf_is_about_one_filter(int sqlstate)
{
	return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION ||
		   sqlstate == ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE ||
		   sqlstate == ERRCODE_FEATURE_NOT_SUPPORTED || sqlstate == ERRCODE_DATA_CORRUPTED ||
		   sqlstate == ERRCODE_INDEX_CORRUPTED;
}

void
blf_require_ready(const BlfShared *shared)
{
	if (!shared->ready)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("filter \"%s\" is not ready", shared->name),
				errhint("%s", blf_why_not_ready(shared)));
}

void
blf_require_counters(const BlfShared *shared)
{
	if (shared->model.shape.kind != BLF_COUNTING)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("filter \"%s\" is not a counting filter", shared->name),
				errhint("Only a filter made by cbf_reserve, or with removable => true, can remove "
						"or count keys."));
}

void
blf_require_like_a_value(const BlfShared *shared, const char *call, const char *hint)
{
	if (!blf_is_like_a_value(shared, shared->model.shape.kind))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("%s cannot be used with filter \"%s\"", call, shared->name),
				shared->ttl > 0 ? errdetail("Its keys expire, and those of a value don't.")
								: errdetail("It both grows and removes keys, and no value does."),
				errhint("%s", hint));
}
