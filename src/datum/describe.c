/*
 * describe.c
 *	  Shapes as messages name them.
 */
#include "postgres.h"

#include "common/shortest_dec.h"
#include "lib/stringinfo.h"

#include "core/algebra.h"
#include "core/formats/foreign.h"
#include "datum/datum.h"
#include "keys/encoding.h"
#include "keys/types.h"

const char *
blf_kind_name(BlfKind kind)
{
	switch (kind)
	{
		case BLF_COUNTING:
			return "cbf";
		case BLF_PLAIN:
			return "bf";
		case BLF_CUCKOO:
			return "cf";
	}
	pg_unreachable();
}

const char *
blf_format_name(BlfFormatId format)
{
	return format == BLF_FORMAT_NATIVE ? "native" : blf_format(format)->name;
}

static const char *
describe_shape(const BlfFilter *filter)
{
	const BlfShape *shape = &filter->shape;
	StringInfoData text;

	if (!blf_is_sized(filter))
		return psprintf("an unsized %s (seed 0)", blf_kind_name(shape->kind));
	if (blf_is_foreign(filter))
		return psprintf(
			"a bf (format %s, key_encoding %s, " UINT64_FORMAT " bits, %d hashes, expansion %u)",
			blf_format_name(shape->format), blf_encoding_name(shape->encoding),
			filter->layers->foreign.modulus, filter->layers->geometry.hashes, shape->expansion);

	initStringInfo(&text);
	appendStringInfo(&text, "a %s (capacity " UINT64_FORMAT ", error_rate %s, seed " INT64_FORMAT,
					 blf_kind_name(shape->kind), shape->capacity,
					 double_to_shortest_decimal(shape->error_rate), (int64) shape->seed);
	if (shape->kind == BLF_COUNTING)
		appendStringInfo(&text, ", counter_bits %d", shape->counter_bits);
	else if (shape->kind == BLF_PLAIN)
		appendStringInfo(&text, ", expansion %u", shape->expansion);
	appendStringInfoChar(&text, ')');
	return text.data;
}

static const char *
hint_for_values(const BlfFilter *a, const BlfFilter *b)
{
	const char *name = blf_kind_name(a->shape.kind);

	if (blf_is_foreign(a) || blf_is_foreign(b))
		return "Build one like the other, with bf_agg_like(key, bf_clear(other)).";
	return psprintf("Build both with one capacity and error rate, as in %s_agg(key, 1e6), "
					"or build one like the other with %s_agg_like(key, %s_clear(other)).",
					name, name, name);
}

void
blf_require_matching(const BlfFilter *a, const BlfFilter *b, const char *hint)
{
	BlfMismatch mismatch = blf_compare_shapes(a, b);

	if (mismatch == BLF_KEY_TYPES_DIFFER)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot combine a filter of %s keys with a filter of %s keys",
					   blf_key_type_name(&a->key_type), blf_key_type_name(&b->key_type)),
				errhint("Cast the keys to one type when building the filters."));
	if (mismatch == BLF_SHAPES_DIFFER && strcmp(describe_shape(a), describe_shape(b)) == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot combine filters of different shapes"),
				errdetail("Both are %s, but their layers differ in size.", describe_shape(a)),
				errhint("Add the keys of one to the other, or probe both."));
	if (mismatch == BLF_SHAPES_DIFFER)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot combine filters of different shapes"),
				errdetail("One is %s, and the other is %s.", describe_shape(a), describe_shape(b)),
				errhint("%s", hint ? hint : hint_for_values(a, b)));
}
