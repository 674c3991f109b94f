/*
 * types.h
 *	  Which SQL types can be keys, and their families.
 */
#ifndef BLF_KEYS_TYPES_H
#define BLF_KEYS_TYPES_H

#include "access/tupdesc.h"

#include "core/keytype.h"

/* refusal.c: The errors for what can't be a key, and what to use instead. */

/* Where the type was met.  A remedy that works in one place may fail in another. */
typedef enum BlfKeyPlace
{
	BLF_PLACE_KEY,			  /* an argument, or a field of one */
	BLF_PLACE_KEYS,			  /* the elements of an argument */
	BLF_PLACE_KEY_TYPE,		  /* the key_type option */
	BLF_PLACE_KEY_TYPE_FIELD, /* a field of the composite type that it names */
	BLF_PLACE_INDEX			  /* a column of a filter index */
} BlfKeyPlace;

extern void blf_refuse_type(Oid base_type, Oid collation, BlfKeyPlace place)
	__attribute__((noreturn));
extern void blf_refuse_collation(Oid collation, BlfKeyPlace place) __attribute__((noreturn));

/* types.c: The families. */

/* Where the fields of a row key are, and their base types. */
typedef struct BlfRowLayout
{
	AttrNumber attnums[BLF_MAX_KEY_FIELDS];
	Oid types[BLF_MAX_KEY_FIELDS];
} BlfRowLayout;

/* These raise an error for what can't be a key.  The collation may be InvalidOid. */
extern BlfFamily blf_family_of(Oid base_type, Oid collation, BlfKeyPlace place);
extern BlfKeyType blf_key_type_of_row(TupleDesc row, BlfRowLayout *layout, BlfKeyPlace place);
extern BlfKeyType blf_key_type_of(Oid type, BlfKeyPlace place);

/* The type that stands for a family. */
extern Oid blf_family_type(BlfFamily family);

/* Such as "number" or "row(number, text)". */
extern char *blf_key_type_name(const BlfKeyType *type);

/* The inverse of that.  Any other text gives a type with another name. */
extern BlfKeyType blf_key_type_named(const char *name);

extern void blf_report_wrong_key(const BlfKeyType *key, const char *sql_type,
								 const BlfKeyType *filter) __attribute__((noreturn));

#endif
