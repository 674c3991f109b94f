/*
 * datum.h
 *	  Filters as datums: flat, toasted or expanded.
 */
#ifndef BLF_DATUM_H
#define BLF_DATUM_H

#include "fmgr.h"
#include "utils/expandeddatum.h"

#include "base/function.h"
#include "core/filter.h"

/* A filter that calls can hand on and change without copying it.  It is always settled. */
typedef struct BlfExpanded
{
	ExpandedObjectHeader header;
	BlfFilter filter;
	Oid made_for; /* the function whose caller alone has seen it, if any */
} BlfExpanded;

static inline BlfExpanded *
blf_datum_get_expanded(Datum datum)
{
	return (BlfExpanded *) DatumGetEOHP(datum);
}

/* Reads the head of a stored form, or reports it as damaged. */
extern void blf_open_head(BlfFilter *filter, const void *stored, uint64 size, BlfArena *arena);

/* Opens a value that is neither compressed nor out of line, without copying it. */
extern void blf_open_flat(BlfFilter *filter, const struct varlena *value, BlfArena *arena);

/* All of a value, not to be changed.  Any memory comes from the current context. */
extern const BlfFilter *blf_datum_read(Datum datum);

/* NULL unless the call comes from an expression. */
extern Node *blf_argument_expression(const FmgrInfo *flinfo, int argument);

/* The function that an expression calls last, and its arguments, if it is a call or an operator. */
extern Oid blf_called_function(const Node *expression);
extern List *blf_call_arguments(const Node *expression);

/* The first argument itself if nothing else needs it, and otherwise a copy. */
extern BlfExpanded *blf_argument_to_modify(FunctionCallInfo fcinfo);

/* A function that calls the above must return through one of these. */
extern Datum blf_return_modified(FunctionCallInfo fcinfo, BlfExpanded *expanded);
extern Datum blf_return_unmodified(FunctionCallInfo fcinfo);

/* A flat copy of a settled filter. */
extern Datum blf_filter_get_datum(const BlfFilter *filter);

/* The same, but it destroys the filter as it goes. */
extern Datum blf_filter_into_datum(BlfFilter *filter);

extern Datum blf_unsized_datum(BlfKind kind);

/* describe.c: Shapes as messages name them. */

/* The SQL type's name, which starts the names of its functions too. */
extern const char *blf_kind_name(BlfKind kind);

extern const char *blf_format_name(BlfFormatId format);

/* Raises an error unless the filters can be combined.  The hint may be NULL. */
extern void blf_require_matching(const BlfFilter *a, const BlfFilter *b, const char *hint);

/* overfill.c: Warning that a filter is past twice its error rate, or its counters are full. */

/* These return whether they warned. */
extern bool blf_warn_if_overfilled(const BlfFilter *filter);
extern bool blf_warn_if_counters_stick(const BlfFilter *filter);

/* Both, for final functions, which run for each group or frame.  It uses their fn_extra. */
extern void blf_warn_once_of_result(FunctionCallInfo fcinfo, const BlfFilter *filter);

/* Needs only the head.  The name is NULL for a value. */
extern void blf_warn_of_overfill(const BlfFilter *filter, const char *name);

/* For bloom_filters.problem. */
extern const char *blf_describe_named_overfill(const BlfFilter *filter);

/* request.c: Reading the arguments that ask for a shape. */

/* Checks a capacity and an error rate.  A NULL capacity leaves the shape unsized. */
extern BlfShape blf_read_size(BlfKind kind, NullableDatum capacity, NullableDatum error_rate);

/*
 * blf_read_size() notes each capacity, to warn of one below 1 once in a statement.
 * A parallel worker keeps quiet, and sends what it has noted, or 0, for its leader to note.
 */
extern void blf_note_capacity(double capacity);
extern double blf_noted_capacity(void);

extern int blf_read_counter_bits(NullableDatum argument);

/* Reads capacity, error_rate, key_type, seed, and counter_bits or expansion, in that order. */
extern BlfShape blf_read_shape(BlfKind kind, const NullableDatum *arguments, BlfKeyType *key_type);

/* "go-json" is the Go format, and sets the flag. */
extern BlfFormatId blf_read_format(NullableDatum name, bool *is_json);

/* Completes the shape of a plain filter. */
extern void blf_read_format_options(BlfShape *shape, const BlfKeyType *key_type,
									NullableDatum format, NullableDatum encoding);

/* info_row.c: Builds the records of X_info and bloom_info. */

#define BLF_MAX_INFO_COLUMNS 20

typedef struct BlfInfoRow
{
	int length;
	Datum values[BLF_MAX_INFO_COLUMNS];
	bool nulls[BLF_MAX_INFO_COLUMNS];
} BlfInfoRow;

/* How large and how full a filter is. */
typedef struct BlfInfoFigures
{
	int64 bytes;
	int32 layers;
	double fill;
	double keys;
	double error_rate;
} BlfInfoFigures;

extern BlfInfoFigures blf_figures_of(const BlfFilter *filter, int64 bytes, double keys);

/* Appends a column, which is NULL unless it is known. */
extern void blf_info_put(BlfInfoRow *row, bool known, Datum value);
extern void blf_info_put_text(BlfInfoRow *row, const char *string);

/* Appends the columns from "capacity" to "seed". */
extern void blf_info_put_common(BlfInfoRow *row, const BlfFilter *filter, BlfInfoFigures figures);

extern Datum blf_info_result(FunctionCallInfo fcinfo, BlfInfoRow *row);

#endif
