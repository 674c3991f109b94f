/*
 * allocations.c
 *	  Lets ASan see the bounds of what the extension allocates in a server.
 *
 * A memory context carves small chunks out of blocks, where ASan sees nothing.
 * It leaves large ones to malloc().  So the linker's --wrap sends the extension's
 * requests here, which makes each one large and poisons the excess.
 */
#include "postgres.h"

#include <sanitizer/asan_interface.h>

#include "nodes/memnodes.h"
#include "utils/memutils.h"

/* The linker chooses these names. */
extern void *real_alloc(MemoryContext context, Size size) __asm__("__real_MemoryContextAllocHuge");
extern void *real_realloc(void *pointer, Size size) __asm__("__real_repalloc_huge");
extern void *real_palloc(Size size) __asm__("__real_palloc");
extern void *fenced_alloc(MemoryContext context,
						  Size size) __asm__("__wrap_MemoryContextAllocHuge");
extern void *fenced_realloc(void *pointer, Size size) __asm__("__wrap_repalloc_huge");
extern void *fenced_palloc(Size size) __asm__("__wrap_palloc");
extern void *fenced_palloc0(Size size) __asm__("__wrap_palloc0");

static Size
padded(Size size)
{
	return Max(MAXALIGN(size), ALLOCSET_SEPARATE_THRESHOLD + MAXIMUM_ALIGNOF);
}

/* Other kinds of context may reuse the chunk without free(), which is what lifts the poison. */
static void *
fence(void *pointer, Size size)
{
	if (IsA(GetMemoryChunkContext(pointer), AllocSetContext))
		ASAN_POISON_MEMORY_REGION((char *) pointer + size, padded(size) - size);
	return pointer;
}

void *
fenced_alloc(MemoryContext context, Size size)
{
	return fence(real_alloc(context, padded(size)), size);
}

void *
fenced_realloc(void *pointer, Size size)
{
	return fence(real_realloc(pointer, padded(size)), size);
}

/* The server must still refuse a request past its limit. */
void *
fenced_palloc(Size size)
{
	return AllocSizeIsValid(size) ? fenced_alloc(CurrentMemoryContext, size) : real_palloc(size);
}

void *
fenced_palloc0(Size size)
{
	return memset(fenced_palloc(size), 0, size);
}
