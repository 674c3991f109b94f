/*
 * encoding_names.h
 *	  The names of key encodings, such as "utf8" and "fixed(16) scale 2".
 */
#ifndef BLF_KEYS_ENCODING_NAMES_H
#define BLF_KEYS_ENCODING_NAMES_H

#include "core/shape.h"

extern const char *blf_encoding_name(BlfKeyEncoding encoding);

/*
 * If the text goes on with the word, moves past it.  Letter case doesn't matter, nor do
 * white space before the word and hyphens, underscores or spaces inside it.
 */
extern bool blf_take_word(const char **rest, const char *word);

/* Reads a key_encoding argument.  NULL is an error too. */
extern BlfKeyEncoding blf_read_encoding(NullableDatum name);

#endif
