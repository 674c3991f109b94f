/*
 * overfill.c
 *	  Warning that a filter is past twice its error rate, or its counters are full.
 */
#include "postgres.h"

#include <math.h>

#include "core/counters.h"
#include "core/estimate.h"
#include "datum/datum.h"

/* Fewer full counters than this share of those in use keep hardly any key from leaving. */
#define STUCK_SHARE_TO_WARN_OF 0.01

static const char *
hint_for_overfill(const BlfFilter *filter, bool is_named)
{
	if (filter->shape.expansion > 0 && !blf_is_foreign(filter))
		return psprintf("Merged layers add up their error rates. Rebuild it with a larger "
						"capacity, or add keys with %s_add_all.",
						is_named ? "bloom" : "bf");
	if (is_named)
		return "Give it a larger capacity with bloom_reset, and load its keys again.";
	return psprintf("Rebuild it with a larger capacity, or let %s_agg(key) choose one.",
					blf_kind_name(filter->shape.kind));
}

const char *
blf_describe_named_overfill(const BlfFilter *filter)
{
	return psprintf("It is overfilled: its error rate is about %.2g instead of %g. %s",
					blf_estimate_error_rate(filter), filter->shape.error_rate,
					hint_for_overfill(filter, true));
}

void
blf_warn_of_overfill(const BlfFilter *filter, const char *name)
{
	ereport(WARNING, errcode(ERRCODE_WARNING),
			errmsg("filter%s is overfilled: its error rate is about %.2g instead of %g",
				   name ? psprintf(" \"%s\"", name) : "", blf_estimate_error_rate(filter),
				   filter->shape.error_rate),
			errdetail("It holds %s %.0f distinct keys, and its capacity is " UINT64_FORMAT
					  ". No key is lost.",
					  blf_fill(filter) > 0.99 ? "at least" : "about", blf_estimate_keys(filter),
					  filter->shape.capacity),
			errhint("%s", hint_for_overfill(filter, name != NULL)));
}

bool
blf_warn_if_overfilled(const BlfFilter *filter)
{
	if (!blf_is_overfilled(filter))
		return false;
	blf_warn_of_overfill(filter, NULL);
	return true;
}

bool
blf_warn_if_counters_stick(const BlfFilter *filter)
{
	double share = blf_stuck_share(filter);
	int bits = filter->shape.counter_bits;

	if (share <= STUCK_SHARE_TO_WARN_OF)
		return false;
	ereport(WARNING, errcode(ERRCODE_WARNING),
			errmsg("keys repeat too often for the filter's %d-bit counters", bits),
			errdetail("About %.0f%% of the counters in use are full, so keys may still test true "
					  "after they are removed. No key is lost.",
					  100 * fmin(share, 1)),
			bits < 16 ? errhint("Give the filter counter_bits => %d, or add each key only once.",
								2 * bits)
					  : errhint("Use a cf, or add each key only once."));
	return true;
}

void
blf_warn_once_of_result(FunctionCallInfo fcinfo, const BlfFilter *filter)
{
	static bool warned;

	if (fcinfo->flinfo->fn_extra == &warned)
		return;

	/* Looking at the counters for every row of a window would cost as much as the row. */
	if (blf_warn_if_overfilled(filter) ||
		(AggCheckCallContext(fcinfo, NULL) != AGG_CONTEXT_WINDOW &&
		 blf_warn_if_counters_stick(filter)))
		fcinfo->flinfo->fn_extra = &warned;
}
