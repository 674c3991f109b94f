/*
 * datum.c
 *	  Filters as datums: flat, toasted or expanded.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/codec.h"
#include "values/datum.h"

void
blf_open_head(BlfFilter *filter, const void *stored, uint64 size, BlfArena *arena)
{
	const char *problem = blf_read_head(filter, stored, size, arena);

	if (problem)
		blf_fail(BLF_DAMAGED, "%s", problem);
}

void
blf_open_flat(BlfFilter *filter, const struct varlena *value, BlfArena *arena)
{
	blf_open_head(filter, VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value), arena);
	blf_attach(filter, (const uint8 *) VARDATA_ANY(value));
}

const BlfFilter *
blf_datum_read(Datum datum)
{
	BlfFilter *filter;

	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum)))
		return &blf_datum_get_expanded(datum)->filter;

	filter = palloc(sizeof(BlfFilter));
	blf_open_flat(filter, PG_DETOAST_DATUM_PACKED(datum), blf_current_arena());
	return filter;
}

static Size
flat_size(const BlfFilter *filter)
{
	uint64 size = blf_stored_size(filter);

	blf_check_size(size);
	return VARHDRSZ + size;
}

static struct varlena *
allocate_flat(const BlfFilter *filter)
{
	Size size = flat_size(filter);
	struct varlena *result = blf_alloc(blf_current_arena(), size);

	SET_VARSIZE(result, size);
	return result;
}

Datum
blf_filter_get_datum(const BlfFilter *filter)
{
	struct varlena *result = allocate_flat(filter);

	blf_write(filter, (uint8 *) VARDATA(result));
	return PointerGetDatum(result);
}

Datum
blf_filter_into_datum(BlfFilter *filter)
{
	struct varlena *result = allocate_flat(filter);

	blf_write_and_destroy(filter, (uint8 *) VARDATA(result));
	return PointerGetDatum(result);
}

Datum
blf_unsized_datum(BlfKind kind)
{
	BlfShape shape = blf_default_shape(kind);
	BlfFilter filter;

	blf_create(&filter, &shape, blf_current_arena());
	return blf_filter_get_datum(&filter);
}

static Size
expanded_flat_size(ExpandedObjectHeader *header)
{
	return flat_size(&((BlfExpanded *) header)->filter);
}

static void
expanded_flatten(ExpandedObjectHeader *header, void *result, Size size)
{
	SET_VARSIZE(result, size);
	blf_write(&((BlfExpanded *) header)->filter, (uint8 *) VARDATA(result));
}

static const ExpandedObjectMethods expanded_methods = {expanded_flat_size, expanded_flatten};

BlfExpanded *
blf_datum_modify(Datum datum, MemoryContext parent)
{
	MemoryContext context;
	BlfExpanded *expanded;

	if (VARATT_IS_EXTERNAL_EXPANDED_RW(DatumGetPointer(datum)))
		return blf_datum_get_expanded(datum);

	context = AllocSetContextCreate(parent, "bloomfilter value", ALLOCSET_START_SMALL_SIZES);
	expanded = MemoryContextAlloc(context, sizeof(BlfExpanded));
	EOH_init_header(&expanded->header, &expanded_methods, context);

	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum)))
		blf_copy(&expanded->filter, &blf_datum_get_expanded(datum)->filter, blf_arena(context));
	else
	{
		/* Detoasting has to make a copy anyway, so work in that. */
		MemoryContext outer = MemoryContextSwitchTo(context);

		blf_open_flat(&expanded->filter, PG_DETOAST_DATUM_COPY(datum), blf_arena(context));
		MemoryContextSwitchTo(outer);
	}
	return expanded;
}
