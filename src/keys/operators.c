/*
 * operators.c
 *	  Which hashes an operator agrees with.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "keys/operators.h"

/* The built-in = between two such types compares just what is hashed. */
static bool
are_hashed_alike(Oid a, Oid b)
{
	switch (a)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return b == INT2OID || b == INT4OID || b == INT8OID;
		case TEXTOID:
		case NAMEOID:
			return b == TEXTOID || b == NAMEOID;
		default:
			return a == b && a != RECORDOID;
	}
}

/* Anyone can make an operator for other types out of a built-in function, so the types count too.
 */
BlfOperator
blf_examine_operator(Oid opno, Oid collation)
{
	BlfOperator result = {.is_built_in = opno < FirstGenbkiObjectId};
	Oid equals;

	op_input_types(opno, &result.left_type, &result.right_type);
	equals = GetSysCacheOid4(
		OPERNAMENSP, Anum_pg_operator_oid, CStringGetDatum("="), ObjectIdGetDatum(result.left_type),
		ObjectIdGetDatum(result.right_type), ObjectIdGetDatum(PG_CATALOG_NAMESPACE));
	result.agrees_with_keys = OidIsValid(equals) && equals < FirstGenbkiObjectId &&
							  get_opcode(equals) == get_opcode(opno) &&
							  are_hashed_alike(result.left_type, result.right_type) &&
							  (!OidIsValid(collation) || get_collation_isdeterministic(collation));
	(void) get_op_hash_functions(opno, &result.left_hash, &result.right_hash);
	return result;
}
