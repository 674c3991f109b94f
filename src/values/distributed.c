/*
 * distributed.c
 *	  X_agg_distributed, which Citus can split between its workers.
 *
 * Citus needs a state of a real type, which it moves as text, and it calls the
 * support functions with no fn_expr and no lasting fn_extra.  So the state,
 * bloom_agg_state, holds all that they need: the request, the family, and the
 * distinct hashes with their counts.  Only the final function makes a filter, since
 * a table from each shard would be as large as the table for all of them.
 *
 * An aggregate keeps the state expanded.  Its flat form is a head and then, for each
 * hash in ascending order, 8 bytes and a count in LEB128.  Its text is that in base64,
 * which makes 12 characters for a key of fewer than 128 rows.
 */
#include "postgres.h"

#include "common/base64.h"
#include "utils/memutils.h"

#include "base/function.h"
#include "core/builder.h"
#include "core/kinds.h"
#include "datum/datum.h"
#include "keys/types.h"
#include "values/aggregate.h"
#include "values/values.h"

#define FLAT_VERSION 1

/* Offsets within the flat form, whose numbers are little-endian. */
#define AT_VERSION 0
#define AT_FAMILY 1
#define AT_CAPACITY 2
#define AT_ERROR_RATE 10
#define AT_LENGTH 18
#define HEAD_BYTES 26

/* A byte of a count has seven of its bits, and a flag that says that more follow. */
#define COUNT_BITS 7
#define COUNT_CONTINUES (1 << COUNT_BITS)

typedef struct Request
{
	uint64 capacity; /* 0 to size the filter from the keys */
	double error_rate;
	BlfFamily family;
} Request;

typedef struct State
{
	ExpandedObjectHeader header; /* unused in a state that is only read */
	Request request;
	BlfTally hashes;
} State;

static Size
count_bytes(uint32 count)
{
	return (blf_bit_length(count) + COUNT_BITS - 1) / COUNT_BITS;
}

static Size
flat_size(ExpandedObjectHeader *header)
{
	BlfTally *hashes = &((State *) header)->hashes;
	uint64 size = HEAD_BYTES;

	blf_tally_settle(hashes);
	for (size_t i = 0; i < hashes->length; i++)
		size += sizeof(uint64) + count_bytes(blf_tally_count(hashes, i));
	if (size > BLF_MAX_VALUE_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("too many distinct keys to send from one shard"),
				errhint("Spread the table over more shards."));
	return VARHDRSZ + size;
}

static void
flatten(ExpandedObjectHeader *header, void *result, Size size)
{
	const State *state = (State *) header;
	uint8 *out = (uint8 *) VARDATA(result);

	Assert(blf_tally_is_settled(&state->hashes));
	SET_VARSIZE(result, size);
	out[AT_VERSION] = FLAT_VERSION;
	out[AT_FAMILY] = state->request.family;
	blf_store64(out + AT_CAPACITY, state->request.capacity);
	blf_store_double(out + AT_ERROR_RATE, state->request.error_rate);
	blf_store64(out + AT_LENGTH, state->hashes.length);
	out += HEAD_BYTES;

	for (size_t i = 0; i < state->hashes.length; i++)
	{
		uint32 count = blf_tally_count(&state->hashes, i);

		blf_store64(out, blf_tally_value(&state->hashes, i));
		out += sizeof(uint64);
		for (; count >= COUNT_CONTINUES; count >>= COUNT_BITS)
			*out++ = (uint8) (count | COUNT_CONTINUES);
		*out++ = (uint8) count;
	}
	Assert(out == (uint8 *) result + size);
}

static const ExpandedObjectMethods state_methods = {flat_size, flatten};

/* Returns 0, which is no valid count, if it is cut short or too large. */
static uint32
read_count(const uint8 **in, const uint8 *end)
{
	uint64 count = 0;

	for (int shift = 0; shift < 32 && *in < end; shift += COUNT_BITS)
	{
		uint8 byte = *(*in)++;

		count |= (uint64) (byte % COUNT_CONTINUES) << shift;
		if (byte < COUNT_CONTINUES)
			return count <= PG_UINT32_MAX ? (uint32) count : 0;
	}
	return 0;
}

/* Trusts nothing in the flat form.  Returns NULL, or a sentence that says what is wrong. */
static const char *
read_flat(State *state, const uint8 *in, size_t size)
{
	const uint8 *end = in + size;
	Request *request = &state->request;
	uint64 length;

	if (size < HEAD_BYTES)
		return "It is too short.";
	if (in[AT_VERSION] != FLAT_VERSION)
		return "Its version is unknown.";
	*request =
		(Request){blf_load64(in + AT_CAPACITY), blf_load_double(in + AT_ERROR_RATE), in[AT_FAMILY]};
	length = blf_load64(in + AT_LENGTH);
	if (request->capacity > BLF_MAX_CAPACITY || !blf_error_rate_is_valid(request->error_rate))
		return "Its capacity or error rate is out of range.";
	if (request->family == BLF_FAMILY_NONE ? length > 0 : !blf_is_scalar_family(request->family))
		return "Its key type is invalid.";

	state->hashes = blf_tally_empty(blf_current_arena(), PG_UINT32_MAX);
	in += HEAD_BYTES;
	while (state->hashes.length < length && (size_t) (end - in) > sizeof(uint64))
	{
		uint64 hash = blf_load64(in);

		in += sizeof(uint64);
		blf_tally_append(&state->hashes, hash, read_count(&in, end));
		blf_poll_sometimes(state->hashes.length);
	}
	if (state->hashes.length != length || in != end)
		return "Its length does not match its number of keys.";
	if (!blf_tally_is_valid(&state->hashes))
		return "Its hashes are out of order, or a count is out of range.";
	return NULL;
}

BLF_FUNCTION(blf_agg_state_in)
{
	const char *input = PG_GETARG_CSTRING(0);
	size_t length = strlen(input);
	const char *problem = "It is longer than any state.";

	if (length <= (size_t) pg_b64_enc_len(BLF_MAX_VALUE_BYTES))
	{
		int room = pg_b64_dec_len((int) length);
		struct varlena *result = palloc(VARHDRSZ + room);
		void *flat = VARDATA(result);
		int size = pg_b64_decode(input, (int) length, flat, room);
		State state;

		problem = size < 0 ? "It is not in base64." : read_flat(&state, flat, size);
		if (!problem)
		{
			blf_tally_free(&state.hashes);
			SET_VARSIZE(result, VARHDRSZ + size);
			PG_RETURN_POINTER(result);
		}
	}
	ereturn(fcinfo->context, (Datum) 0, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("invalid input for type bloom_agg_state"), errdetail("%s", problem),
			errhint("Install the same version of bloomfilter on all nodes."));
}

BLF_FUNCTION(blf_agg_state_out)
{
	struct varlena *value = PG_DETOAST_DATUM_PACKED(PG_GETARG_DATUM(0));
	const void *flat = VARDATA_ANY(value);
	int size = (int) VARSIZE_ANY_EXHDR(value);
	int room = pg_b64_enc_len(size);
	char *result = palloc(room + 1);
	int length = pg_b64_encode(flat, size, result, room);

	if (length < 0)
		elog(ERROR, "could not encode an aggregate's state");
	result[length] = '\0';
	PG_RETURN_CSTRING(result);
}

/* The result is settled, and is not to be changed. */
static const State *
read_state(Datum datum)
{
	struct varlena *value;
	const char *problem;
	State *state;

	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum)))
	{
		state = (State *) DatumGetEOHP(datum);
		blf_tally_settle(&state->hashes);
		return state;
	}
	value = PG_DETOAST_DATUM_PACKED(datum);
	state = palloc(sizeof(State));
	problem = read_flat(state, (const uint8 *) VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value));
	if (problem)
		blf_fail(BLF_DAMAGED, "%s", problem);
	return state;
}

/* All parts of a group must ask for the same filter. */
static void
merge_request(Request *into, const Request *from)
{
	if (into->capacity != from->capacity || into->error_rate != from->error_rate)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("capacity and error_rate must be the same for all rows of a group"),
				errhint("Pass a constant, a subquery, or a column of the GROUP BY clause."));

	if (into->family == BLF_FAMILY_NONE)
		into->family = from->family;
	else if (from->family != BLF_FAMILY_NONE && from->family != into->family)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot combine %s keys with %s keys",
					   blf_key_type_name(&(BlfKeyType){.family = into->family}),
					   blf_key_type_name(&(BlfKeyType){.family = from->family})),
				errhint("Cast the keys to one type."));
}

static void
merge_state(State *into, const State *from)
{
	merge_request(&into->request, &from->request);
	blf_tally_merge(&into->hashes, &from->hashes);
}

/* The first argument itself if it is a running aggregate's own state, and otherwise a copy. */
static State *
state_to_modify(FunctionCallInfo fcinfo, const Request *request)
{
	Datum datum = PG_GETARG_DATUM(0);
	MemoryContext context;
	State *state;

	if (!AggCheckCallContext(fcinfo, &context))
		context = CurrentMemoryContext;
	else if (!PG_ARGISNULL(0) && VARATT_IS_EXTERNAL_EXPANDED_RW(DatumGetPointer(datum)) &&
			 MemoryContextGetParent(DatumGetEOHP(datum)->eoh_context) == context)
		return (State *) DatumGetEOHP(datum);

	context = AllocSetContextCreate(context, "bloomfilter state", ALLOCSET_START_SMALL_SIZES);
	state = MemoryContextAlloc(context, sizeof(State));
	EOH_init_header(&state->header, &state_methods, context);
	state->request = *request;
	state->hashes = blf_tally_empty(blf_arena(context), PG_UINT32_MAX);
	if (!PG_ARGISNULL(0))
		merge_state(state, read_state(datum));
	return state;
}

/* Takes the state, a key, and perhaps a capacity and an error rate. */
BLF_FUNCTION(blf_agg_distributed_step)
{
	const BlfHashedKey *key = PG_ARGISNULL(1) ? NULL : (BlfHashedKey *) PG_GETARG_POINTER(1);

	/* The limits are the same for every kind. */
	BlfShape size = blf_requested_size(BLF_PLAIN, PG_NARGS() - 2, fcinfo->args + 2);
	Request request = {size.capacity, size.error_rate, key ? key->family : BLF_FAMILY_NONE};
	State *state = state_to_modify(fcinfo, &request);

	merge_request(&state->request, &request);
	if (key && !key->is_null)
		blf_tally_add(&state->hashes, key->hash);
	return EOHPGetRWDatum(&state->header);
}

/* It is not strict, so that the first part is expanded like the rest. */
BLF_FUNCTION(blf_agg_distributed_combine)
{
	const State *from;
	State *into;

	if (PG_ARGISNULL(1))
	{
		fcinfo->isnull = PG_ARGISNULL(0);
		return PG_GETARG_DATUM(0);
	}
	from = read_state(PG_GETARG_DATUM(1));
	into = state_to_modify(fcinfo, &from->request);
	merge_state(into, from);
	return EOHPGetRWDatum(&into->header);
}

static Datum
finish(FunctionCallInfo fcinfo, BlfKind kind)
{
	BlfShape shape = blf_default_shape(kind);
	const State *state;
	BlfFilter pattern;
	BlfBuilder builder;
	BlfFilter *filter;

	/* Citus leaves the arguments out of the coordinator's call, so nothing tells the request. */
	if (PG_ARGISNULL(0))
		return blf_unsized_datum(kind);

	state = read_state(PG_GETARG_DATUM(0));
	shape.capacity = state->request.capacity;
	if (shape.capacity > 0)
		shape.error_rate = state->request.error_rate;
	blf_create(&pattern, &shape, blf_current_arena());
	pattern.key_type.family = state->request.family;

	blf_builder_init(&builder, &pattern,
					 shape.capacity > 0 ? BLF_BUILD_GATHERED : BLF_BUILD_SELF_SIZED,
					 state->request.error_rate, blf_current_arena());
	blf_tally_merge(&builder.gathered->tally, &state->hashes);
	filter = blf_builder_result(&builder, true, blf_current_arena());
	blf_warn_once_of_result(fcinfo, filter);
	return blf_filter_into_datum(filter);
}

BLF_FUNCTION_FOR_EACH_KIND(agg_distributed_final, finish);
