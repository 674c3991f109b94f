/*
 * journal.h
 *	  The adds and removals that one transaction has yet to write, by hash.
 *
 * Entries are only appended, so going back to a savepoint is cutting the journal short.
 * Each holds its key's running totals, so a lookup need not add them up.
 */
#ifndef BLF_JOURNAL_H
#define BLF_JOURNAL_H

#include "core/bytes.h"
#include "core/host.h"

/* So many adds of a key in a period, or removals if the amount is negative. */
typedef struct BlfChange
{
	uint64_t hash;
	uint64_t period; /* 0 unless keys expire */
	int64_t amount;
	uint64_t place; /* for whoever applies it */
} BlfChange;

typedef struct BlfJournalEntry
{
	uint64_t hash;
	uint32_t adds;
	uint32_t removals;
	uint32_t command;
	uint32_t previous; /* the number of the key's entry before this, or 0 */
} BlfJournalEntry;

typedef struct BlfJournal
{
	BlfArena *arena;
	BlfJournalEntry *entries; /* numbered from 1 */
	uint32_t length;
	uint32_t room;
	uint32_t sealed; /* so many entries must stay as they are */

	/* An open hash table with the number of each key's last entry. */
	uint32_t *slots;
	int slot_log;
	uint32_t keys;
	uint64_t multiplier;
} BlfJournal;

/* What a command sees of a key: all adds, but only the removals of earlier commands. */
typedef struct BlfJournalView
{
	int64_t amount;
	bool is_recent; /* it was recorded by that command or a later one */
} BlfJournalView;

/* A random salt keeps chosen keys from sharing slots. */
extern void blf_journal_init(BlfJournal *journal, BlfArena *arena, uint64_t salt);
extern void blf_journal_free(BlfJournal *journal);

/* The amount may be zero.  Commands must come in order.  A failure leaves the journal as it was. */
extern void blf_journal_record(BlfJournal *journal, uint64_t hash, int64_t amount,
							   uint32_t command);

extern BlfJournalView blf_journal_view(const BlfJournal *journal, uint64_t hash, uint32_t command);

/* Lists the keys whose amount is not zero, in no order.  There are at most journal->keys. */
extern size_t blf_journal_list(const BlfJournal *journal, uint32_t command, uint64_t period,
							   BlfChange *changes);

/* Returns a point that the journal can go back to. */
extern uint32_t blf_journal_mark(BlfJournal *journal);

/* This can't fail. */
extern void blf_journal_go_back(BlfJournal *journal, uint32_t mark);

#endif
