/*
 * encoding.c
 *	  Keys as the applications that use other libraries' filters turn them into bytes.
 */
#include "postgres.h"

#include <math.h>

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "base/base.h"
#include "core/formats/unscaled.h"
#include "keys/encoding.h"
#include "keys/readings.h"

#define INT96_BYTES 12
#define NANOSECONDS_PER_USEC 1000
#define FLOAT_SIGN 0x80 /* in the last byte */

/* Two encodings take a second family, whose keys have the same kind of bytes. */
static BlfKeyType
type_to_read(BlfKeyEncoding encoding, const BlfKeyType *key_type)
{
	if ((encoding.id == BLF_ENCODING_BYTES && key_type->family == BLF_FAMILY_UUID) ||
		(encoding.id == BLF_ENCODING_INT96 && key_type->family == BLF_FAMILY_TIMESTAMP))
		return *key_type;
	return (BlfKeyType){.family = blf_encoding_family(encoding)};
}

void
blf_check_encodable(BlfKeyEncoding encoding, const BlfKeyType *key_type)
{
	BlfKeyType family = type_to_read(encoding, key_type);

	if (!blf_key_types_agree(key_type, &family))
		blf_report_unencodable_type(encoding, key_type, &family);
}

/* These encode_ functions replace a key's canonical bytes, or return false if it doesn't fit. */
static bool
encode_decimal(BlfKeyBytes *key, BlfKeyEncoding encoding)
{
	bool is_little_endian =
		encoding.id == BLF_ENCODING_INT32LE || encoding.id == BLF_ENCODING_INT64LE;
	BlfUnscaled number;
	const uint8 *end = number.bytes + sizeof(number.bytes);
	size_t width;
	uint8 *out;

	if (!blf_unscale(blf_number_text(key), encoding.scale, &number))
		return false;
	if (is_little_endian)
		width = encoding.id == BLF_ENCODING_INT32LE ? 4 : 8;
	else
		width = encoding.id == BLF_ENCODING_SHORTEST ? number.length : blf_fixed_width(encoding);
	if (number.length > width)
		return false;

	out = palloc(width);
	for (size_t i = 0; i < width; i++)
		out[is_little_endian ? i : width - 1 - i] = *--end;
	key->data = out;
	key->length = width;
	return true;
}

static bool
encode_integer(BlfKeyBytes *key, BlfEncodingId encoding)
{
	const char *digits = blf_key_digits(key);
	int64 value = digits ? 0 : (int64) blf_load64(key->data);
	bool narrow = encoding == BLF_ENCODING_INT32LE || encoding == BLF_ENCODING_INT32BE;

	if (encoding == BLF_ENCODING_DECIMAL)
	{
		if (!blf_digits_are_whole(digits))
			return false;
		key->data = (const uint8 *) digits;
		key->length = digits ? strlen(digits) : pg_lltoa(value, (char *) key->fixed);
	}
	else if (digits || (narrow && (value < PG_INT32_MIN || value > PG_INT32_MAX)))
		return false;
	else
	{
		if (encoding == BLF_ENCODING_INT64BE || encoding == BLF_ENCODING_INT32BE)
			blf_store64_big(key->fixed, narrow ? (uint64) value << 32 : (uint64) value);
		key->length = narrow ? 4 : 8;
	}
	if (!digits)
		key->data = key->fixed;
	return true;
}

/* The nanoseconds since midnight, and then the Julian day. */
static bool
encode_int96(BlfKeyBytes *key)
{
	Timestamp time = (Timestamp) blf_load64(key->data);
	uint64 since_day_zero = (uint64) time - (uint64) MIN_TIMESTAMP;

	if (TIMESTAMP_NOT_FINITE(time))
		return false;
	blf_store64(key->fixed, since_day_zero % USECS_PER_DAY * NANOSECONDS_PER_USEC);
	blf_store32(key->fixed + 8, (uint32) (since_day_zero / USECS_PER_DAY));
	key->data = key->fixed;
	key->length = INT96_BYTES;
	return true;
}

static double
float_value(const BlfKeyBytes *key)
{
	uint32 bits = blf_load32(key->data);
	float4 narrow;

	memcpy(&narrow, &bits, sizeof(narrow));
	return key->length == sizeof(narrow) ? narrow : blf_load_double(key->data);
}

static bool
has_minus_sign(const BlfKeyReader *reader, Datum key)
{
	if (reader->type == FLOAT4OID)
		return signbit(DatumGetFloat4(key));
	if (reader->type == FLOAT8OID)
		return signbit(DatumGetFloat8(key));
	return *blf_trim_white_space(blf_key_cstring(key, reader->type)) == '-';
}

/* Writers hash a float's very bits, whereas canonical bytes have only one zero and one NaN. */
static bool
encode_float(BlfKeyBytes *result, const BlfKeyReader *reader, Datum key)
{
	double value = float_value(result);

	Assert(result->data == result->fixed);
	if (value == 0 && has_minus_sign(reader, key))
		result->fixed[result->length - 1] |= FLOAT_SIGN;
	return !isnan(value);
}

static void
convert_to_utf16(BlfKeyBytes *key)
{
	const uint8 *end = key->data + key->length;
	uint8 *converted = palloc_extended(2 * key->length, MCXT_ALLOC_HUGE);
	uint8 *out = converted;

	/* A SQL_ASCII database may hold any bytes. */
	pg_verify_mbstr(PG_UTF8, (const char *) key->data, (int) key->length, false);
	for (const uint8 *in = key->data; in < end; in += pg_utf_mblen(in), out += 2)
	{
		pg_wchar code = utf8_to_unicode(in);

		if (code > 0xffff)
		{
			blf_store16(out, 0xd800 + ((code - 0x10000) >> 10));
			out += 2;
			code = 0xdc00 + (code & 0x3ff);
		}
		blf_store16(out, code);
	}
	key->data = converted;
	key->length = out - converted;
}

/* Any spelling of an untyped uuid would be read as a bytea of its characters, and be missed. */
static void
refuse_untyped_uuid(const BlfKeyReader *reader, Datum key)
{
	const char *string = blf_trim_white_space(blf_key_cstring(key, reader->type));
	size_t digits = 0;

	for (; *string && strchr("{-}0123456789abcdefABCDEF", *string); string++)
		digits += !strchr("{-}", *string);
	if (*string == '\0' && digits == 2 * UUID_LEN)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
				errmsg("text key could mean a uuid or a bytea"),
				errhint("Cast the key to uuid for its 16 bytes, or to bytea for its characters."));
}

static bool
is_text_for_bytes(const BlfKeyReader *reader, const BlfShape *shape)
{
	return shape->encoding.id == BLF_ENCODING_BYTES && blf_family_is_text(reader->key_type.family);
}

/* Returns false, with the key's canonical bytes, for a key that doesn't fit. */
static bool
encode(BlfKeyReader *reader, Datum key, const BlfShape *shape, BlfKeyBytes *result)
{
	BlfKeyEncoding encoding = shape->encoding;
	BlfKeyType type = type_to_read(encoding, &reader->key_type);

	if (type.family != reader->key_type.family)
		blf_refuse_misleading_key(shape, &reader->key_type, &type);
	blf_key_bytes(reader, key, &type, result);

	switch (encoding.id)
	{
		case BLF_ENCODING_BYTES:
		case BLF_ENCODING_UTF8:
			return true;
		case BLF_ENCODING_UTF16LE:
			convert_to_utf16(result);
			return true;
		case BLF_ENCODING_FLOAT32LE:
		case BLF_ENCODING_FLOAT64LE:
			return encode_float(result, reader, key);
		case BLF_ENCODING_INT96:
			return encode_int96(result);
		default:
			return blf_is_for_decimals(encoding) ? encode_decimal(result, encoding)
												 : encode_integer(result, encoding.id);
	}
}

BlfDigest
blf_digest_new_key(BlfKeyReader *reader, Datum key, const BlfShape *shape)
{
	BlfKeyBytes bytes;

	if (is_text_for_bytes(reader, shape))
	{
		refuse_untyped_uuid(reader, key);
		blf_warn_of_hex_digest(reader, key, &(BlfKeyType){.family = BLF_FAMILY_BYTES});
	}
	if (!encode(reader, key, shape, &bytes))
		blf_report_misfit(&bytes, shape);
	return blf_format(shape->format)->digest(bytes.data, bytes.length);
}

/*
 * Is a key that doesn't fit sure not to have been added?  We say so only for the
 * plain integer encodings.  Even there a fraction may be one of Parquet's
 * decimals, and outside Java an application's integers may be unsigned.
 */
static bool
cannot_have_been_added(const BlfKeyBytes *key, const BlfShape *shape)
{
	const char *const highest_uint64 = "18446744073709551615";
	BlfKeyEncoding encoding = shape->encoding;
	const char *digits;

	if (blf_encoding_family(encoding) != BLF_FAMILY_NUMBER || encoding.id == BLF_ENCODING_DECIMAL ||
		blf_is_for_decimals(encoding))
		return false;
	digits = blf_key_digits(key);
	if (!blf_digits_are_whole(digits))
		return shape->format != BLF_FORMAT_PARQUET;
	if (blf_format(shape->format)->has_no_unsigned)
		return true;
	if (encoding.id == BLF_ENCODING_INT32LE || encoding.id == BLF_ENCODING_INT32BE)
		return digits || blf_load64(key->data) > PG_UINT32_MAX;
	Assert(digits);
	return *digits == '-' || strlen(digits) > strlen(highest_uint64) ||
		   (strlen(digits) == strlen(highest_uint64) && strcmp(digits, highest_uint64) > 0);
}

static bool
contains_bytes(const BlfFilter *filter, const BlfKeyBytes *key)
{
	BlfDigest digest = blf_format(filter->shape.format)->digest(key->data, key->length);

	return blf_foreign_contains(filter, &digest);
}

/* In bare hex, a uuid and a bytea are the same bytes, so only its other spellings are refused. */
static bool
contains_as_hex(const BlfFilter *filter, const BlfKeyReader *reader, Datum key)
{
	const bytea *spelled = blf_read_bare_hex(key, reader->type);

	if (spelled)
		return contains_bytes(filter, &(BlfKeyBytes){.data = (const uint8 *) VARDATA(spelled),
													 .length = VARSIZE(spelled) - VARHDRSZ});
	refuse_untyped_uuid(reader, key);
	return false;
}

/* How many digits a number is written with after its point, zeros included. */
static int
written_scale(const BlfKeyReader *reader, Datum key)
{
	if (blf_family_is_text(reader->key_type.family))
		key = DirectFunctionCall3(numeric_in, CStringGetDatum(blf_key_cstring(key, reader->type)),
								  ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	else if (reader->type != NUMERICOID)
		return 0;
	return DatumGetInt32(DirectFunctionCall1(numeric_scale, key));
}

/*
 * Where the encoding gives no scale, 12.00 may be 12, or a Parquet decimal that is
 * stored as 1200.  It can't be refused, since extract() writes whole numbers so too.
 */
static bool
contains_as_decimal(const BlfFilter *filter, BlfKeyReader *reader, Datum key)
{
	BlfShape scaled = filter->shape;
	BlfKeyBytes bytes;
	int scale;

	if (scaled.format != BLF_FORMAT_PARQUET || scaled.encoding.scale > 0 ||
		!blf_encoding_takes_scale(scaled.encoding))
		return false;
	scale = written_scale(reader, key);
	if (scale == 0 || scale > BLF_MAX_KEY_SCALE)
		return false;
	scaled.encoding.scale = (uint8) scale;
	return encode(reader, key, &scaled, &bytes) && contains_bytes(filter, &bytes);
}

bool
blf_foreign_contains_key(const BlfFilter *filter, BlfKeyReader *reader, Datum key)
{
	BlfKeyBytes bytes;

	if (is_text_for_bytes(reader, &filter->shape) && contains_as_hex(filter, reader, key))
		return true;
	if (!encode(reader, key, &filter->shape, &bytes))
	{
		if (!cannot_have_been_added(&bytes, &filter->shape))
			blf_report_misfit(&bytes, &filter->shape);
		return false;
	}
	if (contains_bytes(filter, &bytes) || contains_as_decimal(filter, reader, key))
		return true;
	if (!blf_is_for_floats(filter->shape.encoding) || float_value(&bytes) != 0)
		return false;

	/* The two zeros are equal, but have different bits. */
	bytes.fixed[bytes.length - 1] ^= FLOAT_SIGN;
	return contains_bytes(filter, &bytes);
}
