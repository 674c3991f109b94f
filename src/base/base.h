/*
 * base.h
 *	  Small helpers for any server code.
 */
#ifndef BLF_BASE_H
#define BLF_BASE_H

/* arguments.c: Reading the arguments that set a filter's options. */

/* The argument, or an error that names it if it is NULL. */
extern Datum blf_required(NullableDatum argument, const char *name);

/*
 * The index of a text argument among the choices, some of which may be NULL.
 * Letter case and surrounding white space don't matter.  An error lists them.
 */
extern int blf_read_choice(NullableDatum argument, const char *name, const char *const *choices,
						   int nchoices);

/* Returns a valid rate.  The capacity is the argument before it, or 0, and is only for the hint. */
extern double blf_check_error_rate(double rate, double capacity);

/* Shortens the string in place, and returns its new start. */
extern char *blf_trim_white_space(char *string);

/* The error that blf_read_choice() raises, for a caller that reads the argument itself. */
extern void blf_report_bad_choice(NullableDatum argument, const char *name,
								  const char *const *choices, int nchoices)
	__attribute__((noreturn));

/* attempt.c: Running a task whose failure must not end the transaction. */

/*
 * Runs the task in a subtransaction, and returns its error, or NULL.  The
 * subtransaction is committed only if the task succeeds and is to keep its locks.
 */
extern ErrorData *blf_attempt(void (*task)(void *argument), void *argument, bool keeps_locks);

/* containers.c: Looking inside array, range and multirange types. */

/*
 * The type that a base type holds, or InvalidOid if it is no container.  A range with an
 * order of its own counts as none, since the equality of its bounds is not that of their type.
 */
extern Oid blf_contained_type(Oid base_type);

#endif
