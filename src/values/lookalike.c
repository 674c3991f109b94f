/*
 * lookalike.c
 *	  Telling from its first bytes what was passed in place of a filter.
 */
#include "postgres.h"

#include "core/formats/foreign.h"
#include "values/values.h"

#define WHITE_SPACE " \t\n\r"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define BASE64_DIGITS HEX_DIGITS "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ+/-_="

/* No filter's text is shorter, and there is no need to look further. */
#define MIN_TEXT_BYTES 16
#define MAX_TEXT_BYTES 256

static const BlfLookalike formats[BLF_LAST_STORED_FORMAT + 1] = {
	[BLF_FORMAT_GUAVA] = {"It looks like a filter in Guava's format.",
						  "Read it with bf_import and format 'guava'."},
	[BLF_FORMAT_GO] = {"It looks like a filter in the Go library's binary format.",
					   "Read it with bf_import and format 'go'."},
	[BLF_FORMAT_REDISBLOOM] = {"It looks like the first chunk of a RedisBloom dump.",
							   "Read all the chunks with bf_loadchunks."},
	[BLF_FORMAT_PARQUET] = {"It looks like a filter in Parquet's format.",
							"Read it with bf_import and format 'parquet'."},
};

static const struct
{
	const char *prefix;
	BlfLookalike lookalike;
} signatures[] = {
	{"\xbf\x01",
	 {"It looks like a filter in this extension's own format.",
	  "Cast the bytes to bf, cbf or cf."}},
	{"\xac\xed",
	 {"It looks like Java serialization.",
	  "Write the filter with BloomFilter.writeTo, not with writeObject."}},
	{"\xef\xbb\xbf",
	 {"It begins with a UTF-8 byte-order mark.",
	  "Remove the mark, which is the first three bytes."}},
	{"\x1f\x8b", {"It looks like gzip data.", "Decompress it first."}},
	{"PAR1",
	 {"It looks like a whole Parquet file.",
	  "Pass bf_import the bytes from the column's bloom_filter_offset on."}},
	{"\\x",
	 {"It looks like the text of a bytea, \\x included, rather than its bytes.",
	  "Cast that text to bytea."}},
};

static const BlfLookalike json = {
	"It looks like JSON.", "Read the Go library's JSON with bf_import and format 'go-json'."};
static const BlfLookalike hex = {"It looks like hex digits without \\x before them.",
								 "Turn the text into bytes with decode(text, 'hex')."};
static const BlfLookalike marked_hex = {
	"It looks like hex digits with 0x or x before them, in place of \\x.",
	"Turn the text into bytes with decode(split_part(lower(text), 'x', 2), 'hex')."};
static const BlfLookalike url_base64 = {
	"It looks like URL-safe base64 text.",
	"Pad the text with = to a multiple of four characters, and turn it into bytes with "
	"decode(translate(text, '-_', '+/'), 'base64')."};
static const BlfLookalike base64 = {"It looks like base64 text.",
									"Turn the text into bytes with decode(text, 'base64')."};

/* As strspn(), for bytes that have no terminator. */
static size_t
span(const char *bytes, size_t size, const char *accepted)
{
	size_t length = 0;

	while (length < size && bytes[length] != '\0' && strchr(accepted, bytes[length]))
		length++;
	return length;
}

static bool
is_text_of(const char *bytes, size_t size, const char *alphabet)
{
	size = Min(size, MAX_TEXT_BYTES);
	return size >= MIN_TEXT_BYTES && span(bytes, size, WHITE_SPACE) < size &&
		   span(bytes, size, alphabet) == size;
}

/* Moves past white space and then one of the characters, if one comes next. */
static bool
take(const char **bytes, size_t *size, const char *accepted)
{
	size_t start = span(*bytes, Min(*size, MAX_TEXT_BYTES), WHITE_SPACE);

	if (start == *size || span(*bytes + start, 1, accepted) == 0)
		return false;
	*bytes += start + 1;
	*size -= start + 1;
	return true;
}

/* A brace is not enough, since a Redis key such as {user1}:seen begins with one. */
bool
blf_looks_like_json(const void *data, size_t size)
{
	const char *bytes = data;

	return take(&bytes, &size, "{") && take(&bytes, &size, "\"");
}

static bool
is_marked_hex(const char *bytes, size_t size)
{
	(void) take(&bytes, &size, "0");
	return take(&bytes, &size, "xX") && is_text_of(bytes, size, HEX_DIGITS WHITE_SPACE);
}

const BlfLookalike *
blf_lookalike(const void *data, size_t size)
{
	for (int id = 0; id < lengthof(formats); id++)
	{
		if (formats[id].what && blf_format(id)->recognizes(data, size))
			return &formats[id];
	}
	for (int i = 0; i < lengthof(signatures); i++)
	{
		size_t length = strlen(signatures[i].prefix);

		if (size >= length && memcmp(data, signatures[i].prefix, length) == 0)
			return &signatures[i].lookalike;
	}
	if (blf_looks_like_json(data, size))
		return &json;
	if (is_text_of(data, size, HEX_DIGITS WHITE_SPACE))
		return &hex;
	if (is_marked_hex(data, size))
		return &marked_hex;
	if (!is_text_of(data, size, BASE64_DIGITS WHITE_SPACE))
		return NULL;

	/* The two alphabets may first differ anywhere. */
	return memchr(data, '-', size) || memchr(data, '_', size) ? &url_base64 : &base64;
}
