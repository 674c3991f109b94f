/*
 * exchange.c
 *	  SQL functions that export and import other libraries' filters.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "core/formats/format.h"
#include "datum/datum.h"
#include "keys/encoding.h"
#include "values/values.h"

typedef struct Dump
{
	const BlfFilter *filter;
	BlfChunk chunk;
} Dump;

static void
refuse_export(const BlfFilter *filter, const char *function)
{
	BlfFormatId format = filter->shape.format;

	if (!blf_is_sized(filter))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("%s does not support an unsized filter", function),
				errdetail("An aggregate over no rows is unsized unless its shape is a constant."),
				errhint("Write bf_empty(...) || bf_agg_like(key, bf_empty(...)), with the same "
						"arguments in both places."));
	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg("%s does not support a filter of format \"%s\"", function, blf_format_name(format)),
		format == BLF_FORMAT_NATIVE
			? errhint(
				  "Cast it to bytea. For another library, build it in that library's format, "
				  "with bf_agg_like(key, bf_empty(capacity, format => ..., key_encoding => ...)).")
			: errhint("Use %s.", format == BLF_FORMAT_REDISBLOOM ? "bf_scandump" : "bf_export"));
}

/* An empty filter has no table until one is needed. */
static const BlfFilter *
with_table(const BlfFilter *filter)
{
	BlfFilter *copy;

	if (blf_is_dense(filter))
		return filter;
	copy = palloc(sizeof(BlfFilter));
	blf_create_like(copy, filter, blf_current_arena());
	blf_make_dense(copy);
	return copy;
}

static bytea *
make_bytea(size_t size)
{
	bytea *result = palloc(VARHDRSZ + size);

	SET_VARSIZE(result, VARHDRSZ + size);
	return result;
}

static bytea *
export_bytes(const BlfFilter *filter)
{
	const BlfFormat *format = blf_format(filter->shape.format);
	bytea *result = make_bytea(format->export_size(filter->layers));

	format->export_layer(with_table(filter)->layers, (uint8 *) VARDATA(result));
	return result;
}

BLF_FUNCTION(blf_export)
{
	const BlfFilter *filter = blf_datum_read(PG_GETARG_DATUM(0));

	if (!blf_is_foreign(filter) || !blf_format(filter->shape.format)->export_layer)
		refuse_export(filter, "bf_export");
	PG_RETURN_BYTEA_P(export_bytes(filter));
}

BLF_FUNCTION(blf_export_json)
{
	const BlfFilter *filter = blf_datum_read(PG_GETARG_DATUM(0));

	if (filter->shape.format != BLF_FORMAT_GO)
		refuse_export(filter, "bf_export_json");
	PG_RETURN_TEXT_P(blf_go_to_json(export_bytes(filter)));
}

/* Where other bytes may follow the filter, this leaves them in TOAST storage. */
static bytea *
fetch_import(Datum datum, const BlfFormat *format)
{
	Pointer value = DatumGetPointer(datum);

	if (format->import_size && (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value)))
	{
		bytea *head = DatumGetByteaPSlice(datum, 0, BLF_IMPORT_HEAD_BYTES);
		const uint8 *bytes = (const uint8 *) VARDATA_ANY(head);

		return DatumGetByteaPSlice(
			datum, 0, Min(format->import_size(bytes, VARSIZE_ANY_EXHDR(head)), MaxAllocSize));
	}
	return DatumGetByteaPP(datum);
}

/* A bloom_json is text, whose bytes are imported as a bytea's.  The SQL script says why. */
BLF_FUNCTION(blf_json_in)
{
	return textin(fcinfo);
}

BLF_FUNCTION(blf_json_out)
{
	return textout(fcinfo);
}

BLF_FUNCTION(blf_import_bytes)
{
	bool is_json;
	BlfFormatId format = blf_read_format(fcinfo->args[1], &is_json);
	BlfKeyEncoding encoding;
	BlfFilter filter;
	bytea *data;

	if (format == BLF_FORMAT_NATIVE || !blf_format(format)->import)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("bf_import does not support format \"%s\"", blf_format_name(format)),
				format == BLF_FORMAT_NATIVE ? errhint("Cast the bytes to bf.")
											: errhint("Use bf_loadchunks."));
	encoding = blf_read_encoding(fcinfo->args[2]);
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	data = fetch_import(PG_GETARG_DATUM(0), blf_format(format));
	if (is_json)
		data = blf_go_from_json(data);
	blf_import(&filter, format, encoding, (const uint8 *) VARDATA_ANY(data),
			   VARSIZE_ANY_EXHDR(data), blf_current_arena());
	return blf_filter_into_datum(&filter);
}

static void
start_dump(FunctionCallInfo fcinfo)
{
	FuncCallContext *call = SRF_FIRSTCALL_INIT();
	MemoryContext outer = MemoryContextSwitchTo(call->multi_call_memory_ctx);
	const BlfFilter *filter = blf_datum_read(PG_GETARG_DATUM(0));
	Dump *dump = palloc0(sizeof(Dump));

	if (filter->shape.format != BLF_FORMAT_REDISBLOOM)
		refuse_export(filter, "bf_scandump");
	dump->filter = with_table(filter);
	get_call_result_type(fcinfo, NULL, &call->tuple_desc);
	BlessTupleDesc(call->tuple_desc);
	call->user_fctx = dump;
	MemoryContextSwitchTo(outer);
}

BLF_FUNCTION(blf_scandump)
{
	FuncCallContext *call;
	Dump *dump;
	bytea *data;
	Datum values[2];
	bool nulls[2] = {false, false};

	if (SRF_IS_FIRSTCALL())
		start_dump(fcinfo);
	call = SRF_PERCALL_SETUP();
	dump = call->user_fctx;
	if (!blf_redisbloom_next_chunk(dump->filter, &dump->chunk, blf_current_arena()))
		SRF_RETURN_DONE(call);

	data = make_bytea(dump->chunk.size);
	memcpy(VARDATA(data), dump->chunk.data, dump->chunk.size);
	values[0] = Int64GetDatum(dump->chunk.iterator);
	values[1] = PointerGetDatum(data);
	SRF_RETURN_NEXT(call, HeapTupleGetDatum(heap_form_tuple(call->tuple_desc, values, nulls)));
}

static BlfChunk *
read_chunks(ArrayType *iterators, ArrayType *data, int *count)
{
	Datum *elements;
	BlfChunk *chunks;

	if (array_contains_nulls(iterators) || array_contains_nulls(data))
		blf_fail(BLF_BAD_IMPORT, "An iterator or a chunk is NULL.");
	deconstruct_array(data, BYTEAOID, -1, false, TYPALIGN_INT, &elements, NULL, count);
	if (*count != ArrayGetNItems(ARR_NDIM(iterators), ARR_DIMS(iterators)))
		blf_fail(BLF_BAD_IMPORT, "The arrays of iterators and of chunks differ in length.");

	chunks = blf_alloc(blf_current_arena(), *count * sizeof(BlfChunk));
	for (int i = 0; i < *count; i++)
	{
		const bytea *chunk = DatumGetByteaPP(elements[i]);

		chunks[i] = (BlfChunk){((const int64 *) ARR_DATA_PTR(iterators))[i],
							   (const uint8 *) VARDATA_ANY(chunk), VARSIZE_ANY_EXHDR(chunk)};
	}
	return chunks;
}

BLF_FUNCTION(blf_loadchunks)
{
	BlfKeyEncoding encoding = blf_read_encoding(fcinfo->args[2]);
	BlfChunk *chunks;
	BlfFilter filter;
	int count;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	chunks = read_chunks(PG_GETARG_ARRAYTYPE_P(0), PG_GETARG_ARRAYTYPE_P(1), &count);
	blf_redisbloom_load(&filter, chunks, count, encoding, blf_current_arena());
	return blf_filter_into_datum(&filter);
}
