/*
 * insert.c
 *	  Adding one row to a skip index.
 *
 * The keys of split columns go to the inbox, and the others straight to the row's segment.  So a
 * search of any other column need not read the inbox.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/predicate.h"

#include "index/skip/skip.h"

#define BATCH_KEYS 512

/* It lasts for a statement, but holds no key between rows. */
typedef struct Inserter
{
	BlfSkipLoader *loader;
	uint32 nsegments; /* that the directory is known to have */
	BlockNumber page;
	uint32 count;
	uint32 keys[BATCH_KEYS];
} Inserter;

static Inserter *
make_inserter(Relation index, MemoryContext context)
{
	MemoryContext outer = MemoryContextSwitchTo(context);
	Inserter *inserter = palloc(sizeof(Inserter));
	BlfSkipMeta meta;

	blf_skip_read_meta(index, &meta);
	inserter->loader = blf_make_skip_loader(index, meta.split_columns, BLF_LOAD_FROM_WRITER,
											blf_batch_limit(work_mem));
	inserter->nsegments = meta.nsegments;
	inserter->count = 0;
	MemoryContextSwitchTo(outer);
	return inserter;
}

static void
post_keys(Inserter *inserter)
{
	const BlfSkipLoader *loader = inserter->loader;

	if (inserter->count == 0)
		return;
	if (loader->segment >= inserter->nsegments)
	{
		BlfSegment segment;

		blf_reach_segment(loader->index, loader->segment, &segment);
		inserter->nsegments = loader->segment + 1;
	}
	blf_post_keys(loader->index, loader->split_columns, inserter->page, inserter->keys,
				  inserter->count);
	inserter->count = 0;
}

static void
take_key(uint64 key, void *state)
{
	Inserter *inserter = state;

	if (!blf_is_short_key(key))
		blf_skip_load_key(key, inserter->loader);
	else if (!blf_is_repeated(inserter->loader, key))
	{
		inserter->keys[inserter->count++] = key >> 32;
		if (inserter->count == BATCH_KEYS)
			post_keys(inserter);
	}
}

bool
blf_skip_insert(Relation index, Datum *values, bool *isnull, ItemPointer row, Relation table,
				IndexUniqueCheck unique_check, bool key_unchanged, IndexInfo *info)
{
	Inserter *inserter;

	if (blf_row_is_built(index, info, row))
		return false;
	if (!info->ii_AmCache)
		info->ii_AmCache = make_inserter(index, info->ii_Context);
	inserter = info->ii_AmCache;

	inserter->page = ItemPointerGetBlockNumber(row);
	blf_skip_move_to(inserter->loader, inserter->page);
	blf_extract_row_keys(inserter->loader->keys, values, isnull, take_key, inserter);
	blf_skip_flush(inserter->loader);
	post_keys(inserter);

	/* A serializable scan may have come between the server's own check and our keys. */
	CheckForSerializableConflictIn(index, NULL, InvalidBlockNumber);
	return false;
}
