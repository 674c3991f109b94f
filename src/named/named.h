/*
 * named.h
 *	  Named filters: a Bloom filter kept as the rows of a table.
 *
 * Row -1 is the header, which gives the shape.  Each other row is a run of
 * blocks, made at its first write; a row that is missing is all zeros.  Rows are
 * small, so that a write costs little WAL and blocks few others.
 */
#ifndef BLF_NAMED_H
#define BLF_NAMED_H

#include "utils/acl.h"
#include "utils/relcache.h"

#include "core/keytype.h"
#include "core/shape.h"
#include "named/rows.h"
#include "relation/shared.h"

typedef struct BlfNamed
{
	BlfShared shared;
	BlfRowStore store;
	BlfRow header; /* its version is invalid until the first write */
	uint32 nsides;
	bool is_packed; /* its runs are; see core/packing.h */
	bool is_batch;	/* the call has enough keys to repay remembering where rows are */
	uint64 period;	/* of this call, if keys expire; see core/expiry.h */
	BlfRow row;		/* the one being worked on */
} BlfNamed;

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

/* Takes the shape from the header, or from the table's definition if there is none yet. */
extern void blf_named_read_header(BlfNamed *named);

/* Takes the shape of a new filter. */
extern void blf_named_assume(BlfNamed *named, const BlfDefinition *definition);

/* The shape as it would be asked for, with the seed. */
extern BlfDefinition blf_named_definition(const BlfNamed *named);

/* Writes a header that lists no side layers.  The caller has locked other writers out. */
extern void blf_named_reset_header(BlfNamed *named);

/*
 * Call this before adding keys.  Writes the first header, and records the type of the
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

/* The caller has locked the table. */
extern BlfNamed *blf_named_open_to_read(Oid table);

/* These check the privileges, lock the table, and read it as it is now. */
extern BlfNamed *blf_named_open_to_write(text *name, AclMode privileges);
extern BlfNamed *blf_named_open_to_clear(text *name);

extern void blf_named_close(BlfNamed *named);

/* ready.c: Whether a named filter's rows, as a snapshot sees them, hold all of its keys. */

/* Has the table been swapped in or rewritten since the snapshot? */
extern bool blf_named_is_too_new(BlfNamed *named);

/* These return the reason, in whole sentences that end with the remedy, or else NULL. */
extern const char *blf_named_awaits_sync(BlfNamed *named);
extern const char *blf_named_lost_rows(const BlfNamed *named); /* needs the header read */

/*
 * Is it empty, with no header and no need of one?  Emptying it again must leave it so, or a
 * subscriber that was made by its publisher's migration could not be copied into.
 */
extern bool blf_named_is_unused(const BlfNamed *named);

extern bool blf_is_subscribed(Oid table);

/* change.c: Changes to a named filter that is open for writing. */

typedef enum BlfAction
{
	BLF_ADD,
	BLF_ADD_NEW, /* only the keys that test absent */
	BLF_REMOVE
} BlfAction;

typedef struct BlfChange
{
	uint64 hash;
	uint32 position; /* among the caller's answers */
	uint32 times;
	uint64 run; /* in the layer being worked on */
} BlfChange;

/* Reorders the changes.  The answers say which keys were new, or were removed. */
extern void blf_named_change(BlfNamed *named, BlfAction action, BlfChange *changes, size_t count,
							 bool *answers);

/* The caller has locked other writers out. */
extern void blf_named_clear(BlfNamed *named);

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
