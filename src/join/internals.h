/*
 * internals.h
 *	  What join filters need from the executor's hash join, which has no interface for it.
 */
#ifndef BLF_JOIN_INTERNALS_H
#define BLF_JOIN_INTERNALS_H

#include "nodes/execnodes.h"
#include "storage/lwlock.h"

/* What a filter has taken so far out of one hash table's allowance. */
typedef struct BlfReservation
{
	Size bytes;
	bool is_per_batch;
} BlfReservation;

/* The join's Hash node, if the node is a hash join.  Otherwise NULL. */
extern HashState *blf_hash_node_of(PlanState *node);

/* While it has none, a join may be reading its first outer row, to see if it needs one. */
extern bool blf_has_hash_table(HashState *hash);

/* A context that is deleted with the current hash table, and lives as long as it does. */
extern MemoryContext blf_hash_table_context(HashState *hash);

/* Do several processes fill the current table, each with a part of the rows? */
extern bool blf_hash_table_is_shared(HashState *hash);

/* Is there a shared table, and has every process that took part read its last row? */
extern bool blf_shared_hash_table_is_built(HashState *hash);

/* Changes whenever blf_reserve_join_memory() must be called again. */
extern int blf_hash_table_batches(HashState *hash);

/*
 * While the table is being filled, leaves it less memory, so that each process has
 * room for a filter of this size.  A shared table needs a shared reservation.
 */
extern void blf_reserve_join_memory(HashState *hash, BlfReservation *reservation, Size bytes);

/* The lock shows in pg_stat_activity as the join's own. */
extern void blf_initialize_join_lock(LWLock *lock);

/*
 * Counters for EXPLAIN ANALYZE.  The server adds up these fields over a query's workers,
 * and shows none of them for a custom scan, except the first if it has conditions.
 */
#define blf_count_build(node, bytes)                                                               \
	do                                                                                             \
	{                                                                                              \
		InstrCountFiltered1(node, 1);                                                              \
		InstrCountTuples2(node, bytes);                                                            \
	} while (0)
#define blf_mean_bytes_built(node) ((node)->instrument->ntuples2 / (node)->instrument->nfiltered1)
#define blf_was_built(node) ((node)->instrument->nfiltered1 > 0)
#define blf_count_removed(node, rows) InstrCountFiltered2(node, rows)
#define blf_rows_removed(node) ((node)->instrument->nfiltered2)
#define blf_count_probed(node, rows) InstrCountTuples2(node, rows)
#define blf_rows_probed(node) ((node)->instrument->ntuples2)

#endif
