/*
 * pending.h
 *	  The changes that this transaction has made to named filters, and will write as it commits.
 */
#ifndef BLF_NAMED_PENDING_H
#define BLF_NAMED_PENDING_H

#include "nodes/pg_list.h"
#include "utils/snapshot.h"

#include "core/holding.h"
#include "core/journal.h"
#include "core/keytype.h"

/* Those to one filter. */
typedef struct BlfPending BlfPending;

/* A call that writes sees all that is pending. */
#define BLF_ALL_COMMANDS InvalidCommandId

/* NULL if there are none. */
extern BlfPending *blf_find_pending(Oid table);

extern bool blf_has_pending_changes(void);

/* The OIDs of the tables that have any to write, in order. */
extern List *blf_tables_with_pending(void);

/* An amount of zero only notes that the key was found, for older snapshots to find it too. */
extern BlfPending *blf_record_change(Oid table, const BlfKeyType *key_type, BlfChange change);

/* The filter's rows are being deleted, and what is pending so far goes with them. */
extern void blf_record_clear(Oid table);

/* Is the snapshot from before the last clear, and did any transaction end between the two? */
extern bool blf_misses_cleared_writers(const BlfPending *pending, Snapshot snapshot);

/* The rest is as that command sees it, and leaves out what has expired by the period "now". */

/* NULL if no key is pending. */
extern const BlfKeyType *blf_pending_key_type(const BlfPending *pending, CommandId command);

/* Adds the key's changes to what the rows hold of it. */
extern void blf_count_pending(const BlfPending *pending, CommandId command, uint64 now, uint64 hash,
							  BlfHolding *holding);

extern BlfChange *blf_list_pending(const BlfPending *pending, CommandId command, uint64 now,
								   size_t *count);

/* By place, and within a place in no relation to the order of hashes. */
extern void blf_sort_changes(BlfChange *changes, size_t count);

/* By hash, and then by period.  It overwrites their places. */
extern void blf_sort_by_hash(BlfChange *changes, size_t count);

/* These follow the end of a subtransaction that failed, and of the transaction. */
extern void blf_undo_pending(SubTransactionId subtransaction);
extern void blf_forget_pending(void);

#endif
