/*
 * go_json.c
 *	  Between the Go library's binary form and its JSON.
 *
 * In {"m":M,"k":K,"b":"B"}, M and K are the first two words of the binary form,
 * and B is the rest in URL-safe base64.
 */
#include "postgres.h"

#include "common/base64.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "base/function.h"
#include "core/bytes.h"
#include "values/values.h"

#define NUMBER_BYTES 16

/* Turns one base64 alphabet into the other, given their last two letters. */
static void
switch_alphabet(char *string, size_t length, const char *from, const char *to)
{
	for (size_t i = 0; i < length; i++)
	{
		if (string[i] == from[0] || string[i] == from[1])
			string[i] = to[string[i] == from[1]];
	}
}

text *
blf_go_to_json(const bytea *binary)
{
	const uint8 *in = (const uint8 *) VARDATA(binary);
	int size = (int) VARSIZE(binary) - VARHDRSZ - NUMBER_BYTES;
	int room = pg_b64_enc_len(size);
	StringInfoData json;

	initStringInfo(&json);
	appendStringInfoSpaces(&json, VARHDRSZ);
	appendStringInfo(&json, "{\"m\":" UINT64_FORMAT ",\"k\":" UINT64_FORMAT ",\"b\":\"",
					 blf_load64_big(in), blf_load64_big(in + 8));
	enlargeStringInfo(&json, room);
	room = pg_b64_encode((const void *) (in + NUMBER_BYTES), size, json.data + json.len, room);
	switch_alphabet(json.data + json.len, room, "+/", "-_");
	json.len += room;
	appendStringInfoString(&json, "\"}");

	SET_VARSIZE(json.data, json.len);
	return (text *) json.data;
}

/* DirectFunctionCall2() would not let the result be NULL. */
static char *
member(PGFunction getter, Datum json, const char *name)
{
	LOCAL_FCINFO(call, 2);
	Datum result;

	InitFunctionCallInfoData(*call, NULL, 2, InvalidOid, NULL, NULL);
	call->args[0] = (NullableDatum){json};
	call->args[1] = (NullableDatum){CStringGetTextDatum(name)};
	result = getter(call);
	if (call->isnull)
		blf_fail(BLF_BAD_IMPORT, "It is not a JSON object with a member \"%s\".", name);
	return TextDatumGetCString(result);
}

/* No larger number can be right, and these all fit a bigint. */
static uint64
number_member(Datum json, const char *name)
{
	const char *digits = member(json_object_field, json, name);

	if (digits[strspn(digits, "0123456789")] != '\0' || strlen(digits) > 18)
		blf_fail(BLF_BAD_IMPORT, "Its member \"%s\" is not a whole number in range.", name);
	return strtoi64(digits, NULL, 10);
}

bytea *
blf_go_from_json(const bytea *json)
{
	Datum document;
	char *base64;
	int length;
	int size;
	bytea *result;
	uint8 *out;

	/* The server's errors for what is no JSON at all would say nothing of the format. */
	if (!memchr(VARDATA_ANY(json), '{', VARSIZE_ANY_EXHDR(json)) ||
		memchr(VARDATA_ANY(json), '\0', VARSIZE_ANY_EXHDR(json)))
		blf_fail(BLF_BAD_IMPORT, "It is not a JSON object.");
	pg_verifymbstr(VARDATA_ANY(json), (int) VARSIZE_ANY_EXHDR(json), false);
	document = PointerGetDatum(json);
	base64 = member(json_object_field_text, document, "b");
	length = (int) strlen(base64);
	switch_alphabet(base64, length, "-_", "+/");

	/* Not pg_b64_dec_len(), which overflows on the longest input. */
	size = length / 4 * 3 + 3;
	result = palloc(VARHDRSZ + NUMBER_BYTES + size);
	out = (uint8 *) VARDATA(result);
	blf_store64_big(out, number_member(document, "m"));
	blf_store64_big(out + 8, number_member(document, "k"));
	size = pg_b64_decode(base64, length, (void *) (out + NUMBER_BYTES), size);
	if (size < 0)
		blf_fail(BLF_BAD_IMPORT, "Its member \"b\" is not base64.");
	SET_VARSIZE(result, VARHDRSZ + NUMBER_BYTES + size);
	return result;
}
