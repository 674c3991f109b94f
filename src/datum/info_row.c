/*
 * info_row.c
 *	  Builds the records of X_info and bloom_info.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "core/estimate.h"
#include "datum/datum.h"
#include "keys/types.h"

void
blf_info_put(BlfInfoRow *row, bool known, Datum value)
{
	Assert(row->length < BLF_MAX_INFO_COLUMNS);
	row->values[row->length] = value;
	row->nulls[row->length++] = !known;
}

void
blf_info_put_text(BlfInfoRow *row, const char *string)
{
	blf_info_put(row, string != NULL, string ? CStringGetTextDatum(string) : (Datum) 0);
}

BlfInfoFigures
blf_figures_of(const BlfFilter *filter, int64 bytes, double keys)
{
	return (BlfInfoFigures){bytes, (int32) filter->nlayers, blf_fill(filter), keys,
							blf_estimate_error_rate(filter)};
}

void
blf_info_put_common(BlfInfoRow *row, const BlfFilter *filter, BlfInfoFigures figures)
{
	bool requested = filter->shape.capacity > 0;
	bool typed = filter->key_type.family != BLF_FAMILY_NONE;

	blf_info_put(row, requested, Int64GetDatum((int64) filter->shape.capacity));
	blf_info_put(row, requested, Float8GetDatum(filter->shape.error_rate));
	blf_info_put(row, typed, ObjectIdGetDatum(blf_family_type(filter->key_type.family)));
	blf_info_put(row, true, Int64GetDatum(figures.bytes));
	blf_info_put(row, true, Int32GetDatum(figures.layers));
	blf_info_put(row, true, Float8GetDatum(figures.fill));
	blf_info_put(row, true, Int64GetDatum((int64) rint(figures.keys)));
	blf_info_put(row, true, Float8GetDatum(figures.error_rate));
	blf_info_put_text(row, typed ? blf_key_type_name(&filter->key_type) : NULL);
	blf_info_put(row, true, Int64GetDatum((int64) filter->shape.seed));
}

Datum
blf_info_result(FunctionCallInfo fcinfo, BlfInfoRow *row)
{
	TupleDesc descriptor;

	if (get_call_result_type(fcinfo, NULL, &descriptor) != TYPEFUNC_COMPOSITE ||
		descriptor->natts != row->length)
		blf_fail(BLF_DAMAGED, "Its kind is not that of its SQL type.");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), row->values, row->nulls));
}
