/*
 * scalar.c
 *	  The canonical bytes of a key that is not a row.
 *
 * Keys that SQL calls equal have the same bytes, whatever their exact type, the
 * machine or the database's encoding.  Existing filters depend on these bytes;
 * docs/format.md lists them.
 */
#include "postgres.h"

#include <math.h>
#include <sys/socket.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/inet.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "base/base.h"
#include "base/compat.h"
#include "core/bytes.h"
#include "keys/scalar.h"
#include "keys/types.h"

/* Makes a number that is no bigint too long to be taken for one. */
#define NUMERIC_TAG "numeric:"

static void
set_bytes(BlfKeyBytes *result, const void *data, size_t length)
{
	result->data = data;
	result->length = length;
}

/* The low "length" bytes, little-endian. */
static void
set_integer(BlfKeyBytes *result, uint64 value, size_t length)
{
	blf_store64(result->fixed, value);
	set_bytes(result, result->fixed, length);
}

static bool
set_if_bigint(BlfKeyBytes *result, const char *string)
{
	char *end;
	int64 value;

	errno = 0;
	value = strtoi64(string, &end, 10);
	if (errno != 0 || end == string || *end != '\0')
		return false;
	set_integer(result, value, 8);
	return true;
}

static void
set_numeric(BlfKeyBytes *result, Numeric number)
{
	char *digits = numeric_normalize(number);

	if (!set_if_bigint(result, digits))
	{
		char *tagged = psprintf(NUMERIC_TAG "%s", digits);

		set_bytes(result, tagged, strlen(tagged));
	}
}

const char *
blf_key_digits(const BlfKeyBytes *number)
{
	return number->length == sizeof(int64) ? NULL
										   : (const char *) number->data + strlen(NUMERIC_TAG);
}

static void
set_float4(BlfKeyBytes *result, float4 value)
{
	uint32 bits = 0;

	if (isnan(value))
		bits = 0x7fc00000;
	else if (value != 0)
		memcpy(&bits, &value, sizeof(bits));
	set_integer(result, bits, sizeof(bits));
}

static void
set_float8(BlfKeyBytes *result, float8 value)
{
	uint64 bits = 0;

	if (isnan(value))
		bits = UINT64CONST(0x7ff8000000000000);
	else if (value != 0)
		memcpy(&bits, &value, sizeof(bits));
	set_integer(result, bits, sizeof(bits));
}

static void
set_two_integers(BlfKeyBytes *result, int64 first, int64 second)
{
	blf_store64(result->fixed, first);
	blf_store64(result->fixed + 8, second);
	set_bytes(result, result->fixed, 16);
}

/* One instant in two zones is two values.  The server counts a zone's seconds westwards. */
static void
set_timetz(BlfKeyBytes *result, const TimeTzADT *time)
{
	set_two_integers(result, time->time, -time->zone);
}

/*
 * Intervals compare by their length, with 30 days to a month and 24 hours to a day.
 * That goes for the infinities too, which have each field at its limit.
 */
static void
set_interval(BlfKeyBytes *result, const Interval *interval)
{
	int64 days =
		(int64) interval->month * DAYS_PER_MONTH + interval->day + interval->time / USECS_PER_DAY;
	int64 rest = interval->time % USECS_PER_DAY;

	if (rest < 0)
		set_two_integers(result, days - 1, rest + USECS_PER_DAY);
	else
		set_two_integers(result, days, rest);
}

static void
set_inet(BlfKeyBytes *result, inet *address)
{
	result->fixed[0] = ip_family(address) == PGSQL_AF_INET ? 4 : 6;
	result->fixed[1] = ip_bits(address);
	memcpy(result->fixed + 2, ip_addr(address), ip_addrsize(address));
	set_bytes(result, result->fixed, 2 + ip_addrsize(address));
}

static void
set_varlena(BlfKeyBytes *result, Datum key)
{
	struct varlena *value = PG_DETOAST_DATUM_PACKED(key);

	set_bytes(result, VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
}

/* In the database's encoding.  Trimming a char(n) is what its cast to text does. */
static void
set_string(BlfKeyBytes *result, Datum key, Oid type, bool trim)
{
	if (type == NAMEOID || type == UNKNOWNOID)
		set_bytes(result, DatumGetCString(key), strlen(DatumGetCString(key)));
	else
		set_varlena(result, key);

	if (trim || type == BPCHAROID)
		result->length = bpchartruelen((char *) result->data, (int) result->length);
}

static void
set_document(BlfKeyBytes *result, Jsonb *document)
{
	StringInfo bytes = blf_document_bytes(document);

	set_bytes(result, bytes->data, bytes->len);
}

bool
blf_family_needs_converting(BlfFamily family)
{
	return (blf_family_is_text(family) || family == BLF_FAMILY_JSONB) &&
		   blf_text_needs_converting();
}

char *
blf_key_cstring(Datum key, Oid type)
{
	BlfKeyBytes string;

	set_string(&string, key, type, false);
	return pnstrdup((const char *) string.data, string.length);
}

static void
explain_parse_error(void *family)
{
	BlfKeyType type = {.family = *(BlfFamily *) family};

	if (ERRCODE_TO_CATEGORY(geterrcode()) == ERRCODE_DATA_EXCEPTION)
		errhint("The filter holds %s keys, so a text key must spell one.",
				blf_key_type_name(&type));
}

static PGFunction
input_function(BlfFamily family)
{
	const char *name;

	switch (family)
	{
		case BLF_FAMILY_NUMBER:
			return numeric_in;
		case BLF_FAMILY_UUID:
			return uuid_in;
		case BLF_FAMILY_BYTES:
			return byteain;
		case BLF_FAMILY_BOOLEAN:
			return boolin;
		case BLF_FAMILY_INET:
			return inet_in;
		case BLF_FAMILY_MACADDR:
			return macaddr_in;
		case BLF_FAMILY_MACADDR8:
			return macaddr8_in;
		case BLF_FAMILY_JSONB:
			return jsonb_in;
		case BLF_FAMILY_FLOAT4:
			return float4in;
		case BLF_FAMILY_FLOAT8:
			return float8in;
		default:
			break;
	}
	name = blf_key_type_name(&(BlfKeyType){.family = family});
	ereport(
		ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		errmsg("filter holds %s keys, not text keys", name),
		errdetail("How text is read as a date, time or interval depends on settings."),
		errhint("Cast the key, as in $1::%s, or an array of keys, as in $1::%s[].", name, name));
}

/*
 * A driver may send raw bytes for a parameter that the server takes to be text.
 * Unescaping them would silently give another key.
 */
static void
refuse_escaped_bytes(const char *string)
{
	if (strncmp(string, "\\x", 2) != 0 && strchr(string, '\\'))
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("text with backslash escapes is ambiguous as a bytea key"),
				errhint("Write it in hex, or cast it: $1::bytea, or $1::bytea[] for an array."));
}

static void
set_parsed(BlfKeyBytes *result, char *string, BlfFamily family)
{
	PGFunction input = input_function(family);
	ErrorContextCallback callback = {error_context_stack, explain_parse_error, &family};
	Datum value;

	/* Only some input functions allow surrounding white space. */
	if (family == BLF_FAMILY_BYTES)
		refuse_escaped_bytes(string);
	else
		string = blf_trim_white_space(string);
	if (family == BLF_FAMILY_NUMBER && set_if_bigint(result, string))
		return;

	error_context_stack = &callback;
	value = DirectFunctionCall3(input, CStringGetDatum(string), ObjectIdGetDatum(InvalidOid),
								Int32GetDatum(-1));
	error_context_stack = callback.previous;

	blf_scalar_bytes(value, family == BLF_FAMILY_NUMBER ? NUMERICOID : blf_family_type(family),
					 family, result);
}

void
blf_scalar_bytes(Datum key, Oid type, BlfFamily family, BlfKeyBytes *result)
{
	switch (type)
	{
		case INT2OID:
			set_integer(result, (int64) DatumGetInt16(key), 8);
			break;
		case INT4OID:
		case DATEOID:
			set_integer(result, (int64) DatumGetInt32(key), 8);
			break;
		case INT8OID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			set_integer(result, DatumGetInt64(key), 8);
			break;
		case OIDOID:
			set_integer(result, DatumGetObjectId(key), 8);
			break;
		case NUMERICOID:
			set_numeric(result, DatumGetNumeric(key));
			break;
		case BOOLOID:
			set_integer(result, DatumGetBool(key), 1);
			break;
		case FLOAT4OID:
			set_float4(result, DatumGetFloat4(key));
			break;
		case FLOAT8OID:
			set_float8(result, DatumGetFloat8(key));
			break;
		case UUIDOID:
			set_bytes(result, DatumGetUUIDP(key)->data, UUID_LEN);
			break;
		case MACADDROID:
			set_bytes(result, DatumGetMacaddrP(key), sizeof(macaddr));
			break;
		case MACADDR8OID:
			set_bytes(result, DatumGetMacaddr8P(key), sizeof(macaddr8));
			break;
		case TIMETZOID:
			set_timetz(result, DatumGetTimeTzADTP(key));
			break;
		case INTERVALOID:
			set_interval(result, DatumGetIntervalP(key));
			break;
		case JSONBOID:
			set_document(result, DatumGetJsonbP(key));
			break;
		case INETOID:
		case CIDROID:
			set_inet(result, DatumGetInetPP(key));
			break;
		case BYTEAOID:
			set_varlena(result, key);
			break;
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
		case NAMEOID:
		case UNKNOWNOID:
			if (blf_family_is_text(family))
			{
				set_string(result, key, type, family == BLF_FAMILY_PADDED_TEXT);
				result->data =
					(const uint8 *) blf_to_utf8((const char *) result->data, &result->length);
			}
			else
				set_parsed(result, blf_key_cstring(key, type), family);
			break;
		default:
			elog(ERROR, "unexpected key type %u", type);
	}
}

const char *
blf_number_text(const BlfKeyBytes *number)
{
	if (number->length == sizeof(int64))
		return psprintf(INT64_FORMAT, (int64) blf_load64(number->data));
	return blf_key_digits(number);
}
