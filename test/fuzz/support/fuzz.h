/*
 * fuzz.h
 *	  What a fuzz target defines, and what it may call.
 *
 * Each input is a test of the unit tests' harness, and any failure is a crash.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include "../../unit/support/foreign.h"
#include "../../unit/support/stored.h"

/* A few bytes can ask for a table of 500 MiB. */
#define ALLOCATION_LIMIT (1 << 16)

/* A target defines these two. */
extern void fuzz(Bytes input);
extern void write_seeds(void);

extern void write_seed(Bytes seed);

/* The stored form of every kind of filter, in every form and format. */
extern void write_stored_seeds(void);

/* Uses a filter that passed a parser in every way, and checks the results. */
extern void exercise(const BlfFilter *filter);

/* The same for one whose body may be damaged, so that its answers mean nothing. */
extern void exercise_damaged(const BlfFilter *filter);

/* Bit i says whether the filter may hold key i of the 64 that the exercises use. */
extern uint64_t answers(const BlfFilter *filter);

#endif
