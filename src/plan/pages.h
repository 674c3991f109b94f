/*
 * pages.h
 *	  A sequential scan of a heap, for plan nodes that work on a page of rows at once.
 */
#ifndef BLF_PLAN_PAGES_H
#define BLF_PLAN_PAGES_H

#include "access/heapam.h"
#include "access/parallel.h"
#include "executor/executor.h"
#include "storage/bufmgr.h"

#include "base/compat.h"
#include "keys/reader.h"

/* The node must compile its conditions again after this, for a slot that holds heap tuples. */
extern void blf_begin_page_scan(CustomScanState *node);

static inline HeapScanDesc
blf_page_scan(CustomScanState *node)
{
	if (unlikely(!node->ss.ss_currentScanDesc))
		node->ss.ss_currentScanDesc =
			blf_begin_scan(node->ss.ss_currentRelation, node->ss.ps.state->es_snapshot);
	return (HeapScanDesc) node->ss.ss_currentScanDesc;
}

/* With an ordinary snapshot, the scan lists a page's visible rows when it reaches the page. */
static inline bool
blf_scan_lists_rows(HeapScanDesc scan)
{
	return scan->rs_base.rs_flags & SO_ALLOW_PAGEMODE;
}

BLF_SPECIALIZED HeapTupleData
blf_row_on_page(Page page, OffsetNumber row)
{
	ItemId item = PageGetItemId(page, row);

	return (HeapTupleData){.t_len = ItemIdGetLength(item),
						   .t_data = (HeapTupleHeader) PageGetItem(page, item)};
}

/* A column of rows[i].  The scan has the page pinned, so its visible rows stay where they are. */
BLF_SPECIALIZED Datum
blf_value_on_page(Page page, const OffsetNumber *rows, int i, int count, AttrNumber column,
				  TupleDesc descriptor, bool *isnull)
{
	const int rows_ahead = 32;
	HeapTupleData tuple = blf_row_on_page(page, rows[i]);

	/* Rows lie in descending order, which the CPU's own prefetching is slow to follow. */
	__builtin_prefetch(page +
					   ItemIdGetOffset(PageGetItemId(page, rows[Min(i + rows_ahead, count - 1)])));
	return heap_getattr(&tuple, column, descriptor, isnull);
}

/*
 * Hashes a column of each of those rows, and returns whether any is NULL.  It resets
 * the current memory context as it goes.  The keys must be scalars of a known type.
 */
extern bool blf_hash_page(HeapScanDesc scan, AttrNumber column, BlfKeyReader *keys,
						  const BlfKeyType *key_type, uint64 seed, uint64 *hashes, bool *isnull);

/* Moves from a page's first row to its last, and returns how many it has. */
extern int blf_finish_page(HeapScanDesc scan);

/* Starts the state of a node that rules out rows a page at a time, and returns the others. */
typedef struct BlfSieve
{
	CustomScanState base;

	/* The rows of the current page that no filter has ruled out. */
	OffsetNumber rows[MaxHeapTuplesPerPage];
	int count;
	int position; /* of the current row among those */
	HeapTupleData tuple;
} BlfSieve;

/* Lists the next page's visible rows, or one row if the scan lists none.  False at the end. */
extern bool blf_turn_page(BlfSieve *sieve, HeapScanDesc scan, ScanDirection direction);

/*
 * Returns the next row that passes both tests, or an empty slot.  "sift" may shorten the list of
 * each new page's rows.  "passes" finds one that remains in the node's expression context.
 */
BLF_SPECIALIZED TupleTableSlot *
blf_next_sifted_row(BlfSieve *sieve, ScanDirection direction,
					void (*sift)(BlfSieve *, HeapScanDesc), bool (*passes)(BlfSieve *))
{
	PlanState *node = &sieve->base.ss.ps;
	TupleTableSlot *slot = sieve->base.ss.ss_ScanTupleSlot;
	HeapScanDesc scan = blf_page_scan(&sieve->base);

	do
	{
		OffsetNumber row;

		sieve->position += direction;
		while (sieve->position < 0 || sieve->position >= sieve->count)
		{
			if (!blf_turn_page(sieve, scan, direction))
				return ExecClearTuple(slot);
			sift(sieve, scan);
			sieve->position = ScanDirectionIsForward(direction) ? 0 : sieve->count - 1;
		}
		row = sieve->rows[sieve->position];
		sieve->tuple = blf_row_on_page(BufferGetPage(scan->rs_cbuf), row);
		sieve->tuple.t_tableOid = RelationGetRelid(scan->rs_base.rs_rd);
		ItemPointerSet(&sieve->tuple.t_self, scan->rs_cblock, row);
		ResetExprContext(node->ps_ExprContext);
		node->ps_ExprContext->ecxt_scantuple =
			ExecStoreBufferHeapTuple(&sieve->tuple, slot, scan->rs_cbuf);
	} while (!passes(sieve));
	return node->ps_ProjInfo ? ExecProject(node->ps_ProjInfo) : slot;
}

/* These serve as a node's CustomExecMethods. */
extern void blf_restart_page_scan(CustomScanState *node);
extern void blf_end_page_scan(CustomScanState *node);
extern Size blf_estimate_shared_scan(CustomScanState *node, ParallelContext *context);
extern void blf_initialize_shared_scan(CustomScanState *node, ParallelContext *context,
									   void *shared);
extern void blf_reset_shared_scan(CustomScanState *node, ParallelContext *context, void *shared);
extern void blf_attach_to_shared_scan(CustomScanState *node, shm_toc *contents, void *shared);

#define BLF_SHARED_SCAN_METHODS                                                                    \
	.EstimateDSMCustomScan = blf_estimate_shared_scan,                                             \
	.InitializeDSMCustomScan = blf_initialize_shared_scan,                                         \
	.ReInitializeDSMCustomScan = blf_reset_shared_scan,                                            \
	.InitializeWorkerCustomScan = blf_attach_to_shared_scan

#define BLF_PAGE_SCAN_METHODS .EndCustomScan = blf_end_page_scan, BLF_SHARED_SCAN_METHODS

#endif
