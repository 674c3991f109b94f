/*
 * keys.c
 *	  From the values in a skip index, and those that a query looks for, to keys.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "base/base.h"
#include "core/hash.h"
#include "index/index.h"
#include "index/skip/keys.h"
#include "keys/operators.h"

/*
 * The same for all values that the operator calls equal.  The exceptions go by type,
 * since a later server may give a type another function with the same results.
 */
static int64
reduce(BlfSkipHasher *hasher, Datum value)
{
	switch (hasher->type)
	{
		/* hashint8() XORs a value's halves, so ids that pack two numbers would collide. */
		case INT2OID:
			return DatumGetInt16(value);
		case INT4OID:
			return DatumGetInt32(value);
		case INT8OID:
			return DatumGetInt64(value);

		/* hashname() ignores the collation, which its operator follows. */
		case NAMEOID:
			return DatumGetUInt32(DirectFunctionCall1Coll(hashtext, hasher->collation,
														  DirectFunctionCall1(name_text, value)));
		default:
			return DatumGetUInt32(FunctionCall1Coll(&hasher->function, hasher->collation, value));
	}
}

static void
extract_whole(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	take(blf_make_key(hasher, blf_hash_integer(reduce(hasher, value), hasher->column)), state);
}

static void
extract_from_each(BlfSkipHasher *hasher, Datum value, BlfExtractKeys extract, BlfTakeKey take,
				  void *state)
{
	ArrayType *array = DatumGetArrayTypeP(value);
	ArrayMetaState layout = {.element_type = ARR_ELEMTYPE(array),
							 .typlen = hasher->element_length,
							 .typbyval = hasher->element_by_value,
							 .typalign = hasher->element_alignment};
	ArrayIterator elements = array_create_iterator(array, 0, &layout);
	bool isnull;

	while (array_iterate(elements, &value, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (!isnull)
			extract(hasher, value, take, state);
	}
	array_free_iterator(elements);
}

static void
extract_elements(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	extract_from_each(hasher, value, extract_whole, take, state);
}

static void
extract_names(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	extract_from_each(hasher, value, blf_extract_name, take, state);
}

/* The key of the whole serves =, which its parts would serve poorly if each is common. */
static void
extract_whole_and_parts(BlfSkipHasher *hasher, Datum value, BlfTakeKey take, void *state)
{
	value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
	extract_whole(hasher, value, take, state);
	if (hasher->is_text)
		blf_extract_grams(hasher, value, take, state);
	else
		blf_extract_paths(hasher, value, take, state);
}

/* An operator that looks within a value, by the function that implements it. */
typedef struct PartSearch
{
	Oid function;
	Oid column_type;
	BlfExtractKeys extract; /* from its right side */
	BlfSkipMatch match;
} PartSearch;

static const PartSearch part_searches[] = {
	{F_ARRAY_EQ, ANYARRAYOID, extract_elements, BLF_MATCH_ALL},
	{F_ARRAYCONTAINS, ANYARRAYOID, extract_elements, BLF_MATCH_ALL},
	{F_ARRAYOVERLAP, ANYARRAYOID, extract_elements, BLF_MATCH_ANY},
	{F_TEXTLIKE, TEXTOID, blf_extract_like, BLF_MATCH_ALL},
	{F_TEXTICLIKE, TEXTOID, blf_extract_ilike, BLF_MATCH_ALL},
	{F_JSONB_CONTAINS, JSONBOID, blf_extract_paths, BLF_MATCH_ALL},
	{F_JSONB_EXISTS, JSONBOID, blf_extract_name, BLF_MATCH_ALL},
	{F_JSONB_EXISTS_ANY, JSONBOID, extract_names, BLF_MATCH_ANY},
	{F_JSONB_EXISTS_ALL, JSONBOID, extract_names, BLF_MATCH_ALL},
};

/* Asking for the operator too makes the cache leave out a function that disagrees with it. */
static Oid
function_of_type(Oid type)
{
	return lookup_type_cache(type, TYPECACHE_EQ_OPR | TYPECACHE_HASH_PROC)->hash_proc;
}

/*
 * Arrays and ranges are hashed by the default functions of what they hold.  Does each
 * of those agree with how the whole is compared?  A composite at any depth is an error.
 */
static bool
parts_are_hashable(Oid type)
{
	Oid base = getBaseType(type);
	Oid part = blf_contained_type(base);

	check_stack_depth();
	blf_refuse_composite(base);
	if (!OidIsValid(part))
		return !type_is_range(base);

	/* reduce() can't make up for hashname() inside another function. */
	return parts_are_hashable(part) && OidIsValid(function_of_type(part)) &&
		   getBaseType(part) != NAMEOID;
}

static Oid
operator_of(Relation index, AttrNumber column, Oid argument, StrategyNumber strategy)
{
	return get_opfamily_member(index->rd_opfamily[column - 1], index->rd_opcintype[column - 1],
							   argument, (int16) strategy);
}

static bool
has_operator(Relation index, AttrNumber column, Oid type, StrategyNumber strategy)
{
	return index->rd_opcintype[column - 1] == type &&
		   OidIsValid(operator_of(index, column, type, strategy));
}

BlfSplitColumns
blf_columns_to_split(Relation index)
{
	AttrNumber count = Min(IndexRelationGetNumberOfKeyAttributes(index), BLF_MAX_SPLIT_COLUMNS);
	BlfSplitColumns columns = 0;

	for (AttrNumber column = 1; column <= count; column++)
	{
		Oid collation = index->rd_indcollation[column - 1];

		/* Under a nondeterministic collation, a pattern can match a text that lacks its grams. */
		if (has_operator(index, column, JSONBOID, BLF_SKIP_CONTAINS) ||
			(has_operator(index, column, TEXTOID, BLF_SKIP_LIKE) &&
			 get_collation_isdeterministic(collation)))
			columns |= (BlfSplitColumns) 1 << (column - 1);
	}
	return columns;
}

static void
init_column_hasher(BlfSkipHasher *hasher, Relation index, BlfSplitColumns split_columns,
				   AttrNumber column)
{
	Oid type = TupleDescAttr(RelationGetDescr(index), column - 1)->atttypid;
	Oid own = index->rd_opcintype[column - 1];
	Oid equals = operator_of(index, column, own, BLF_SKIP_EQUALS);
	Oid function = InvalidOid;

	*hasher = (BlfSkipHasher){.extract = extract_whole,
							  .split_columns = split_columns,
							  .column = column,
							  .collation = index->rd_indcollation[column - 1],
							  .is_text = own == TEXTOID,
							  .is_array = equals == ARRAY_EQ_OP && own == ANYARRAYOID};
	if (hasher->is_array)
	{
		hasher->extract = extract_elements;
		type = get_base_element_type(type);
		get_typlenbyvalalign(type, &hasher->element_length, &hasher->element_by_value,
							 &hasher->element_alignment);
		hasher->type = getBaseType(type);
		function = function_of_type(type);
	}
	else if (OidIsValid(equals))
	{
		BlfOperator equality = blf_examine_operator(equals, InvalidOid);

		hasher->type = equality.is_built_in ? own : InvalidOid;
		function = equality.right_hash;
	}

	if (!parts_are_hashable(type) || !OidIsValid(function))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
			errmsg("could not identify a hash function for type %s", format_type_be(type)),
			errhint("A skip index needs an equality operator that is in a hash operator class."));
	fmgr_info(function, &hasher->function);
}

/* A superuser can put any operator in a family, so its strategy number proves nothing. */
BlfSkipMatch
blf_skip_argument_hasher(BlfSkipHasher *hasher, Relation index, BlfSplitColumns split_columns,
						 const ScanKeyData *key)
{
	Oid type =
		OidIsValid(key->sk_subtype) ? key->sk_subtype : index->rd_opcintype[key->sk_attno - 1];
	Oid opno = operator_of(index, key->sk_attno, type, key->sk_strategy);
	Oid test = key->sk_func.fn_oid;
	BlfOperator equality;

	init_column_hasher(hasher, index, split_columns, key->sk_attno);
	for (size_t i = 0; i < lengthof(part_searches); i++)
	{
		const PartSearch *search = &part_searches[i];

		if (search->function != test ||
			search->column_type != index->rd_opcintype[key->sk_attno - 1] ||
			!(hasher->is_array || blf_is_split(split_columns, key->sk_attno)))
			continue;
		hasher->extract = search->extract;
		if (search->extract == extract_names)
			get_typlenbyvalalign(TEXTOID, &hasher->element_length, &hasher->element_by_value,
								 &hasher->element_alignment);
		return search->match;
	}
	if (hasher->is_array || get_opcode(opno) != test)
		return BLF_MATCH_UNKNOWN;

	/* The operator must hash its left side just as the column's values were hashed. */
	equality = blf_examine_operator(opno, InvalidOid);
	if (equality.left_hash != hasher->function.fn_oid ||
		equality.is_built_in != OidIsValid(hasher->type))
		return BLF_MATCH_UNKNOWN;

	if (equality.is_built_in)
		hasher->type = type;
	fmgr_info(equality.right_hash, &hasher->function);
	return BLF_MATCH_ALL;
}

BlfSkipKeys *
blf_skip_keys(Relation index, BlfSplitColumns split_columns)
{
	AttrNumber count = IndexRelationGetNumberOfKeyAttributes(index);
	BlfSkipKeys *keys = palloc(offsetof(BlfSkipKeys, hashers) + count * sizeof(BlfSkipHasher));

	keys->ncolumns = count;
	keys->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bloomskip keys", ALLOCSET_DEFAULT_SIZES);
	for (AttrNumber column = 1; column <= count; column++)
	{
		init_column_hasher(&keys->hashers[column - 1], index, split_columns, column);
		if (blf_is_split(split_columns, column))
			keys->hashers[column - 1].extract = extract_whole_and_parts;
	}
	return keys;
}

void
blf_extract_row_keys(BlfSkipKeys *keys, const Datum *values, const bool *isnull, BlfTakeKey take,
					 void *state)
{
	MemoryContext outer = MemoryContextSwitchTo(keys->scratch);

	for (int i = 0; i < keys->ncolumns; i++)
	{
		if (!isnull[i])
			keys->hashers[i].extract(&keys->hashers[i], values[i], take, state);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextReset(keys->scratch);
}
