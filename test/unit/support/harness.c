/*
 * harness.c
 *	  Checks, and the running of one test.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

#define CHECK_FAILED (-100)

#define FORMAT_INTO(buffer, format)                                                                \
	do                                                                                             \
	{                                                                                              \
		va_list arguments;                                                                         \
		va_start(arguments, format);                                                               \
		vsnprintf(buffer, sizeof(buffer), format, arguments);                                      \
		va_end(arguments);                                                                         \
	} while (0)

static BlfArena test_arena;
BlfArena *const arena = &test_arena;

static uint64_t random_state;
static char current_case[256];
static bool check_failed;

/* SplitMix64. */
uint64_t
random64(void)
{
	uint64_t x = random_state += UINT64_C(0x9e3779b97f4a7c15);

	x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
	return x ^ x >> 31;
}

uint64_t
random_below(uint64_t limit)
{
	CHECK(limit > 0);
	return random64() % limit;
}

void
set_case(const char *format, ...)
{
	FORMAT_INTO(current_case, format);
}

void
note(const char *format, ...)
{
	char text[512];

	FORMAT_INTO(text, format);
	printf("# %s\n", text);
}

void
fail_check(const char *file, int line, const char *format, ...)
{
	char text[400];

	FORMAT_INTO(text, format);
	note("%s:%d: %s", file, line, text);

	/* An inner attempt may swallow the jump. */
	check_failed = true;
	give_up(CHECK_FAILED, text);
}

void
check_equal(const char *file, int line, const char *what, uint64_t actual, uint64_t expected)
{
	if (actual != expected)
		fail_check(file, line, "%s is %" PRId64 " (0x%" PRIx64 "), not %" PRId64, what,
				   (int64_t) actual, actual, (int64_t) expected);
}

static void
call_test(void *test)
{
	(*(void (**)(void)) test)();
}

bool
passes(const char *name, void (*test)(void))
{
	const char *chosen_seed = getenv("SEED");
	uint64_t seed = chosen_seed ? strtoull(chosen_seed, NULL, 10) : 0;
	bool passed;

	random_state = seed;
	for (const char *c = name; *c; c++)
		random_state = random64() + (unsigned char) *c;
	current_case[0] = '\0';
	check_failed = false;

	passed = attempt(call_test, &test) == SUCCEEDED && !check_failed;
	if (!passed && !check_failed)
		note("unexpected failure: %s", failure_detail());
	if (!passed)
		note("with SEED=%" PRIu64 " %s", seed, current_case);

	fail_allocation_after(-1);
	cancel_after(-1);
	arena_reset(arena);
	return passed;
}
