/*
 * readings.h
 *	  The other keys that a text key may stand for.
 */
#ifndef BLF_KEYS_READINGS_H
#define BLF_KEYS_READINGS_H

#include "keys/array.h"

/* Readings other than the usual one.  A key can have any number, and most have none. */
typedef struct BlfReadings
{
	size_t count;
	size_t room;
	uint64 *hashes;
	size_t *keys; /* whose each is, among the batch's keys that are not NULL */
} BlfReadings;

/* Can text be read as a bytea anywhere in the key?  This is only a quick first test. */
static inline bool
blf_may_be_bare_hex(const BlfKeyReader *reader, const BlfKeyType *key_type)
{
	if (key_type->family == BLF_FAMILY_ROW)
		return memchr(key_type->fields, BLF_FAMILY_BYTES, key_type->nfields) != NULL;
	return key_type->family == BLF_FAMILY_BYTES && reader->type != BYTEAOID;
}

/* The bytes that a value spells, or NULL unless it is text that is bare hex. */
extern bytea *blf_read_bare_hex(Datum value, Oid type);

/*
 * For keys that have been hashed already, and so are known to fit the key type.
 * Bit i of "name_fields" says that field i, or the only one, holds name values.
 */
extern BlfReadings blf_other_readings(const BlfBatch *batch, const BlfKeyType *key_type,
									  uint64 seed, uint32 name_fields);

/*
 * A char(n) equals a varchar with any number of trailing spaces, which are too many readings
 * to try.  So this raises an error for one in any of the fields that hold varchar values.
 */
extern void blf_refuse_padded_keys(const BlfBatch *batch, const BlfKeyType *key_type,
								   uint32 varchar_fields);

/* Warns, once for each reader, of a key being added that looks like a digest in hex. */
extern void blf_warn_of_hex_digest(BlfKeyReader *reader, Datum key, const BlfKeyType *key_type);

/* The same for a batch. */
extern void blf_warn_of_hex_digests(const BlfBatch *batch, const BlfKeyType *key_type);

/*
 * Drops the hashes of the keys that are present under another reading, and returns
 * how many are left.  If any were to be removed, call blf_warn_of_kept_keys().
 */
extern size_t blf_drop_ambiguous(uint64 *hashes, size_t count, const bool *is_ambiguous);
extern void blf_warn_of_kept_keys(void);

#endif
