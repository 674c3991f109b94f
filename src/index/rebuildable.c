/*
 * rebuildable.c
 *	  Which indexes VACUUM may fill again from their tables.
 *
 * A rebuild computes each row's key again, in a session whose settings are not
 * the writer's, and a different result would lose the key.  IMMUTABLE doesn't
 * rule that out: a user's function can resolve names through search_path, and
 * even the built-in byteaout() follows bytea_output.  So we list what is allowed.
 *
 * We judge the trees in pg_index.  The relation cache's copies won't do, since a
 * user's function may have been inlined there, leaving only built-in ones.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "index/index.h"

/*
 * Never take a function off this list.  An index that was rebuilt by it would be
 * taken for one that release 1.0.0 has damaged.  And add one only if it has never read a
 * setting: an index that 1.0.0 rebuilt by it is trusted from then on.
 */
static const Oid repeatable_functions[] = {
	/* Text and bytes */
	F_LOWER_TEXT, F_UPPER_TEXT, F_INITCAP, F_TEXTCAT, F_BYTEACAT, F_LEFT, F_RIGHT, F_REPLACE,
	F_TRANSLATE, F_SPLIT_PART, F_STRPOS, F_POSITION_TEXT_TEXT, F_BTRIM_TEXT, F_BTRIM_TEXT_TEXT,
	F_LTRIM_TEXT, F_LTRIM_TEXT_TEXT, F_RTRIM_TEXT, F_RTRIM_TEXT_TEXT, F_LPAD_TEXT_INT4_TEXT,
	F_RPAD_TEXT_INT4_TEXT, F_SUBSTR_TEXT_INT4, F_SUBSTR_TEXT_INT4_INT4, F_SUBSTRING_TEXT_INT4,
	F_SUBSTRING_TEXT_INT4_INT4, F_SUBSTRING_TEXT_TEXT, F_SUBSTR_BYTEA_INT4_INT4,
	F_SUBSTRING_BYTEA_INT4_INT4, F_REGEXP_REPLACE_TEXT_TEXT_TEXT,
	F_REGEXP_REPLACE_TEXT_TEXT_TEXT_TEXT, F_LENGTH_TEXT, F_LENGTH_BPCHAR, F_LENGTH_BYTEA,
	F_CHAR_LENGTH_TEXT, F_OCTET_LENGTH_TEXT, F_OCTET_LENGTH_BYTEA, F_MD5_TEXT, F_MD5_BYTEA,
	F_SHA256, F_SHA512, F_ENCODE, F_DECODE, F_TEXTLIKE, F_TEXTNLIKE, F_TEXTICLIKE, F_TEXTICNLIKE,
	F_TEXTREGEXEQ, F_TEXTREGEXNE, F_TEXTICREGEXEQ, F_TEXTICREGEXNE, F_STRING_TO_ARRAY_TEXT_TEXT,
	F_STRING_TO_ARRAY_TEXT_TEXT_TEXT, F_REGEXP_SPLIT_TO_ARRAY_TEXT_TEXT,
	F_REGEXP_SPLIT_TO_ARRAY_TEXT_TEXT_TEXT, F_REGEXP_MATCH_TEXT_TEXT, F_REGEXP_MATCH_TEXT_TEXT_TEXT,
	F_OVERLAY_TEXT_TEXT_INT4, F_OVERLAY_TEXT_TEXT_INT4_INT4, F_REPEAT, F_ASCII, F_CHR, F_NORMALIZE,
	F_TO_HEX_INT4, F_TO_HEX_INT8, F_SHA224, F_SHA384, F_HASHTEXT, F_HASHTEXTEXTENDED, F_UUID_SEND,

	/* Exact numbers */
	F_INT2PL, F_INT2MI, F_INT2MUL, F_INT24PL, F_INT24MI, F_INT24MUL, F_INT42PL, F_INT42MI,
	F_INT42MUL, F_INT4PL, F_INT4MI, F_INT4MUL, F_INT4DIV, F_INT4MOD, F_INT4UM, F_INT4AND, F_INT4OR,
	F_INT4SHL, F_INT4SHR, F_INT8PL, F_INT8MI, F_INT8MUL, F_INT8DIV, F_INT8MOD, F_INT8UM, F_INT8AND,
	F_INT8OR, F_INT8SHL, F_INT8SHR, F_INT84PL, F_INT84MI, F_INT84MUL, F_INT84DIV, F_INT48PL,
	F_INT48MI, F_INT48MUL, F_INT48DIV, F_ABS_INT4, F_ABS_INT8, F_ABS_NUMERIC, F_MOD_INT4_INT4,
	F_MOD_INT8_INT8, F_NUMERIC_ADD, F_NUMERIC_SUB, F_NUMERIC_MUL, F_NUMERIC_UMINUS, F_NUMERIC_EQ,
	F_NUMERIC_NE, F_NUMERIC_LT, F_NUMERIC_LE, F_NUMERIC_GT, F_NUMERIC_GE, F_NUMERIC_DIV,
	F_NUMERIC_MOD, F_ROUND_NUMERIC_INT4, F_TRUNC_NUMERIC_INT4, F_FLOOR_NUMERIC, F_CEIL_NUMERIC,

	/* JSON */
	F_JSONB_OBJECT_FIELD, F_JSONB_OBJECT_FIELD_TEXT, F_JSONB_ARRAY_ELEMENT,
	F_JSONB_ARRAY_ELEMENT_TEXT, F_JSONB_EXTRACT_PATH, F_JSONB_EXTRACT_PATH_TEXT, F_JSONB_EXISTS,
	F_JSONB_CONTAINS, F_JSONB_EQ, F_JSONB_NE, F_JSON_OBJECT_FIELD, F_JSON_OBJECT_FIELD_TEXT,
	F_JSON_OUT, F_JSONB_IN, F_JSONB_OUT, F_JSON_IN, F_JSON_ARRAY_ELEMENT, F_JSON_ARRAY_ELEMENT_TEXT,
	F_JSON_EXTRACT_PATH, F_JSON_EXTRACT_PATH_TEXT, F_JSONB_EXISTS_ANY, F_JSONB_EXISTS_ALL,
	F_JSONB_CONTAINED, F_JSONB_TYPEOF, F_JSONB_ARRAY_LENGTH, F_JSONB_CONCAT,
	F_JSONB_DELETE_JSONB_TEXT,

	/* Arrays and ranges, whose elements these don't compare */
	F_ARRAY_LENGTH, F_ARRAY_LOWER, F_ARRAY_UPPER, F_CARDINALITY, F_ARRAY_CAT, F_ARRAY_APPEND,
	F_ARRAY_PREPEND, F_LOWER_ANYRANGE, F_UPPER_ANYRANGE,

	/* Networks */
	F_NETWORK, F_MASKLEN, F_FAMILY, F_NETWORK_SUB, F_NETWORK_SUBEQ,

	/* Enums, which these compare by OID */
	F_ENUM_EQ, F_ENUM_NE,

	/* Times without a zone */
	F_DATE_LT_TIMESTAMP, F_DATE_LE_TIMESTAMP, F_DATE_GT_TIMESTAMP, F_DATE_GE_TIMESTAMP,
	F_TIMESTAMP_LT_DATE, F_TIMESTAMP_LE_DATE, F_TIMESTAMP_GT_DATE, F_TIMESTAMP_GE_DATE,
	F_DATE_TIMESTAMP, F_DATE_TRUNC_TEXT_TIMESTAMP, F_TIME_TIMESTAMP, F_EXTRACT_TEXT_DATE,
	F_EXTRACT_TEXT_TIMESTAMP, F_DATE_PART_TEXT_TIMESTAMP, F_DATE_PLI, F_DATE_MII, F_DATE_MI,
	F_TIMESTAMP_PL_INTERVAL, F_TIMESTAMP_MI_INTERVAL,

	/* Intervals between times */
	F_TIME_MI_TIME, F_TIMESTAMP_MI, F_TIMESTAMPTZ_MI,

	/* Casts, and the input and output functions of those that go through text */
	F_INT2_INT4, F_INT4_INT8, F_INT4_NUMERIC, F_INT8_NUMERIC, F_INT4_JSONB, F_INT8_JSONB,
	F_NUMERIC_JSONB, F_NUMERIC_NUMERIC_INT4, F_TEXT_BPCHAR, F_BPCHAR_BPCHAR_INT4_BOOL,
	F_VARCHAR_VARCHAR_INT4_BOOL, F_HOST, F_TEXTIN, F_TEXTOUT, F_VARCHARIN, F_VARCHAROUT, F_INT2OUT,
	F_INT4IN, F_INT4OUT, F_INT8IN, F_INT8OUT, F_NUMERIC_IN, F_NUMERIC_OUT, F_UUID_IN, F_UUID_OUT,
	F_BOOLIN, F_INT2IN, F_TEXT_BOOL, F_BOOL_JSONB};

static bool
function_may_differ(Oid function, void *context)
{
	for (int i = 0; i < lengthof(repeatable_functions); i++)
	{
		if (repeatable_functions[i] == function)
			return false;
	}

	/* These are the comparisons and widening casts of scalars, which are too many to list. */
	return !(function < FirstGenbkiObjectId && get_func_leakproof(function) &&
			 func_volatile(function) == PROVOLATILE_IMMUTABLE);
}

/* Any other type may be compared by a user's function, or have a field that is. */
static bool
is_compared_by_server(Oid type)
{
	return type < FirstGenbkiObjectId && type != RECORDOID && type != RECORDARRAYOID;
}

static bool
compares_built_in_arrays(const OpExpr *test)
{
	Oid function = get_opcode(test->opno);

	return (function == F_ARRAY_EQ || function == F_ARRAY_NE || function == F_ARRAYCONTAINS ||
			function == F_ARRAYCONTAINED || function == F_ARRAYOVERLAP) &&
		   is_compared_by_server(exprType(linitial(test->args)));
}

/* An extension's type brings its own code for subscripts. */
static bool
has_built_in_subscripts(Oid type)
{
	Oid handler = get_typsubscript(type, NULL);

	return handler == F_ARRAY_SUBSCRIPT_HANDLER || handler == F_JSONB_SUBSCRIPT_HANDLER;
}

static bool
may_differ(Node *node, void *context)
{
	if (!node)
		return false;

	switch (nodeTag(node))
	{
		case T_Var:
			/* A whole row changes its fields when a column is added. */
			return ((Var *) node)->varattno <= 0;
		case T_SubscriptingRef:
			return !has_built_in_subscripts(((SubscriptingRef *) node)->refcontainertype) ||
				   expression_tree_walker(node, may_differ, NULL);
		case T_MinMaxExpr:
			return !is_compared_by_server(exprType(node)) ||
				   expression_tree_walker(node, may_differ, NULL);
		case T_OpExpr:
			return (!compares_built_in_arrays((OpExpr *) node) &&
					check_functions_in_node(node, function_may_differ, NULL)) ||
				   expression_tree_walker(node, may_differ, NULL);
		case T_ArrayCoerceExpr:
		case T_ArrayExpr:
		case T_BooleanTest:
		case T_BoolExpr:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_CoerceViaIO:
		case T_CollateExpr:
		case T_Const:
		case T_DistinctExpr:
		case T_FieldSelect:
		case T_FuncExpr:
		case T_List:
		case T_NullIfExpr:
		case T_NullTest:
		case T_RelabelType:
		case T_ScalarArrayOpExpr:
			return check_functions_in_node(node, function_may_differ, NULL) ||
				   expression_tree_walker(node, may_differ, NULL);
		default:
			/* Among the others is the cast to a domain, which runs its constraints. */
			return true;
	}
}

/* Probes ask too, so the answer is kept in the relation cache. */
bool
blf_keys_are_repeatable(Relation index)
{
	if (!index->rd_amcache)
	{
		bool repeatable = !may_differ((Node *) blf_index_expressions(index), NULL) &&
						  !may_differ((Node *) blf_index_predicate(index), NULL);

		index->rd_amcache = MemoryContextAlloc(index->rd_indexcxt, sizeof(bool));
		*(bool *) index->rd_amcache = repeatable;
	}
	return *(bool *) index->rd_amcache;
}

const char *
blf_why_never_rebuilt(Relation index)
{
	Relation table = table_open(index->rd_index->indrelid, AccessShareLock);
	bool is_heap = table->rd_tableam == GetHeapamTableAmRoutine();

	table_close(table, NoLock);

	/* Only the heap lets us ask which versions are dead. */
	if (!is_heap)
		return "VACUUM cannot rebuild it, because its table is not a heap.";
	if (!blf_keys_are_repeatable(index))
		return "VACUUM cannot rebuild it, because its expressions may depend on the session.";
	return NULL;
}
