/*
 * usable.c
 *	  Whether queries, as people write them, can use a skip index.
 *
 * The planner uses an index only for an operator of its family.  An extension can bring a
 * closer match for the same symbol, which the parser then prefers.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "parser/parse_type.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "index/skip/skip.h"

/* Is there such an operator for exactly this type, in any schema, that the family lacks? */
static bool
has_closer_operator(const char *symbol, Oid type, Oid family)
{
	CatCList *list = SearchSysCacheList3(OPERNAMENSP, CStringGetDatum(symbol),
										 ObjectIdGetDatum(type), ObjectIdGetDatum(type));
	bool found = false;

	for (int i = 0; i < list->n_members; i++)
		found |=
			!op_in_opfamily(((Form_pg_operator) GETSTRUCT(&list->members[i]->tuple))->oid, family);
	ReleaseSysCacheList(list);
	return found;
}

static const char *
class_name(Oid type)
{
	Type tuple = typeidType(type);
	const char *name = quote_identifier(psprintf("%s_ops", typeTypeName(tuple)));

	ReleaseSysCache(tuple);
	return name;
}

BlfSkipAdvice
blf_check_usual_operators(Relation index)
{
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(index), i);
		Oid type = getBaseType(column->atttypid);
		bool is_array = index->rd_opcintype[i] == ANYARRAYOID;
		const char *symbol = is_array ? "@>" : "=";
		BlfSkipAdvice advice;

		/* A class for the very type is what its maker meant it to be. */
		if (type == index->rd_opcintype[i] ||
			!has_closer_operator(symbol, type, index->rd_opfamily[i]))
			continue;

		advice.fault = psprintf(
			"Column %s is of type %s, which has its own operator %s that the index does not serve.",
			quote_identifier(NameStr(column->attname)), format_type_be_qualified(type), symbol);
		advice.remedy =
			is_array
				? "Write OPERATOR(pg_catalog.@>) and OPERATOR(pg_catalog.&&) in queries."
				: psprintf("As a superuser, run CREATE OPERATOR CLASS %s DEFAULT FOR TYPE %s USING "
						   "bloomskip AS OPERATOR 1 =, and then create the index again.",
						   class_name(type), format_type_be_qualified(type));
		return advice;
	}
	return (BlfSkipAdvice){0};
}
