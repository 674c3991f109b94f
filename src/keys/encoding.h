/*
 * encoding.h
 *	  Keys as the applications that use other libraries' filters turn them into bytes.
 */
#ifndef BLF_KEYS_ENCODING_H
#define BLF_KEYS_ENCODING_H

#include "core/formats/foreign.h"
#include "core/shape.h"
#include "keys/reader.h"
#include "keys/scalar.h"

/* Raises an error unless the encoding takes keys of this type. */
extern void blf_check_encodable(BlfKeyEncoding encoding, const BlfKeyType *key_type);

/* For a key that is being added: one that doesn't fit the encoding is an error. */
extern BlfDigest blf_digest_new_key(BlfKeyReader *reader, Datum key, const BlfShape *shape);

/* A key that doesn't fit the encoding is absent or, where we can't be sure of that, an error. */
extern bool blf_foreign_contains_key(const BlfFilter *filter, BlfKeyReader *reader, Datum key);

/*
 * encoding_errors.c: The errors for keys that an encoding can't take, and what to pass instead.
 */

/* For a key_type option that is not the type that the encoding wants. */
extern void blf_report_unencodable_type(BlfKeyEncoding encoding, const BlfKeyType *given,
										const BlfKeyType *wanted) __attribute__((noreturn));

/*
 * Raises an error for a key of another family, if the advice for a native filter would
 * mislead.  Otherwise it leaves the key to the reader, to parse or to refuse.
 */
extern void blf_refuse_misleading_key(const BlfShape *shape, const BlfKeyType *given,
									  const BlfKeyType *wanted);

/* Takes the canonical bytes of a key that is of the right family, but has no encoded form. */
extern void blf_report_misfit(const BlfKeyBytes *key, const BlfShape *shape)
	__attribute__((noreturn));

/* encoding_names.c: The names of key encodings, such as "utf8" and "fixed(16) scale 2". */

extern const char *blf_encoding_name(BlfKeyEncoding encoding);

/*
 * If the text goes on with the word, moves past it.  Letter case doesn't matter, nor do
 * white space before the word and hyphens, underscores or spaces inside it.
 */
extern bool blf_take_word(const char **rest, const char *word);

/* Reads a key_encoding argument.  NULL is an error too. */
extern BlfKeyEncoding blf_read_encoding(NullableDatum name);

#endif
