/*
 * datum.h
 *	  Filters as datums: flat, toasted or expanded.
 */
#ifndef BLF_VALUES_DATUM_H
#define BLF_VALUES_DATUM_H

#include "utils/expandeddatum.h"

#include "core/filter.h"
#include "module.h"

/* A filter that calls can hand on and change without copying it.  It is always settled. */
typedef struct BlfExpanded
{
	ExpandedObjectHeader header;
	BlfFilter filter;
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

/* The value itself if we are allowed to change it, and otherwise a copy under "parent". */
extern BlfExpanded *blf_datum_modify(Datum datum, MemoryContext parent);

static inline Datum
blf_expanded_get_datum(BlfExpanded *expanded)
{
	return EOHPGetRWDatum(&expanded->header);
}

/* A flat copy of a settled filter. */
extern Datum blf_filter_get_datum(const BlfFilter *filter);

/* The same, but it destroys the filter as it goes. */
extern Datum blf_filter_into_datum(BlfFilter *filter);

extern Datum blf_unsized_datum(BlfKind kind);

#endif
