/*
 * cost.c
 *	  What a scan of a skip index costs.
 *
 * The planner's count of rows says little about ranges: it may be a guess, and the rows may
 * lie together or apart.  So unless statistics show a key to be rare, we search some
 * segments for it, much as the planner asks a B-tree for its extremes.  When we can't, we
 * lean towards the index, which at worst reads the table once.
 */
#include "postgres.h"

#include <math.h>

#include "access/genam.h"
#include "catalog/pg_statistic.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "base/compat.h"
#include "index/skip/skip.h"

/* Of the ranges that lack a key, about this share test true. */
#define FALSE_RANGE_SHARE 3e-5

/* Searching one page of the index costs as much as so many operators. */
#define OPERATORS_PER_PAGE 25

/* Statistics are believed without a search when they put a key in at most this share. */
#define RARE_SHARE 0.02

/* No guess is higher than this, so no guess rules the index out. */
#define MAX_GUESSED_SHARE 0.1

/* A pattern or a document has many keys, but a few of them rule a segment out. */
#define GUESSED_LOOKUPS 3

/* Up to this share, ranges are read one by one.  Past it, the scan is much like a sequential one.
 */
#define MAX_SPARSE_SHARE 0.25

/* Planning searches at most so many segments, for so many of a list's values. */
#define SAMPLE_SEGMENTS 16
#define SAMPLE_VALUES 8

/* A scan that is cheaper than a sequential one by this factor is also the one to take for LIMIT. */
#define CLEAR_ADVANTAGE 3

/* What a condition leaves to be read. */
typedef struct Estimate
{
	double share;	/* of the table's ranges */
	double lookups; /* in each segment */
} Estimate;

/* A condition, and the values that it is or may be given. */
typedef struct Question
{
	const IndexOptInfo *index;
	ScanKeyData key;
	Datum *values;
	bool *isnull; /* or NULL if none is */
	int nvalues;
} Question;

static double
ranges_of(const RelOptInfo *table)
{
	return Max(1, ceil((double) table->pages / BLF_RANGE_PAGES));
}

/* The middle of one of so many equal parts. */
static uint32
pick(uint32 count, uint32 part, uint32 nparts)
{
	return (uint32) ((2 * (uint64) part + 1) * count / (2 * nparts));
}

/* The answer is only for a cost, so it needs no snapshot. */
static Estimate
search_sample(Relation index, BlfSkipSearch *search, const ScanKeyData *key, BlockNumber pages)
{
	BlfDirectoryScan directory;
	uint32 nsegments = Max(1, blf_round_up(pages, BLF_SEGMENT_PAGES) / BLF_SEGMENT_PAGES);
	uint32 sample = Min(nsegments, SAMPLE_SEGMENTS);
	double searched = 0;
	double found = 0;

	if (!blf_start_skip_search(search, key, &directory))
		return (Estimate){1, 0};
	for (uint32 i = 0; i < sample; i++)
	{
		uint32 number = pick(nsegments, i, sample);
		double present = ceil(Min(pages - number * BLF_SEGMENT_PAGES, BLF_SEGMENT_PAGES) /
							  (double) BLF_RANGE_PAGES);
		BlfSegment segment;

		searched += present;
		if (blf_read_segment(index, number, &segment))
		{
			BlfRangeSet ranges = blf_search_segment(search, &segment, NULL);

			found += Min(blf_count_ranges(&ranges), present);
		}
	}
	return (Estimate){found / Max(searched, 1), (double) blf_count_lookups(search) / sample};
}

/* The mean for one of the values. */
static Estimate
ask_index(Question *question)
{
	Relation index = index_open(question->index->indexoid, NoLock);
	BlfSkipSearch *search = blf_make_skip_search(index, 1);
	int sample = Min(question->nvalues, SAMPLE_VALUES);
	Estimate mean = {0};

	for (int i = 0; i < sample; i++)
	{
		uint32 chosen = pick(question->nvalues, i, sample);
		Estimate one;

		if (question->isnull && question->isnull[chosen])
			continue;
		question->key.sk_argument = question->values[chosen];
		one = search_sample(index, search, &question->key, question->index->rel->pages);
		mean.share += one.share / sample;
		mean.lookups += one.lookups / sample;
	}
	blf_free_skip_search(search);
	index_close(index, NoLock);
	return mean;
}

static Estimate
ask_about_constant(Question *question, Const *constant, bool is_list)
{
	const RelOptInfo *table = question->index->rel;
	double unseen;
	Estimate each;

	question->values = &constant->constvalue;
	question->nvalues = constant->constisnull ? 0 : 1;
	if (is_list && !constant->constisnull)
	{
		ArrayType *list = DatumGetArrayTypeP(constant->constvalue);
		int16 length;
		bool by_value;
		char alignment;

		get_typlenbyvalalign(ARR_ELEMTYPE(list), &length, &by_value, &alignment);
		deconstruct_array(list, ARR_ELEMTYPE(list), length, by_value, alignment, &question->values,
						  &question->isnull, &question->nvalues);
	}
	each = ask_index(question);

	/* A value may be in a segment that was not searched, or come before a cached plan runs. */
	unseen = table->pages > SAMPLE_SEGMENTS * BLF_SEGMENT_PAGES ? question->nvalues
																: Min(question->nvalues, 1);
	return (Estimate){Max(each.share * question->nvalues, unseen / ranges_of(table)),
					  each.lookups * question->nvalues};
}

/*
 * An unknown value is taken to be like those that ANALYZE saw, apart from the commonest.
 * Returns the share for one, or "otherwise" if the statistics have no values.
 */
static double
ask_about_statistics(Question *question, HeapTuple statistics, double otherwise)
{
	Oid type = question->index->opcintype[question->key.sk_attno - 1];
	Oid equals = get_opfamily_member(question->index->opfamily[question->key.sk_attno - 1], type,
									 type, BLF_SKIP_EQUALS);
	AttStatsSlot slot;
	int skipped = 0;
	double share;

	if (!get_attstatsslot(&slot, statistics, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						  ATTSTATSSLOT_VALUES))
	{
		if (!get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid,
							  ATTSTATSSLOT_VALUES))
			return otherwise;
		skipped = slot.nvalues / 2;
	}
	question->values = slot.values + skipped;
	question->nvalues = slot.nvalues - skipped;
	ScanKeyEntryInitialize(&question->key, 0, question->key.sk_attno, BLF_SKIP_EQUALS, type,
						   question->key.sk_collation, get_opcode(equals), (Datum) 0);
	share = ask_index(question).share;
	free_attstatsslot(&slot);
	return share;
}

/* An index may have been built before its family had the operator. */
static bool
is_served(const Question *question)
{
	Relation index = index_open(question->index->indexoid, NoLock);
	BlfSkipHasher hasher;
	BlfSkipMeta meta;
	BlfSkipMatch match;

	blf_skip_read_meta(index, &meta);
	match = blf_skip_argument_hasher(&hasher, index, meta.split_columns, &question->key);
	index_close(index, NoLock);
	return match != BLF_MATCH_UNKNOWN;
}

static Question
make_question(const IndexOptInfo *index, int column, Oid opno)
{
	Question question = {index};
	int strategy;
	Oid left_type;
	Oid right_type;

	get_op_opfamily_properties(opno, index->opfamily[column], false, &strategy, &left_type,
							   &right_type);
	ScanKeyEntryInitialize(&question.key, 0, (AttrNumber) (column + 1), strategy, right_type,
						   index->indexcollations[column], get_opcode(opno), (Datum) 0);
	return question;
}

static Estimate
estimate_condition(PlannerInfo *root, const IndexOptInfo *index, const IndexClause *condition)
{
	Expr *clause = linitial_node(RestrictInfo, condition->indexquals)->clause;
	bool is_list = IsA(clause, ScalarArrayOpExpr);
	Oid opno = is_list ? ((ScalarArrayOpExpr *) clause)->opno : castNode(OpExpr, clause)->opno;
	Node *argument = estimate_expression_value(
		root, lsecond(is_list ? ((ScalarArrayOpExpr *) clause)->args : ((OpExpr *) clause)->args));
	Question question = make_question(index, condition->indexcol, opno);
	bool has_one_key = question.key.sk_strategy == BLF_SKIP_EQUALS &&
					   index->opcintype[condition->indexcol] != ANYARRAYOID;
	double nvalues = is_list ? blf_estimate_array_length(root, argument) : 1;
	double ranges = ranges_of(index->rel);
	double selectivity = clauselist_selectivity(root, condition->indexquals,
												(int) index->rel->relid, JOIN_INNER, NULL);
	double scattered = -expm1(-selectivity * index->rel->tuples / ranges);
	Estimate estimate = {Max(Min(selectivity, MAX_GUESSED_SHARE), nvalues / ranges),
						 nvalues * (has_one_key ? 1 : GUESSED_LOOKUPS)};
	VariableStatData column;
	bool has_statistics;

	examine_variable(
		root, (Node *) list_nth_node(TargetEntry, index->indextlist, condition->indexcol)->expr, 0,
		&column);
	has_statistics = has_one_key && HeapTupleIsValid(column.statsTuple);

	/* A cost must not tell of rows that a policy or a view hides. */
	if (index->hypothetical || root->qual_security_level > 0 ||
		(has_statistics && scattered <= Max(RARE_SHARE, nvalues / ranges)))
		estimate.share = has_statistics ? scattered + nvalues * FALSE_RANGE_SHARE : estimate.share;
	else if (IsA(argument, Const))
		estimate = ask_about_constant(&question, (Const *) argument, is_list);
	else if (has_statistics)
		estimate.share =
			Max(nvalues * ask_about_statistics(&question, column.statsTuple, scattered),
				nvalues / ranges);
	else if (!is_served(&question))
		estimate = (Estimate){1, 0};

	ReleaseVariableStats(column);
	estimate.share = Min(estimate.share, 1);
	return estimate;
}

/*
 * The planner charges a bitmap scan for the rows that the selectivity gives, as if each
 * were on a page of its own.  For a sparse scan we have it charge one row for each range, and
 * add the rest of the ranges here.  A dense one gets its true share, so that it can have workers.
 */
static Cost
price_table(PlannerInfo *root, const RelOptInfo *table, List *conditions, double share,
			Selectivity *selectivity)
{
	double ranges = share * ranges_of(table);
	double sequential_cost;
	QualCost recheck;

	if (share > MAX_SPARSE_SHARE)
	{
		*selectivity = share;
		return share * table->tuples * cpu_operator_cost;
	}
	*selectivity = Min(share, ranges / Max(table->tuples, 1));
	get_tablespace_page_costs(table->reltablespace, NULL, &sequential_cost);
	cost_qual_eval(&recheck, conditions, root);
	return Max(0, share * table->pages - ranges) * sequential_cost +
		   (share - *selectivity) * table->tuples * (cpu_tuple_cost + recheck.per_tuple);
}

void
blf_skip_estimate_cost(PlannerInfo *root, IndexPath *path, double loops, Cost *startup, Cost *total,
					   Selectivity *selectivity, double *correlation, double *pages)
{
	IndexOptInfo *index = path->indexinfo;
	List *conditions = get_quals_from_indexclauses(path->indexclauses);
	Estimate all = {1, 0};
	double random_cost;
	ListCell *cell;

	foreach (cell, path->indexclauses)
	{
		Estimate one;

		/* recheck.c adds clauses that have nothing to search by. */
		if (lfirst_node(IndexClause, cell)->indexquals == NIL)
			continue;
		one = estimate_condition(root, index, lfirst(cell));
		all.share *= one.share;
		all.lookups += one.lookups;
	}
	*correlation = 0;
	*pages = all.lookups * ceil(ranges_of(index->rel) / BLF_RANGES);

	/* A page that an earlier key or loop has read is likely to be cached. */
	get_tablespace_page_costs(index->reltablespace, &random_cost, NULL);
	*startup = index_other_operands_eval_cost(root, conditions);
	*total = *startup + *pages * OPERATORS_PER_PAGE * cpu_operator_cost +
			 index_pages_fetched(*pages * loops, index->pages, index->pages, root) * random_cost /
				 loops +
			 price_table(root, index->rel, conditions, all.share, selectivity);
}

static void
delay_sequential_scans(List *paths, const Path *bitmap)
{
	ListCell *cell;

	foreach (cell, paths)
	{
		Path *path = lfirst(cell);

		if (path->pathtype == T_SeqScan && path->total_cost > CLEAR_ADVANTAGE * bitmap->total_cost)
			path->startup_cost = Max(path->startup_cost, bitmap->total_cost * 2);
	}
}

/*
 * Under LIMIT or EXISTS, the planner expects a sequential scan to meet its rows at even
 * intervals.  But rows that fill few ranges are far apart, and are often fewer than it thinks.
 */
void
blf_price_first_row(RelOptInfo *rel)
{
	ListCell *cell;

	if (!enable_bitmapscan)
		return;
	foreach (cell, rel->pathlist)
	{
		Path *path = lfirst(cell);

		if (!path->param_info && blf_scans_skip_index(path))
		{
			delay_sequential_scans(rel->pathlist, path);
			delay_sequential_scans(rel->partial_pathlist, path);
			return;
		}
	}
}
