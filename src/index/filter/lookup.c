/*
 * lookup.c
 *	  Asking one table's filter index about the values that a query compares its columns with.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/relation.h"
#include "catalog/index.h"
#include "miscadmin.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "index/filter/am.h"
#include "index/filter/filter.h"
#include "keys/operators.h"
#include "keys/scalar.h"

/* Longer values are not looked for, so that no copy of a key can be too large to allocate. */
#define MAX_VALUE_BYTES ((size_t) 1024 * 1024)

bool
blf_is_filter_index(Relation index)
{
	return index->rd_indam->ambuild == blf_filter_index_build;
}

/* Other casts that keep the bits change the meaning: oid to integer, or varchar to char(n). */
static Oid
type_compared_as(Oid type)
{
	return type == VARCHAROID ? TEXTOID : type == CIDROID ? INETOID : type;
}

bool
blf_equality_fits_column(Relation index, int column, Oid opno, Oid collation)
{
	Oid stored = getBaseType(TupleDescAttr(RelationGetDescr(index), column)->atttypid);
	BlfOperator equality = blf_examine_operator(opno, collation);

	return equality.agrees_with_keys && equality.is_built_in &&
		   equality.left_type == type_compared_as(stored);
}

BlfLookup *
blf_begin_lookup(Oid oid, Snapshot snapshot)
{
	/* On a standby, the table's lock doesn't hold off DROP INDEX CONCURRENTLY. */
	Relation index = try_relation_open(oid, AccessShareLock);
	BlfLookup *lookup;

	if (!index)
		return NULL;
	lookup = palloc0(sizeof(BlfLookup));
	lookup->part.index = index;
	lookup->snapshot = snapshot;
	return lookup;
}

void
blf_end_lookup(BlfLookup *lookup)
{
	relation_close(lookup->part.index, NoLock);
}

static bool
start(BlfPart *part, Snapshot snapshot)
{
	Relation index = part->index;

	/* The index may have been retired between the check of a cached plan and its snapshot. */
	AcceptInvalidationMessages();
	if (!IsMVCCSnapshot(snapshot) || !index->rd_index->indisvalid ||
		ReindexIsProcessingIndex(RelationGetRelid(index)) || blf_index_is_too_new(index, snapshot))
		return false;

	if (IsolationIsSerializable())
		blf_part_lock_predicate(part, snapshot);
	blf_meta_read(index, &part->meta);
	return !blf_part_was_rebuilt_unsafely(part) && blf_part_is_complete(part, snapshot);
}

bool
blf_lookup_is_ready(BlfLookup *lookup)
{
	if (!lookup->has_started)
	{
		lookup->is_ready = start(&lookup->part, lookup->snapshot);
		lookup->has_started = true;
	}
	return lookup->is_ready;
}

static bool
can_be_hashed(Datum value, Oid type)
{
	bool is_text = type == TEXTOID || type == BPCHAROID;
	const char *string;

	if ((is_text || type == BYTEAOID || type == JSONBOID) &&
		toast_raw_datum_size(value) > MAX_VALUE_BYTES)
		return false;
	if (!blf_text_needs_converting())
		return true;
	if (type == JSONBOID)
		return blf_document_converts_to_utf8(DatumGetJsonbP(value));
	if (!is_text && type != NAMEOID)
		return true;
	string = blf_key_cstring(value, type);
	return blf_converts_to_utf8(string, strlen(string));
}

/* The keys are numbered through all combinations of the columns' values. */
static bool
hash_key(const BlfKeyType *key_type, const BlfSought *columns, int ncolumns, int number,
		 uint64 *hash)
{
	Datum values[BLF_MAX_KEY_FIELDS] = {0};
	bool isnull[BLF_MAX_KEY_FIELDS] = {0};
	BlfRowLayout layout;
	BlfKeyBytes bytes;

	for (int i = 0; i < ncolumns; i++)
	{
		layout.types[i] = columns[i].type;
		values[i] = columns[i].values[number % columns[i].count];
		number /= columns[i].count;
		if (!can_be_hashed(values[i], columns[i].type))
			return false;
	}
	if (ncolumns > 1)
		*hash = blf_hash_fields(values, isnull, &layout, key_type, 0);
	else
	{
		blf_scalar_bytes(values[0], columns->type, key_type->family, &bytes);
		*hash = blf_hash_bytes(bytes.data, bytes.length, 0);
	}
	return true;
}

static bool
may_find_key(BlfLookup *lookup, const BlfSought *columns, int ncolumns, int number)
{
	uint64 hash;

	CHECK_FOR_INTERRUPTS();
	return !hash_key(&lookup->part.meta.key_type, columns, ncolumns, number, &hash) ||
		   blf_part_probe(&lookup->part, lookup->snapshot, hash);
}

/* One large value may be copied into every key, so no key's memory outlasts its probe. */
static bool
may_find_any_key(BlfLookup *lookup, const BlfSought *columns, int ncolumns, int nkeys)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter lookup", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(scratch);
	bool found = false;

	for (int number = 0; number < nkeys && !found; number++)
	{
		found = may_find_key(lookup, columns, ncolumns, number);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(scratch);
	return found;
}

bool
blf_lookup_may_find(BlfLookup *lookup, const BlfSought *columns)
{
	int ncolumns = IndexRelationGetNumberOfKeyAttributes(lookup->part.index);
	int64 nkeys = 1;
	bool found;

	Assert(lookup->is_ready);
	for (int i = 0; i < ncolumns; i++)
	{
		nkeys *= columns[i].count;
		if (nkeys > BLF_MAX_SOUGHT_KEYS)
			return true;
	}
	found = nkeys == 1 ? may_find_key(lookup, columns, ncolumns, 0)
					   : may_find_any_key(lookup, columns, ncolumns, (int) nkeys);
	return found || blf_snapshot_is_too_old(lookup->snapshot);
}
