/*
 * harness.h
 *	  Runs tests and prints TAP.
 *
 * A test file defines run_tests(), which names each of its tests to RUN().
 */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include <inttypes.h>

#include "host.h"

#define lengthof(array) (sizeof(array) / sizeof((array)[0]))

#define RUN(test) run_test(#test, test)

/* A check that fails ends its test. */
#define CHECK(condition) ((condition) ? (void) 0 : fail_check(__FILE__, __LINE__, "%s", #condition))
#define CHECK_THAT(condition, ...)                                                                 \
	((condition) ? (void) 0 : fail_check(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK_EQUAL(actual, expected)                                                              \
	check_equal(__FILE__, __LINE__, #actual, (uint64_t) (actual), (uint64_t) (expected))

/* Emptied after each test. */
extern BlfArena *const arena;

/* Set by --full. */
extern bool full_run;

extern void run_tests(void);
extern void run_test(const char *name, void (*test)(void));

/* Runs a test and cleans up after it.  Prints only why it failed. */
extern bool passes(const char *name, void (*test)(void));

extern void fail_check(const char *file, int line, const char *format, ...)
	__attribute__((noreturn, format(printf, 3, 4)));
extern void check_equal(const char *file, int line, const char *what, uint64_t actual,
						uint64_t expected);

/* Says which case is under test, should a check fail. */
extern void set_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a measurement as a TAP comment. */
extern void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The sequence depends only on the test's name and on SEED in the environment. */
extern uint64_t random64(void);
extern uint64_t random_below(uint64_t limit);

#endif
