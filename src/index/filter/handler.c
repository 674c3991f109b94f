/*
 * handler.c
 *	  The bloomfilter index access method.
 *
 * A trigger can miss rows, but an index is told of them all.  This one holds no
 * row pointers and can't be scanned.  It answers through bloom_contains(), and through
 * the guards that the planner puts before scans of its table.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "access/reloptions.h"
#include "optimizer/cost.h"
#include "storage/predicate.h"

#include "base/base.h"
#include "base/function.h"
#include "index/filter/am.h"
#include "index/filter/filter.h"
#include "relation/relation.h"

static relopt_kind options_kind;

/* Only builds and VACUUM read them, so a change needs no strong lock. */
void
blf_register_index_options(void)
{
	options_kind = add_reloption_kind();
	add_real_reloption(options_kind, "error_rate", "Share of absent keys that may test true", NAN,
					   -DBL_MAX, DBL_MAX, ShareUpdateExclusiveLock);
	add_real_reloption(options_kind, "capacity", "Distinct keys to make room for at least", 1, 1,
					   BLF_MAX_CAPACITY, ShareUpdateExclusiveLock);
	add_int_reloption(options_kind, "recent_keys", "Latest rows to remember for bloom_sync", 0, 0,
					  BLF_MAX_RECENT_KEYS, ShareUpdateExclusiveLock);
	add_real_reloption(options_kind, "max_stale", BLF_MAX_STALE_DESCRIPTION, BLF_DEFAULT_MAX_STALE,
					   0, 1, ShareUpdateExclusiveLock);
}

static bytea *
parse_options(Datum options, bool validate)
{
	static const relopt_parse_elt fields[] = {
		{"error_rate", RELOPT_TYPE_REAL, offsetof(BlfFilterIndexOptions, error_rate)},
		{"capacity", RELOPT_TYPE_REAL, offsetof(BlfFilterIndexOptions, capacity)},
		{"recent_keys", RELOPT_TYPE_INT, offsetof(BlfFilterIndexOptions, recent_keys)},
		{"max_stale", RELOPT_TYPE_REAL, offsetof(BlfFilterIndexOptions, vacuum.max_stale)},
	};
	BlfFilterIndexOptions *parsed = build_reloptions(
		options, validate, options_kind, sizeof(BlfFilterIndexOptions), fields, lengthof(fields));

	if (validate && parsed)
	{
		double rate = isnan(parsed->error_rate) ? BLF_DEFAULT_ERROR_RATE : parsed->error_rate;

		/* The server's own check would print the lowest rate as 0.000000. */
		(void) blf_check_error_rate(rate, 0);
		blf_check_index_capacity((uint64) ceil(parsed->capacity), rate);
	}
	return (bytea *) parsed;
}

static bool
insert(Relation index, Datum *values, bool *isnull, ItemPointer row, Relation table,
	   IndexUniqueCheck unique_check, bool key_unchanged, IndexInfo *info)
{
	BlfFilterIndexKeys *keys = info->ii_AmCache;
	BlfMeta meta;
	uint32 next;
	uint64 hash;

	if (blf_row_is_built(index, info, row))
		return false;
	blf_announce_insert(RelationGetRelid(index));
	if (!keys)
	{
		MemoryContext outer = MemoryContextSwitchTo(info->ii_Context);

		info->ii_AmCache = keys = blf_filter_index_keys(index);
		MemoryContextSwitchTo(outer);
	}

	/* The row is in the heap by now, so a rebuild that we don't see here will find it. */
	blf_meta_read(index, &meta);
	next = meta.next.id;
	keys->key_type = meta.key_type;

	if (blf_filter_index_hash(keys, values, isnull, &hash))
	{
		blf_insert_hash(index, &meta, meta.live.id, hash);
		if (next != 0)
			blf_insert_hash(index, &meta, next, hash);
		if (meta.ring_pages > 0)
			blf_ring_append(index, hash);
	}

	/* A serializable probe may have come between the table's own check and our bits. */
	CheckForSerializableConflictIn(table, NULL, InvalidBlockNumber);
	return false;
}

/* The one operator class has no members to check. */
static bool
validate(Oid opclass)
{
	return true;
}

/* Never called, for want of an operator, but the planner insists that there is one. */
static void
estimate_cost(PlannerInfo *root, IndexPath *path, double loops, Cost *startup, Cost *total,
			  Selectivity *selectivity, double *correlation, double *pages)
{
	*startup = *total = disable_cost;
	*selectivity = 1;
	*correlation = *pages = 0;
}

BLF_FUNCTION(blf_index_handler)
{
	IndexAmRoutine *routine = blf_make_index_routine();

	routine->amstorage = true;
	routine->ambuild = blf_filter_index_build;
	routine->ambuildempty = blf_filter_index_build_empty;
	routine->aminsert = insert;
	routine->ambulkdelete = blf_filter_index_bulk_delete;
	routine->amvacuumcleanup = blf_filter_index_vacuum_cleanup;
	routine->amcostestimate = estimate_cost;
	routine->amoptions = parse_options;
	routine->amvalidate = validate;
	PG_RETURN_POINTER(routine);
}
