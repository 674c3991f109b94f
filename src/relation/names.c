/*
 * names.c
 *	  From a filter's name to its relation.
 */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "base/base.h"
#include "base/compat.h"
#include "relation/relation.h"

/* The literal that names exactly this filter.  The schema may be NULL. */
static const char *
literal_for(const char *schema, const char *filter)
{
	return quote_literal_cstr(quote_qualified_identifier(schema, filter));
}

/* For a name that may be a Redis key, of which each character was meant to count. */
static int
hint_at_quoting(text *name, const char *reason)
{
	const char *whole = blf_trim_white_space(text_to_cstring(name));

	if (*whole == '\0' || strlen(whole) >= NAMEDATALEN || strchr(whole, '"'))
		return errhint("Write it as a table's name. quote_ident() makes any text into one.");
	return errhint("%s To use it all as the filter's name, write %s, or call quote_ident().",
				   reason, literal_for(NULL, whole));
}

static int
hint_at_dots(text *name)
{
	return hint_at_quoting(name, "A dot separates a schema from a filter.");
}

/* The filter's own name as it was typed, or NULL unless parsing changed its letter case. */
static const char *
unfolded_name(text *name, const RangeVar *parsed)
{
	List *parts;

	SplitGUCList(text_to_cstring(name), '.', &parts);
	return strcmp(llast(parts), parsed->relname) != 0 ? llast(parts) : NULL;
}

static int
hint_at_case(const RangeVar *parsed, const char *unfolded)
{
	return errhint("To keep its letter case, write %s, or call quote_ident().",
				   literal_for(parsed->schemaname, unfolded));
}

static bool
lacks_schema(const RangeVar *parsed)
{
	return parsed->schemaname && strcmp(parsed->schemaname, "pg_temp") != 0 &&
		   !OidIsValid(get_namespace_oid(parsed->schemaname, true));
}

/* Parses a name as SQL does, but refuses one that SQL would cut short. */
static RangeVar *
parse_any_name(text *name)
{
	List *parts;
	ListCell *cell;
	bool is_valid = SplitGUCList(text_to_cstring(name), '.', &parts) && parts != NIL;

	/* SplitGUCList() reads the same syntax as identifiers have, but doesn't truncate. */
	foreach (cell, parts)
	{
		size_t length = strlen(lfirst(cell));

		if (length >= NAMEDATALEN)
			ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG), errmsg("filter name is too long"),
					errhint("A name may take up to %d bytes.", NAMEDATALEN - 1));
		is_valid &= length > 0;
	}
	if (!is_valid)
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("invalid filter name \"%.200s\"", text_to_cstring(name)),
				hint_at_quoting(name, "It is read as a table's name."));

	/* The server would refuse these with the same SQLSTATEs, but with no word of filters. */
	parts = textToQualifiedNameList(name);
	if (list_length(parts) > 3 ||
		(list_length(parts) == 3 &&
		 strcmp(strVal(linitial(parts)), get_database_name(MyDatabaseId)) != 0))
		ereport(
			ERROR,
			errcode(list_length(parts) > 3 ? ERRCODE_SYNTAX_ERROR : ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("filter name \"%.200s\" has too many dots", text_to_cstring(name)),
			hint_at_dots(name));
	return makeRangeVarFromNameList(parts);
}

/* The length of the part at the start, if it needs no folding, unquoting or trimming. */
static size_t
plain_length(const char *name)
{
	size_t length = 0;

	while (name[length] > ' ' && name[length] <= '~' && name[length] != '"' &&
		   name[length] != '.' && !(name[length] >= 'A' && name[length] <= 'Z'))
		length++;
	return length < NAMEDATALEN ? length : 0;
}

/* Every call parses its name, and most names can be taken as they are. */
static RangeVar *
parse_name(text *name)
{
	char *first = text_to_cstring(name);
	char *end = first + plain_length(first);

	if (end > first && *end == '\0')
		return makeRangeVar(NULL, first, -1);
	if (end > first && *end == '.' && end[1] != '\0' && end[1 + plain_length(end + 1)] == '\0')
	{
		*end = '\0';
		return makeRangeVar(first, end + 1, -1);
	}
	return parse_any_name(name);
}

/* Could SQL have this name without quotes?  Keywords count, since they fold like any other. */
static bool
is_identifier(const char *name)
{
	for (const char *c = name; *c; c++)
	{
		bool is_letter =
			(*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') || *c == '_' || IS_HIGHBIT_SET(*c);

		if (!is_letter && (c == name || !strchr("0123456789$", *c)))
			return false;
	}
	return true;
}

RangeVar *
blf_parse_new_name(text *name)
{
	RangeVar *parsed = parse_name(name);
	const char *unfolded = unfolded_name(name, parsed);

	if (lacks_schema(parsed))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
				errmsg("schema \"%s\" does not exist", parsed->schemaname), hint_at_dots(name));

	/* Whoever writes such a name means it as a key, in which case counts. */
	if (unfolded && !is_identifier(unfolded))
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("filter name \"%s\" would be folded to \"%s\"", unfolded, parsed->relname),
				errdetail("Names that differ only in letter case would share one filter."),
				errhint("To keep its letter case, write %s in every call, or call quote_ident(). "
						"Otherwise write it in lower case.",
						literal_for(parsed->schemaname, unfolded)));
	if (unfolded)
		ereport(NOTICE, errmsg("filter name \"%s\" is folded to \"%s\"", unfolded, parsed->relname),
				errdetail("Names that differ only in letter case mean the same filter."),
				hint_at_case(parsed, unfolded));
	return parsed;
}

static int
hint_for_missing(text *name, const RangeVar *parsed)
{
	const char *unfolded = unfolded_name(name, parsed);

	if (lacks_schema(parsed) || (parsed->schemaname && VARSIZE_ANY_EXHDR(name) < NAMEDATALEN &&
								 OidIsValid(RelnameGetRelid(text_to_cstring(name)))))
		return hint_at_dots(name);

	/* This looks only in schemas that the user may use, as the failed lookup did. */
	if (unfolded && OidIsValid(RangeVarGetRelid(
						makeRangeVar(parsed->schemaname, pstrdup(unfolded), -1), NoLock, true)))
		return hint_at_case(parsed, unfolded);
	return errhint("The view bloom_filters lists them. bloom_reserve makes one.");
}

Oid
blf_look_up_filter(text *name, LOCKMODE lock, RangeVarGetRelidCallback callback, void *argument)
{
	RangeVar *parsed = parse_name(name);
	Oid relation = RangeVarGetRelidExtended(parsed, lock, RVR_MISSING_OK, callback, argument);

	if (!OidIsValid(relation))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("filter \"%s%s%s\" does not exist",
					   parsed->schemaname ? parsed->schemaname : "", parsed->schemaname ? "." : "",
					   parsed->relname),
				hint_for_missing(name, parsed));
	return relation;
}

void
blf_report_not_a_filter(Oid relation, const char *detail)
{
	ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" is not a named filter", get_rel_name(relation)), errdetail("%s", detail),
			errhint("The view bloom_filters lists the filters."));
}
