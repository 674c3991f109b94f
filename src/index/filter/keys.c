/*
 * keys.c
 *	  The key of an index entry: its one column, or a row of all its columns.
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "index/filter/am.h"

BlfFilterIndexKeys *
blf_filter_index_keys(Relation index)
{
	TupleDesc columns = RelationGetDescr(index);
	BlfFilterIndexKeys *keys = palloc(sizeof(BlfFilterIndexKeys));

	keys->ncolumns = columns->natts;
	for (int i = 0; i < keys->ncolumns; i++)
		blf_refuse_composite(TupleDescAttr(columns, i)->atttypid);
	if (keys->ncolumns == 1)
	{
		Oid type = getBaseType(TupleDescAttr(columns, 0)->atttypid);
		Oid collation = index->rd_indcollation[0];

		keys->key_type = (BlfKeyType){.family = blf_family_of(type, collation, BLF_PLACE_INDEX)};
		blf_key_reader_init(&keys->reader, type, collation);
	}
	else
		keys->key_type = blf_key_type_of_row(columns, &keys->row, BLF_PLACE_INDEX);
	keys->scratch = AllocSetContextCreate(CurrentMemoryContext, "bloomfilter index key",
										  ALLOCSET_DEFAULT_SIZES);
	return keys;
}

bool
blf_filter_index_hash(BlfFilterIndexKeys *keys, const Datum *values, const bool *isnull,
					  uint64 *hash)
{
	MemoryContext outer;

	if (keys->ncolumns == 1 && isnull[0])
		return false;
	outer = MemoryContextSwitchTo(keys->scratch);
	*hash = keys->ncolumns == 1 ? blf_hash_key(&keys->reader, values[0], &keys->key_type, 0)
								: blf_hash_fields(values, isnull, &keys->row, &keys->key_type, 0);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(keys->scratch);
	return true;
}
