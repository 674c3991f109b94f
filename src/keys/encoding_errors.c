/*
 * encoding_errors.c
 *	  The errors for keys that an encoding can't take, and what to pass instead.
 */
#include "postgres.h"

#include "datatype/timestamp.h"

#include "keys/encoding.h"
#include "keys/types.h"

#define MAX_SHOWN_DIGITS 40

static void __attribute__((noreturn))
report_mismatch(BlfKeyEncoding encoding, const BlfKeyType *given, const BlfKeyType *wanted,
				const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("key_encoding \"%s\" is for %s keys, not %s keys", blf_encoding_name(encoding),
				   blf_key_type_name(wanted), blf_key_type_name(given)),
			errhint("%s", hint));
}

void
blf_report_unencodable_type(BlfKeyEncoding encoding, const BlfKeyType *given,
							const BlfKeyType *wanted)
{
	report_mismatch(encoding, given, wanted,
					"Leave out key_type, and cast each key as the application does.");
}

/* With Parquet the fault is more often in the encoding, and a cast would then hide it. */
static const char *
hint_for_parquet(BlfFamily key, BlfFamily filter)
{
	switch (key)
	{
		case BLF_FAMILY_FLOAT4:
		case BLF_FAMILY_FLOAT8:
			return "A FLOAT column needs key_encoding 'float32le', and a DOUBLE column "
				   "'float64le'. Pass a key of the column's type.";
		case BLF_FAMILY_NUMBER:
			if (filter != BLF_FAMILY_BYTES)
				return NULL;
			return "A DECIMAL column needs key_encoding 'fixed(N) scale S' if it is stored as "
				   "FIXED_LEN_BYTE_ARRAY, and 'shortest scale S' if as BYTE_ARRAY.";
		case BLF_FAMILY_DATE:
			if (filter != BLF_FAMILY_NUMBER)
				return NULL;
			return "For a DATE column, pass key - date '1970-01-01'.";
		case BLF_FAMILY_TIME:
			if (filter != BLF_FAMILY_NUMBER)
				return NULL;
			return "For a TIME column, pass extract(epoch FROM key) times 1e3, 1e6 or 1e9, as its "
				   "unit requires.";
		case BLF_FAMILY_TIMESTAMP:
		case BLF_FAMILY_TIMESTAMPTZ:
			return "For an INT64 column, pass extract(epoch FROM key) times 1e3, 1e6 or 1e9, as "
				   "its unit requires. An INT96 column needs key_encoding 'int96'.";
		default:
			return NULL;
	}
}

void
blf_refuse_misleading_key(const BlfShape *shape, const BlfKeyType *given, const BlfKeyType *wanted)
{
	const char *hint = NULL;

	/* A native filter could be built from such keys, but no encoding takes them. */
	if (wanted->family == BLF_FAMILY_TEXT &&
		(given->family == BLF_FAMILY_JSONB || given->family == BLF_FAMILY_INTERVAL))
		hint = "Pass the very text that the application added. A cast may spell an equal value "
			   "differently.";
	else if (shape->format == BLF_FORMAT_PARQUET)
		hint = hint_for_parquet(given->family, wanted->family);
	if (hint)
		report_mismatch(shape->encoding, given, wanted, hint);
}

static const char *
hint_for_misfit(const BlfKeyBytes *key, const BlfShape *shape)
{
	BlfKeyEncoding encoding = shape->encoding;

	if (blf_is_for_floats(encoding))
		return "A NaN has many bit patterns, and the writer may have used any. Take it to be "
			   "present.";
	if (encoding.id == BLF_ENCODING_INT96)
		return "It takes finite timestamps.";
	if (blf_is_for_decimals(encoding))
		return "It takes numbers that fit its width, with no more decimal places than its scale.";
	if (shape->format == BLF_FORMAT_PARQUET && !blf_digits_are_whole(blf_key_digits(key)))
		return "For a DECIMAL column, pass the unscaled integer, or name its type and scale in the "
			   "key_encoding, as in 'int32le scale 2'. A FLOAT column needs 'float32le', and a "
			   "DOUBLE column 'float64le'.";
	if (encoding.id == BLF_ENCODING_DECIMAL)
		return "It takes whole numbers. For others, use \"utf8\" and format them as the "
			   "application does.";
	return "It takes signed whole numbers of its width. For an unsigned key, pass the signed "
		   "number with the same bits.";
}

void
blf_report_misfit(const BlfKeyBytes *key, const BlfShape *shape)
{
	const char *text;

	if (blf_is_for_floats(shape->encoding))
		text = "NaN";
	else if (shape->encoding.id == BLF_ENCODING_INT96)
		text = TIMESTAMP_IS_NOBEGIN((Timestamp) blf_load64(key->data)) ? "-infinity" : "infinity";
	else
		text = blf_number_text(key);
	ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("key %.*s%s does not fit key_encoding \"%s\"", MAX_SHOWN_DIGITS, text,
				   strlen(text) > MAX_SHOWN_DIGITS ? "..." : "",
				   blf_encoding_name(shape->encoding)),
			errhint("%s", hint_for_misfit(key, shape)));
}
