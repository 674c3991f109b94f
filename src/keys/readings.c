/*
 * readings.c
 *	  The other keys that a text key may stand for.
 *
 * As a bytea, the text "cafe" is its four characters.  That is its usual reading,
 * which is the one that is added and removed.  But its writer may well have meant
 * the two bytes that it spells in hex.  Likewise, SQL cuts a long literal short
 * before it compares it with a name.  A probe may say false only if every reading
 * is absent.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/base.h"
#include "keys/readings.h"

/* Each such field of a row doubles its readings. */
#define MAX_AMBIGUOUS_FIELDS 8

/* That of MD5.  Shorter text may be hex by chance. */
#define MIN_DIGEST_BYTES 16

#define HEX_HINT                                                                                   \
	"Write decode(key, 'hex') for the bytes that it spells, or convert_to(key, 'UTF8') for its "   \
	"characters."

/* The other reading of one field. */
typedef struct Alternative
{
	Datum value;
	Oid type;
	int field;
} Alternative;

static bool
is_string(Oid type)
{
	return type == TEXTOID || type == VARCHAROID || type == BPCHAROID || type == NAMEOID ||
		   type == UNKNOWNOID;
}

bytea *
blf_read_bare_hex(Datum value, Oid type)
{
	const char *digits;
	size_t length;
	bytea *bytes;

	if (!is_string(type))
		return NULL;
	digits = blf_trim_white_space(blf_key_cstring(value, type));
	if (pg_strncasecmp(digits, "0x", 2) == 0)
		digits += 2;
	length = strspn(digits, "0123456789abcdefABCDEF");
	if (length == 0 || length % 2 != 0 || digits[length] != '\0')
		return NULL;

	bytes = palloc(VARHDRSZ + length / 2);
	SET_VARSIZE(bytes, VARHDRSZ + hex_decode(digits, length, VARDATA(bytes)));
	return bytes;
}

static bytea *
bare_hex_in(const BlfKeyFields *fields, int i, const BlfKeyType *key_type)
{
	BlfFamily family = key_type->family == BLF_FAMILY_ROW ? key_type->fields[i] : key_type->family;

	if (fields->isnull[i] || family != BLF_FAMILY_BYTES)
		return NULL;
	return blf_read_bare_hex(fields->values[i], fields->layout.types[i]);
}

static bool
find_alternative(const BlfKeyFields *fields, int i, const BlfKeyType *key_type, bool is_name,
				 Alternative *result)
{
	bytea *bytes = bare_hex_in(fields, i, key_type);

	if (bytes)
	{
		*result = (Alternative){PointerGetDatum(bytes), BYTEAOID, i};
		return true;
	}
	if (is_name && !fields->isnull[i])
	{
		char *string = blf_key_cstring(fields->values[i], fields->layout.types[i]);

		*result = (Alternative){DirectFunctionCall1(namein, CStringGetDatum(string)), NAMEOID, i};
		return strlen(string) >= NAMEDATALEN;
	}
	return false;
}

static uint64
hash_reading(const BlfKeyFields *fields, const BlfKeyType *key_type, uint64 seed)
{
	BlfKeyBytes bytes;

	if (key_type->family == BLF_FAMILY_ROW)
		return blf_hash_fields(fields->values, fields->isnull, &fields->layout, key_type, seed);
	blf_scalar_bytes(fields->values[0], fields->layout.types[0], key_type->family, &bytes);
	return blf_hash_bytes(bytes.data, bytes.length, seed);
}

static void
append_reading(BlfReadings *readings, size_t key, uint64 hash)
{
	if (readings->count == readings->room)
	{
		readings->room *= 2;
		readings->hashes = repalloc_huge(readings->hashes, readings->room * sizeof(uint64));
		readings->keys = repalloc_huge(readings->keys, readings->room * sizeof(size_t));
	}
	readings->hashes[readings->count] = hash;
	readings->keys[readings->count++] = key;
}

static void
append_readings(BlfReadings *readings, size_t key, const BlfKeyFields *fields,
				const BlfKeyType *key_type, uint64 seed, uint32 name_fields)
{
	Alternative alternatives[BLF_MAX_KEY_FIELDS];
	int count = 0;

	for (int i = 0; i < fields->count; i++)
		count += find_alternative(fields, i, key_type, name_fields >> i & 1, &alternatives[count]);
	if (count > MAX_AMBIGUOUS_FIELDS)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
				errmsg("a row key can have at most %d fields that can be read in two ways",
					   MAX_AMBIGUOUS_FIELDS),
				errdetail("Such a field is bare hex for a bytea, or text too long for a name."),
				errhint("Give the fields their types, as in decode(field, 'hex') or field::name."));

	for (uint32 chosen = 1; chosen < 1U << count; chosen++)
	{
		BlfKeyFields reading = *fields;

		for (int i = 0; i < count; i++)
		{
			if (chosen >> i & 1)
			{
				reading.values[alternatives[i].field] = alternatives[i].value;
				reading.layout.types[alternatives[i].field] = alternatives[i].type;
			}
		}
		append_reading(readings, key, hash_reading(&reading, key_type, seed));
	}
}

BlfReadings
blf_other_readings(const BlfBatch *batch, const BlfKeyType *key_type, uint64 seed,
				   uint32 name_fields)
{
	BlfKeyReader *reader = &batch->reader->element;
	BlfReadings readings = {0};
	BlfKeyFields fields;
	BlfKeyCursor cursor;

	if (name_fields == 0 && !blf_may_be_bare_hex(reader, key_type))
		return readings;

	/* Made here, since the cursor's memory doesn't last. */
	readings.room = 1;
	readings.hashes = palloc(sizeof(uint64));
	readings.keys = palloc(sizeof(size_t));
	if (!batch->array)
	{
		blf_split_key(reader, batch->key, key_type, &fields);
		append_readings(&readings, 0, &fields, key_type, seed, name_fields);
		return readings;
	}
	blf_start_keys(&cursor, batch->reader, batch->array);
	for (size_t i = 0; blf_next_key(&cursor); i++)
	{
		blf_split_key(reader, cursor.key, key_type, &fields);
		append_readings(&readings, i, &fields, key_type, seed, name_fields);
	}
	return readings;
}

static void
refuse_padded_key(BlfKeyReader *reader, Datum key, const BlfKeyType *key_type,
				  uint32 varchar_fields)
{
	BlfKeyFields fields;

	blf_split_key(reader, key, key_type, &fields);
	for (int i = 0; i < fields.count; i++)
	{
		if ((varchar_fields >> i & 1) && !fields.isnull[i] && fields.layout.types[i] == BPCHAROID)
			ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
					errmsg("cannot probe an index on varchar with a char(n) key"),
					errdetail("SQL ignores trailing spaces when it compares those types, but the "
							  "index tells such values apart."),
					errhint("Cast the key to text, or index the column cast to bpchar."));
	}
}

void
blf_refuse_padded_keys(const BlfBatch *batch, const BlfKeyType *key_type, uint32 varchar_fields)
{
	BlfKeyReader *reader = &batch->reader->element;
	BlfKeyCursor cursor;

	if (varchar_fields == 0)
		return;
	if (!batch->array)
		refuse_padded_key(reader, batch->key, key_type, varchar_fields);
	else
	{
		blf_start_keys(&cursor, batch->reader, batch->array);
		while (blf_next_key(&cursor))
			refuse_padded_key(reader, cursor.key, key_type, varchar_fields);
	}
}

void
blf_warn_of_hex_digest(BlfKeyReader *reader, Datum key, const BlfKeyType *key_type)
{
	BlfKeyFields fields;

	if (reader->has_warned || !blf_may_be_bare_hex(reader, key_type))
		return;
	blf_split_key(reader, key, key_type, &fields);
	for (int i = 0; i < fields.count && !reader->has_warned; i++)
	{
		const bytea *bytes = bare_hex_in(&fields, i, key_type);

		reader->has_warned = bytes && VARSIZE(bytes) - VARHDRSZ >= MIN_DIGEST_BYTES;
	}
	if (reader->has_warned)
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("text key looks like hex, but is added as its characters"),
				errdetail("A probe for the bytes that it spells will not find it."),
				errhint(HEX_HINT));
}

void
blf_warn_of_hex_digests(const BlfBatch *batch, const BlfKeyType *key_type)
{
	BlfKeyReader *reader = &batch->reader->element;
	BlfKeyCursor cursor;

	if (!batch->array)
		blf_warn_of_hex_digest(reader, batch->key, key_type);
	else if (blf_may_be_bare_hex(reader, key_type))
	{
		blf_start_keys(&cursor, batch->reader, batch->array);
		while (blf_next_key(&cursor))
			blf_warn_of_hex_digest(reader, cursor.key, key_type);
	}
}

size_t
blf_drop_ambiguous(uint64 *hashes, size_t count, const bool *is_ambiguous)
{
	size_t left = 0;

	for (size_t i = 0; i < count; i++)
	{
		if (!is_ambiguous[i])
			hashes[left++] = hashes[i];
	}
	return left;
}

/* Either reading may be a false positive, and removing one of those would erase another key. */
void
blf_warn_of_kept_keys(void)
{
	ereport(WARNING, errcode(ERRCODE_WARNING),
			errmsg("text key was not removed, because it could be hex"),
			errdetail("The filter may hold the bytes that it spells, and removing the wrong key "
					  "could harm others."),
			errhint(HEX_HINT));
}
