/*
 * am.h
 *	  The callbacks of the bloomfilter index access method.
 */
#ifndef BLF_INDEX_AM_H
#define BLF_INDEX_AM_H

#include "access/amapi.h"
#include "nodes/execnodes.h"

#include "am/vacuum.h"

typedef struct BlfIndexOptions
{
	BlfVacuumOptions vacuum;
	double error_rate; /* NaN unless it was given; see rate.h */
	double capacity;
	int recent_keys;
} BlfIndexOptions;

extern void blf_register_index_options(void);

extern IndexBuildResult *blf_am_build(Relation table, Relation index, IndexInfo *info);
extern void blf_am_build_empty(Relation index);

extern IndexBulkDeleteResult *blf_am_bulk_delete(IndexVacuumInfo *info,
												 IndexBulkDeleteResult *stats,
												 IndexBulkDeleteCallback is_dead, void *state);
extern IndexBulkDeleteResult *blf_am_vacuum_cleanup(IndexVacuumInfo *info,
													IndexBulkDeleteResult *stats);

#endif
