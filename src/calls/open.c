/*
 * open.c
 *	  Opening a shared filter of any kind by its name.
 */
#include "postgres.h"

#include "catalog/index.h"
#include "storage/lmgr.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "calls/calls.h"
#include "index/filter/filter.h"
#include "index/filter/am.h"
#include "index/skip/skip.h"
#include "named/named.h"
#include "relation/relation.h"

static bool
is_index(Oid relation)
{
	char kind = get_rel_relkind(relation);

	return kind == RELKIND_INDEX || kind == RELKIND_PARTITIONED_INDEX;
}

/* Everyone locks a table before its indexes; the other order could deadlock. */
static void
lock_table_of_index(const RangeVar *name, Oid relation, Oid previous, void *argument)
{
	bool *found_index = argument;
	Oid table;

	*found_index = OidIsValid(relation) && is_index(relation);
	table = *found_index ? IndexGetRelation(relation, true) : InvalidOid;
	if (OidIsValid(table))
		LockRelationOid(table, AccessShareLock);
}

static BlfShared *
open_index(Oid oid)
{
	Relation root = index_open(oid, NoLock);

	if (root->rd_indam->ambuild == blf_filter_index_build)
		return blf_open_filter_index(root);
	if (root->rd_indam->ambuild == blf_skip_build)
		return blf_open_skip_index(root);
	blf_report_not_a_filter(oid, "It is an index, but was not created USING bloomfilter.");
}

BlfShared *
blf_open_shared(text *name)
{
	/* A domain's constraint, for one, can be checked between two statements. */
	bool has_own_snapshot = !ActiveSnapshotSet();
	BlfShared *shared;
	bool found_index = false;
	Oid relation;

	if (has_own_snapshot)
		PushActiveSnapshot(GetTransactionSnapshot());

	/*
	 * Taking a lock that we hold already doesn't do this.  Yet others can attach a
	 * partition under our lock, and the primary can retire an index under a standby's.
	 */
	AcceptInvalidationMessages();

	relation = blf_look_up_filter(name, AccessShareLock, lock_table_of_index, &found_index);
	shared = found_index ? open_index(relation) : &blf_named_open_to_read(relation)->shared;
	shared->relation = relation;
	shared->has_own_snapshot = has_own_snapshot;
	blf_recheck_ready(shared);
	return shared;
}

BlfShared *
blf_open_to_probe(text *name)
{
	BlfShared *shared = blf_open_shared(name);

	if (!shared->methods->probe)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("skip index \"%s\" cannot be probed or copied", shared->name),
				errhint("Query its table, and the planner will use it. An index USING bloomfilter "
						"can be probed."));
	return shared;
}

void
blf_close_shared(BlfShared *shared)
{
	bool has_own_snapshot = shared->has_own_snapshot;

	Assert(ActiveSnapshotSet());
	shared->methods->close(shared);
	if (has_own_snapshot)
		PopActiveSnapshot();
}
