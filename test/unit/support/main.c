/*
 * main.c
 *	  Runs a file's tests and prints TAP.
 */
#include <stdio.h>
#include <string.h>

#include "harness.h"

bool full_run;

static int tests_run;
static int tests_failed;

void
run_test(const char *name, void (*test)(void))
{
	bool passed = passes(name, test);

	tests_failed += !passed;
	printf("%s %d - ", passed ? "ok" : "not ok", ++tests_run);
	for (const char *c = name; *c; c++)
		putchar(*c == '_' ? ' ' : *c);
	putchar('\n');
}

int
main(int argc, char **argv)
{
	full_run = argc == 2 && strcmp(argv[1], "--full") == 0;
	if (argc > 1 && !full_run)
	{
		fprintf(stderr, "usage: %s [--full]\n", argv[0]);
		return 2;
	}

	/* So that a crash doesn't take the results before it along. */
	setvbuf(stdout, NULL, _IOLBF, 0);
	run_tests();
	printf("1..%d\n", tests_run);
	return tests_failed > 0;
}
