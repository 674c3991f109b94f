/*
 * document.c
 *	  The canonical bytes of a jsonb key.
 *
 * Neither its text nor its stored form will do: both keep a number's trailing
 * zeros, and both order an object's keys by the database's encoding.  Existing
 * filters depend on these bytes; docs/format.md specifies them.
 *
 * Like the = operator, we don't recurse, so no document is nested too deeply.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "core/bytes.h"
#include "keys/scalar.h"

/* In numeric's binary wire format, each "digit" is a group of four decimal ones. */
#define DIGITS_PER_GROUP 4
#define NEGATIVE_SIGN 0x4000

/* The values that are still to be written.  The next one is last. */
typedef struct Pending
{
	JsonbValue *values;
	size_t count;
	size_t room;
} Pending;

static void
append_head(StringInfo out, char tag, size_t size)
{
	uint8 head[5] = {tag};

	blf_store32(head + 1, size);
	appendBinaryStringInfo(out, (const char *) head, sizeof(head));
}

static void
append_string(StringInfo out, char tag, const char *string, size_t length)
{
	append_head(out, tag, length);
	appendBinaryStringInfo(out, string, (int) length);
}

/*
 * Such as -15e-1.  Written out in full, a small document could fill gigabytes
 * with numbers like 1e100000.  So we start from the wire format, not the text.
 */
static void
append_number(StringInfo out, Numeric number)
{
	bytea *sent = DatumGetByteaP(DirectFunctionCall1(numeric_send, NumericGetDatum(number)));
	StringInfoData wire = {.data = VARDATA(sent), .len = (int) (VARSIZE(sent) - VARHDRSZ)};
	int ngroups = (int) pq_getmsgint(&wire, 2);
	int weight = (int16) pq_getmsgint(&wire, 2);
	bool is_negative = pq_getmsgint(&wire, 2) == NEGATIVE_SIGN;
	int exponent = (weight + 1 - ngroups) * DIGITS_PER_GROUP;
	StringInfoData digits;

	/* The display scale is all that tells 1.0 from 1. */
	(void) pq_getmsgint(&wire, 2);

	/* The first group and the last are never zero, and 0 has no groups. */
	initStringInfo(&digits);
	if (is_negative)
		appendStringInfoChar(&digits, '-');
	for (int i = 0; i < ngroups; i++)
		appendStringInfo(&digits, "%0*u", i == 0 ? 1 : DIGITS_PER_GROUP, pq_getmsgint(&wire, 2));
	for (; ngroups > 0 && digits.data[digits.len - 1] == '0'; digits.len--)
		exponent++;
	appendStringInfo(&digits, "e%d", exponent);

	if (ngroups == 0)
		append_string(out, 'd', "0e0", strlen("0e0"));
	else
		append_string(out, 'd', digits.data, digits.len);
	pfree(digits.data);
	pfree(sent);
}

static void
convert_if_string(JsonbValue *value)
{
	size_t length;

	if (value->type != jbvString)
		return;
	length = value->val.string.len;
	value->val.string.val = (char *) blf_to_utf8(value->val.string.val, &length);
	value->val.string.len = (int) length;
}

/* Pending members of an object are pairs of a value and a key, with the first member last. */
static int
compare_members(const void *a, const void *b)
{
	const JsonbValue *later = (const JsonbValue *) a + 1;
	const JsonbValue *earlier = (const JsonbValue *) b + 1;

	CHECK_FOR_INTERRUPTS();
	if (earlier->val.string.len != later->val.string.len)
		return earlier->val.string.len - later->val.string.len;
	return memcmp(earlier->val.string.val, later->val.string.val, earlier->val.string.len);
}

static void
push_contents(Pending *pending, JsonbContainer *container)
{
	bool is_object = JsonContainerIsObject(container);
	size_t size = JsonContainerSize(container);
	size_t first = pending->count;
	size_t next;
	JsonbIterator *iterator = JsonbIteratorInit(container);
	JsonbIteratorToken token;
	JsonbValue value;

	pending->count += is_object ? 2 * size : size;
	if (pending->count > pending->room)
	{
		pending->room = Max(pending->count, 2 * pending->room);
		pending->values = repalloc_huge(pending->values, pending->room * sizeof(JsonbValue));
	}

	next = pending->count;
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if (token == WJB_KEY || token == WJB_VALUE || token == WJB_ELEM)
		{
			convert_if_string(&value);
			pending->values[--next] = value;
		}
	}
	Assert(next == first);

	/* In a UTF-8 database they are in order already. */
	if (is_object && blf_text_needs_converting())
		qsort(pending->values + first, size, 2 * sizeof(JsonbValue), compare_members);
}

static void
append_next(StringInfo out, Pending *pending)
{
	JsonbValue value = pending->values[--pending->count];

	switch (value.type)
	{
		case jbvNull:
			appendStringInfoChar(out, 'n');
			break;
		case jbvBool:
			appendStringInfoChar(out, value.val.boolean ? 't' : 'f');
			break;
		case jbvNumeric:
			append_number(out, value.val.numeric);
			break;
		case jbvString:
			append_string(out, 's', value.val.string.val, value.val.string.len);
			break;
		case jbvBinary:
			append_head(out, JsonContainerIsObject(value.val.binary.data) ? 'o' : 'a',
						JsonContainerSize(value.val.binary.data));
			push_contents(pending, value.val.binary.data);
			break;
		default:
			elog(ERROR, "unexpected jsonb value type %d", (int) value.type);
	}
}

StringInfo
blf_document_bytes(Jsonb *document)
{
	StringInfo out = makeStringInfo();
	Pending pending = {.values = palloc(sizeof(JsonbValue)), .count = 1, .room = 1};

	/* A lone scalar is stored as an array of one element, but does not equal that array. */
	if (JB_ROOT_IS_SCALAR(document))
	{
		pending.count = 0;
		push_contents(&pending, &document->root);
	}
	else
		pending.values[0] = (JsonbValue){.type = jbvBinary, .val.binary.data = &document->root};

	while (pending.count > 0)
	{
		CHECK_FOR_INTERRUPTS();
		append_next(out, &pending);
	}
	pfree(pending.values);
	return out;
}

bool
blf_document_converts_to_utf8(Jsonb *document)
{
	JsonbIterator *iterator = JsonbIteratorInit(&document->root);
	JsonbIteratorToken token;
	JsonbValue value;

	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if ((token == WJB_KEY || token == WJB_VALUE || token == WJB_ELEM) &&
			value.type == jbvString &&
			!blf_converts_to_utf8(value.val.string.val, value.val.string.len))
			return false;
	}
	return true;
}
