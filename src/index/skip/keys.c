/*
 * keys.c
 *	  From the values in a skip index, and those that a query looks for, to hashes.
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
#include "index/skip/skip.h"
#include "keys/operators.h"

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

static void
init_column_hasher(BlfSkipHasher *hasher, Relation index, AttrNumber column)
{
	Oid type = TupleDescAttr(RelationGetDescr(index), column - 1)->atttypid;
	Oid own = index->rd_opcintype[column - 1];
	Oid equals = operator_of(index, column, own, BLF_SKIP_EQUALS);
	Oid function = InvalidOid;

	*hasher = (BlfSkipHasher){.column = column,
							  .collation = index->rd_indcollation[column - 1],
							  .is_array = equals == ARRAY_EQ_OP && own == ANYARRAYOID};
	if (hasher->is_array)
	{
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
blf_skip_argument_hasher(BlfSkipHasher *hasher, Relation index, const ScanKeyData *key)
{
	Oid type =
		OidIsValid(key->sk_subtype) ? key->sk_subtype : index->rd_opcintype[key->sk_attno - 1];
	Oid opno = operator_of(index, key->sk_attno, type, key->sk_strategy);
	Oid test = key->sk_func.fn_oid;
	BlfOperator equality;

	init_column_hasher(hasher, index, key->sk_attno);
	if (hasher->is_array)
	{
		if (test == F_ARRAYOVERLAP)
			return BLF_MATCH_ANY;
		return test == F_ARRAY_EQ || test == F_ARRAYCONTAINS ? BLF_MATCH_ALL : BLF_MATCH_UNKNOWN;
	}
	if (get_opcode(opno) != test)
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
blf_skip_keys(Relation index)
{
	int count = IndexRelationGetNumberOfKeyAttributes(index);
	BlfSkipKeys *keys = palloc(offsetof(BlfSkipKeys, hashers) + count * sizeof(BlfSkipHasher));

	keys->ncolumns = count;
	keys->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bloomskip keys", ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i < count; i++)
		init_column_hasher(&keys->hashers[i], index, (AttrNumber) (i + 1));
	return keys;
}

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

void
blf_skip_hash(BlfSkipHasher *hasher, Datum value, BlfTakeHash take, void *state)
{
	ArrayMetaState layout = {.typlen = hasher->element_length,
							 .typbyval = hasher->element_by_value,
							 .typalign = hasher->element_alignment};
	ArrayType *array;
	ArrayIterator elements;
	bool isnull;

	if (!hasher->is_array)
	{
		take(blf_hash_integer(reduce(hasher, value), hasher->column), state);
		return;
	}
	array = DatumGetArrayTypeP(value);
	layout.element_type = ARR_ELEMTYPE(array);
	elements = array_create_iterator(array, 0, &layout);
	while (array_iterate(elements, &value, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (!isnull)
			take(blf_hash_integer(reduce(hasher, value), hasher->column), state);
	}
	array_free_iterator(elements);
}

void
blf_skip_hash_row(BlfSkipKeys *keys, const Datum *values, const bool *isnull, BlfTakeHash take,
				  void *state)
{
	MemoryContext outer = MemoryContextSwitchTo(keys->scratch);

	for (int i = 0; i < keys->ncolumns; i++)
	{
		if (!isnull[i])
			blf_skip_hash(&keys->hashers[i], values[i], take, state);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextReset(keys->scratch);
}
