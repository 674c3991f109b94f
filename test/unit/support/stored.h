/*
 * stored.h
 *	  Stored forms, whole and in slices.
 *
 * Every buffer has its exact size, so that a sanitizer sees a stray access.
 */
#ifndef TEST_STORED_H
#define TEST_STORED_H

#include "filters.h"

/* Serves each read from a buffer of its own, and spoils the one before. */
typedef struct Slices
{
	BlfSource source;
	Bytes stored;
	Bytes last;
	size_t bytes_read;
} Slices;

/* These return copies. */
extern uint8_t *exact_copy(const void *data, size_t size);
extern Bytes prefix_of(Bytes bytes, size_t size);
extern Bytes stored_form(const BlfFilter *filter);
extern Bytes with_checksum(Bytes stored);

/* Reads the head with nothing else in reach. */
extern const char *read_head_alone(BlfFilter *filter, Bytes stored);

/* The source must be a Slices. */
extern const uint8_t *read_slice(BlfSource *source, uint64_t offset, size_t length);

#endif
