/*
 * internals.c
 *	  What join filters need from the executor's hash join, which has no interface for it.
 *
 * docs/architecture.md lists this among our ties to the server's internals.  Before supporting
 * a new major version, check these facts against its nodeHash.c and nodeHashjoin.c:
 *
 * - A Hash node reads its child to the end, once for each table, and only while
 *   HashState.hashtable is that table.  It evaluates its first key for every row.
 * - A rescan that does not keep the table deletes its hashCxt, and clears that
 *   pointer, before the outer side runs again.
 * - A process that adds rows to a shared table reads its last one before it arrives
 *   at the build barrier.  One that comes later never runs its Hash node's child.
 * - A shared table's allowance is for all processes together while it has one batch.
 *   It is set anew, to that of one process, when the table is first split.  That
 *   happens only while all who fill it wait at a barrier.
 */
#include "postgres.h"

#include "executor/hashjoin.h"

#include "base/compat.h"
#include "join/internals.h"

HashState *
blf_hash_node_of(PlanState *node)
{
	return IsA(node, HashJoinState) ? castNode(HashState, innerPlanState(node)) : NULL;
}

bool
blf_has_hash_table(HashState *hash)
{
	return hash->hashtable != NULL;
}

MemoryContext
blf_hash_table_context(HashState *hash)
{
	return hash->hashtable->hashCxt;
}

bool
blf_hash_table_is_shared(HashState *hash)
{
	return hash->hashtable->parallel_state != NULL;
}

bool
blf_shared_hash_table_is_built(HashState *hash)
{
	return hash->hashtable && blf_hash_table_is_shared(hash) &&
		   BarrierPhase(&hash->hashtable->parallel_state->build_barrier) > PHJ_BUILD_HASH_INNER;
}

int
blf_hash_table_batches(HashState *hash)
{
	return hash->hashtable->nbatch;
}

/*
 * The table keeps at least half.  Its allowance may be less than the filter was sized for:
 * work_mem can change, and a shared table may have that of only one process.
 */
static void
take_from_allowance(Size *allowance, BlfReservation *reservation, Size bytes)
{
	bytes = Min(bytes, (*allowance + reservation->bytes) / 2);
	if (bytes <= reservation->bytes)
		return;
	*allowance -= bytes - reservation->bytes;
	reservation->bytes = bytes;
}

void
blf_reserve_join_memory(HashState *hash, BlfReservation *reservation, Size bytes)
{
	ParallelHashJoinState *shared = hash->hashtable->parallel_state;

	if (!shared)
	{
		take_from_allowance(&hash->hashtable->spaceAllowed, reservation, bytes);
		return;
	}

	/* Each process has a copy of the filter, and there is one more in shared memory. */
	bytes *= shared->nparticipants + 1;

	LWLockAcquire(&shared->lock, LW_EXCLUSIVE);
	if (shared->nbatch > 1 && !reservation->is_per_batch)
		*reservation = (BlfReservation){.is_per_batch = true};
	if (reservation->is_per_batch)
		bytes /= shared->nparticipants;
	take_from_allowance(&shared->space_allowed, reservation, bytes);
	LWLockRelease(&shared->lock);
}

void
blf_initialize_join_lock(LWLock *lock)
{
	LWLockInitialize(lock, LWTRANCHE_PARALLEL_HASH_JOIN);
}
