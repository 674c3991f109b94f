/*
 * scalar.h
 *	  The canonical bytes of a key that is not a row.
 */
#ifndef BLF_KEYS_SCALAR_H
#define BLF_KEYS_SCALAR_H

#include "lib/stringinfo.h"
#include "utils/jsonb.h"

#include "core/keytype.h"

/* The data may point into the struct itself, the key, or the current memory context. */
typedef struct BlfKeyBytes
{
	const uint8 *data;
	size_t length;
	uint8 fixed[24]; /* holds an inet, two integers, or a bigint in decimal */
} BlfKeyBytes;

static inline bool
blf_family_is_text(BlfFamily family)
{
	return family == BLF_FAMILY_TEXT || family == BLF_FAMILY_PADDED_TEXT;
}

/* Do its keys hold text that this database must convert to UTF-8, which can fail? */
extern bool blf_family_needs_converting(BlfFamily family);

/* The type is a base type that is of the family, or is text, which is parsed. */
extern void blf_scalar_bytes(Datum key, Oid type, BlfFamily family, BlfKeyBytes *result);

/* The decimal text of a number, or NULL if its bytes are those of a bigint. */
extern const char *blf_key_digits(const BlfKeyBytes *number);

/* A key of a text type, as a C string in the database's encoding. */
extern char *blf_key_cstring(Datum key, Oid type);

/* The text of any number, from its canonical bytes. */
extern const char *blf_number_text(const BlfKeyBytes *number);

/* Takes what blf_key_digits() returned. */
static inline bool
blf_digits_are_whole(const char *digits)
{
	return !digits || digits[strspn(digits, "-0123456789")] == '\0';
}

/* document.c: The canonical bytes of a jsonb key. */

extern StringInfo blf_document_bytes(Jsonb *document);

/* Does blf_converts_to_utf8() hold for all its strings?  If not, its bytes are an error. */
extern bool blf_document_converts_to_utf8(Jsonb *document);

/* utf8.c: Text in keys is hashed as UTF-8, whatever the database's encoding. */

/* Must this database's text be converted to UTF-8?  That fails for some characters. */
extern bool blf_text_needs_converting(void);

/* Returns the text itself or a converted copy, and updates the length. */
extern const char *blf_to_utf8(const char *string, size_t *length);

/* Would that succeed, in a database that needs it? */
extern bool blf_converts_to_utf8(const char *string, size_t length);

#endif
