/*
 * info.c
 *	  SQL functions that describe a stored filter.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/resowner.h"

#include "stored/stored.h"
#include "values/info.h"

/* Those before "ready". */
#define DESCRIPTIVE_COLUMNS 15

static void
describe(text *name, BlfInfoRow *row)
{
	BlfStored *stored = blf_open_stored(name);
	BlfCensus census = {.head = stored->model, .stale = -1};
	const BlfShape *shape = &stored->model.shape;
	bool counting = shape->kind == BLF_COUNTING;

	census.head.dense = true;
	stored->methods->take_census(stored, &census);

	blf_info_put_common(row, &census.head, census.bytes, census.keys);
	blf_info_put(
		row, blf_is_sized(&census.head),
		Int32GetDatum(blf_is_sized(&census.head) ? census.head.layers->geometry.hashes : 0));
	blf_info_put(row, counting, Int32GetDatum(shape->counter_bits));
	blf_info_put(row, counting, Int64GetDatum((int64) census.saturated));
	blf_info_put(row, true, Int32GetDatum((int32) shape->expansion));
	blf_info_put_text(row, census.kind);
	blf_info_put(row, true, BoolGetDatum(stored->ready));
	blf_info_put(row, census.stale >= 0, Float8GetDatum(census.stale));
	stored->methods->close(stored);
}

BLF_FUNCTION(blf_stored_info)
{
	BlfInfoRow row = {0};

	describe(PG_GETARG_TEXT_PP(0), &row);
	return blf_info_result(fcinfo, &row);
}

/* As opposed to errors about the query or the server. */
static bool
is_about_one_filter(int sqlstate)
{
	return ERRCODE_TO_CATEGORY(sqlstate) == ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION ||
		   sqlstate == ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE ||
		   sqlstate == ERRCODE_FEATURE_NOT_SUPPORTED || sqlstate == ERRCODE_DATA_CORRUPTED ||
		   sqlstate == ERRCODE_INDEX_CORRUPTED;
}

/* Returns the error, if there is one.  Rolling back also releases the filter's locks. */
static ErrorData *
try_to_describe(text *name, BlfInfoRow *row)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		describe(name, row);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
	return error;
}

BLF_FUNCTION(blf_stored_try_info)
{
	char *name = DatumGetCString(DirectFunctionCall1(regclassout, PG_GETARG_DATUM(0)));
	BlfInfoRow row = {0};
	ErrorData *error = try_to_describe(cstring_to_text(name), &row);

	if (error && !is_about_one_filter(error->sqlerrcode))
		ReThrowError(error);
	if (error)
	{
		for (row.length = 0; row.length < DESCRIPTIVE_COLUMNS;)
			blf_info_put(&row, false, (Datum) 0);
		blf_info_put(&row, error->sqlerrcode != ERRCODE_INSUFFICIENT_PRIVILEGE,
					 BoolGetDatum(false));
		blf_info_put(&row, false, (Datum) 0);
	}
	blf_info_put_text(&row, error ? error->message : NULL);
	return blf_info_result(fcinfo, &row);
}
