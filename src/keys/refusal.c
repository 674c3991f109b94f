/*
 * refusal.c
 *	  The errors for what can't be a key, and what to use instead.
 *
 * A hint must not lead to a false negative.  So we suggest an expression only if it
 * has one result for equal values, under any settings, or else say where it falls short.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "parser/parse_coerce.h"
#include "parser/parse_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "base/base.h"
#include "keys/types.h"

/* What can stand in for a key. */
typedef struct Substitute
{
	const char *expression; /* NULL if we know of none */
	const char *type;
	const char *caveat;
	bool is_mutable; /* so it can't be indexed */
} Substitute;

/* What is left without domains and containers. */
static Oid
innermost_type(Oid type)
{
	for (;;)
	{
		Oid base = getBaseType(type);

		type = blf_contained_type(base);
		if (!OidIsValid(type))
			return base;
	}
}

/* A composite's hash changes when its type gains a field, and hashname() ignores collations. */
static bool
has_reliable_hash(Oid type)
{
	Oid inner = innermost_type(type);
	int wanted = TYPECACHE_EQ_OPR | TYPECACHE_HASH_EXTENDED_PROC;

	return !type_is_rowtype(inner) && !type_is_range(inner) && inner != NAMEOID &&
		   OidIsValid(lookup_type_cache(inner, wanted)->hash_extended_proc) &&
		   OidIsValid(lookup_type_cache(type, wanted)->hash_extended_proc);
}

/* A type can get another's class through a cast, as citext does, and then = can't use it. */
static bool
fits_skip_index(Oid type)
{
	Oid method = get_index_am_oid("bloomskip", true);
	Oid class = OidIsValid(method) ? GetDefaultOpClass(type, method) : InvalidOid;

	return OidIsValid(class) && has_reliable_hash(type) &&
		   op_in_opfamily(lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr,
						  get_opclass_family(class));
}

static bool
is_citext(Oid type)
{
	Type entry = typeidType(type);
	bool result = strcmp(typeTypeName(entry), "citext") == 0;

	ReleaseSysCache(entry);
	return result && TypeCategory(type) == TYPCATEGORY_STRING;
}

/* The hash functions that partitioning relies on, which no later server may change. */
static Substitute
hash_of(Oid type, Oid collation)
{
	Substitute hash = {.type = "bigint"};
	const char *clause = "";

	if (OidIsValid(collation) && !get_collation_isdeterministic(collation))
	{
		clause = psprintf(" COLLATE %s", generate_collation_name(collation));
		hash.caveat = "Rebuild the filter if the collation's version changes.";
	}
	hash.expression = psprintf("hash_array_extended(ARRAY[key::%s%s], 0)",
							   format_type_with_typemod(type, -1), clause);
	return hash;
}

static Substitute
substitute_for(Oid type, Oid collation)
{
	const char *const only_copies = "That finds only exact copies of a value.";
	Oid inner = innermost_type(type);
	Oid send;
	bool is_varlena;

	switch (type)
	{
		case JSONOID:
			return (Substitute){"key::jsonb", "jsonb"};
		case CHAROID:
			return (Substitute){"key::integer", "integer"};
		case MONEYOID: /* its casts follow lc_monetary */
			return (Substitute){"cash_send(key)", "bytea"};
		case NAMEARRAYOID:
			return hash_of(TEXTARRAYOID, collation);
		case BITOID:
		case VARBITOID:
		case PG_LSNOID:
		case TIDOID:
		case TSVECTOROID:
		case XID8OID:
			return (Substitute){"key::text", "text"};
		case JSONPATHOID:
		case TSQUERYOID:
		case XMLOID:
			return (Substitute){"key::text", "text", only_copies};
		default:
			break;
	}

	/* It compares in the database's collation, whatever the column's is. */
	if (is_citext(type))
		return (Substitute){"lower(key::text COLLATE \"default\")", "text"};

	/* The hashes of these come from OIDs, which a dump does not keep. */
	if (type_is_enum(inner) || inner == ACLITEMOID)
		return (Substitute){"key::text", "text", "Rebuild the filter after renaming a value.",
							true};
	if (inner != OIDOID && inner != INT4OID && IsBinaryCoercible(inner, OIDOID))
		return (Substitute){type == inner ? "key::oid" : NULL, "oid",
							"Rebuild the filter after a restore or an upgrade."};

	if (has_reliable_hash(type))
		return hash_of(type, collation);

	/* Their = is approximate, and their text follows extra_float_digits. */
	if (TypeCategory(type) == TYPCATEGORY_GEOMETRIC && type < FirstGenbkiObjectId)
	{
		getTypeBinaryOutputInfo(type, &send, &is_varlena);
		return (Substitute){psprintf("%s(key)", get_func_name(send)), "bytea", only_copies};
	}
	return (Substitute){0};
}

static char *
advice_for(const Substitute *substitute, BlfKeyPlace place)
{
	switch (place)
	{
		case BLF_PLACE_KEY:
			return psprintf("Use %s when adding and when probing.", substitute->expression);
		case BLF_PLACE_KEYS:
			return psprintf("Use ARRAY(SELECT %s FROM unnest(keys) key) when adding and when "
							"probing.",
							substitute->expression);
		case BLF_PLACE_KEY_TYPE:
		case BLF_PLACE_KEY_TYPE_FIELD:
			return psprintf("Give key_type => '%s', and use %s when adding and when probing.",
							place == BLF_PLACE_KEY_TYPE ? substitute->type : "record",
							substitute->expression);
		case BLF_PLACE_INDEX:
			return psprintf("Index the expression (%s), and use it when probing too.",
							substitute->expression);
	}
	pg_unreachable();
}

static char *
hint_for(Oid type, Oid collation, BlfKeyPlace place)
{
	const char *const skip = "Create the index USING bloomskip, which takes this column as it is.";
	Substitute substitute = substitute_for(type, collation);
	bool has_substitute =
		substitute.expression && !(place == BLF_PLACE_INDEX && substitute.is_mutable);
	char *advice;

	if (place == BLF_PLACE_INDEX && fits_skip_index(type))
	{
		if (!has_substitute)
			return psprintf("%s It speeds up queries, but cannot be probed or followed.", skip);
		advice = psprintf("%s For an index to probe or follow, index the expression (%s), and use "
						  "it when probing too.",
						  skip, substitute.expression);
	}
	else if (has_substitute)
		advice = advice_for(&substitute, place);
	else
		return "Choose a key that identifies the value, such as the id of its row.";

	if (place == BLF_PLACE_KEY_TYPE && type_is_array(type) && !substitute.caveat)
		substitute.caveat = "If each element is to be a key, give the elements' type instead.";
	return substitute.caveat ? psprintf("%s %s", advice, substitute.caveat) : advice;
}

void
blf_refuse_type(Oid base_type, Oid collation, BlfKeyPlace place)
{
	const char *hint = hint_for(base_type, collation, place);

	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("type %s cannot be a filter key", format_type_be(base_type)),
			errhint("%s", hint));
}

void
blf_refuse_collation(Oid collation, BlfKeyPlace place)
{
	const char *hint = hint_for(TEXTOID, collation, place);

	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("filter keys cannot have nondeterministic collation \"%s\"",
				   get_collation_name(collation)),
			errdetail("Keys that it calls equal would have different hashes."),
			errhint("%s", hint));
}
