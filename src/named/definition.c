/*
 * definition.c
 *	  A named filter's table, and the shape that its definition records.
 *
 * The shape is a text in a check constraint that always holds.  There it is
 * shown by \d, kept by TRUNCATE and by a schema-only dump, and depends on nothing.
 */
#include "postgres.h"

#include <inttypes.h>

#include "access/heaptoast.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "core/expiry.h"
#include "keys/types.h"
#include "named/named.h"
#include "named/rows.h"

#define CONSTRAINT_NAME "bloom_shape"
#define CONSTRAINT "CONSTRAINT " CONSTRAINT_NAME " CHECK (%s::pg_catalog.text IS NOT NULL)"

/*
 * Free space lets an update stay on its page, and so leave the index alone.  Packed
 * counters can afford more of it.  Compressing rows would cost time on every write.
 */
#define OPTIONS "(fillfactor = %d, toast_tuple_target = %d)"

/* Parsing takes longer than a probe.  Filters that share a slot only parse more often. */
#define PARSED_SLOTS 64

typedef struct Parsed
{
	char *expression;
	BlfDefinition definition;
} Parsed;

char *
blf_definition_text(const BlfDefinition *definition)
{
	const BlfShape *shape = &definition->shape;

	return psprintf("capacity=" UINT64_FORMAT " error_rate=%s expansion=%u counter_bits=%d ttl=%ss "
					"seeded=%c unlogged=%c keys=%s",
					shape->capacity, double_to_shortest_decimal(shape->error_rate),
					shape->expansion, shape->counter_bits,
					double_to_shortest_decimal(definition->ttl), definition->is_seeded ? 't' : 'f',
					definition->is_unlogged ? 't' : 'f', blf_key_type_name(&definition->key_type));
}

static bool
parse_text(const char *text, BlfDefinition *definition)
{
	BlfShape shape = {0};
	char seeded;
	char unlogged;
	int keys_at = 0;

	*definition = (BlfDefinition){0};

	/* NOLINTNEXTLINE(cert-err34-c): printing it again shows any number that was misread. */
	(void) sscanf(text,
				  "capacity=%" SCNu64 " error_rate=%lf expansion=%u counter_bits=%d ttl=%lfs "
				  "seeded=%c unlogged=%c keys=%n",
				  &shape.capacity, &shape.error_rate, &shape.expansion, &shape.counter_bits,
				  &definition->ttl, &seeded, &unlogged, &keys_at);
	if (keys_at == 0)
		return false;
	shape.kind = shape.counter_bits != 0 ? BLF_COUNTING : BLF_PLAIN;
	definition->shape = shape;
	definition->is_seeded = seeded == 't';
	definition->is_unlogged = unlogged == 't';
	definition->key_type = blf_key_type_named(text + keys_at);

	shape.expansion = 0;
	return shape.capacity > 0 && blf_native_shape_is_valid(&shape) &&
		   definition->shape.expansion <= BLF_MAX_EXPANSION &&
		   (definition->ttl == 0 || blf_ttl_is_valid(definition->ttl)) &&
		   blf_key_type_is_valid(&definition->key_type) &&
		   strcmp(blf_definition_text(definition), text) == 0;
}

static bool
parse_expression(const char *expression, BlfDefinition *definition)
{
	NullTest *test = stringToNode(expression);
	Const *shape = IsA(test, NullTest) ? (Const *) test->arg : NULL;

	return shape && IsA(shape, Const) && shape->consttype == TEXTOID && !shape->constisnull &&
		   parse_text(TextDatumGetCString(shape->constvalue), definition);
}

static const char *
find_expression(Relation table)
{
	const TupleConstr *constraints = RelationGetDescr(table)->constr;

	for (int i = 0; constraints && i < constraints->num_check; i++)
	{
		if (strcmp(constraints->check[i].ccname, CONSTRAINT_NAME) == 0)
			return constraints->check[i].ccbin;
	}
	return NULL;
}

bool
blf_read_definition(Relation table, BlfDefinition *definition)
{
	static Parsed slots[PARSED_SLOTS];
	Parsed *parsed = &slots[RelationGetRelid(table) % PARSED_SLOTS];
	const char *expression = find_expression(table);
	char *outdated = parsed->expression;

	if (!expression)
		return false;
	if (parsed->expression && strcmp(parsed->expression, expression) == 0)
	{
		*definition = parsed->definition;
		return true;
	}

	if (!parse_expression(expression, definition))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("constraint " CONSTRAINT_NAME " of filter \"%s\" does not give a shape",
					   RelationGetRelationName(table)),
				errhint("Only bloom_reset may change it. Drop the filter, and build it again."));
	*parsed = (Parsed){MemoryContextStrdup(TopMemoryContext, expression), *definition};
	if (outdated)
		pfree(outdated);
	return true;
}

static int
fill_factor(const BlfDefinition *definition)
{
	if (blf_layout_for(&definition->shape, definition->ttl) == BLF_HASH_LIST)
		return 80;
	return definition->shape.kind == BLF_COUNTING ? 65 : 75;
}

static void
run_commands(const char *commands)
{
	SPI_connect();
	if (SPI_execute(commands, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not run \"%s\"", commands);
	SPI_finish();
}

Oid
blf_create_filter_table(Oid schema, const char *name, const BlfDefinition *definition)
{
	char *qualified = quote_qualified_identifier(get_namespace_name(schema), name);

	run_commands(psprintf(
		"CREATE %s TABLE %s (" BLF_TABLE_COLUMNS ", " CONSTRAINT ") USING heap WITH " OPTIONS
		"; COMMENT ON TABLE %s IS 'Bloom filter: use only through the bloom_ functions'",
		definition->is_unlogged ? "UNLOGGED" : "", qualified,
		quote_literal_cstr(blf_definition_text(definition)), fill_factor(definition),
		(int) TOAST_TUPLE_TARGET_MAIN, qualified));
	return get_relname_relid(name, schema);
}

void
blf_redefine_filter_table(Oid table, const BlfDefinition *definition, bool truncates)
{
	char *qualified = quote_qualified_identifier(get_namespace_name(get_rel_namespace(table)),
												 get_rel_name(table));

	if (truncates)
		run_commands(psprintf("TRUNCATE ONLY %s", qualified));
	run_commands(psprintf("ALTER TABLE %s %s ADD " CONSTRAINT ", SET " OPTIONS, qualified,
						  OidIsValid(get_relation_constraint_oid(table, CONSTRAINT_NAME, true))
							  ? "DROP CONSTRAINT " CONSTRAINT_NAME ","
							  : "",
						  quote_literal_cstr(blf_definition_text(definition)),
						  fill_factor(definition), (int) TOAST_TUPLE_TARGET_MAIN));
}
