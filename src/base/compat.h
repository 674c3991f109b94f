/*
 * compat.h
 *	  Every difference between the supported versions of PostgreSQL.
 */
#ifndef BLF_BASE_COMPAT_H
#define BLF_BASE_COMPAT_H

#include "access/genam.h"
#include "access/heapam.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_subscription.h"
#include "commands/explain.h"
#include "commands/vacuum.h"
#include "executor/executor.h"
#include "executor/instrument.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "nodes/supportnodes.h"
#include "pgstat.h"
#include "replication/walreceiver.h"
#include "storage/bufmgr.h"
#include "storage/proc.h"
#include "utils/snapmgr.h"

/* A change to the internals that docs/architecture.md lists could compile, and lose rows. */
#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 200000
#error "bloomfilter supports PostgreSQL 14 to 19"
#endif

/*
 * As makeNode(), for the planner's and the executor's working state.  A minor release may add
 * fields at the end of such a struct, which the server then uses whatever we were compiled with.
 */
#define BLF_NODE_SLACK 512
#define blf_make_roomy_node(type) ((type *) newNode(sizeof(type) + BLF_NODE_SLACK, T_##type))

#if PG_VERSION_NUM < 150000
#define strtoi64(string, end, base) ((int64) strtoll(string, end, base))
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)

/* Every custom scan was taken to project. */
#define CUSTOMPATH_SUPPORT_PROJECTION 0
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#else
extern PGDLLEXPORT void _PG_init(void);

#define PHJ_BUILD_HASH_INNER PHJ_BUILD_HASHING_INNER

/* Without soft errors, every input error is a hard one. */
#define ereturn(context, dummy_value, ...) ereport(ERROR, __VA_ARGS__)
#endif

static inline LocalTransactionId
blf_local_transaction_id(void)
{
#if PG_VERSION_NUM >= 170000
	return MyProc->vxid.lxid;
#else
	return MyProc->lxid;
#endif
}

/* Has old_snapshot_threshold let rows be pruned that the snapshot sees?  Ask after reading. */
static inline bool
blf_snapshot_is_too_old(Snapshot snapshot)
{
#if PG_VERSION_NUM >= 170000
	return false;
#else
	return OldSnapshotThresholdActive() && !XLogRecPtrIsInvalid(snapshot->lsn) &&
		   snapshot->whenTaken < GetOldSnapshotThresholdTimestamp();
#endif
}

static inline bool
blf_can_start_subtransaction(void)
{
#if PG_VERSION_NUM >= 170000
	return true;
#else
	return !IsInParallelMode();
#endif
}

/* As so many calls of pgstat_count_heap_getnext() would, after a first one. */
static inline void
blf_count_rows_returned(Relation table, int count)
{
	if (table->pgstat_info)
#if PG_VERSION_NUM >= 160000
		table->pgstat_info->counts.tuples_returned += count;
#else
		table->pgstat_info->t_counts.t_tuples_returned += count;
#endif
}

static inline IndexScanDesc
blf_index_beginscan(Relation table, Relation index, Snapshot snapshot, int nkeys)
{
#if PG_VERSION_NUM >= 190000
	return index_beginscan(table, index, snapshot, NULL, nkeys, 0, SO_NONE);
#elif PG_VERSION_NUM >= 180000
	return index_beginscan(table, index, snapshot, NULL, nkeys, 0);
#else
	return index_beginscan(table, index, snapshot, nkeys, 0);
#endif
}

static inline void
blf_count_index_search(IndexScanDesc scan)
{
	pgstat_count_index_scan(scan->indexRelation);
#if PG_VERSION_NUM >= 180000
	if (scan->instrument)
		scan->instrument->nsearches++;
#endif
}

#if PG_VERSION_NUM >= 170000
#define blf_estimate_array_length(root, array) estimate_array_length(root, array)
#else
#define blf_estimate_array_length(root, array) estimate_array_length(array)
#endif

static inline bool
blf_is_right_anti_or_semi(JoinType type)
{
#if PG_VERSION_NUM >= 180000
	return type == JOIN_RIGHT_ANTI || type == JOIN_RIGHT_SEMI;
#elif PG_VERSION_NUM >= 160000
	return type == JOIN_RIGHT_ANTI;
#else
	return false;
#endif
}

/* Which indexes an update must be entered in: none if it is zero. */
#if PG_VERSION_NUM >= 160000
typedef TU_UpdateIndexes BlfIndexUpdates;
#define blf_updates_only_summaries(updates) ((updates) == TU_Summarizing)
#else
typedef bool BlfIndexUpdates;
#define blf_updates_only_summaries(updates) false
#endif

static inline TM_Result
blf_update_tuple(Relation table, ItemPointer version, TupleTableSlot *slot, Snapshot snapshot,
				 BlfIndexUpdates *indexes)
{
	TM_FailureData failure;
	LockTupleMode lock;

#if PG_VERSION_NUM >= 190000
	return table_tuple_update(table, version, slot, GetCurrentCommandId(true), 0, snapshot,
							  InvalidSnapshot, true, &failure, &lock, indexes);
#else
	return table_tuple_update(table, version, slot, GetCurrentCommandId(true), snapshot,
							  InvalidSnapshot, true, &failure, &lock, indexes);
#endif
}

static inline TM_Result
blf_delete_tuple(Relation table, ItemPointer version, Snapshot snapshot, bool waits)
{
	TM_FailureData failure;

#if PG_VERSION_NUM >= 190000
	return table_tuple_delete(table, version, GetCurrentCommandId(true), 0, snapshot,
							  InvalidSnapshot, waits, &failure);
#else
	return table_tuple_delete(table, version, GetCurrentCommandId(true), snapshot, InvalidSnapshot,
							  waits, &failure, false);
#endif
}

/* The caller holds a pin on the page, and no lock. */
static inline void
blf_prune_page(Relation table, Buffer buffer)
{
#if PG_VERSION_NUM >= 190000
	Buffer visibility_map = InvalidBuffer;

	heap_page_prune_opt(table, buffer, &visibility_map, false);
	if (BufferIsValid(visibility_map))
		ReleaseBuffer(visibility_map);
#else
	heap_page_prune_opt(table, buffer);
#endif
}

/* With "conflict", a duplicate in the arbiters sets it instead of being an error. */
static inline void
blf_insert_index_tuples(ResultRelInfo *target, TupleTableSlot *slot, EState *executor,
						bool *conflict, List *arbiters, bool only_summaries)
{
#if PG_VERSION_NUM >= 190000
	uint32 flags =
		(conflict ? EIIT_NO_DUPE_ERROR : 0) | (only_summaries ? EIIT_ONLY_SUMMARIZING : 0);

	list_free(ExecInsertIndexTuples(target, executor, flags, slot, arbiters, conflict));
#elif PG_VERSION_NUM >= 160000
	list_free(ExecInsertIndexTuples(target, slot, executor, false, conflict != NULL, conflict,
									arbiters, only_summaries));
#else
	list_free(
		ExecInsertIndexTuples(target, slot, executor, false, conflict != NULL, conflict, arbiters));
#endif
}

static inline bool
blf_check_index_constraints(ResultRelInfo *target, TupleTableSlot *slot, EState *executor,
							List *arbiters)
{
	ItemPointerData conflicting;
#if PG_VERSION_NUM >= 180000
	ItemPointerData no_tuple;

	ItemPointerSetInvalid(&no_tuple);
	return ExecCheckIndexConstraints(target, slot, executor, &conflicting, &no_tuple, arbiters);
#else
	return ExecCheckIndexConstraints(target, slot, executor, &conflicting, arbiters);
#endif
}

#if PG_VERSION_NUM >= 180000
#define blf_vacuum_delay_point() vacuum_delay_point(false)
#else
#define blf_vacuum_delay_point() vacuum_delay_point()
#endif

/* These take the arguments that PostgreSQL 19 does, less the flags that we have no use for. */
#if PG_VERSION_NUM >= 190000
#define blf_begin_scan(table, snapshot) table_beginscan(table, snapshot, 0, NULL, SO_NONE)
#define blf_begin_parallel_scan(table, shared) table_beginscan_parallel(table, shared, SO_NONE)
#define blf_init_scan_slot(executor, scan, descriptor, ops)                                        \
	ExecInitScanTupleSlot(executor, scan, descriptor, ops, 0)
#define blf_cost_append(path, root) cost_append(path, root)
#else
#define blf_begin_scan(table, snapshot) table_beginscan(table, snapshot, 0, NULL)
#define blf_begin_parallel_scan(table, shared) table_beginscan_parallel(table, shared)
#define blf_init_scan_slot(executor, scan, descriptor, ops)                                        \
	ExecInitScanTupleSlot(executor, scan, descriptor, ops)
#define blf_cost_append(path, root) cost_append(path)
typedef Instrumentation NodeInstrumentation;
#endif

/* An array's iterator is told the element type once, or else at each step. */
#if PG_VERSION_NUM >= 190000
#define blf_array_iter_setup(iterator, array, ...) array_iter_setup(iterator, array, __VA_ARGS__)
#define blf_array_iter_next(iterator, isnull, i, ...) array_iter_next(iterator, isnull, i)
#else
#define blf_array_iter_setup(iterator, array, ...) array_iter_setup(iterator, array)
#define blf_array_iter_next(iterator, isnull, i, ...)                                              \
	array_iter_next(iterator, isnull, i, __VA_ARGS__)
#endif

/* Before PostgreSQL 19, each backend must be told the name of a kind of lock. */
#if PG_VERSION_NUM >= 190000
#define blf_new_lock_tranche(name) LWLockNewTrancheId(name)
#define blf_name_lock_tranche(tranche, name) ((void) 0)
#else
#define blf_new_lock_tranche(name) LWLockNewTrancheId()
#define blf_name_lock_tranche(tranche, name) LWLockRegisterTranche(tranche, name)
#endif

/* A planner_hook's parameters, and the same as arguments. */
#if PG_VERSION_NUM >= 190000
#define BLF_PLAN_PARAMETERS                                                                        \
	Query *query, const char *text, int options, ParamListInfo parameters, ExplainState *explain
#define BLF_PLAN_ARGUMENTS query, text, options, parameters, explain
#else
#define BLF_PLAN_PARAMETERS Query *query, const char *text, int options, ParamListInfo parameters
#define BLF_PLAN_ARGUMENTS query, text, options, parameters
#endif

/* An ExecutorRun_hook's parameters, and the same as arguments. */
#if PG_VERSION_NUM >= 180000
#define BLF_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count
#define BLF_RUN_ARGUMENTS query, direction, count
#else
#define BLF_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count, bool once
#define BLF_RUN_ARGUMENTS query, direction, count, once
#endif

#if PG_VERSION_NUM >= 180000
#define BLF_MODULE_MAGIC PG_MODULE_MAGIC_EXT(.name = "bloomfilter", .version = BLF_VERSION)
#else
#define BLF_MODULE_MAGIC PG_MODULE_MAGIC
#endif

/*
 * If PL/pgSQL is asking whether a call may change a variable in place, returns
 * the call's arguments and the variable's parameter number.  Otherwise NIL.
 */
static inline List *
blf_in_place_request(Node *request, int *paramid)
{
#if PG_VERSION_NUM >= 180000
	if (IsA(request, SupportRequestModifyInPlace))
	{
		*paramid = ((SupportRequestModifyInPlace *) request)->paramid;
		return ((SupportRequestModifyInPlace *) request)->args;
	}
#endif
	*paramid = 0;
	return NIL;
}

#if PG_VERSION_NUM < 190000
#define ALTER_SUBSCRIPTION_REFRESH_PUBLICATION ALTER_SUBSCRIPTION_REFRESH
#define SubscriptionConninfo(subscription) ((subscription)->conninfo)
#endif

/* Connects as the subscription's own commands do. */
static inline WalReceiverConn *
blf_connect_to_publisher(Subscription *subscription, char **error)
{
	const char *address = SubscriptionConninfo(subscription);
#if PG_VERSION_NUM >= 160000
	bool needs_password = subscription->passwordrequired && !superuser_arg(subscription->owner);
#endif

#if PG_VERSION_NUM >= 170000
	return walrcv_connect(address, true, true, needs_password, subscription->name, error);
#elif PG_VERSION_NUM >= 160000
	return walrcv_connect(address, true, needs_password, subscription->name, error);
#else
	return walrcv_connect(address, true, subscription->name, error);
#endif
}

static inline Constraint *
blf_make_check_constraint(void)
{
	Constraint *constraint = makeNode(Constraint);

	constraint->contype = CONSTR_CHECK;
	constraint->location = -1;
	constraint->initially_valid = true;
#if PG_VERSION_NUM >= 180000
	constraint->is_enforced = true;
#endif
	return constraint;
}

#endif
