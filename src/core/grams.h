/*
 * grams.h
 *	  The pieces of five bytes by which a text can be searched.
 *
 * A gram of the folded text is taken if it is all letters, or else unless the middle one of
 * its three pieces of three bytes has the least hash.  Those are the "closed syncmers" of
 * Edgar, 2021.  The choice depends on the gram alone, so whatever is taken from a part of a
 * text is also taken from the whole.  Of two neighbouring grams one is always taken, since the
 * middle of each would have to be less than that of the other.
 *
 * Existing indexes depend on this choice, and on the hashes.
 */
#ifndef BLF_GRAMS_H
#define BLF_GRAMS_H

#include <stdbool.h>

#include "core/bytes.h"

#define BLF_GRAM_BYTES 5

/* Which characters a gram may span.  A search that ignores case can't rely on them all. */
typedef enum BlfSpan
{
	BLF_SPAN_ALL,
	BLF_SPAN_LISTED, /* as core/folding.h has it */
	BLF_SPAN_ASCII
} BlfSpan;

typedef struct BlfGramReader
{
	bool is_utf8; /* and otherwise only its ASCII has a meaning */
	BlfSpan span;
	uint32_t seed;
	void (*take)(uint32_t hash, void *state);
	void *state;

	/* These start as zeros. */
	uint64_t window;  /* the latest folded bytes */
	uint64_t length;  /* how many of them have come since the last gap */
	uint64_t letters; /* how many in a row were letters */
} BlfGramReader;

/* Reads on from where it was.  The text must end with a whole character. */
extern void blf_read_grams(BlfGramReader *reader, const uint8_t *text, size_t length);

/* No gram spans this place. */
static inline void
blf_leave_gap(BlfGramReader *reader)
{
	reader->length = 0;
	reader->letters = 0;
}

#endif
