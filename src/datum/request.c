/*
 * request.c
 *	  Reading the arguments that ask for a shape.
 */
#include "postgres.h"

#include <math.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "common/shortest_dec.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/base.h"
#include "datum/datum.h"
#include "keys/encoding.h"

/* The latest statement that gave a capacity below 1, and that capacity. */
static TimestampTz noted_statement;
static double noted_capacity;

double
blf_noted_capacity(void)
{
	return noted_statement == GetCurrentStatementStartTimestamp() ? noted_capacity : 0;
}

void
blf_note_capacity(double capacity)
{
	if (capacity == 0 || capacity >= 1 || blf_noted_capacity() != 0)
		return;
	noted_statement = GetCurrentStatementStartTimestamp();
	noted_capacity = capacity;
	if (!IsParallelWorker())
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("capacity %s looks like an error rate", double_to_shortest_decimal(capacity)),
			errdetail("The filter is sized for one key."),
			errhint("The number of distinct keys comes first, and then error_rate."));
}

static uint64
check_capacity(double capacity)
{
	if (!(capacity > 0))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("capacity must be greater than zero, not %s",
					   double_to_shortest_decimal(capacity)),
				errhint("Give the number of distinct keys to hold. If it comes from a count or "
						"from reltuples, write greatest(n, 1)."));
	if (capacity > BLF_MAX_CAPACITY)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("capacity must be at most %g, not %s", (double) BLF_MAX_CAPACITY,
					   double_to_shortest_decimal(capacity)),
				errhint("Give the number of distinct keys to hold. Past 500 MiB, use a named "
						"filter: see cbf_reserve and bf_reserve."));
	blf_note_capacity(capacity);
	return (uint64) ceil(capacity);
}

BlfShape
blf_read_size(BlfKind kind, NullableDatum capacity, NullableDatum error_rate)
{
	BlfShape shape = blf_default_shape(kind);
	double keys = capacity.isnull ? 0 : DatumGetFloat8(capacity.value);

	shape.error_rate =
		blf_check_error_rate(DatumGetFloat8(blf_required(error_rate, "error_rate")), keys);
	if (!capacity.isnull)
		shape.capacity = check_capacity(keys);
	return shape;
}

int
blf_read_counter_bits(NullableDatum argument)
{
	int bits = DatumGetInt32(blf_required(argument, "counter_bits"));

	if (!blf_counter_bits_are_valid(bits))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("counter_bits must be 4, 8 or 16, not %d", bits),
				errhint("Counters of these widths count up to 15, 255 and 65535."));
	return bits;
}

static uint32
check_expansion(int expansion)
{
	if (expansion < 0 || expansion > BLF_MAX_EXPANSION)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("expansion must be between 0 and %d, not %d", BLF_MAX_EXPANSION, expansion),
				errhint("Use 0 for a fixed size, or 2 to make each new layer twice as large."));
	return expansion;
}

static BlfKeyType
check_key_type(Oid type)
{
	if (!get_typisdefined(type))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("key_type %u is not a type", type),
				errhint("Give a type's name, as in key_type => 'bigint'."));
	return blf_key_type_of(type, BLF_PLACE_KEY_TYPE);
}

BlfShape
blf_read_shape(BlfKind kind, const NullableDatum *arguments, BlfKeyType *key_type)
{
	BlfShape shape;

	blf_required(arguments[0], "capacity");
	shape = blf_read_size(kind, arguments[0], arguments[1]);
	shape.seed = DatumGetInt64(blf_required(arguments[3], "seed"));
	if (kind == BLF_COUNTING)
		shape.counter_bits = blf_read_counter_bits(arguments[4]);
	else if (kind == BLF_PLAIN)
		shape.expansion = check_expansion(DatumGetInt32(blf_required(arguments[4], "expansion")));

	*key_type = arguments[2].isnull ? (BlfKeyType){0}
									: check_key_type(DatumGetObjectId(arguments[2].value));
	return shape;
}

/* Turns a name such as "Go_JSON" into the choice that it spells, if any. */
static NullableDatum
respell(NullableDatum name, const char *const *choices, int nchoices)
{
	const char *given = name.isnull ? "" : blf_trim_white_space(TextDatumGetCString(name.value));

	for (int i = 0; i < nchoices; i++)
	{
		const char *rest = given;

		if (choices[i] && blf_take_word(&rest, choices[i]) && *rest == '\0')
			return (NullableDatum){CStringGetTextDatum(choices[i])};
	}
	return name;
}

BlfFormatId
blf_read_format(NullableDatum name, bool *is_json)
{
	const int go_json = BLF_FORMAT_GUAVA_OLD_RULE + 1;
	const char *choices[BLF_FORMAT_GUAVA_OLD_RULE + 2];
	int choice;

	for (int i = 0; i < go_json; i++)
		choices[i] = i == BLF_FORMAT_GUAVA_STRATEGY0 ? NULL : blf_format_name(i);
	choices[go_json] = "go-json";

	choice = blf_read_choice(respell(name, choices, lengthof(choices)), "format", choices,
							 lengthof(choices));
	*is_json = choice == go_json;
	return *is_json ? BLF_FORMAT_GO : choice;
}

static void
refuse_option(const BlfShape *shape, const char *option)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("format \"%s\" has no %s", blf_format_name(shape->format), option),
			errhint("Leave out %s, or choose another format.", option));
}

void
blf_read_format_options(BlfShape *shape, const BlfKeyType *key_type, NullableDatum format,
						NullableDatum encoding)
{
	bool is_json;

	shape->format = blf_read_format(format, &is_json);
	if (shape->format == BLF_FORMAT_NATIVE)
	{
		if (!encoding.isnull)
			refuse_option(shape, "key_encoding");
		return;
	}
	shape->encoding = blf_read_encoding(encoding);
	blf_check_encodable(shape->encoding, key_type);
	if (shape->seed != 0)
		refuse_option(shape, "seed");
	if (shape->expansion != 0 && !blf_format(shape->format)->can_grow)
		refuse_option(shape, "expansion");
}
