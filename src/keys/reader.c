/*
 * reader.c
 *	  From a SQL argument to a key's hash.
 *
 * Key arguments are declared anycompatiblenonarray.  Unlike a pair of overloads
 * for anynonarray and text, that turns only untyped input into text.  char(n)
 * and citext arrive as themselves, even as constants, so they can't be mistaken
 * for it.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "keys/reader.h"

/* In place of a field's length. */
#define NULL_FIELD PG_UINT32_MAX

void
blf_key_reader_init(BlfKeyReader *reader, Oid type, Oid collation)
{
	if (!OidIsValid(type))
		elog(ERROR, "could not determine the type of the key");

	reader->type = getBaseType(type);
	reader->key_type =
		(BlfKeyType){.family = blf_family_of(reader->type, collation, BLF_PLACE_KEY)};
	reader->row_identifier = 0;
	reader->has_warned = false;
}

static bool
can_be_read_as(BlfFamily key, BlfFamily filter)
{
	return key == filter || blf_family_is_text(key);
}

static void
check_key_type(const BlfKeyReader *reader, const BlfKeyType *filter)
{
	const BlfKeyType *key = &reader->key_type;
	bool fits;

	if (!blf_key_type_is_known(filter))
		fits = blf_key_types_agree(key, filter) || blf_family_is_text(key->family);
	else if (key->family != BLF_FAMILY_ROW)
		fits = can_be_read_as(key->family, filter->family);
	else
	{
		fits = key->nfields == filter->nfields;
		for (int i = 0; fits && i < key->nfields; i++)
			fits = can_be_read_as(key->fields[i], filter->fields[i]);
	}
	if (!fits)
		blf_report_wrong_key(key, format_type_be(reader->type), filter);
}

static void
append_field(StringInfo buffer, Datum value, bool isnull, Oid type, BlfFamily family)
{
	BlfKeyBytes field;
	uint8 length[4];

	if (!isnull)
		blf_scalar_bytes(value, type, family, &field);
	blf_store32(length, isnull ? NULL_FIELD : field.length);
	appendBinaryStringInfo(buffer, (const char *) length, sizeof(length));
	if (!isnull)
		appendBinaryStringInfo(buffer, (const char *) field.data, (int) field.length);
}

static void
row_bytes(const Datum *values, const bool *isnull, const BlfRowLayout *layout,
		  const BlfKeyType *key_type, BlfKeyBytes *result)
{
	StringInfoData buffer;

	Assert(key_type->family == BLF_FAMILY_ROW && blf_key_type_is_known(key_type));
	initStringInfo(&buffer);
	for (int i = 0; i < key_type->nfields; i++)
		append_field(&buffer, values[i], isnull[i], layout->types[i], key_type->fields[i]);
	result->data = (const uint8 *) buffer.data;
	result->length = buffer.len;
}

uint64
blf_hash_fields(const Datum *values, const bool *isnull, const BlfRowLayout *layout,
				const BlfKeyType *key_type, uint64 seed)
{
	BlfKeyBytes bytes;

	row_bytes(values, isnull, layout, key_type, &bytes);
	return blf_hash_bytes(bytes.data, bytes.length, seed);
}

static void
describe_row(BlfKeyReader *reader, HeapTupleHeader row)
{
	Oid type = HeapTupleHeaderGetTypeId(row);
	int32 typmod = HeapTupleHeaderGetTypMod(row);
	uint64 identifier = assign_record_type_identifier(type, typmod);
	TupleDesc descriptor;

	if (identifier == reader->row_identifier)
		return;
	reader->row_identifier = 0;
	descriptor = lookup_rowtype_tupdesc(type, typmod);
	reader->key_type = blf_key_type_of_row(descriptor, &reader->row, BLF_PLACE_KEY);
	reader->row_identifier = identifier;
	ReleaseTupleDesc(descriptor);
}

/* Splits a row literal into text fields, which are then parsed like any others. */
static HeapTupleHeader
parse_row(const char *literal, int nfields, BlfRowLayout *layout)
{
	TupleDesc descriptor = CreateTemplateTupleDesc(nfields);

	for (int i = 0; i < nfields; i++)
	{
		layout->attnums[i] = (AttrNumber) (i + 1);
		layout->types[i] = TEXTOID;
		TupleDescInitEntry(descriptor, layout->attnums[i], NULL, TEXTOID, -1, 0);
	}
	BlessTupleDesc(descriptor);
	return DatumGetHeapTupleHeader(
		OidInputFunctionCall(F_RECORD_IN, (char *) literal, RECORDOID, descriptor->tdtypmod));
}

/* NULL unless the key is a row, which the reader then describes. */
static HeapTupleHeader
open_row(BlfKeyReader *reader, Datum key)
{
	HeapTupleHeader row;

	if (reader->key_type.family != BLF_FAMILY_ROW)
		return NULL;
	row = DatumGetHeapTupleHeader(key);
	describe_row(reader, row);
	return row;
}

/* Without a row, the key is text that spells one. */
static void
split_row(const BlfKeyReader *reader, Datum key, HeapTupleHeader row, int nfields,
		  BlfKeyFields *result)
{
	TupleDesc descriptor;
	HeapTupleData tuple;

	if (row)
		result->layout = reader->row;
	else
		row = parse_row(blf_key_cstring(key, reader->type), nfields, &result->layout);

	descriptor =
		lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(row), HeapTupleHeaderGetTypMod(row));
	tuple = (HeapTupleData){.t_len = HeapTupleHeaderGetDatumLength(row), .t_data = row};
	result->count = nfields;
	for (int i = 0; i < nfields; i++)
		result->values[i] =
			heap_getattr(&tuple, result->layout.attnums[i], descriptor, &result->isnull[i]);
	ReleaseTupleDesc(descriptor);
}

void
blf_split_key(BlfKeyReader *reader, Datum key, const BlfKeyType *key_type, BlfKeyFields *result)
{
	if (key_type->family == BLF_FAMILY_ROW)
		split_row(reader, key, open_row(reader, key), key_type->nfields, result);
	else
		*result = (BlfKeyFields){.count = 1, .values = {key}, .layout.types = {reader->type}};
}

void
blf_key_bytes(BlfKeyReader *reader, Datum key, BlfKeyType *key_type, BlfKeyBytes *result)
{
	HeapTupleHeader row = open_row(reader, key);
	BlfKeyFields fields;

	check_key_type(reader, key_type);
	blf_key_type_learn(key_type, &reader->key_type);

	if (key_type->family != BLF_FAMILY_ROW)
		blf_scalar_bytes(key, reader->type, key_type->family, result);
	else
	{
		split_row(reader, key, row, key_type->nfields, &fields);
		row_bytes(fields.values, fields.isnull, &fields.layout, key_type, result);
	}
}

uint64
blf_hash_any_key(BlfKeyReader *reader, Datum key, const BlfKeyType *key_type, uint64 seed)
{
	BlfKeyBytes bytes;

	if (blf_keys_need_no_parsing(reader, key_type))
		blf_scalar_bytes(key, reader->type, key_type->family, &bytes);
	else
	{
		BlfKeyType unchanged = *key_type;

		blf_key_bytes(reader, key, &unchanged, &bytes);
	}
	return blf_hash_bytes(bytes.data, bytes.length, seed);
}
