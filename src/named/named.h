/*
 * named.h
 *	  Named filters: a filter kept as the rows of a table.
 *
 * Row -1 is the header, which gives the shape and the layout of the other rows.  Those
 * are small, so that a write costs little WAL.  A call reads them, but writes only
 * to its transaction's pending changes.  README.md argues that no key is lost.
 */
#ifndef BLF_NAMED_H
#define BLF_NAMED_H

#include "utils/acl.h"
#include "utils/relcache.h"

#include "core/keytype.h"
#include "core/shape.h"
#include "named/pending.h"
#include "named/rows.h"
#include "relation/shared.h"

/* These numbers are stored. */
typedef enum BlfLayout
{
	BLF_CELLS = 0,		  /* runs of bits or counters; see layers.h */
	BLF_NARROW_CELLS = 1, /* the same, in the smallest blocks whatever the error rate */
	BLF_HASH_LIST = 2	  /* see list.c */
} BlfLayout;

/* About what a row takes besides its data, in the table and in the index. */
#define BLF_ROW_OVERHEAD 70

/* Deeper layers share the last of so many places. */
#define BLF_CACHED_RUNS 8

typedef struct BlfNamed
{
	BlfShared shared;
	BlfRowStore store;
	BlfRow header; /* its version is invalid until the first write */
	BlfLayout layout;
	uint32 nsides;
	bool is_packed; /* its runs are; see core/packing.h */
	bool is_blank;	/* no header gives a key type, so no row has a key */

	BlfPending *pending; /* or NULL */
	CommandId command;	 /* which decides how much of that is seen */
	bool is_batch;		 /* the call has many keys */
	uint64 period;		 /* of this call, if keys expire; see core/expiry.h */
	BlfRow row;			 /* the one being worked on */

	/* The run that a lookup read last in each layer. */
	struct BlfCachedRun *runs[BLF_CACHED_RUNS];
} BlfNamed;

static inline void
blf_named_note_key_count(BlfNamed *named, size_t count)
{
	named->is_batch = count >= BLF_MIN_BATCH;
}

static inline bool
blf_named_grows(const BlfNamed *named)
{
	return named->shared.model.shape.expansion > 0;
}

static inline bool
blf_named_expires(const BlfNamed *named)
{
	return named->shared.ttl > 0;
}

/* definition.c: A named filter's table, and the shape that its definition records. */

typedef struct BlfDefinition
{
	BlfShape shape; /* unlike a value's, it may both count and grow */
	double ttl;		/* in seconds; 0 if keys don't expire */
	BlfKeyType key_type;
	bool is_seeded; /* the seed is a secret, and is 0 in a definition that was read */
	bool is_unlogged;
} BlfDefinition;

extern Oid blf_create_filter_table(Oid schema, const char *name, const BlfDefinition *definition);

/* The table must be locked exclusively, and not be open. */
extern void blf_redefine_filter_table(Oid table, const BlfDefinition *definition, bool truncates);

/* Returns false if the table records no shape, as one made by release 1.0.0 doesn't. */
extern bool blf_read_definition(Relation table, BlfDefinition *definition);

/* As the table shows it. */
extern char *blf_definition_text(const BlfDefinition *definition);

/* header.c: The row that says what a named filter's other rows were written for. */

#define BLF_HEADER_ROW (-1)

/* The header row has room to list this many. */
#define BLF_MAX_SIDE_LAYERS 2048

/*
 * Takes the shape from the header, or from the table's definition if there is none yet.
 * Pending keys give the key type where those don't.
 */
extern void blf_named_read_header(BlfNamed *named);

/* The layout that a filter of this shape gets when it is made or emptied. */
extern BlfLayout blf_layout_for(const BlfShape *shape, double ttl);

/* Takes the shape of a new filter. */
extern void blf_named_assume(BlfNamed *named, const BlfDefinition *definition);

/* The shape as it would be asked for, with the seed. */
extern BlfDefinition blf_named_definition(const BlfNamed *named);

/* Starts afresh in a table with no rows but a header.  The caller has locked other writers out. */
extern void blf_named_reset_header(BlfNamed *named);

/*
 * Call this before writing keys.  Writes the first header, and records the type of the
 * first keys.  Returns false if another writer got there first.
 */
extern bool blf_named_record_key_type(BlfNamed *named, const BlfKeyType *key_type);

/* Keeps other merges out until the transaction ends, and reads the filter as they left it. */
extern void blf_named_lock_header(BlfNamed *named);

/* The number of the layer in the chain that has this side layer's geometry. */
extern uint32 blf_named_side_number(const BlfNamed *named, uint32 side);

/* Lists a new side layer, shaped like that layer of the chain.  The header must be locked. */
extern void blf_named_list_side(BlfNamed *named, uint32 number);

/* open.c: Making, opening and closing a named filter. */

extern Oid blf_named_create(Oid schema, const char *name, const BlfDefinition *definition);

/* Empties the filter, and gives it this size.  Zeros keep what it has.  The table is locked. */
extern void blf_named_reset(Oid table, uint64 capacity, double error_rate);

/* The caller has locked the table.  The first neither checks privileges nor reads the header. */
extern BlfNamed *blf_named_open_rows(Oid table, Snapshot snapshot);
extern BlfNamed *blf_named_open_to_read(Oid table);

/* These check the privileges, lock the table, and read it as it is now. */
extern BlfNamed *blf_named_open_to_write(text *name, AclMode privileges);
extern BlfNamed *blf_named_open_to_merge(text *name, AclMode privileges);
extern BlfNamed *blf_named_open_to_clear(text *name);

/* The calls that made the pending changes have locked the table, and checked all else. */
extern BlfNamed *blf_named_open_to_commit(Oid table);

/* Call this after taking a newer snapshot. */
extern void blf_named_note_period(BlfNamed *named);

extern void blf_named_close(BlfNamed *named);

/* ready.c: Whether a named filter's rows, as a snapshot sees them, hold all of its keys. */

/* Has the table been swapped in or rewritten since the snapshot? */
extern bool blf_named_is_too_new(BlfNamed *named);

/* These return the reason, in whole sentences that end with the remedy, or else NULL. */
extern const char *blf_named_awaits_sync(BlfNamed *named);

/* So do these, which need the header read. */
extern const char *blf_named_lost_rows(const BlfNamed *named);
extern const char *blf_named_awaits_copy(const BlfNamed *named);

/*
 * Is it empty, with no header and no need of one?  Emptying it again must leave it so, or a
 * subscriber that was made by its publisher's migration could not be copied into.
 */
extern bool blf_named_is_unused(const BlfNamed *named);

extern bool blf_is_subscribed(Oid table);

/* lookup.c: A named filter as its reader sees it: the rows, in either layout, and what is pending.
 */

/* Returns the key's count, which is 0 if it is absent.  Keys are found faster in hash order. */
extern int64 blf_named_look_up(BlfNamed *named, uint64 hash, BlfHolding *holding);

/* Says that the key will be looked up soon. */
extern void blf_named_expect(BlfNamed *named, uint64 hash);

/* These are its BlfSharedMethods. */
extern void blf_named_probe(BlfShared *shared, const uint64 *hashes, size_t count, int64 *lowest);
extern void blf_named_take_census(BlfShared *shared, BlfCensus *census);
extern void blf_named_copy_layers(BlfShared *shared, BlfFilter *into);

/* change.c: Adding, removing and clearing keys, in a named filter that is open for writing. */

typedef enum BlfAction
{
	BLF_ADD,
	BLF_ADD_NEW, /* only the keys that test absent */
	BLF_REMOVE
} BlfAction;

/*
 * The answers say which keys were new, or were removed.  Returns false, with nothing changed,
 * if another writer has meanwhile given the filter its first keys, and those of another type.
 */
extern bool blf_named_change(BlfNamed *named, BlfAction action, const BlfKeyType *key_type,
							 const uint64 *hashes, size_t count, bool *answers);

/* The caller has locked other writers out. */
extern void blf_named_clear(BlfNamed *named);

/* claims.c: How the writers of a named filter keep out of each other's way. */

/* Asked of a key that another has claimed.  Returns true if it no longer needs a claim. */
typedef bool (*BlfSettle)(void *call, size_t key);

/*
 * Waits until no other transaction has a claim on these keys, and claims them for the current
 * subtransaction.  Returns whether another may have had one since the caller read them.
 */
extern bool blf_claim_keys(const BlfRowStore *store, const uint64 *hashes, size_t count,
						   BlfSettle settle, void *call);

/*
 * Take this before writing rows.  Commits write theirs in one order, and share it.  Whoever
 * keeps rows locked while the transaction goes on must have it alone.
 */
extern void blf_lock_for_rows(Oid table, bool is_exclusive);

/* commit.c: Writes a transaction's changes to named filters as it commits. */

extern void blf_register_named_filters(void);

/* Raises an error once it is too late for a change to be written. */
extern void blf_require_open_transaction(void);

/* list.c: The rows of a named filter that keeps its keys' hashes. */

/* Writes the one part of an empty list.  The table must have no other. */
extern void blf_start_list(BlfNamed *named);

extern void blf_expect_in_list(BlfNamed *named, uint64 hash);
extern void blf_look_up_in_list(BlfNamed *named, uint64 hash, BlfHolding *holding);

/* Reorders the changes. */
extern void blf_write_to_list(BlfNamed *named, BlfChange *changes, size_t count);

typedef struct BlfListSize
{
	double keys;
	double bytes; /* of its rows, with their overhead */
} BlfListSize;

/* Exact if the list has at most that many rows, and otherwise scaled up from the first ones. */
extern BlfListSize blf_measure_list(BlfNamed *named, uint64 max_rows);

/* Gives a bf that has no layers the keys of the rows, but for those whose removal is pending. */
extern void blf_copy_list(BlfNamed *named, BlfFilter *into);

/* merge.c: Merging a value into a named filter that is open for writing. */

/* The value matches the filter's model. */
extern void blf_named_merge(BlfNamed *named, const BlfFilter *value);

/* overfill.c: Warns when a write leaves a named filter past twice its error rate. */

/* Call these after the last write, and then only close the filter. */
extern void blf_named_check_fill(BlfNamed *named);

/* The same, but for few keys it looks only now and then.  The hash is that of any of them. */
extern void blf_named_check_fill_after_add(BlfNamed *named, size_t count, uint64 hash);

/* sweep.c: Gives back the rows that a burst of keys took, once those keys have expired. */

/* Call this last in an add of so many keys, with the hash of one of them. */
extern void blf_named_sweep(BlfNamed *named, size_t count, uint64 hash);

#endif
