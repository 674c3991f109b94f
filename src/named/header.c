/*
 * header.c
 *	  The row that says what a named filter's other rows were written for.
 *
 * Rows are replicated and definitions are not, so the two are compared in every
 * call.  The header is an empty filter value, the "model".  Before it goes what a
 * value can't say, and after it the side layers.  docs/format.md gives the bytes.
 */
#include "postgres.h"

#include "core/codec.h"
#include "core/expiry.h"
#include "core/kinds.h"
#include "keys/types.h"
#include "named/named.h"

/* A value starts with another byte. */
#define PREFIX_MARK 0xBE

enum
{
	AT_MARK = 0,
	AT_LAYOUT = 1, /* in three bytes */
	AT_EXPANSION = 4,
	AT_TTL = 8,
	PREFIX_BYTES = 16
};

#define SIDE_ENTRY_BYTES 2

static bool
has_prefix(const BlfNamed *named)
{
	return named->is_packed || blf_named_expires(named);
}

BlfLayout
blf_layout_for(const BlfShape *shape, double ttl)
{
	if (shape->kind == BLF_COUNTING)
		return shape->expansion > 0 ? BLF_HASH_LIST : BLF_CELLS;
	return ttl > 0 ? BLF_NARROW_CELLS : BLF_CELLS;
}

static const char *
read_prefix(BlfNamed *named)
{
	const uint8 *prefix = named->header.data;
	BlfShape *shape = &named->shared.model.shape;
	uint32 layout = blf_load32(prefix) >> 8 * AT_LAYOUT;

	shape->expansion = blf_load32(prefix + AT_EXPANSION);
	named->shared.ttl = blf_load_double(prefix + AT_TTL);
	named->is_packed = shape->kind == BLF_COUNTING;
	if (shape->expansion > BLF_MAX_EXPANSION ||
		(named->shared.ttl != 0 && !blf_ttl_is_valid(named->shared.ttl)) || !has_prefix(named))
		return "Its expansion or time to live is impossible.";
	if (layout != BLF_CELLS && layout != blf_layout_for(shape, named->shared.ttl))
		return "Its layout is unknown, or is not one for its shape.";
	named->layout = (BlfLayout) layout;
	return NULL;
}

static const char *
parse_header(BlfNamed *named)
{
	const BlfRow *header = &named->header;
	bool is_prefixed = header->size >= PREFIX_BYTES && header->data[AT_MARK] == PREFIX_MARK;
	const uint8 *model = header->data + (is_prefixed ? PREFIX_BYTES : 0);
	size_t bytes = header->data + header->size - model;
	size_t model_bytes = bytes < BLF_FIXED_HEAD_BYTES
							 ? bytes
							 : Min(bytes, blf_head_size(model) + BLF_CHECKSUM_BYTES);
	const char *problem =
		blf_validate_model(&named->shared.model, model, model_bytes, blf_current_arena());

	named->shared.ttl = 0;
	named->is_packed = false;
	named->layout = BLF_CELLS;
	if (problem || (is_prefixed && (problem = read_prefix(named))))
		return problem;

	named->nsides = (bytes - model_bytes) / SIDE_ENTRY_BYTES;
	if ((bytes - model_bytes) % SIDE_ENTRY_BYTES != 0 ||
		named->nsides > (blf_named_grows(named) && !is_prefixed ? BLF_MAX_SIDE_LAYERS : 0))
		return "Its list of side layers is impossible.";
	return NULL;
}

static void
require_defined_shape(const BlfNamed *named, const BlfDefinition *defined)
{
	BlfDefinition written = blf_named_definition(named);

	written.shape.seed = 0;
	written.is_unlogged = defined->is_unlogged;
	if (!blf_shapes_equal(&written.shape, &defined->shape) || written.ttl != defined->ttl ||
		written.is_seeded != defined->is_seeded ||
		!blf_key_types_agree(&written.key_type, &defined->key_type))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the rows of filter \"%s\" were written for another shape", named->shared.name),
			errdetail("The table is defined with %s, and its rows have %s.",
					  blf_definition_text(defined), blf_definition_text(&written)),
			errhint("Give the table the shape of the one that its rows came from. After "
					"bloom_reset on a publisher, make the same call on the subscriber."));
}

static bool
has_runs(BlfNamed *named)
{
	blf_rows_start_scan(&named->store, BLF_HEADER_ROW + 1, PG_INT64_MAX);
	return blf_rows_next(&named->store, &named->row);
}

/* Two transactions can each bring a filter's first keys.  The first to commit decides their type.
 */
static void
learn_pending_key_type(BlfNamed *named)
{
	BlfKeyType *key_type = &named->shared.model.key_type;
	const BlfKeyType *pending = blf_pending_key_type(named->pending, named->command);

	if (!pending)
		return;
	if (!blf_key_types_agree(key_type, pending))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("another transaction has given filter \"%s\" keys of another type",
					   named->shared.name),
				errdetail("Its keys are %s, and those of this transaction are %s.",
						  blf_key_type_name(key_type), blf_key_type_name(pending)),
				errhint("Give key_type when you reserve a filter."));
	blf_key_type_learn(key_type, pending);
}

void
blf_named_read_header(BlfNamed *named)
{
	BlfDefinition definition;
	bool is_defined = blf_read_definition(named->store.table, &definition);

	if (blf_fetch_by_address(&named->store, BLF_HEADER_ROW, false, &named->header))
	{
		const char *problem = parse_header(named);

		if (problem)
			blf_rows_report_damage(&named->store, BLF_HEADER_ROW, problem);
		if (is_defined)
			require_defined_shape(named, &definition);
		named->is_blank = !blf_key_type_is_known(&named->shared.model.key_type);
	}
	else if (is_defined && !definition.is_seeded && !has_runs(named))
		blf_named_assume(named, &definition);
	else
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("filter \"%s\" has lost its header row", named->shared.name),
				errdetail("Its table was truncated or edited, or is unlogged and was emptied by a "
						  "crash."),
				errhint("Drop the table, reserve the filter again, and reload its keys."));

	if (named->pending)
		learn_pending_key_type(named);
}

/* No value both counts and grows, so the prefix carries the expansion of one that does. */
static BlfShape
shape_of_value(BlfShape shape)
{
	if (shape.kind == BLF_COUNTING)
		shape.expansion = 0;
	return shape;
}

void
blf_named_assume(BlfNamed *named, const BlfDefinition *definition)
{
	BlfFilter *model = &named->shared.model;

	blf_create_model(model, &definition->shape, blf_current_arena());
	model->key_type = definition->key_type;
	named->shared.ttl = definition->ttl;
	named->is_packed = definition->shape.kind == BLF_COUNTING;
	named->layout = blf_layout_for(&definition->shape, definition->ttl);
	named->is_blank = true;
	named->nsides = 0;
	ItemPointerSetInvalid(&named->header.version);
}

BlfDefinition
blf_named_definition(const BlfNamed *named)
{
	const BlfFilter *model = &named->shared.model;

	return (BlfDefinition){.shape = model->shape,
						   .ttl = named->shared.ttl,
						   .key_type = model->key_type,
						   .is_seeded = model->shape.seed != 0,
						   .is_unlogged = blf_rows_are_unlogged(&named->store)};
}

/* A list gets its first part along with the header, so that it is never without one. */
static bool
write_header(BlfNamed *named, bool is_only_row)
{
	BlfRow *header = &named->header;
	BlfFilter model = named->shared.model;
	size_t at = has_prefix(named) ? PREFIX_BYTES : 0;

	if (has_prefix(named))
	{
		blf_store32(header->data, PREFIX_MARK | (uint32) named->layout << 8 * AT_LAYOUT);
		blf_store32(header->data + AT_EXPANSION, model.shape.expansion);
		blf_store_double(header->data + AT_TTL, named->shared.ttl);
	}
	model.shape = shape_of_value(model.shape);
	blf_write(&model, header->data + at);
	blf_append_checksum(header->data + at, blf_stored_size(&model));

	header->id = BLF_HEADER_ROW;
	header->closed = false;
	header->size = at + blf_stored_size(&model) + BLF_CHECKSUM_BYTES;
	if (!blf_rows_write(&named->store, header))
		return false;
	if (is_only_row && named->layout == BLF_HASH_LIST)
		blf_start_list(named);
	return true;
}

void
blf_named_reset_header(BlfNamed *named)
{
	named->layout = blf_layout_for(&named->shared.model.shape, named->shared.ttl);
	if (!write_header(named, true))
		blf_rows_report_conflict(&named->store);
}

bool
blf_named_record_key_type(BlfNamed *named, const BlfKeyType *key_type)
{
	bool is_written;

	if (!blf_key_type_is_known(key_type) || !named->is_blank)
		return true;
	blf_key_type_learn(&named->shared.model.key_type, key_type);
	is_written = write_header(named, !ItemPointerIsValid(&named->header.version));
	if (is_written)
		blf_rows_see_own_writes(&named->store);
	blf_named_read_header(named);
	return is_written;
}

void
blf_named_lock_header(BlfNamed *named)
{
	do
	{
		blf_rows_see_own_writes(&named->store);
		blf_named_read_header(named);
		Assert(ItemPointerIsValid(&named->header.version));
	} while (!blf_rows_write(&named->store, &named->header));
	blf_rows_see_own_writes(&named->store);
}

uint32
blf_named_side_number(const BlfNamed *named, uint32 side)
{
	uint32 number;

	Assert(side < named->nsides);
	number = blf_load16(named->header.data + named->header.size -
						(size_t) (named->nsides - side) * SIDE_ENTRY_BYTES);
	if (number >= BLF_MAX_LAYERS)
		blf_rows_report_damage(&named->store, BLF_HEADER_ROW, "It lists an impossible layer.");
	return number;
}

void
blf_named_list_side(BlfNamed *named, uint32 number)
{
	BlfRow *header = &named->header;

	blf_named_read_header(named);
	Assert(named->nsides < BLF_MAX_SIDE_LAYERS);
	blf_store16(header->data + header->size, number);
	header->size += SIDE_ENTRY_BYTES;
	if (!blf_rows_write(&named->store, header))
		blf_rows_report_conflict(&named->store);
	named->nsides++;
}
