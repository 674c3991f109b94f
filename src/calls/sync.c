/*
 * sync.c
 *	  The SQL function that keeps an application's copy of a filter index current.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/array.h"

#include "base/base.h"
#include "calls/calls.h"
#include "index/filter/filter.h"

enum
{
	TOKEN,
	SNAPSHOT,
	ADDED,
	NCOLUMNS
};

static BlfIndex *
open_filter_index(text *name)
{
	BlfShared *shared = blf_open_shared(name);

	if (shared->methods != &blf_index_methods)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a filter index", shared->name),
				errhint("Only an index USING bloomfilter can be followed. Create it WITH "
						"(recent_keys = 65536)."));
	blf_require_ready(shared);
	return (BlfIndex *) shared;
}

static Datum
hashes_to_array(const StringInfoData *hashes)
{
	int count = hashes->len / (int) sizeof(int64);
	Datum *elements = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		elements[i] = Int64GetDatum(((const int64 *) hashes->data)[i]);
	return PointerGetDatum(
		construct_array(elements, count, INT8OID, sizeof(int64), FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

BLF_FUNCTION(blf_index_sync)
{
	BlfIndex *index = open_filter_index(DatumGetTextPP(blf_required(fcinfo->args[0], "filter")));
	Datum values[NCOLUMNS] = {0};
	bool nulls[NCOLUMNS];
	StringInfoData hashes;
	BlfToken *token;
	TupleDesc row;

	initStringInfo(&hashes);
	token = PG_ARGISNULL(1) ? NULL : blf_follow_token(index, PG_GETARG_BYTEA_PP(1), &hashes);
	nulls[SNAPSHOT] = token != NULL;
	nulls[ADDED] = token == NULL;
	if (token)
		values[ADDED] = hashes_to_array(&hashes);
	else
	{
		token = blf_begin_token(index);
		values[SNAPSHOT] = blf_copy_shared(&index->base.shared, BLF_PLAIN);
	}

	nulls[TOKEN] = token == NULL;
	if (token)
		values[TOKEN] = PointerGetDatum(blf_finish_token(index, token));
	blf_close_shared(&index->base.shared);

	if (get_call_result_type(fcinfo, NULL, &row) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(row), values, nulls));
}
