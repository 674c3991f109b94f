/*
 * overfill.c
 *	  Warning that a filter is past twice its error rate.
 */
#include "postgres.h"

#include "core/estimate.h"
#include "datum/datum.h"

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

void
blf_warn_once_if_overfilled(FunctionCallInfo fcinfo, const BlfFilter *filter)
{
	static bool warned;

	if (fcinfo->flinfo->fn_extra != &warned && blf_warn_if_overfilled(filter))
		fcinfo->flinfo->fn_extra = &warned;
}
