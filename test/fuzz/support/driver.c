/*
 * driver.c
 *	  The entry points that libFuzzer calls.
 */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"

static Bytes current_input;

static void
run_or_crash(void (*test)(void))
{
	if (passes("", test))
		return;
	fflush(stdout);
	abort();
}

static void
fuzz_current_input(void)
{
	Bytes input = prefix_of(current_input, current_input.size);

	arena->limit = ALLOCATION_LIMIT;
	fuzz(input);
}

int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void) argc;
	(void) argv;
	if (getenv("SEEDS"))
		run_or_crash(write_seeds);
	return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	current_input = (Bytes){(uint8_t *) data, size};
	run_or_crash(fuzz_current_input);
	return 0;
}
