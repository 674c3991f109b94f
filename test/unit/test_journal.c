/*
 * test_journal.c
 *	  A journal of pending changes agrees with a plain log of them.
 */
#include "core/journal.h"
#include "support/filters.h"

#define KEYS 150
#define STEPS 3000

typedef struct Logged
{
	int key;
	int64_t amount;
	uint32_t command;
} Logged;

typedef struct Model
{
	BlfJournal journal;
	uint64_t hashes[KEYS];
	Logged log[STEPS];
	size_t length;
} Model;

static BlfJournalView
expected_view(const Model *model, int key, uint32_t command)
{
	BlfJournalView view = {0};

	for (const Logged *logged = model->log; logged < model->log + model->length; logged++)
	{
		if (logged->key != key)
			continue;
		view.is_recent |= logged->command >= command;
		if (logged->amount > 0 || logged->command < command)
			view.amount += logged->amount;
	}
	return view;
}

static void
check_against_log(const Model *model, uint32_t command)
{
	BlfChange changes[KEYS];
	size_t count = blf_journal_list(&model->journal, command, 7, changes);
	size_t changed = 0;

	CHECK(count <= model->journal.keys);
	for (int key = 0; key < KEYS; key++)
	{
		BlfJournalView expected = expected_view(model, key, command);
		BlfJournalView view = blf_journal_view(&model->journal, model->hashes[key], command);
		int64_t listed = 0;

		CHECK_EQUAL(view.amount, expected.amount);
		CHECK_EQUAL(view.is_recent, expected.is_recent);
		for (size_t i = 0; i < count; i++)
			listed += changes[i].hash == model->hashes[key] && changes[i].period == 7
						  ? changes[i].amount
						  : 0;
		CHECK_EQUAL(listed, expected.amount);
		changed += expected.amount != 0;
	}
	CHECK_EQUAL(count, changed);
}

/* With a salt of 0, small hashes all want the first slot. */
static void
run_history(bool collides)
{
	Model *model = blf_alloc(arena, sizeof(Model));
	uint32_t marks[STEPS];
	size_t lengths[STEPS];
	size_t depth = 0;
	uint32_t command = 0;

	model->length = 0;
	for (int key = 0; key < KEYS; key++)
		model->hashes[key] = collides ? (uint64_t) key : random64();
	blf_journal_init(&model->journal, arena, collides ? 0 : random64());

	for (int step = 0; step < STEPS; step++)
	{
		uint64_t die = random_below(100);

		set_case("step %d", step);
		if (die < 3)
		{
			marks[depth] = blf_journal_mark(&model->journal);
			lengths[depth++] = model->length;
		}
		else if (die < 5 && depth > 0)
		{
			depth = random_below(depth);
			blf_journal_go_back(&model->journal, marks[depth]);
			model->length = lengths[depth];
			check_against_log(model, UINT32_MAX);
		}
		else if (die < 15)
			command++;
		else if (die < 18)
			check_against_log(model, (uint32_t) random_below(command + 2));
		else
		{
			Logged logged = {(int) random_below(1 + random_below(KEYS)),
							 (int64_t) random_below(7) - 3, command};

			blf_journal_record(&model->journal, model->hashes[logged.key], logged.amount, command);
			model->log[model->length++] = logged;
		}
	}
	blf_journal_free(&model->journal);
}

static void
every_command_sees_what_a_log_says(void)
{
	for (int round = 0; round < (full_run ? 200 : 10); round++)
		run_history(round % 2);
}

static void
one_command_takes_one_entry_for_a_key(void)
{
	BlfJournal journal;

	blf_journal_init(&journal, arena, random64());
	for (uint64_t i = 0; i < 10000; i++)
		blf_journal_record(&journal, i % 10, i % 3 == 0 ? -1 : 1, 5);
	CHECK_EQUAL(journal.length, 10);
}

typedef struct Recording
{
	BlfJournal journal;
	uint64_t hash;
	int64_t amount;
} Recording;

static void
record(void *argument)
{
	Recording *recording = argument;

	blf_journal_record(&recording->journal, recording->hash, recording->amount, 0);
}

static void
totals_never_wrap(void)
{
	for (int64_t sign = -1; sign <= 1; sign += 2)
	{
		Recording recording = {.hash = 1, .amount = sign * UINT32_MAX};

		blf_journal_init(&recording.journal, arena, random64());
		CHECK_EQUAL(attempt(record, &recording), SUCCEEDED);
		recording.amount = sign;
		CHECK_EQUAL(attempt(record, &recording), BLF_TOO_MANY_CHANGES);
		CHECK_EQUAL(blf_journal_view(&recording.journal, 1, 1).amount, sign * UINT32_MAX);
	}
}

static void
a_failure_changes_nothing(void)
{
	Recording recording = {.amount = 1};
	int failures = 0;

	blf_journal_init(&recording.journal, arena, random64());
	for (recording.hash = 0; recording.hash < 1000; recording.hash++)
	{
		for (long allowed = 0;; allowed++)
		{
			int outcome;

			fail_allocation_after(allowed);
			outcome = attempt(record, &recording);
			fail_allocation_after(-1);
			for (uint64_t hash = 0; hash <= recording.hash; hash++)
				CHECK_EQUAL(blf_journal_view(&recording.journal, hash, 1).amount,
							hash < recording.hash || outcome == SUCCEEDED);
			if (outcome == SUCCEEDED)
				break;
			failures++;
		}
	}
	CHECK(failures > 10);
}

void
run_tests(void)
{
	RUN(every_command_sees_what_a_log_says);
	RUN(one_command_takes_one_entry_for_a_key);
	RUN(totals_never_wrap);
	RUN(a_failure_changes_nothing);
}
