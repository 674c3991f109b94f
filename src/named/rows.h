/*
 * rows.h
 *	  Reads and writes the rows of a named filter's table.
 */
#ifndef BLF_NAMED_ROWS_H
#define BLF_NAMED_ROWS_H

#include "access/genam.h"
#include "nodes/execnodes.h"

#include "core/shape.h"

/* The table's definition, which is also how one is recognized. */
#define BLF_ID_COLUMN "bloom_row"
#define BLF_CLOSED_COLUMN "bloom_closed"
#define BLF_DATA_COLUMN "bloom_data"
#define BLF_TABLE_COLUMNS                                                                          \
	BLF_ID_COLUMN " pg_catalog.int8 PRIMARY KEY, " BLF_CLOSED_COLUMN                               \
				  " pg_catalog.bool NOT NULL, " BLF_DATA_COLUMN " pg_catalog.bytea NOT NULL"

typedef struct BlfRow
{
	int64 id;
	ItemPointerData version; /* invalid if the row doesn't exist */
	bool closed;
	size_t size;
	uint8 data[BLF_MAX_BLOCK_BYTES];
} BlfRow;

typedef struct BlfRowStore
{
	Relation table;
	Relation index;
	Snapshot snapshot;
	IndexScanDesc scan;
	TupleTableSlot *slot;
	ItemPointerData address; /* what the index has for the row last read */

	/* For reading by address. */
	BlockNumber pages;
	HeapTupleData tuple;

	/* Set up at the first write. */
	EState *executor;
	ResultRelInfo *target;
	TupleTableSlot *new_row;
} BlfRowStore;

/* The caller has locked the table.  Raises an error unless it has a filter's definition. */
extern void blf_rows_open(BlfRowStore *store, Oid table, Snapshot snapshot);
extern void blf_rows_close(BlfRowStore *store);

extern void blf_rows_use_snapshot(BlfRowStore *store, Snapshot snapshot);
extern void blf_rows_see_own_writes(BlfRowStore *store);

/* There is one scan at a time, in order of id. */
extern void blf_rows_start_scan(BlfRowStore *store, int64 first, int64 last);
extern bool blf_rows_next(BlfRowStore *store, BlfRow *row);
extern bool blf_rows_previous(BlfRowStore *store, BlfRow *row);
extern bool blf_rows_fetch(BlfRowStore *store, int64 id, BlfRow *row);

/* A scan of the index alone, which includes versions that the snapshot can't see. */
extern void blf_rows_start_listing(BlfRowStore *store, int64 first, int64 last);
extern bool blf_rows_next_address(BlfRowStore *store, int64 *id, ItemPointer address);

/* Any address may be tried.  Returns false unless the snapshot sees that row there. */
extern bool blf_rows_fetch_at(BlfRowStore *store, ItemPointerData address, int64 id, BlfRow *row);

extern bool blf_rows_are_unlogged(const BlfRowStore *store);

/* The transaction that wrote the row last read, even if the row is frozen. */
extern TransactionId blf_rows_writer(BlfRowStore *store);

/*
 * Inserts or updates a row, waiting for any other writer of it.  Returns false
 * if that writer committed: the snapshot has then moved on, and the caller must
 * read the row again.  Above READ COMMITTED that is a serialization failure.
 */
extern bool blf_rows_write(BlfRowStore *store, const BlfRow *row);

/* Returns false if the row has a newer version, or a writer that is not waited for. */
extern bool blf_rows_delete(BlfRowStore *store, const BlfRow *row, bool waits);

extern void blf_rows_report_conflict(const BlfRowStore *store) __attribute__((noreturn));
extern void blf_rows_report_damage(const BlfRowStore *store, int64 id, const char *problem)
	__attribute__((noreturn));

/* addresses.c: Finds a layer's rows without the index, by remembering where they were. */

/* Fewer keys than this gain too little. */
#define BLF_MIN_BATCH 16

/* As blf_rows_fetch(), for one of the "count" ids that start at "first". */
extern bool blf_fetch_by_address(BlfRowStore *store, int64 first, uint64 count, int64 id,
								 BlfRow *row);

#endif
