/*
 * host.c
 *	  The core's host, made of malloc() and longjmp().
 *
 * New memory is filled with junk and blf_realloc() always moves, so that code
 * that relies on zeros or on an old pointer fails without a sanitizer too.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

#define JUNK 0xA5

struct Allocation
{
	BlfArena *arena;
	Allocation *next;
	Allocation **link; /* the pointer to this one */
	size_t size;
};

static jmp_buf *handler;
static int last_outcome;
static char last_detail[512];
static long allocations_left = -1;
static long polls_left = -1;

int
attempt(void (*function)(void *argument), void *argument)
{
	jmp_buf *outer = handler;
	jmp_buf here;

	handler = &here;
	if (setjmp(here) == 0)
	{
		function(argument);
		last_outcome = SUCCEEDED;
	}
	handler = outer;
	return last_outcome;
}

void
give_up(int outcome, const char *detail)
{
	if (!handler)
	{
		fprintf(stderr, "%s\n", detail);
		abort();
	}
	snprintf(last_detail, sizeof(last_detail), "%s", detail);
	last_outcome = outcome;
	longjmp(*handler, 1);
}

const char *
failure_detail(void)
{
	return last_detail;
}

void
blf_fail(BlfFailure failure, const char *detail, ...)
{
	char text[sizeof(last_detail)];
	va_list arguments;

	va_start(arguments, detail);
	vsnprintf(text, sizeof(text), detail, arguments);
	va_end(arguments);
	give_up(failure, text);
}

void
fail_allocation_after(long count)
{
	allocations_left = count;
}

void
cancel_after(long count)
{
	polls_left = count;
}

static bool
is_due(long *left)
{
	return *left >= 0 && (*left)-- == 0;
}

void
blf_poll(void)
{
	if (is_due(&polls_left))
		give_up(CANCELLED, "Cancelled.");
}

static void *
allocate(BlfArena *arena, size_t size)
{
	bool refused = is_due(&allocations_left) || (arena->limit > 0 && size > arena->limit);
	Allocation *allocation = refused ? NULL : malloc(sizeof(Allocation) + size);

	if (!allocation)
		give_up(OUT_OF_MEMORY, "Out of memory.");
	*allocation = (Allocation){arena, arena->first, &arena->first, size};
	if (arena->first)
		arena->first->link = &allocation->next;
	arena->first = allocation;
	arena->bytes += size;
	return memset(allocation + 1, JUNK, size);
}

static void
note_peak(BlfArena *arena)
{
	if (arena->bytes > arena->peak_bytes)
		arena->peak_bytes = arena->bytes;
}

void *
blf_alloc(BlfArena *arena, size_t size)
{
	void *pointer = allocate(arena, size);

	note_peak(arena);
	return pointer;
}

/* The peak leaves the old copy out, as a real allocator remaps large blocks. */
void *
blf_realloc(void *pointer, size_t size)
{
	Allocation old = ((Allocation *) pointer)[-1];
	void *moved = allocate(old.arena, size);

	memcpy(moved, pointer, old.size < size ? old.size : size);
	blf_free(pointer);
	note_peak(old.arena);
	return moved;
}

void
blf_free(void *pointer)
{
	Allocation *allocation = (Allocation *) pointer - 1;

	*allocation->link = allocation->next;
	if (allocation->next)
		allocation->next->link = allocation->link;
	allocation->arena->bytes -= allocation->size;
	free(allocation);
}

void
arena_reset(BlfArena *arena)
{
	for (Allocation *allocation = arena->first, *next; allocation; allocation = next)
	{
		next = allocation->next;
		free(allocation);
	}
	*arena = (BlfArena){0};
}

void
blf_expect_random_access(void *pointer, size_t size)
{
	(void) pointer;
	(void) size;
}
