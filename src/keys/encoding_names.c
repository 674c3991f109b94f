/*
 * encoding_names.c
 *	  The names of key encodings, such as "utf8" and "fixed(16) scale 2".
 */
#include "postgres.h"

#include "parser/scansup.h"
#include "utils/builtins.h"

#include "base/base.h"
#include "keys/encoding.h"

static const char *const names[] = {
	[BLF_ENCODING_INT64LE] = "int64le",		[BLF_ENCODING_INT32LE] = "int32le",
	[BLF_ENCODING_INT64BE] = "int64be",		[BLF_ENCODING_INT32BE] = "int32be",
	[BLF_ENCODING_DECIMAL] = "decimal",		[BLF_ENCODING_UTF8] = "utf8",
	[BLF_ENCODING_UTF16LE] = "utf16le",		[BLF_ENCODING_BYTES] = "bytes",
	[BLF_ENCODING_FLOAT32LE] = "float32le", [BLF_ENCODING_FLOAT64LE] = "float64le",
	[BLF_ENCODING_INT96] = "int96",			[BLF_ENCODING_SHORTEST] = "shortest",
	[BLF_ENCODING_FIXED] = "fixed(N)", /* for the list of choices */
};

const char *
blf_encoding_name(BlfKeyEncoding encoding)
{
	int width = blf_fixed_width(encoding);
	const char *name = width > 0 ? psprintf("fixed(%d)", width) : names[encoding.id];

	return encoding.scale > 0 ? psprintf("%s scale %d", name, encoding.scale) : name;
}

#define SEPARATORS "-_ "

bool
blf_take_word(const char **rest, const char *word)
{
	const char *next = *rest;

	while (scanner_isspace(*next))
		next++;
	for (const char *letter = word; *letter; letter++)
	{
		if (strchr(SEPARATORS, *letter))
			continue;
		if (letter > word)
			next += strspn(next, SEPARATORS);
		if (pg_ascii_tolower(*next++) != (unsigned char) *letter)
			return false;
	}
	*rest = next;
	return true;
}

/* Returns -1 unless the text goes on with a number from 0 to the limit. */
static int
take_number(const char **rest, int limit)
{
	char *end;
	long number = strtol(*rest, &end, 10);

	if (end == *rest || number < 0 || number > limit)
		return -1;
	*rest = end;
	return (int) number;
}

static BlfEncodingId
take_id(const char **rest)
{
	if (blf_take_word(rest, "fixed"))
	{
		int width = blf_take_word(rest, "(") ? take_number(rest, BLF_MAX_KEY_WIDTH) : -1;

		if (width < 1 || !blf_take_word(rest, ")"))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("key_encoding \"fixed\" needs a width from 1 to %d bytes",
						   BLF_MAX_KEY_WIDTH),
					errhint("Give the column's type_length and scale, as in 'fixed(16) scale 2'."));
		return BLF_ENCODING_FIXED + width;
	}
	for (int id = 0; id < BLF_ENCODING_FIXED; id++)
	{
		if (names[id] && blf_take_word(rest, names[id]))
			return id;
	}
	return BLF_ENCODING_NONE;
}

static uint8
take_scale(const char **rest, BlfKeyEncoding encoding)
{
	int scale = take_number(rest, BLF_MAX_KEY_SCALE);

	if (!blf_encoding_takes_scale(encoding))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("key_encoding \"%s\" has no scale", blf_encoding_name(encoding)),
				errhint("A scale can follow int32le, int64le, fixed(N) and shortest."));
	if (scale < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the scale of a key_encoding must be between 0 and %d", BLF_MAX_KEY_SCALE),
				errhint("Give the number of digits after the point, as in 'int64le scale 2'."));
	return (uint8) scale;
}

BlfKeyEncoding
blf_read_encoding(NullableDatum name)
{
	const char *rest = name.isnull ? "" : blf_trim_white_space(TextDatumGetCString(name.value));
	BlfKeyEncoding encoding = {take_id(&rest)};

	if (encoding.id != BLF_ENCODING_NONE && blf_take_word(&rest, "scale"))
		encoding.scale = take_scale(&rest, encoding);
	if (encoding.id == BLF_ENCODING_NONE || *rest != '\0')
		blf_report_bad_choice(name, "key_encoding", names, lengthof(names));
	return encoding;
}
