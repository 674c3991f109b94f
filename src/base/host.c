/*
 * host.c
 *	  What the core asks of the server: memory, cancellation and errors.
 */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"

#include "base/host.h"

/* Large enough to hold a whole 2 MiB page wherever it starts. */
#define HUGE_PAGE_THRESHOLD ((size_t) 4 * 1024 * 1024)

typedef struct FailureText
{
	int sqlstate;
	const char *message;
	const char *hint;
} FailureText;

static const FailureText failure_texts[] = {
	[BLF_TOO_LARGE] =
		{ERRCODE_PROGRAM_LIMIT_EXCEEDED, "filter is too large for a value",
		 "Lower the capacity or raise the error rate. Only a named filter or an index can "
		 "be larger: see cbf_reserve and bf_reserve."},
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
	[BLF_TOO_MANY_CHANGES] = {ERRCODE_PROGRAM_LIMIT_EXCEEDED, "too many changes to a filter",
							  "Commit more often."},
	[BLF_DAMAGED] = {ERRCODE_DATA_CORRUPTED, "stored filter is damaged",
					 "Rebuild the filter from its keys."},
	[BLF_BAD_IMPORT] =
		{ERRCODE_INVALID_BINARY_REPRESENTATION, "invalid filter data",
		 "Pass exactly what the library wrote, and check that the format is the right one."},
	[BLF_CHAIN_FULL] = {ERRCODE_PROGRAM_LIMIT_EXCEEDED, "RedisBloom filter is full",
						"Rebuild it with a larger capacity, or with expansion => 2."},
	[BLF_NOT_IN_FORMAT] = {ERRCODE_FEATURE_NOT_SUPPORTED,
						   "filter's format does not support this operation",
						   "Rebuild the filter with the capacity that it needs."},
};

/* Huge pages spare a large filter most of its page faults and TLB misses. */
static void *
with_huge_pages(void *pointer, size_t size)
{
#ifdef MADV_HUGEPAGE
	if (size >= HUGE_PAGE_THRESHOLD)
	{
		uintptr_t page = sysconf(_SC_PAGESIZE);
		char *start = (char *) pointer - (uintptr_t) pointer % page;

		/* Advising only part of a mapping would split it, and realloc() could not move it. */
		(void) madvise(start, (char *) pointer + size - start, MADV_HUGEPAGE);
	}
#endif
	return pointer;
}

void *
blf_alloc(BlfArena *arena, size_t size)
{
	return with_huge_pages(MemoryContextAllocHuge((MemoryContext) arena, size), size);
}

void *
blf_realloc(void *pointer, size_t size)
{
	return with_huge_pages(repalloc_huge(pointer, size), size);
}

void
blf_free(void *pointer)
{
	pfree(pointer);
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

uint64
blf_random(void)
{
	uint64 number;

	if (!pg_strong_random(&number, sizeof(number)))
		elog(ERROR, "could not generate a random number");
	return number;
}
