/*
 * pages.h
 *	  A sequential scan of a heap, for plan nodes that work on a page of rows at once.
 */
#ifndef BLF_PLAN_PAGES_H
#define BLF_PLAN_PAGES_H

#include "access/heapam.h"
#include "access/parallel.h"
#include "nodes/execnodes.h"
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
