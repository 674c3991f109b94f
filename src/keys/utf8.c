/*
 * utf8.c
 *	  Text in keys is hashed as UTF-8, whatever the database's encoding.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "mb/pg_wchar.h"

#include "keys/scalar.h"

/* SQL_ASCII gives its bytes no meaning, so they stand for themselves. */
bool
blf_text_needs_converting(void)
{
	int encoding = GetDatabaseEncoding();

	return encoding != PG_UTF8 && encoding != PG_SQL_ASCII;
}

const char *
blf_to_utf8(const char *string, size_t *length)
{
	const char *converted;

	if (!blf_text_needs_converting())
		return string;
	converted = pg_server_to_any(string, (int) *length, PG_UTF8);
	if (converted != string)
		*length = strlen(converted);
	return converted;
}

bool
blf_converts_to_utf8(const char *string, size_t length)
{
	size_t room = length * MAX_CONVERSION_GROWTH + 1;
	Oid conversion = FindDefaultConversionProc(GetDatabaseEncoding(), PG_UTF8);

	Assert(blf_text_needs_converting());
	return OidIsValid(conversion) &&
		   pg_do_encoding_conversion_buf(conversion, GetDatabaseEncoding(), PG_UTF8,
										 (unsigned char *) string, (int) length, palloc(room),
										 (int) room, true) == (int) length;
}
