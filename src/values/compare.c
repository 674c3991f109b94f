/*
 * compare.c
 *	  Comparison and hashing of filters, so that they can be grouped and sorted.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/algebra.h"
#include "datum/datum.h"

/* Hash tables and indexes call comparisons in contexts that they don't reset. */
static MemoryContext
enter_scratch_context(void)
{
	return MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter compare", ALLOCSET_DEFAULT_SIZES));
}

static void
leave_scratch_context(MemoryContext outer)
{
	MemoryContextDelete(MemoryContextSwitchTo(outer));
}

static int
compare_arguments(FunctionCallInfo fcinfo)
{
	MemoryContext outer = enter_scratch_context();
	int order = blf_compare(blf_datum_read(PG_GETARG_DATUM(0)), blf_datum_read(PG_GETARG_DATUM(1)),
							blf_current_arena());

	leave_scratch_context(outer);
	return order;
}

BLF_FUNCTION(blf_value_cmp)
{
	PG_RETURN_INT32(compare_arguments(fcinfo));
}

BLF_FUNCTION(blf_value_eq)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) == 0);
}

BLF_FUNCTION(blf_value_ne)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) != 0);
}

BLF_FUNCTION(blf_value_lt)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) < 0);
}

BLF_FUNCTION(blf_value_le)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) <= 0);
}

BLF_FUNCTION(blf_value_ge)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) >= 0);
}

BLF_FUNCTION(blf_value_gt)
{
	PG_RETURN_BOOL(compare_arguments(fcinfo) > 0);
}

BLF_FUNCTION(blf_value_hash)
{
	MemoryContext outer = enter_scratch_context();
	uint64 hash = blf_content_hash(blf_datum_read(PG_GETARG_DATUM(0)), blf_current_arena());

	leave_scratch_context(outer);
	PG_RETURN_UINT32((uint32) hash);
}
