/*
 * leaf.c
 *	  Reading one index that has pages, as opposed to a partitioned one.
 *
 * A generation has every row that was inserted before it was retired, and so
 * every row visible to a snapshot that was taken before we read the metapage.
 * We need to start again only if its pages are reused.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "core/cells.h"
#include "index/leaf.h"
#include "module.h"

/* Pages fill within a few percent of each other, so this many tell a layer's fill well. */
#define SAMPLE_PAGES 256

/*
 * On the primary, a build or a rebuild keeps the rows that any snapshot can see.
 * It knows nothing of snapshots on a standby.
 */
bool
blf_leaf_is_complete(const BlfLeaf *leaf, Snapshot snapshot)
{
	FullTransactionId horizon = leaf->meta.horizon;
	FullTransactionId now;

	if (!snapshot->takenDuringRecovery)
		return true;
	now = ReadNextFullTransactionId();
	return U64FromFullTransactionId(now) > U64FromFullTransactionId(horizon) + PG_INT32_MAX / 2 ||
		   !TransactionIdPrecedes(snapshot->xmin, XidFromFullTransactionId(horizon));
}

bool
blf_leaf_contains(BlfLeaf *leaf, Snapshot snapshot, uint64 hash)
{
	const BlfGeneration *live = &leaf->meta.live;
	uint32 number = 0;

	while (number < live->nlayers)
	{
		BlfRuns runs = blf_index_runs(&live->layers[number]);
		Buffer buffer = blf_lock_run(leaf->index, &leaf->meta, live, number,
									 blf_run_of(&runs, hash), BUFFER_LOCK_SHARE);
		Page page;
		bool found;
		bool closed;

		if (!BufferIsValid(buffer))
		{
			if (!blf_leaf_is_complete(leaf, snapshot))
				return true;
			number = 0;
			continue;
		}
		page = BufferGetPage(buffer);
		found = blf_block_count(&runs.geometry,
								blf_run_cells(page) + blf_offset_in_run(&runs, hash), hash);
		closed = blf_run_head(page)->closed;
		UnlockReleaseBuffer(buffer);

		if (found || !closed)
			return found || !blf_leaf_is_complete(leaf, snapshot);
		number++;
	}
	return !blf_leaf_is_complete(leaf, snapshot);
}

/* Counts the bits in a layer's first pages, and copies them if it has a table.  False if retired.
 */
static bool
read_layer(BlfLeaf *leaf, uint32 number, uint64 max_pages, BlfLayer *layer)
{
	BlfRuns runs = blf_index_runs(&leaf->meta.live.layers[number]);
	uint64 bytes_read = 0;

	for (uint64 run = 0; run < Min(runs.count, max_pages); run++)
	{
		size_t bytes = blf_run_bytes(&runs, run);
		Buffer buffer;
		Page page;

		CHECK_FOR_INTERRUPTS();
		buffer = blf_lock_run(leaf->index, &leaf->meta, &leaf->meta.live, number, run,
							  BUFFER_LOCK_SHARE);
		if (!BufferIsValid(buffer))
			return false;
		page = BufferGetPage(buffer);
		if (blf_cells_used(blf_run_cells(page), bytes, 1) != blf_run_head(page)->used)
			blf_report_damaged_page(leaf->index, BufferGetBlockNumber(buffer));
		if (layer->cells)
			memcpy(layer->cells + bytes_read, blf_run_cells(page), bytes);
		layer->used += blf_run_head(page)->used;
		bytes_read += bytes;
		UnlockReleaseBuffer(buffer);
	}
	if (runs.count > max_pages)
		layer->used =
			(uint64) ((double) layer->used * (double) blf_table_bytes(BLF_PLAIN, &runs.geometry) /
					  (double) bytes_read);
	return true;
}

BlfFilter
blf_leaf_measure(BlfLeaf *leaf)
{
	const BlfGeneration *live = &leaf->meta.live;
	BlfFilter head = {.dense = true, .layers = palloc(BLF_MAX_INDEX_LAYERS * sizeof(BlfLayer))};

	while (head.nlayers < live->nlayers)
	{
		BlfLayer *layer = &head.layers[head.nlayers];

		*layer = (BlfLayer){.geometry = blf_index_runs(&live->layers[head.nlayers]).geometry};
		head.nlayers = read_layer(leaf, head.nlayers, SAMPLE_PAGES, layer) ? head.nlayers + 1 : 0;
	}
	head.shape = blf_generation_shape(&leaf->meta, live);
	return head;
}

void
blf_leaf_copy_layers(BlfLeaf *leaf, BlfFilter *into)
{
	const BlfGeneration *live = &leaf->meta.live;
	uint32 first = into->nlayers;

	while (into->nlayers - first < live->nlayers)
	{
		uint32 number = into->nlayers - first;
		BlfLayer plan = {.geometry = blf_index_runs(&live->layers[number]).geometry};

		if (read_layer(leaf, number, PG_UINT64_MAX, blf_append_layer(into, &plan)))
			continue;
		while (into->nlayers > first)
			blf_free(into->layers[--into->nlayers].allocation);
	}
}

/* Each removed row took at most one key with it. */
double
blf_stale_share(double dead_rows, double keys)
{
	return Min(1, dead_rows / Max(keys, 1));
}
