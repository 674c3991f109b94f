/*
 * info.c
 *	  SQL functions that describe a filter.
 */
#include "postgres.h"

#include <math.h>

#include "core/codec.h"
#include "core/estimate.h"
#include "datum/cache.h"
#include "datum/datum.h"
#include "keys/encoding.h"
#include "keys/types.h"

BLF_FUNCTION(blf_value_cardinality)
{
	PG_RETURN_INT64((int64) rint(blf_estimate_keys(blf_first_argument_head(fcinfo))));
}

/* How large a sparse filter will be once it has turned dense. */
static uint64
dense_size(const BlfFilter *filter)
{
	uint64 size = blf_stored_size(filter) + BLF_CHECKSUM_BYTES;

	if (blf_is_dense(filter) || !blf_is_sized(filter))
		return size;
	return size - blf_tally_bytes(&filter->tally) + blf_layer_bytes(filter, filter->layers);
}

BLF_FUNCTION(blf_value_info)
{
	const BlfFilter *filter = blf_first_argument_head(fcinfo);
	bool sized = blf_is_sized(filter);
	BlfGeometry geometry = sized ? filter->layers->geometry : (BlfGeometry){0};
	BlfInfoRow row = {0};

	blf_info_put_common(&row, filter,
						blf_figures_of(filter, (int64) blf_stored_size(filter) + BLF_CHECKSUM_BYTES,
									   blf_estimate_keys(filter)));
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
