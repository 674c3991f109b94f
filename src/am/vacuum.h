/*
 * vacuum.h
 *	  How VACUUM makes an index forget deleted keys.
 */
#ifndef BLF_AM_VACUUM_H
#define BLF_AM_VACUUM_H

#include "access/genam.h"

/* A rebuild reads the table, so it waits until it has this much to forget. */
#define BLF_DEFAULT_MAX_STALE 0.25
#define BLF_MAX_STALE_DESCRIPTION "Share of deleted rows at which VACUUM rebuilds"

/* The options of either kind of index start with these. */
typedef struct BlfVacuumOptions
{
	int32 varlena_header;
	double max_stale;
} BlfVacuumOptions;

/* Each is given the IndexVacuumInfo, and may fail. */
typedef struct BlfRebuildMethods
{
	void (*rebuild_if_stale)(void *info);
	void (*record_failure)(void *info);
} BlfRebuildMethods;

/* Each removed row took at most one key with it. */
static inline double
blf_stale_share(double dead_rows, double keys)
{
	return Min(1, dead_rows / Max(keys, 1));
}

/* Has this share reached the index's max_stale? */
extern bool blf_is_too_stale(Relation index, double stale);

/* For ambulkdelete: about how many rows VACUUM is removing from some pages, by a sample of them. */
extern double blf_count_dead_rows(Relation index, BlockNumber start, BlockNumber count,
								  BlockNumber sample, IndexBulkDeleteCallback is_dead, void *state);

/* The rows that VACUUM is removing. */
typedef struct BlfDeadRows
{
	Relation index;
	IndexBulkDeleteCallback is_dead;
	void *state;
} BlfDeadRows;

/*
 * Does the work of ambulkdelete.  The callback is given the rows.  It should pass over damage
 * that it can notice, since a parallel VACUUM before PostgreSQL 17 can't survive an error.
 */
extern IndexBulkDeleteResult *blf_bulk_delete(BlfDeadRows *rows, IndexBulkDeleteResult *stats,
											  void (*record)(void *rows));

/* Does the work of amvacuumcleanup. */
extern IndexBulkDeleteResult *blf_finish_vacuum(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
												const BlfRebuildMethods *methods);

/* The memory that a rebuild may use, in kB. */
extern int blf_rebuild_memory(void);

/* What to do about deleted keys that VACUUM will not forget, or NULL. */
extern const char *blf_advise_on_stale_keys(Relation index, double stale, bool has_failed);

#endif
