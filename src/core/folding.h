/*
 * folding.h
 *	  A folding of letter case that no collation's lower() can contradict.
 *
 * ILIKE lowers both the text and the pattern, by rules that vary with the collation and its
 * library, and even with the neighbouring letters.  An index can't follow those.  So it folds
 * by a fixed table, one character at a time, and coarsely enough for all of them:
 *
 *	- lower() turns a listed character into listed ones, which fold as it does.
 *	- lower() turns no other character into a listed one.
 *
 * If a run of listed characters is in a text, ignoring case, then so is its folding in the
 * text's folding.  sql/skip_folding.sql checks both rules for every character.
 *
 * Existing indexes depend on the table.
 */
#ifndef BLF_FOLDING_H
#define BLF_FOLDING_H

#include "core/bytes.h"

/* Neither is a character that a text can hold. */
#define BLF_FOLDS_TO_NOTHING 0
#define BLF_UNLISTED UINT32_MAX

extern uint32_t blf_fold_character(uint32_t character);

/* For a byte of 128 or more, in a text whose encoding is not known.  None of those is listed. */
extern uint8_t blf_fold_high_byte(uint8_t byte);

/* ICU puts this in place of a lowered character that the database's encoding lacks. */
#define BLF_SUBSTITUTE 0x1A

static inline uint8_t
blf_fold_ascii(uint8_t byte)
{
	return byte == BLF_SUBSTITUTE ? BLF_FOLDS_TO_NOTHING
								  : byte | ((uint8_t) (byte - 'A') < 26) << 5;
}

#endif
