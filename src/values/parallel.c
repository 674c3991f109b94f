/*
 * parallel.c
 *	  X_agg and X_agg_like, when the plan splits them into partial aggregates.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/codec.h"
#include "core/formats/foreign.h"
#include "datum/datum.h"
#include "values/aggregate.h"

/* The builder's digests and filters follow this.  The result never leaves this server. */
typedef struct SerialHead
{
	BlfPartialKind kind;
	BlfBuildMode mode;
	double error_rate;
	double noted_capacity;
	uint64 digest_bytes;
	uint64 filter_size;
	uint64 gathered_size;
} SerialHead;

typedef struct PartialBuilder
{
	BlfPartialKind kind;
	BlfBuilder builder;
} PartialBuilder;

BLF_FUNCTION(blf_agg_serialize)
{
	BlfBuilder *builder = (BlfBuilder *) PG_GETARG_POINTER(0);
	SerialHead head;
	uint64 size;
	bytea *result;
	uint8 *out;

	blf_aggregate_context(fcinfo);
	blf_builder_settle(builder);
	memset(&head, 0, sizeof(head));
	head.kind = BLF_PARTIAL_BUILDER;
	head.mode = builder->mode;
	head.error_rate = builder->error_rate;
	head.noted_capacity = blf_noted_capacity();
	head.digest_bytes = builder->digests
							? offsetof(BlfDigestList, pairs) +
								  builder->digests->length * sizeof(*builder->digests->pairs)
							: 0;
	head.filter_size = blf_stored_size(&builder->filter);
	head.gathered_size = builder->gathered ? blf_stored_size(builder->gathered) : 0;

	size = VARHDRSZ + sizeof(head) + head.digest_bytes + head.filter_size + head.gathered_size;
	if (!AllocSizeIsValid(size))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("too many distinct keys to gather in a parallel worker"),
				errhint("Give the aggregate a fixed capacity, or set "
						"max_parallel_workers_per_gather to 0."));

	result = blf_alloc(blf_current_arena(), size);
	SET_VARSIZE(result, size);
	out = (uint8 *) VARDATA(result);
	memcpy(out, &head, sizeof(head));
	out += sizeof(head);
	if (builder->digests)
		memcpy(out, builder->digests, head.digest_bytes);
	out += head.digest_bytes;
	blf_write(&builder->filter, out);
	if (builder->gathered)
		blf_write(builder->gathered, out + head.filter_size);
	PG_RETURN_BYTEA_P(result);
}

static const uint8 *
open_part(BlfFilter *filter, const uint8 *stored, uint64 size)
{
	blf_open_head(filter, stored, size, blf_current_arena());
	blf_attach(filter, stored);
	return stored + size;
}

/* The result borrows from the bytes, which outlast the combine function's call. */
static PartialBuilder *
read_builder(const uint8 *in)
{
	PartialBuilder *partial = palloc(sizeof(PartialBuilder));
	BlfBuilder *builder = &partial->builder;
	SerialHead head;

	partial->kind = BLF_PARTIAL_BUILDER;
	memcpy(&head, in, sizeof(head));
	*builder = (BlfBuilder){.mode = head.mode, .error_rate = head.error_rate};
	blf_note_capacity(head.noted_capacity);

	in += sizeof(head);

	/* The argument need not be aligned. */
	if (head.digest_bytes > 0)
		builder->digests = memcpy(palloc(head.digest_bytes), in, head.digest_bytes);

	in = open_part(&builder->filter, in + head.digest_bytes, head.filter_size);
	if (head.gathered_size > 0)
	{
		builder->gathered = palloc(sizeof(BlfFilter));
		open_part(builder->gathered, in, head.gathered_size);
	}
	return partial;
}

BLF_FUNCTION(blf_agg_deserialize)
{
	bytea *state;
	BlfPartialKind kind;

	blf_aggregate_context(fcinfo);
	state = PG_GETARG_BYTEA_PP(0);
	memcpy(&kind, VARDATA_ANY(state), sizeof(kind));
	if (kind == BLF_PARTIAL_BUILDER)
		PG_RETURN_POINTER(read_builder((const uint8 *) VARDATA_ANY(state)));

	/* Copying aligns the hashes. */
	PG_RETURN_POINTER(
		memcpy(palloc(VARSIZE_ANY_EXHDR(state)), VARDATA_ANY(state), VARSIZE_ANY_EXHDR(state)));
}

static BlfBuilder *
merge_builder(BlfBuilder *into, const BlfBuilder *from, MemoryContext context)
{
	if (!into)
	{
		into = MemoryContextAlloc(context, sizeof(BlfBuilder));
		blf_builder_init(into, &from->filter, from->mode, from->error_rate, blf_arena(context));
	}
	blf_require_same_request(into, &from->filter.shape, from->error_rate);
	blf_require_matching(&into->filter, &from->filter, NULL);
	if (into->gathered && from->gathered)
		blf_require_matching(into->gathered, from->gathered, NULL);
	blf_builder_merge(into, from);
	return into;
}

static BlfBuilder *
add_batch(BlfBuilder *into, const BlfHashBatch *batch, MemoryContext context)
{
	if (!into)
	{
		blf_note_capacity(batch->noted_capacity);
		into = blf_builder_for_size(&batch->shape, context);
		into->filter.key_type = batch->key_type;
	}
	Assert(blf_key_types_equal(&into->filter.key_type, &batch->key_type));
	blf_require_same_request(into, &batch->shape, batch->shape.error_rate);
	blf_builder_add_many(into, batch->hashes, batch->count);
	return into;
}

BLF_FUNCTION(blf_agg_combine)
{
	MemoryContext context = blf_aggregate_context(fcinfo);
	BlfBuilder *into = PG_ARGISNULL(0) ? NULL : (BlfBuilder *) PG_GETARG_POINTER(0);
	const BlfPartialKind *from = PG_ARGISNULL(1) ? NULL : (BlfPartialKind *) PG_GETARG_POINTER(1);

	if (from && *from == BLF_PARTIAL_BATCH)
		into = add_batch(into, (const BlfHashBatch *) from, context);
	else if (from)
		into = merge_builder(into, &((const PartialBuilder *) from)->builder, context);
	fcinfo->isnull = into == NULL;
	PG_RETURN_POINTER(into);
}
