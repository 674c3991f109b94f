/*
 * info.c
 *	  SQL functions that describe a shared filter.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "base/base.h"
#include "calls/calls.h"
#include "core/estimate.h"
#include "core/kinds.h"
#include "datum/datum.h"

/* Those before "ready". */
#define DESCRIPTIVE_COLUMNS 15
#define SEED_COLUMN 9

typedef struct Description
{
	text *name;
	Oid owner;
	BlfInfoRow row;
	const char *problem;
	double ttl;
	bool is_removable;
} Description;

static void
describe(void *argument)
{
	Description *description = argument;
	BlfInfoRow *row = &description->row;
	BlfShared *shared = blf_open_shared(description->name);
	BlfCensus census = {.stale = -1};
	const BlfShape *shape = &shared->model.shape;
	bool counting = shape->kind == BLF_COUNTING;

	blf_create_layerless(&census.head, BLF_CENSUS, shape, &shared->model.key_type,
						 blf_current_arena());
	shared->methods->take_census(shared, &census);
	if (blf_is_sized(&census.head))
	{
		if (census.layers == 0)
			census.layers = (int) census.head.nlayers;
		census.hashes = census.head.layers->geometry.hashes;
		census.fill = blf_fill(&census.head);
		census.error_rate = blf_estimate_error_rate(&census.head);
	}

	blf_info_put_common(
		row, &census.head,
		(BlfInfoFigures){census.bytes, census.layers, census.fill, census.keys, census.error_rate});
	blf_info_put(row, census.hashes > 0, Int32GetDatum(census.hashes));
	blf_info_put(row, counting, Int32GetDatum(shape->counter_bits));
	blf_info_put(row, counting, Int64GetDatum((int64) census.saturated));
	blf_info_put(row, true, Int32GetDatum((int32) shape->expansion));
	blf_info_put_text(row, census.kind);
	blf_info_put(row, true, BoolGetDatum(shared->ready));
	blf_info_put(row, census.stale >= 0, Float8GetDatum(census.stale));
	description->problem = shared->ready ? census.advice : blf_why_not_ready(shared);
	description->ttl = shared->ttl;
	description->is_removable = counting;
	blf_close_shared(shared);
}

BLF_FUNCTION(blf_stored_info)
{
	Description description = {.name = PG_GETARG_TEXT_PP(0)};

	describe(&description);
	return blf_info_result(fcinfo, &description.row);
}

/*
 * As VACUUM does, a monitor borrows the owner's rights and no more, since opening an
 * index can run the owner's functions.  The end of the attempt undoes all this.
 */
static void
describe_as_owner(void *argument)
{
	Description *description = argument;
	Oid user;
	int context;

	GetUserIdAndSecContext(&user, &context);
	SetUserIdAndSecContext(description->owner, context | SECURITY_LOCAL_USERID_CHANGE |
												   SECURITY_RESTRICTED_OPERATION |
												   SECURITY_NOFORCE_RLS);
	describe(description);
	description->row.nulls[SEED_COLUMN] = true;
}

/* The name is given in full, since "$user" will mean another schema. */
static bool
address_as_owner(Description *description, Oid filter)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(filter));
	Form_pg_class class;

	if (!tuple)
		return false;
	class = (Form_pg_class) GETSTRUCT(tuple);
	*description =
		(Description){.name = cstring_to_text(quote_qualified_identifier(
						  get_namespace_name(class->relnamespace), NameStr(class->relname))),
					  .owner = class->relowner};
	ReleaseSysCache(tuple);
	return true;
}

/* Fills the row up to the problem.  Returns false if the filter can't be read. */
static bool
try_to_describe(Description *description, Oid filter)
{
	char *name = DatumGetCString(DirectFunctionCall1(regclassout, ObjectIdGetDatum(filter)));
	BlfInfoRow *row = &description->row;
	ErrorData *error;

	*description = (Description){.name = cstring_to_text(name)};
	error = blf_attempt(describe, description, false);
	if (error && error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE &&
		has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) &&
		address_as_owner(description, filter))
		error = blf_attempt(describe_as_owner, description, false);

	if (error && !blf_is_about_one_filter(error->sqlerrcode))
		ReThrowError(error);
	if (error)
	{
		for (row->length = 0; row->length < DESCRIPTIVE_COLUMNS;)
			blf_info_put(row, false, (Datum) 0);
		blf_info_put(row, error->sqlerrcode != ERRCODE_INSUFFICIENT_PRIVILEGE, BoolGetDatum(false));
		blf_info_put(row, false, (Datum) 0);
	}
	blf_info_put_text(row, error ? error->message : description->problem);
	return !error;
}

/* The view reads this until the extension is updated to 1.2.0. */
BLF_FUNCTION(blf_stored_try_info)
{
	Description description;

	try_to_describe(&description, PG_GETARG_OID(0));
	return blf_info_result(fcinfo, &description.row);
}

BLF_FUNCTION(blf_filters_row)
{
	Description description;
	bool is_known = try_to_describe(&description, PG_GETARG_OID(0));
	Interval ttl = {.time = (TimeOffset) rint(description.ttl * USECS_PER_SEC)};

	blf_info_put(&description.row, is_known && description.ttl > 0,
				 DirectFunctionCall1(interval_justify_hours, IntervalPGetDatum(&ttl)));
	blf_info_put(&description.row, is_known, BoolGetDatum(description.is_removable));
	return blf_info_result(fcinfo, &description.row);
}
