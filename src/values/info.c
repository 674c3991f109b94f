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
#include "values/shape.h"

#define MAX_COLUMNS 20

typedef struct Row
{
	int length;
	Datum values[MAX_COLUMNS];
	bool nulls[MAX_COLUMNS];
} Row;

static void
put_if(Row *row, bool known, Datum value)
{
	row->values[row->length] = value;
	row->nulls[row->length++] = !known;
}

static void
put(Row *row, Datum value)
{
	put_if(row, true, value);
}

static void
put_text(Row *row, const char *string)
{
	put_if(row, string != NULL, string ? CStringGetTextDatum(string) : (Datum) 0);
}

static Datum
cardinality(const BlfFilter *filter)
{
	return Int64GetDatum((int64) rint(blf_estimate_keys(filter)));
}

BLF_FUNCTION(blf_value_cardinality)
{
	return cardinality(blf_first_argument_head(fcinfo));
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

static void
put_common_columns(Row *row, const BlfFilter *filter)
{
	bool sized = blf_is_sized(filter);
	bool requested = filter->shape.capacity > 0;
	bool typed = filter->key_type.family != BLF_FAMILY_NONE;

	put_if(row, requested, Int64GetDatum((int64) filter->shape.capacity));
	put_if(row, requested, Float8GetDatum(filter->shape.error_rate));
	put_if(row, typed, ObjectIdGetDatum(blf_family_type(filter->key_type.family)));
	put(row, Int64GetDatum((int64) blf_stored_size(filter) + BLF_CHECKSUM_BYTES));
	put(row, Int32GetDatum((int32) filter->nlayers));
	put(row, Float8GetDatum(blf_fill(filter)));
	put(row, cardinality(filter));
	put(row, Float8GetDatum(blf_estimate_error_rate(filter)));
	put_text(row, typed ? blf_key_type_name(&filter->key_type) : NULL);
	put(row, Int64GetDatum((int64) filter->shape.seed));
	put_if(row, sized, Int64GetDatum((int64) dense_size(filter)));
}

BLF_FUNCTION(blf_value_info)
{
	const BlfFilter *filter = blf_first_argument_head(fcinfo);
	bool sized = blf_is_sized(filter);
	BlfGeometry geometry = sized ? filter->layers->geometry : (BlfGeometry){0};
	TupleDesc descriptor;
	Row row = {0};

	put_common_columns(&row, filter);
	switch (filter->shape.kind)
	{
		case BLF_COUNTING:
			put_if(&row, sized, Int32GetDatum(geometry.hashes));
			put_if(&row, sized, Int32GetDatum(geometry.cell_bits));
			put(&row,
				Int64GetDatum((int64) blf_saturated_cells(blf_datum_read(PG_GETARG_DATUM(0)))));
			break;
		case BLF_PLAIN:
			put_if(&row, sized, Int32GetDatum(geometry.hashes));
			put(&row, Int32GetDatum((int32) filter->shape.expansion));
			put_text(&row, blf_format_name(filter->shape.format));
			put_text(&row, blf_encoding_name(filter->shape.encoding));
			break;
		case BLF_CUCKOO:
			put_if(&row, sized, Int32GetDatum(geometry.cell_bits));
			break;
	}

	if (get_call_result_type(fcinfo, NULL, &descriptor) != TYPEFUNC_COMPOSITE ||
		descriptor->natts != row.length)
		blf_fail(BLF_DAMAGED, "Its kind is not that of its SQL type.");
	PG_RETURN_DATUM(
		HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), row.values, row.nulls)));
}
