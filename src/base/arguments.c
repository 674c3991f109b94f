/*
 * arguments.c
 *	  Reading the arguments that set a filter's options.
 */
#include "postgres.h"

#include "common/shortest_dec.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "base/base.h"
#include "core/shape.h"

Datum
blf_required(NullableDatum argument, const char *name)
{
	if (argument.isnull)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s must not be NULL", name),
				errhint("Pass a value for %s.", name));
	return argument.value;
}

char *
blf_trim_white_space(char *string)
{
	const char *white_space = " \t\n\r\f\v";
	size_t length;

	string += strspn(string, white_space);
	for (length = strlen(string); length > 0 && strchr(white_space, string[length - 1]); length--)
		string[length - 1] = '\0';
	return string;
}

static const char *
given_choice(NullableDatum argument)
{
	return argument.isnull ? NULL : blf_trim_white_space(TextDatumGetCString(argument.value));
}

void
blf_report_bad_choice(NullableDatum argument, const char *name, const char *const *choices,
					  int nchoices)
{
	const char *given = given_choice(argument);
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i < nchoices; i++)
	{
		if (choices[i])
			appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "", choices[i]);
	}
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			given ? errmsg("unknown %s \"%s\"", name, given)
				  : errmsg("%s is required, and must be one of: %s", name, list.data),
			errhint("Choose the %s that the application uses: %s.", name, list.data));
}

int
blf_read_choice(NullableDatum argument, const char *name, const char *const *choices, int nchoices)
{
	const char *given = given_choice(argument);

	for (int i = 0; given && i < nchoices; i++)
	{
		if (choices[i] && pg_strcasecmp(given, choices[i]) == 0)
			return i;
	}
	blf_report_bad_choice(argument, name, choices, nchoices);
}

double
blf_check_error_rate(double rate, double capacity)
{
	if (!blf_error_rate_is_valid(rate))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("error_rate must be between %g and %g, not %s", BLF_MIN_ERROR_RATE,
					   BLF_MAX_ERROR_RATE, double_to_shortest_decimal(rate)),
				rate >= 1 && capacity > 0 && capacity < 1
					? errhint("The arguments look swapped: capacity comes first, then error_rate.")
					: errhint("It is a fraction: 0.01 means that 1%% of absent keys test true."));
	return rate;
}
