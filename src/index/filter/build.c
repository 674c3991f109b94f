/*
 * build.c
 *	  Building a filter index.
 *
 * Its size depends on the number of distinct keys, which we know only after the
 * scan.  So the scan writes the hashes to a temporary file while it estimates
 * that number, and the bits are set from the file.
 */
#include "postgres.h"

#include <math.h>

#include "lib/hyperloglog.h"
#include "miscadmin.h"
#include "storage/buffile.h"
#include "utils/rel.h"

#include "index/filter/am.h"
#include "index/filter/filter.h"

/* Counts distinct keys within about 1%. */
#define HYPERLOGLOG_BITS 14

#define HASHES_PER_PAGE (BLCKSZ / sizeof(uint64))

typedef struct Spool
{
	BlfFilterIndexKeys *keys;
	hyperLogLogState distinct;
	BufFile *file; /* has the full pages of hashes */
	uint64 count;
	uint64 page[HASHES_PER_PAGE];
} Spool;

static void
spool_row(Relation index, ItemPointer row, Datum *values, bool *isnull, bool alive, void *state)
{
	Spool *spool = state;
	uint64 hash;

	if (!blf_filter_index_hash(spool->keys, values, isnull, &hash))
		return;
	addHyperLogLog(&spool->distinct, (uint32) hash);
	spool->page[spool->count++ % HASHES_PER_PAGE] = hash;
	if (spool->count % HASHES_PER_PAGE == 0)
		BufFileWrite(spool->file, spool->page, sizeof(spool->page));
}

static void
load_spool(Spool *spool, BlfLoader *loader)
{
	uint64 done = spool->count % HASHES_PER_PAGE;

	for (size_t i = 0; i < done; i++)
		blf_load_hash(loader, spool->page[i]);

	if (BufFileSeek(spool->file, 0, 0, SEEK_SET) != 0)
		ereport(ERROR, errcode_for_file_access(), errmsg("could not rewind temporary file"));
	for (; done < spool->count; done += HASHES_PER_PAGE)
	{
		CHECK_FOR_INTERRUPTS();
		if (BufFileRead(spool->file, spool->page, sizeof(spool->page)) != sizeof(spool->page))
			ereport(ERROR, errcode_for_file_access(), errmsg("could not read from temporary file"));
		for (size_t i = 0; i < HASHES_PER_PAGE; i++)
			blf_load_hash(loader, spool->page[i]);
		pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, (int64) done);
	}
	blf_finish_loading(loader);
}

/* The estimate breaks down as the keys use up its 32 bits. */
static uint64
distinct_keys(Spool *spool)
{
	double estimate = estimateHyperLogLog(&spool->distinct);

	return estimate < Min(spool->count, PG_INT32_MAX) ? (uint64) rint(estimate) : spool->count;
}

/* Returns the id of the live generation. */
static uint32
create_pages(Relation index, ForkNumber fork, const BlfKeyType *key_type, uint64 keys)
{
	const BlfFilterIndexOptions *options = (const BlfFilterIndexOptions *) index->rd_options;
	BlfMeta meta = {.error_rate = blf_choose_rate(index),
					.min_capacity = options ? (uint64) ceil(options->capacity) : 1,
					.horizon = ReadNextFullTransactionId(),
					.key_type = *key_type};

	blf_check_index_capacity(meta.min_capacity, meta.error_rate);
	blf_meta_create(index, fork, &meta, keys, options ? options->recent_keys : 0);
	return meta.live.id;
}

IndexBuildResult *
blf_filter_index_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	Spool *spool = palloc0(sizeof(Spool));
	BlfLoader loader;

	if (RelationGetNumberOfBlocks(index) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));

	spool->keys = blf_filter_index_keys(index);
	spool->file = BufFileCreateTemp(false);
	initHyperLogLog(&spool->distinct, HYPERLOGLOG_BITS);

	result->heap_tuples = blf_scan_to_build(table, index, info, false, spool_row, spool);
	result->index_tuples = (double) spool->count;

	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, BLF_PHASE_LOAD);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_TOTAL, (int64) spool->count);
	loader = blf_start_loading(
		index, create_pages(index, MAIN_FORKNUM, &spool->keys->key_type, distinct_keys(spool)),
		maintenance_work_mem);
	load_spool(spool, &loader);

	BufFileClose(spool->file);
	freeHyperLogLog(&spool->distinct);
	return result;
}

void
blf_filter_index_build_empty(Relation index)
{
	create_pages(index, INIT_FORKNUM, &blf_filter_index_keys(index)->key_type, 0);
}
