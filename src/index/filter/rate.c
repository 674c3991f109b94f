/*
 * rate.c
 *	  The error rate of a filter index, and how partitions share it.
 *
 * A partitioned index errs if any part does, so by default the parts divide one rate.
 * Nobody knows how many there will be.  A part that is built when the table has n
 * partitions takes the nth term of a falling series whose sum is 1.  However partitions
 * come and go, the kth oldest part was built among at least k, so the shares stay
 * within that sum.
 *
 * We go by the table's place in its tree, since an index that is built concurrently or
 * restored from a dump is attached only afterwards.
 */
#include "postgres.h"

#include <limits.h>
#include <math.h>

#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "core/shape.h"
#include "index/filter/am.h"

/* A rate is worth acting on once it is this many times what it should be. */
#define TOLERANCE 2

/* The tree is not locked, so any table in it may be gone. */
static int
count_leaves(Oid table, Oid highest)
{
	List *children;
	ListCell *cell;
	int count = 0;

	if (get_rel_relkind(table) != RELKIND_PARTITIONED_TABLE)
		return table <= highest;
	children = find_inheritance_children(table, NoLock);
	foreach (cell, children)
		count += count_leaves(lfirst_oid(cell), highest);
	list_free(children);
	return count;
}

/* The default rate, or its share among the partitions whose OIDs are no higher than this. */
static double
default_rate(Relation index, Oid highest)
{
	Oid table = index->rd_index->indrelid;
	List *ancestors = get_rel_relispartition(table) ? get_partition_ancestors(table) : NIL;
	double n;

	if (ancestors == NIL)
		return BLF_DEFAULT_ERROR_RATE;
	n = fmax(1, count_leaves(llast_oid(ancestors), highest));
	return fmax(BLF_MIN_ERROR_RATE, BLF_DEFAULT_ERROR_RATE * (1 / sqrt(n) - 1 / sqrt(n + 1)));
}

static double
rate_in(const bytea *options)
{
	return options ? ((const BlfFilterIndexOptions *) options)->error_rate : NAN;
}

/* The index's own error_rate, or that of the nearest index above it that has one, or NaN. */
static double
given_rate(Relation index)
{
	double rate = rate_in(index->rd_options);
	ListCell *cell;

	if (!isnan(rate) || !index->rd_rel->relispartition)
		return rate;
	foreach (cell, get_partition_ancestors(RelationGetRelid(index)))
	{
		HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(lfirst_oid(cell)));
		bool isnull;
		Datum options;

		if (!tuple)
			continue;
		options = SysCacheGetAttr(RELOID, tuple, Anum_pg_class_reloptions, &isnull);
		if (!isnull && isnan(rate))
			rate = rate_in(index->rd_indam->amoptions(options, false));
		ReleaseSysCache(tuple);
	}
	return rate;
}

double
blf_rate_of_whole(Relation root)
{
	double rate = given_rate(root);

	return isnan(rate) ? BLF_DEFAULT_ERROR_RATE : rate;
}

static double
choose_rate(Relation index, Oid highest)
{
	double rate = given_rate(index);

	return isnan(rate) ? default_rate(index, highest) : rate;
}

double
blf_choose_rate(Relation index)
{
	return choose_rate(index, OID_MAX);
}

/*
 * An index that was built before its table joined the tree has too large a share.  OIDs
 * stand in for the order of the builds: any order that all parts agree on bounds the sum.
 */
bool
blf_rate_exceeds_share(Relation index, double rate)
{
	return index->rd_rel->relispartition && isnan(rate_in(index->rd_options)) &&
		   rate > TOLERANCE * choose_rate(index, index->rd_index->indrelid);
}

const char *
blf_advise_on_rate(Relation root, double rate, double estimate)
{
	if (root->rd_rel->relkind != RELKIND_PARTITIONED_INDEX || estimate <= TOLERANCE * rate)
		return NULL;
	return psprintf(
		"Its partitions add up to an error rate of about %.2g instead of %g. %s", estimate, rate,
		!isnan(given_rate(root))
			? "A given error_rate applies to each one. Create the index without it, "
			  "and the whole keeps to 0.01."
			: "Some have an error_rate of their own, or were indexed by themselves or by "
			  "an earlier release. Reset that option, and REINDEX the index.");
}
