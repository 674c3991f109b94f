/*
 * module.c
 *	  Joins the core to the server: memory, cancellation and errors.
 */
#include "postgres.h"

#include <sys/mman.h>

#include "miscadmin.h"

#include "module.h"

BLF_MODULE_MAGIC;

typedef struct FailureText
{
	int sqlstate;
	const char *message;
	const char *hint;
} FailureText;

static const FailureText failure_texts[] = {
	[BLF_TOO_LARGE] = {ERRCODE_PROGRAM_LIMIT_EXCEEDED, "filter is too large for a value",
					   "Lower the capacity or raise the error rate, or use a named filter, which "
					   "has no size limit: see cbf_reserve and bf_reserve."},
	[BLF_RATE_UNREACHABLE] = {ERRCODE_INVALID_PARAMETER_VALUE,
							  "error_rate cannot be reached at this capacity",
							  "Raise error_rate, or split the keys over several filters."},
	[BLF_FULL] = {ERRCODE_PROGRAM_LIMIT_EXCEEDED, "cuckoo filter is full",
				  "Rebuild it with a larger capacity, or remove keys first."},
	[BLF_NOT_A_PART] = {ERRCODE_INVALID_PARAMETER_VALUE,
						"cannot subtract a filter that is not part of the other",
						"Subtract only a filter that was merged in, and only once."},
	[BLF_LAYERED] = {ERRCODE_FEATURE_NOT_SUPPORTED,
					 "cannot intersect or shrink a filter of several layers",
					 "Rebuild it with a capacity that holds all its keys."},
	[BLF_DAMAGED] = {ERRCODE_DATA_CORRUPTED, "stored filter is damaged",
					 "Rebuild the filter from its keys."},
};

void *
blf_alloc(BlfArena *arena, size_t size)
{
	return MemoryContextAllocHuge((MemoryContext) arena, size);
}

void *
blf_realloc(void *pointer, size_t size)
{
	return repalloc_huge(pointer, size);
}

void
blf_free(void *pointer)
{
	pfree(pointer);
}

/* Huge pages spare a large table most of its page faults and TLB misses. */
void
blf_expect_random_access(void *pointer, size_t size)
{
#ifdef MADV_HUGEPAGE
	const uintptr_t huge_page = (uintptr_t) 2 * 1024 * 1024;
	uintptr_t start = TYPEALIGN(huge_page, pointer);
	uintptr_t end = TYPEALIGN_DOWN(huge_page, (char *) pointer + size);

	/* It is only advice, so a refusal doesn't matter. */
	if (start < end)
		(void) madvise((void *) start, end - start, MADV_HUGEPAGE);
#endif
}

void
blf_poll(void)
{
	CHECK_FOR_INTERRUPTS();
}

void
blf_fail(BlfFailure failure, const char *detail, ...)
{
	const FailureText *text = &failure_texts[failure];
	char formatted[256];
	va_list arguments;

	va_start(arguments, detail);
	vsnprintf(formatted, sizeof(formatted), detail, arguments);
	va_end(arguments);

	ereport(ERROR, errcode(text->sqlstate), errmsg("%s", text->message), errdetail("%s", formatted),
			errhint("%s", text->hint));
}
