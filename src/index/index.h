/*
 * index.h
 *	  What both of our indexes need, apart from their pages.
 */
#ifndef BLF_INDEX_H
#define BLF_INDEX_H

#include "access/amapi.h"
#include "access/tableam.h"
#include "access/transam.h"
#include "commands/progress.h"
#include "nodes/execnodes.h"
#include "pgstat.h"
#include "storage/block.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "relation/shared.h"

/* parts.c: Opening an index and its parts: privileges, partitions and validity. */

typedef struct BlfOpenIndex
{
	BlfShared shared;
	Relation root; /* the one that was named */
	int nparts;
	Relation *parts; /* their pages may be read only if it is ready */
} BlfOpenIndex;

/*
 * The caller has locked the table, and has opened the index.  If the index is to be
 * probed, it must see all the rows that a query of its table would.
 */
extern void blf_open_index_parts(BlfOpenIndex *index, Relation root,
								 const BlfSharedMethods *methods);

/* The reason may be NULL, as in BlfShared. */
extern void blf_set_not_ready(BlfOpenIndex *index, const char *reason);

extern int64 blf_index_bytes(const BlfOpenIndex *index);

/* This serves as the "close" method. */
extern void blf_close_index_parts(BlfShared *shared);

/* definition.c: What an index is declared to hold. */

/*
 * The expressions and the predicate as they were declared.  The relation cache
 * simplifies its copies, which runs the owner's functions as whoever asks first,
 * and inlines them under that role's search_path.
 */
extern List *blf_index_expressions(Relation index);
extern List *blf_index_predicate(Relation index);

/* A filter tells what values its columns have, so a caller needs the right to read them. */
extern bool blf_may_read_key(Relation index);

/* ALTER TYPE can drop and add a composite's fields, and so change keys behind the index's back. */
extern void blf_refuse_composite(Oid type);

/* The size of its table, which the caller has locked. */
extern BlockNumber blf_table_pages(Relation index);

/*
 * horizon.c: Whether an index has all the rows that a snapshot sees.
 *
 * "Builds and rewrites" in README.md has the argument.
 */

/* Did the index become valid in a way that leaves out rows which the snapshot may see? */
extern bool blf_index_is_too_new(Relation index, Snapshot snapshot);

/* A scan of the table left out rows that were deleted before its horizon.  Is that safe? */
extern bool blf_is_within_horizon(Snapshot snapshot, FullTransactionId horizon);

/* handler.c: What the two access methods have in common. */

extern IndexAmRoutine *blf_make_index_routine(void);

/* The phases of a build, as pg_stat_progress_create_index shows them. */
enum
{
	BLF_PHASE_SCAN = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1,
	BLF_PHASE_LOAD
};

/* build.c: Reading a table's keys for a build. */

/* For ambuild: calls back for each row, in the table's order if asked.  Returns how many it has. */
extern double blf_scan_to_build(Relation table, Relation index, IndexInfo *info, bool in_order,
								IndexBuildCallback callback, void *state);

/* For aminsert: is this the second scan of a concurrent build, with a row that the first took? */
extern bool blf_row_is_built(Relation index, const IndexInfo *info, ItemPointer row);

/* rebuildable.c: Which indexes VACUUM may fill again from their tables. */

/*
 * Do the index's expressions and predicate give the same result for a row in
 * every session, without running code that a user wrote?
 */
extern bool blf_keys_are_repeatable(Relation index);

/* Why VACUUM never rebuilds this index, as a sentence, or NULL if it does. */
extern const char *blf_why_never_rebuilt(Relation index);

/* scan.c: Reading a table's keys again, after its index was built. */

/*
 * For a rebuild in VACUUM: calls back for each version on these pages that a snapshot
 * may need.  Returns the horizon.  InvalidBlockNumber stands for all the pages.
 */
extern FullTransactionId blf_scan_to_rebuild(Relation index, BlockNumber first, BlockNumber count,
											 IndexBuildCallback callback, void *state);

/* For any user who may check the index: calls back for each row that the active snapshot sees. */
extern void blf_scan_to_verify(Relation index, IndexBuildCallback callback, void *state);

/* For the planner: calls back for at most so many live rows, from all over the table. */
extern void blf_scan_to_sample(Relation index, int count, IndexBuildCallback callback, void *state);

/* The middle of one of "nparts" equal parts of so many things. */
static inline uint32
blf_middle_of_part(uint32 count, uint32 part, uint32 nparts)
{
	return (uint32) ((2 * (uint64) part + 1) * count / (2 * (uint64) nparts));
}

/* vacuum.c: How VACUUM makes an index forget deleted keys. */

/* A rebuild reads the table, so it waits until it has this much to forget. */
#define BLF_DEFAULT_MAX_STALE 0.25
#define BLF_MAX_STALE_DESCRIPTION "Share of deleted rows at which VACUUM rebuilds"

/* The options of either kind of index start with these. */
typedef struct BlfVacuumOptions
{
	int32 varlena_header;
	double max_stale;
} BlfVacuumOptions;

/* Each removed row took at most one key with it. */
static inline double
blf_stale_share(double dead_rows, double keys)
{
	return Min(1, dead_rows / Max(keys, 1));
}

/* Has this share reached the index's max_stale? */
extern bool blf_is_too_stale(Relation index, double stale);

/* The rows that VACUUM is removing. */
typedef struct BlfDeadRows
{
	Relation index;
	IndexBulkDeleteCallback is_dead;
	void *state;
} BlfDeadRows;

/* For ambulkdelete: about how many rows VACUUM is removing from some pages, by a sample of them. */
extern double blf_count_dead_rows(const BlfDeadRows *rows, BlockNumber start, BlockNumber count,
								  BlockNumber sample);

/*
 * Does the work of ambulkdelete.  The callback is given the rows.  It should pass over damage
 * that it can notice, since a parallel VACUUM before PostgreSQL 17 can't survive an error.
 */
extern IndexBulkDeleteResult *blf_bulk_delete(BlfDeadRows *rows, IndexBulkDeleteResult *stats,
											  void (*record)(void *rows));

/* Does the work of amvacuumcleanup.  Each callback is given the IndexVacuumInfo, and may fail. */
extern IndexBulkDeleteResult *blf_finish_vacuum(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
												void (*rebuild_if_stale)(void *),
												void (*record_failure)(void *));

/* The memory that a rebuild may use, in kB. */
extern int blf_rebuild_memory(void);

/* What to do about deleted keys that VACUUM will not forget, or NULL. */
extern const char *blf_advise_on_stale_keys(Relation index, double stale, bool has_failed);

#endif
