/*
 * pages.c
 *	  A sequential scan of a heap, for plan nodes that work on a page of rows at once.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/batch.h"
#include "plan/pages.h"

void
blf_begin_page_scan(CustomScanState *node)
{
	ScanState *scan = &node->ss;

	/* The executor has compiled the expressions for a virtual slot, which has no heap tuple. */
	scan->ps.qual = NULL;
	scan->ps.subPlan = NIL;
	blf_init_scan_slot(scan->ps.state, scan, RelationGetDescr(scan->ss_currentRelation),
					   &TTSOpsBufferHeapTuple);
}

/* Keys of the integer type, if there is one, are first collected and then hashed together. */
BLF_SPECIALIZED bool
hash_rows(HeapScanDesc scan, AttrNumber column, BlfKeyReader *keys, const BlfKeyType *key_type,
		  uint64 seed, uint64 *restrict hashes, bool *restrict isnull, Oid integer_type)
{
	TupleDesc descriptor = RelationGetDescr(scan->rs_base.rs_rd);
	bool is_varlena =
		!OidIsValid(integer_type) && TupleDescAttr(descriptor, column - 1)->attlen == -1;
	Page page = BufferGetPage(scan->rs_cbuf);
	int count = (int) scan->rs_ntuples;
	bool has_null = false;

	for (int i = 0; i < count; i++)
	{
		Datum key =
			blf_value_on_page(page, scan->rs_vistuples, i, count, column, descriptor, &isnull[i]);

		if (isnull[i])
			hashes[i] = 0;
		else if (OidIsValid(integer_type))
			hashes[i] = integer_type == INT8OID ? DatumGetInt64(key) : DatumGetInt32(key);
		else
			hashes[i] = blf_hash_any_key(keys, key, key_type, seed);
		has_null |= isnull[i];
		if (is_varlena)
			MemoryContextReset(CurrentMemoryContext);
	}
	if (OidIsValid(integer_type))
		blf_hash_integers((const int64_t *) hashes, count, seed, hashes);
	return has_null;
}

/* Flattened, since a call of heap_getattr() for each row would take a third longer. */
__attribute__((flatten)) bool
blf_hash_page(HeapScanDesc scan, AttrNumber column, BlfKeyReader *keys, const BlfKeyType *key_type,
			  uint64 seed, uint64 *hashes, bool *isnull)
{
	Assert(blf_scan_lists_rows(scan) && blf_keys_need_no_parsing(keys, key_type));
	if (!blf_keys_are_integers(keys, key_type))
		return hash_rows(scan, column, keys, key_type, seed, hashes, isnull, InvalidOid);
	if (keys->type == INT8OID)
		return hash_rows(scan, column, keys, key_type, seed, hashes, isnull, INT8OID);
	return hash_rows(scan, column, keys, key_type, seed, hashes, isnull, INT4OID);
}

int
blf_finish_page(HeapScanDesc scan)
{
	int count = (int) scan->rs_ntuples;

	Assert(blf_scan_lists_rows(scan) && scan->rs_cindex == 0);
	scan->rs_cindex = count - 1;
	blf_count_rows_returned(scan->rs_base.rs_rd, count - 1);
	return count;
}

bool
blf_turn_page(BlfSieve *sieve, HeapScanDesc scan, ScanDirection direction)
{
	HeapTuple first;

	Assert(!ScanDirectionIsNoMovement(direction));
	CHECK_FOR_INTERRUPTS();

	/* A cursor can turn round within a page, so only now is it known where the scan leaves it. */
	if (scan->rs_inited && blf_scan_lists_rows(scan))
		scan->rs_cindex = ScanDirectionIsForward(direction) ? scan->rs_ntuples - 1 : 0;
	sieve->position = sieve->count = 0;
	first = heap_getnext(&scan->rs_base, direction);
	if (!first)
		return false;

	sieve->count = blf_scan_lists_rows(scan) ? (int) scan->rs_ntuples : 1;
	memcpy(sieve->rows, blf_scan_lists_rows(scan) ? scan->rs_vistuples : &first->t_self.ip_posid,
		   sieve->count * sizeof(OffsetNumber));
	blf_count_rows_returned(scan->rs_base.rs_rd, sieve->count - 1);
	return true;
}

void
blf_restart_page_scan(CustomScanState *node)
{
	if (node->ss.ss_currentScanDesc)
		table_rescan(node->ss.ss_currentScanDesc, NULL);
	ExecScanReScan(&node->ss);
}

void
blf_end_page_scan(CustomScanState *node)
{
	if (node->ss.ss_currentScanDesc)
		table_endscan(node->ss.ss_currentScanDesc);
}

Size
blf_estimate_shared_scan(CustomScanState *node, ParallelContext *context)
{
	return table_parallelscan_estimate(node->ss.ss_currentRelation, node->ss.ps.state->es_snapshot);
}

void
blf_attach_to_shared_scan(CustomScanState *node, shm_toc *contents, void *shared)
{
	node->ss.ss_currentScanDesc = blf_begin_parallel_scan(node->ss.ss_currentRelation, shared);
}

void
blf_initialize_shared_scan(CustomScanState *node, ParallelContext *context, void *shared)
{
	table_parallelscan_initialize(node->ss.ss_currentRelation, shared,
								  node->ss.ps.state->es_snapshot);
	blf_attach_to_shared_scan(node, NULL, shared);
}

void
blf_reset_shared_scan(CustomScanState *node, ParallelContext *context, void *shared)
{
	table_parallelscan_reinitialize(node->ss.ss_currentRelation, shared);
}
