/*
 * sort.h
 *	  Radix sort for 64-bit hashes.
 */
#ifndef BLF_SORT_H
#define BLF_SORT_H

#include <stddef.h>
#include <stdint.h>

/* "scratch" has room for "count" values too. */
extern void blf_sort(uint64_t *values, uint64_t *scratch, size_t count);

#endif
