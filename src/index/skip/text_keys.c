/*
 * text_keys.c
 *	  The keys of a text, and of a pattern.
 *
 * A text that matches a pattern holds each of its runs of literal characters, and so has
 * all their grams.  core/folding.h says why that is also true of ILIKE.
 */
#include "postgres.h"

#include "catalog/pg_conversion.h"
#include "catalog/pg_namespace.h"
#include "mb/pg_wchar.h"

#include "base/compat.h"
#include "core/grams.h"
#include "index/skip/keys.h"
#include "keys/scalar.h"

#define CONVERTED_BYTES 1024

/* U+FFFD, which the folding doesn't list. */
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

typedef struct TextReader
{
	BlfGramReader grams;
	Oid conversion; /* to UTF-8, if the database needs one and has one */
	BlfTakeKey take;
	void *state;
} TextReader;

static void
take_gram(uint32 hash, void *state)
{
	const TextReader *reader = state;

	reader->take((uint64) hash << 32 | BLF_GRAM_BIT, reader->state);
}

static void
start_reading(TextReader *reader, const BlfSkipHasher *hasher, BlfTakeKey take, void *state)
{
	int encoding = GetDatabaseEncoding();

	*reader = (TextReader){.grams = {.seed = hasher->column, .take = take_gram, .state = reader},
						   .take = take,
						   .state = state};
	if (blf_text_needs_converting())
		reader->conversion = FindDefaultConversion(PG_CATALOG_NAMESPACE, encoding, PG_UTF8);
	reader->grams.is_utf8 = encoding == PG_UTF8 || OidIsValid(reader->conversion);
}

/* An index must take any text that its table does, even one that Unicode can't express. */
static void
read_text(TextReader *reader, const char *from, const char *end)
{
	if (!OidIsValid(reader->conversion))
	{
		blf_read_grams(&reader->grams, (const uint8 *) from, end - from);
		return;
	}
	while (from < end)
	{
		char converted[CONVERTED_BYTES];
		int length = pg_do_encoding_conversion_buf(
			reader->conversion, GetDatabaseEncoding(), PG_UTF8, (unsigned char *) from,
			(int) (end - from), (unsigned char *) converted, sizeof(converted), true);
		const char *utf8 = length > 0 ? converted : REPLACEMENT_CHARACTER;

		blf_read_grams(&reader->grams, (const uint8 *) utf8, strlen(utf8));
		from += length > 0 ? length : pg_encoding_mblen(GetDatabaseEncoding(), from);
	}
}

void
blf_extract_grams(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	const text *string = DatumGetTextPP(value);
	TextReader reader;

	start_reading(&reader, hasher, take, state);
	read_text(&reader, VARDATA_ANY(string), VARDATA_ANY(string) + VARSIZE_ANY_EXHDR(string));
}

/* Some rows make such a pattern an error, so none may be skipped. */
static bool
ends_with_escape(const char *start, const char *end)
{
	const char *last = end;

	while (last > start && last[-1] == '\\')
		last--;
	return (end - last) % 2 == 1;
}

/*
 * The parser has turned any other escape character into a backslash.  In a server's
 * encoding, no character of several bytes has one that looks like ASCII.
 */
static void
read_pattern(BlfSkipHasher *hasher, Datum value, BlfSpan span, BlfTakeKey take, void *state)
{
	const text *pattern = DatumGetTextPP(value);
	const char *run = VARDATA_ANY(pattern);
	const char *end = run + VARSIZE_ANY_EXHDR(pattern);
	TextReader reader;

	if (ends_with_escape(run, end))
		return;
	start_reading(&reader, hasher, take, state);
	reader.grams.span = span;
	for (const char *at = run; at < end; at++)
	{
		if (*at != '%' && *at != '_' && *at != '\\')
			continue;
		CHECK_FOR_INTERRUPTS();
		read_text(&reader, run, at);
		run = at + 1;
		if (*at == '\\')
			at++;
		else
			blf_leave_gap(&reader.grams);
	}
	read_text(&reader, run, end);
}

void
blf_extract_like(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	read_pattern(hasher, value, BLF_SPAN_ALL, take, state);
}

/* ICU lowers an EUC text by way of its own tables for Unicode, which differ from the server's. */
void
blf_extract_ilike(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	bool is_euc = GetDatabaseEncoding() != PG_UTF8 && pg_database_encoding_max_length() > 1;

	read_pattern(hasher, value, is_euc ? BLF_SPAN_ASCII : BLF_SPAN_LISTED, take, state);
}
