/*
 * copy.c
 *	  Copying a shared filter into a value.
 */
#include "postgres.h"

#include "calls/calls.h"
#include "core/kinds.h"
#include "datum/datum.h"

Datum
blf_copy_shared(BlfShared *shared, BlfKind kind)
{
	BlfShape shape = shared->model.shape;
	BlfFilter filter;
	BlfFilter empty;

	if (kind == BLF_COUNTING)
	{
		blf_require_counters(shared);
		blf_require_like_a_value(shared, "cbf_snapshot", "Use bf_snapshot.");
	}
	else
		shape.counter_bits = 0;
	shape.kind = kind;
	blf_create_layerless(&filter, BLF_WHOLE, &shape, &shared->model.key_type, blf_current_arena());
	blf_require_ready(shared);
	shared->methods->copy_layers(shared, &filter);
	blf_recheck_ready(shared);
	blf_require_ready(shared);

	if (!blf_is_empty(&filter))
		return blf_filter_into_datum(&filter);
	blf_create_like(&empty, &filter, blf_current_arena());
	return blf_filter_get_datum(&empty);
}
