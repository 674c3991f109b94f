/*
 * reserve.c
 *	  SQL functions that make a named filter.
 */
#include "postgres.h"

#include "catalog/pg_namespace.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "base/base.h"
#include "core/expiry.h"
#include "datum/datum.h"
#include "named/named.h"
#include "relation/relation.h"

/* Services that start together all reserve their filters, and all but one should find them. */
static void
lock_name(Oid schema, const char *name)
{
	uint32 hash = hash_bytes((const unsigned char *) name, (int) strlen(name));

	LockDatabaseObject(NamespaceRelationId, schema, 1 + hash % PG_UINT16_MAX, ExclusiveLock);
}

static void
accept_existing(Oid table, const BlfDefinition *wanted)
{
	BlfShared *shared;
	BlfNamed *named;

	LockRelationOid(table, AccessShareLock);
	PushActiveSnapshot(GetLatestSnapshot());
	named = blf_named_open_to_read(table);
	shared = &named->shared;
	if (wanted->shape.kind == BLF_COUNTING)
		blf_require_counters(shared);
	ereport(NOTICE, errcode(ERRCODE_DUPLICATE_TABLE),
			errmsg("filter \"%s\" already exists, skipping", shared->name),
			!blf_shapes_equal(&wanted->shape, &shared->model.shape) || wanted->ttl != shared->ttl
				? errdetail("It keeps its shape, which differs from the one requested.")
			: !blf_key_types_agree(&wanted->key_type, &shared->model.key_type)
				? errdetail("It keeps its key type, which differs from the one requested.")
				: 0);
	blf_named_close(named);
	PopActiveSnapshot();
}

/* The first argument is the name, and the last two are unlogged and if_not_exists. */
static Datum
reserve(FunctionCallInfo fcinfo, BlfDefinition *definition, const char *call)
{
	RangeVar *name = blf_parse_new_name(DatumGetTextPP(blf_required(fcinfo->args[0], "name")));
	const NullableDatum *last = fcinfo->args + PG_NARGS() - 2;
	bool if_not_exists;
	Oid schema;
	Oid table;

	definition->is_seeded = definition->shape.seed != 0;
	definition->is_unlogged = DatumGetBool(blf_required(last[0], "unlogged"));
	if_not_exists = DatumGetBool(blf_required(last[1], "if_not_exists"));

	schema = RangeVarGetAndCheckCreationNamespace(name, NoLock, &table);
	if (!OidIsValid(table))
	{
		PreventCommandIfReadOnly(call);
		lock_name(schema, name->relname);
		table = get_relname_relid(name->relname, schema);
	}

	if (!OidIsValid(table))
		table = blf_named_create(schema, name->relname, definition);
	else if (if_not_exists)
		accept_existing(table, definition);
	else
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("relation \"%s\" already exists", name->relname),
				errhint("Choose another name, or pass if_not_exists => true."));
	PG_RETURN_OID(table);
}

BLF_FUNCTION(blf_cbf_reserve)
{
	BlfDefinition definition = {0};

	definition.shape = blf_read_shape(BLF_COUNTING, fcinfo->args + 1, &definition.key_type);
	return reserve(fcinfo, &definition, "cbf_reserve()");
}

BLF_FUNCTION(blf_bf_reserve)
{
	BlfDefinition definition = {0};

	definition.shape = blf_read_shape(BLF_PLAIN, fcinfo->args + 1, &definition.key_type);
	return reserve(fcinfo, &definition, "bf_reserve()");
}

/* A bloom_ttl is an interval that a number of seconds can be cast to.  The SQL script says why. */
BLF_FUNCTION(blf_ttl_in)
{
	return interval_in(fcinfo);
}

BLF_FUNCTION(blf_ttl_out)
{
	return interval_out(fcinfo);
}

static double
read_ttl(Datum interval)
{
	double ttl =
		DatumGetFloat8(DirectFunctionCall2(interval_part, CStringGetTextDatum("epoch"), interval));

	if (!blf_ttl_is_valid(ttl))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("ttl must be between 1 millisecond and 100 years, not %s",
					   DatumGetCString(DirectFunctionCall1(interval_out, interval))),
				errhint("Leave ttl out if keys are not to expire."));
	return ttl;
}

BLF_FUNCTION(blf_bloom_reserve)
{
	enum
	{
		CAPACITY = 1,
		ERROR_RATE,
		KEY_TYPE,
		REMOVABLE,
		TTL,
		EXPANSION,
		SEED,
		COUNTER_BITS
	};
	const NullableDatum *given = fcinfo->args;
	NullableDatum arguments[] = {given[CAPACITY], given[ERROR_RATE], given[KEY_TYPE], given[SEED],
								 given[EXPANSION]};
	int counter_bits = blf_read_counter_bits(given[COUNTER_BITS]);
	BlfDefinition definition = {.ttl = given[TTL].isnull ? 0 : read_ttl(given[TTL].value)};

	definition.shape = blf_read_shape(BLF_PLAIN, arguments, &definition.key_type);
	if (DatumGetBool(blf_required(given[REMOVABLE], "removable")))
	{
		definition.shape.kind = BLF_COUNTING;
		definition.shape.counter_bits = counter_bits;
	}
	else if (counter_bits != BLF_DEFAULT_COUNTER_BITS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("only a removable filter has counters"),
				errhint("Pass removable => true, or leave out counter_bits."));
	return reserve(fcinfo, &definition, "bloom_reserve()");
}
