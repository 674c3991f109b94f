/*
 * verify.c
 *	  bloom_verify(): checks an index against its table.
 */
#include "postgres.h"

#include "calls/calls.h"

BLF_FUNCTION(blf_index_verify)
{
	BlfShared *shared = blf_open_shared(PG_GETARG_TEXT_PP(0));
	int64 missed;

	if (!shared->methods->count_missed)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("filter \"%s\" is not an index", shared->name),
				errhint("A named filter has no table to check it against."));
	blf_require_ready(shared);
	missed = shared->methods->count_missed(shared);
	blf_close_shared(shared);
	PG_RETURN_INT64(missed);
}
