/*
 * info.c
 *	  SQL functions that describe a filter.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "core/codec.h"
#include "core/estimate.h"
#include "keys/encoding.h"
#include "values/cache.h"
#include "values/info.h"
#include "values/shape.h"

void
blf_info_put(BlfInfoRow *row, bool known, Datum value)
{
	row->values[row->length] = value;
	row->nulls[row->length++] = !known;
}

void
blf_info_put_text(BlfInfoRow *row, const char *string)
{
	blf_info_put(row, string != NULL, string ? CStringGetTextDatum(string) : (Datum) 0);
}

BLF_FUNCTION(blf_value_cardinality)
{
	PG_RETURN_INT64((int64) rint(blf_estimate_keys(blf_first_argument_head(fcinfo))));
}

/* How large a sparse filter will be once it has turned dense. */
static uint64
dense_size(const BlfFilter *filter)
{
	uint64 size = blf_stored_size(filter) + BLF_CHECKSUM_BYTES;

	if (filter->dense || !blf_is_sized(filter))
		return size;
	return size - blf_tally_bytes(&filter->tally) + blf_layer_bytes(filter, filter->layers);
}

void
blf_info_put_common(BlfInfoRow *row, const BlfFilter *filter, int64 bytes, double keys)
{
	bool requested = filter->shape.capacity > 0;
	bool typed = filter->key_type.family != BLF_FAMILY_NONE;

	blf_info_put(row, requested, Int64GetDatum((int64) filter->shape.capacity));
	blf_info_put(row, requested, Float8GetDatum(filter->shape.error_rate));
	blf_info_put(row, typed, ObjectIdGetDatum(blf_family_type(filter->key_type.family)));
	blf_info_put(row, true, Int64GetDatum(bytes));
	blf_info_put(row, true, Int32GetDatum((int32) filter->nlayers));
	blf_info_put(row, true, Float8GetDatum(blf_fill(filter)));
	blf_info_put(row, true, Int64GetDatum((int64) rint(keys)));
	blf_info_put(row, true, Float8GetDatum(blf_estimate_error_rate(filter)));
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

BLF_FUNCTION(blf_value_info)
{
	const BlfFilter *filter = blf_first_argument_head(fcinfo);
	bool sized = blf_is_sized(filter);
	BlfGeometry geometry = sized ? filter->layers->geometry : (BlfGeometry){0};
	BlfInfoRow row = {0};

	blf_info_put_common(&row, filter, (int64) blf_stored_size(filter) + BLF_CHECKSUM_BYTES,
						blf_estimate_keys(filter));
	blf_info_put(&row, sized, Int64GetDatum((int64) dense_size(filter)));
	switch (filter->shape.kind)
	{
		case BLF_COUNTING:
			blf_info_put(&row, sized, Int32GetDatum(geometry.hashes));
			blf_info_put(&row, sized, Int32GetDatum(geometry.cell_bits));
			blf_info_put(
				&row, true,
				Int64GetDatum((int64) blf_saturated_cells(blf_datum_read(PG_GETARG_DATUM(0)))));
			break;
		case BLF_PLAIN:
			blf_info_put(&row, sized, Int32GetDatum(geometry.hashes));
			blf_info_put(&row, true, Int32GetDatum((int32) filter->shape.expansion));
			blf_info_put_text(&row, blf_format_name(filter->shape.format));
			blf_info_put_text(&row, blf_encoding_name(filter->shape.encoding));
			break;
		case BLF_CUCKOO:
			blf_info_put(&row, sized, Int32GetDatum(geometry.cell_bits));
			break;
	}
	return blf_info_result(fcinfo, &row);
}
