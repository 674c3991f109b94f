/*
 * journal.c
 *	  The adds and removals that one transaction has yet to write, by hash.
 *
 * Slots are probed linearly, and keys always enter them in the order of their first entries.
 * So the key that came last can be taken out by just emptying its slot.
 */
#include "core/journal.h"

#define FIRST_ROOM 8
#define FIRST_SLOT_LOG 4
#define MAX_ENTRIES (UINT32_C(1) << 30)

static inline BlfJournalEntry *
entry_at(const BlfJournal *journal, uint32_t number)
{
	assert(number >= 1 && number <= journal->length);
	return &journal->entries[number - 1];
}

static inline uint64_t
slot_count(const BlfJournal *journal)
{
	return UINT64_C(1) << journal->slot_log;
}

/* The key's slot, or the empty one that it would take. */
static inline uint32_t *
find_slot(const BlfJournal *journal, uint64_t hash)
{
	uint64_t slot = hash * journal->multiplier >> (64 - journal->slot_log);

	while (journal->slots[slot] != 0 && entry_at(journal, journal->slots[slot])->hash != hash)
		slot = (slot + 1) & (slot_count(journal) - 1);
	return &journal->slots[slot];
}

/* The new slots replace the old ones only when they are complete, since this can be cancelled. */
static void
resize_slots(BlfJournal *journal, int slot_log)
{
	BlfJournal resized = *journal;

	resized.slot_log = slot_log;
	resized.slots = blf_alloc(journal->arena, slot_count(&resized) * sizeof(uint32_t));
	memset(resized.slots, 0, slot_count(&resized) * sizeof(uint32_t));
	for (uint32_t number = 1; number <= journal->length; number++)
	{
		*find_slot(&resized, entry_at(journal, number)->hash) = number;
		blf_poll_sometimes(number);
	}
	if (journal->slots)
		blf_free(journal->slots);
	*journal = resized;
}

void
blf_journal_init(BlfJournal *journal, BlfArena *arena, uint64_t salt)
{
	*journal = (BlfJournal){.arena = arena, .room = FIRST_ROOM, .multiplier = salt | 1};
	journal->entries = blf_alloc(arena, FIRST_ROOM * sizeof(BlfJournalEntry));
	resize_slots(journal, FIRST_SLOT_LOG);
}

void
blf_journal_free(BlfJournal *journal)
{
	blf_free(journal->entries);
	blf_free(journal->slots);
}

static void
make_room(BlfJournal *journal)
{
	if (journal->length == MAX_ENTRIES)
		blf_fail(BLF_TOO_MANY_CHANGES, "A transaction may change a filter %u times.", MAX_ENTRIES);
	if (journal->length == journal->room)
	{
		journal->entries =
			blf_realloc(journal->entries, (size_t) 2 * journal->room * sizeof(BlfJournalEntry));
		journal->room *= 2;
	}
	if (journal->keys == slot_count(journal) / 2)
		resize_slots(journal, journal->slot_log + 1);
}

void
blf_journal_record(BlfJournal *journal, uint64_t hash, int64_t amount, uint32_t command)
{
	BlfJournalEntry entry = {.hash = hash, .command = command};
	uint64_t times = amount < 0 ? -amount : amount;
	uint32_t *total = amount < 0 ? &entry.removals : &entry.adds;
	BlfJournalEntry *last = NULL;
	uint32_t *slot;

	make_room(journal);
	slot = find_slot(journal, hash);
	if (*slot != 0)
	{
		last = entry_at(journal, *slot);
		assert(last->command <= command);
		entry = (BlfJournalEntry){hash, last->adds, last->removals, command, *slot};
	}
	if (times > UINT32_MAX - *total)
		blf_fail(BLF_TOO_MANY_CHANGES, "A transaction may add or remove one key %u times.",
				 UINT32_MAX);
	*total += (uint32_t) times;

	/* No reader and no savepoint can tell two changes by one command apart. */
	if (last && last->command == command && *slot > journal->sealed)
	{
		entry.previous = last->previous;
		*last = entry;
		return;
	}
	journal->entries[journal->length++] = entry;
	journal->keys += !last;
	*slot = journal->length;
}

static BlfJournalView
view_from(const BlfJournal *journal, uint32_t number, uint32_t command)
{
	const BlfJournalEntry *entry = entry_at(journal, number);
	BlfJournalView view = {entry->adds, entry->command >= command};

	while (entry->command >= command)
	{
		if (entry->removals == 0 || entry->previous == 0)
			return view;
		entry = entry_at(journal, entry->previous);
	}
	view.amount -= entry->removals;
	return view;
}

BlfJournalView
blf_journal_view(const BlfJournal *journal, uint64_t hash, uint32_t command)
{
	uint32_t number = *find_slot(journal, hash);

	return number == 0 ? (BlfJournalView){0} : view_from(journal, number, command);
}

size_t
blf_journal_list(const BlfJournal *journal, uint32_t command, uint64_t period, BlfChange *changes)
{
	size_t count = 0;

	for (uint64_t slot = 0; slot < slot_count(journal); slot++)
	{
		uint32_t number = journal->slots[slot];
		int64_t amount = number == 0 ? 0 : view_from(journal, number, command).amount;

		if (amount != 0)
			changes[count++] = (BlfChange){entry_at(journal, number)->hash, period, amount, 0};
		blf_poll_sometimes(slot);
	}
	return count;
}

uint32_t
blf_journal_mark(BlfJournal *journal)
{
	journal->sealed = journal->length;
	return journal->sealed;
}

void
blf_journal_go_back(BlfJournal *journal, uint32_t mark)
{
	assert(mark <= journal->sealed);
	for (; journal->length > mark; journal->length--)
	{
		const BlfJournalEntry *entry = entry_at(journal, journal->length);

		*find_slot(journal, entry->hash) = entry->previous;
		journal->keys -= entry->previous == 0;
	}
	journal->sealed = mark;
}
