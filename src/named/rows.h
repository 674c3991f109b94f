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
	TransactionId writer;	 /* of that version, even if it is frozen */
	uint64 read_in;			 /* the store's view at the time */
	bool closed;
	size_t size;
	uint8 data[BLF_MAX_BLOCK_BYTES];
} BlfRow;

/* Where a row may be. */
typedef struct BlfAddress
{
	ItemPointerData item; /* as the index has it */
	uint16 offset;		  /* where in the page it was last seen, or 0 */
} BlfAddress;

typedef struct BlfRowStore
{
	Relation table;
	Relation index; /* see blf_rows_index() */
	Snapshot snapshot;
	uint64 completions;	  /* how many transactions had ended when it was taken; 0 if unknown */
	bool follows_commits; /* it takes newer snapshots, whatever the isolation level */
	uint64 view;		  /* counts new snapshots and writes */

	/* Some snapshot of this transaction may not see a row that was read. */
	bool has_read_recent_row;

	IndexScanDesc scan; /* NULL until it is needed */
	TupleTableSlot *slot;
	ItemPointerData address; /* what the index has for the row last read */

	/* For reading by address. */
	BlockNumber pages;
	HeapTupleData tuple;
	int64 expected; /* the id that was announced last */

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

/* Moves on to all that is committed by now.  Returns false if that is certainly nothing more. */
extern bool blf_rows_see_commits(BlfRowStore *store);

/* Would reading the row again give the same? */
static inline bool
blf_rows_is_current(const BlfRowStore *store, const BlfRow *row)
{
	return row->read_in == store->view;
}

/* There is one scan at a time, in order of id. */
extern void blf_rows_start_scan(BlfRowStore *store, int64 first, int64 last);
extern bool blf_rows_next(BlfRowStore *store, BlfRow *row);
extern bool blf_rows_previous(BlfRowStore *store, BlfRow *row);
extern bool blf_rows_fetch(BlfRowStore *store, int64 id, BlfRow *row);

/* A scan of the index alone, which includes versions that the snapshot can't see. */
extern void blf_rows_start_listing(BlfRowStore *store);
extern bool blf_rows_next_address(BlfRowStore *store, int64 *id, ItemPointer address);

/* Any address may be tried.  Returns false unless the snapshot sees that row there. */
extern bool blf_rows_fetch_at(BlfRowStore *store, BlfAddress *known, int64 id, BlfRow *row);

/* Says that the caller will soon try this address. */
extern void blf_rows_expect(BlfRowStore *store, BlfAddress address);

extern bool blf_rows_are_unlogged(const BlfRowStore *store);

/* The primary key, which is opened when it is first needed. */
extern Relation blf_rows_index(BlfRowStore *store);
extern BlockNumber blf_rows_index_pages(BlfRowStore *store);

/*
 * Inserts or updates a row, waiting for any other writer of it.  Returns false
 * if that writer committed: the snapshot has then moved on, and the caller must
 * read the row again.  Above READ COMMITTED that is a serialization failure,
 * unless the store follows commits.
 */
extern bool blf_rows_write(BlfRowStore *store, const BlfRow *row);

/* Returns false if the row has a newer version, or a writer that is not waited for. */
extern bool blf_rows_delete(BlfRowStore *store, const BlfRow *row, bool waits);

extern void blf_rows_report_conflict(const BlfRowStore *store) __attribute__((noreturn));
extern void blf_rows_report_damage(const BlfRowStore *store, int64 id, const char *problem)
	__attribute__((noreturn));

/* addresses.c: Finds a filter's rows without the index, by remembering where they were. */

/* A call with so many keys is a batch, for which a session remembers more. */
#define BLF_MIN_BATCH 16

/* Tries the row with the highest id between these that the session remembers. */
extern bool blf_fetch_remembered(BlfRowStore *store, int64 low, int64 high, BlfRow *row);

/* A batch says which row it will ask for so many keys later, so that cache misses overlap. */
#define BLF_KEYS_AHEAD 4
extern void blf_expect_remembered(BlfRowStore *store, int64 low, int64 high);

/* Call this when the index has just found that row instead.  It ends the store's scan. */
extern void blf_remember_address(BlfRowStore *store, int64 id, bool is_batch);

/* As blf_rows_fetch(), with both of the above. */
extern bool blf_fetch_by_address(BlfRowStore *store, int64 id, bool is_batch, BlfRow *row);

#endif
