/*
 * io.c
 *	  Filters in and out: text, binary and bytea, which all carry the portable form.
 */
#include "postgres.h"

#include "access/transam.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/function.h"
#include "core/codec.h"
#include "datum/datum.h"
#include "values/values.h"

#define WHITE_SPACE " \t\n\r\f\v"
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* For input that does not even begin as a filter does. */
static const char *const usual_causes =
	"Decode base64 or bare hex digits, and decompress a compressed file. "
	"Read another library's filter with bf_import or bf_loadchunks.";

/* The hint may be NULL. */
static Datum
reject(FunctionCallInfo fcinfo, BlfKind kind, int sqlstate, const char *problem, const char *hint)
{
	const char *type = blf_kind_name(kind);

	ereturn(fcinfo->context, (Datum) 0, errcode(sqlstate),
			errmsg("invalid input for type %s", type), errdetail("%s", problem),
			hint ? errhint("%s", hint)
				 : errhint("Pass a filter whole, as PostgreSQL gave it out. To make a new one, use "
						   "%s_empty or %s_agg.",
						   type, type));
}

static Datum
accept_portable(FunctionCallInfo fcinfo, BlfKind kind, int sqlstate, const char *bytes, size_t size)
{
	BlfFilter filter;
	const char *problem = blf_validate(&filter, (const uint8 *) bytes, size, blf_current_arena());

	if (problem && size > 0 && (uint8) bytes[0] != BLF_MAGIC)
		return reject(fcinfo, kind, sqlstate, problem, usual_causes);
	if (!problem && filter.shape.kind != kind)
		problem = psprintf("It is a filter of type %s.", blf_kind_name(filter.shape.kind));
	if (problem)
		return reject(fcinfo, kind, sqlstate, problem, NULL);
	return blf_filter_get_datum(&filter);
}

/* A call such as bf_add('seen', key) ends up here, since an untyped literal can be a bf. */
static Datum
reject_without_prefix(FunctionCallInfo fcinfo, BlfKind kind, const char *input)
{
	const char *type = blf_kind_name(kind);
	const char *hint = NULL;

	/* A filter's text is longer than any name. */
	if (strlen(input) >= NAMEDATALEN)
		hint = usual_causes;
	else if (*input != '\0')
		hint = psprintf("If this is a filter's name, call bloom_add, bloom_contains or another "
						"bloom_ function. The %s_ functions take the filter itself, as %s_empty or "
						"%s_agg makes it.",
						type, type, type);
	return reject(fcinfo, kind, ERRCODE_INVALID_TEXT_REPRESENTATION, "It does not begin with \\x.",
				  hint);
}

/* As in a bytea, white space may come between pairs.  Returns NULL, or what is wrong. */
static const char *
count_hex_digits(const char *input, size_t *total)
{
	*total = 0;
	while (*(input += strspn(input, WHITE_SPACE)) != '\0')
	{
		size_t digits = strspn(input, HEX_DIGITS);

		input += digits;
		if (digits % 2 != 0 && strspn(input + strspn(input, WHITE_SPACE), HEX_DIGITS) > 0)
			return "A line break or a space splits a pair of hex digits.";
		if (digits == 0 || digits % 2 != 0)
			return "It does not consist of pairs of hex digits.";
		*total += digits;
		CHECK_FOR_INTERRUPTS();
	}
	return *total / 2 > BLF_MAX_VALUE_BYTES ? "It is longer than any filter." : NULL;
}

/* Run by run, since hex_decode() knows only some white space, and its errors are never soft. */
static void
decode_hex(const char *input, char *bytes)
{
	while (*(input += strspn(input, WHITE_SPACE)) != '\0')
	{
		size_t digits = strcspn(input, WHITE_SPACE);

		bytes += hex_decode(input, digits, bytes);
		input += digits;
		CHECK_FOR_INTERRUPTS();
	}
}

static Datum
from_text(FunctionCallInfo fcinfo, BlfKind kind)
{
	const int sqlstate = ERRCODE_INVALID_TEXT_REPRESENTATION;
	const char *input = PG_GETARG_CSTRING(0);
	const char *problem;
	size_t digits;
	char *bytes;
	Datum result;

	input += strspn(input, WHITE_SPACE);
	if (pg_strncasecmp(input, "\\x", 2) != 0)
		return reject_without_prefix(fcinfo, kind, input);
	input += 2;
	problem = count_hex_digits(input, &digits);
	if (problem)
		return reject(fcinfo, kind, sqlstate, problem, NULL);

	bytes = palloc(digits / 2);
	decode_hex(input, bytes);
	result = accept_portable(fcinfo, kind, sqlstate, bytes, digits / 2);
	pfree(bytes);
	return result;
}

static Datum
from_message(FunctionCallInfo fcinfo, BlfKind kind)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int size = message->len - message->cursor;

	return accept_portable(fcinfo, kind, ERRCODE_INVALID_BINARY_REPRESENTATION,
						   pq_getmsgbytes(message, size), size);
}

static Datum
from_bytea(FunctionCallInfo fcinfo, BlfKind kind)
{
	bytea *bytes = PG_GETARG_BYTEA_PP(0);

	return accept_portable(fcinfo, kind, ERRCODE_INVALID_BINARY_REPRESENTATION, VARDATA_ANY(bytes),
						   VARSIZE_ANY_EXHDR(bytes));
}

BLF_FUNCTION_FOR_EACH_KIND(in, from_text);
BLF_FUNCTION_FOR_EACH_KIND(recv, from_message);
BLF_FUNCTION_FOR_EACH_KIND(from_bytea, from_bytea);

/* This doesn't look inside, so that a table with a damaged filter can still be dumped. */
static bytea *
to_portable(Datum datum)
{
	struct varlena *stored = PG_DETOAST_DATUM_COPY(datum);
	size_t size = VARSIZE(stored) - VARHDRSZ;
	bytea *result = repalloc(stored, VARHDRSZ + size + BLF_CHECKSUM_BYTES);

	blf_append_checksum((uint8 *) VARDATA(result), size);
	SET_VARSIZE(result, VARHDRSZ + size + BLF_CHECKSUM_BYTES);
	return result;
}

BLF_FUNCTION(blf_value_send)
{
	PG_RETURN_BYTEA_P(to_portable(PG_GETARG_DATUM(0)));
}

/* Not byteaout(), which follows the bytea_output setting. */
BLF_FUNCTION(blf_value_out)
{
	bytea *bytes = to_portable(PG_GETARG_DATUM(0));
	size_t size = VARSIZE(bytes) - VARHDRSZ;
	char *text = palloc(2 + 2 * size + 1);

	text[0] = '\\';
	text[1] = 'x';
	text[2 + hex_encode(VARDATA(bytes), size, text + 2)] = '\0';
	pfree(bytes);
	PG_RETURN_CSTRING(text);
}

/* By its output function's address, since the extension's schema can be anything. */
bool
blf_is_filter_type(Oid type)
{
	Oid function;
	bool is_varlena;

	if (type < FirstNormalObjectId)
		return false;
	getTypeOutputInfo(getBaseType(type), &function, &is_varlena);
	return blf_address_of(function) == blf_value_out;
}
