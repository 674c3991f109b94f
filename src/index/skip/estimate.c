/*
 * estimate.c
 *	  How much of a table a condition leaves to be read through a skip index.
 *
 * The planner's count of rows says little about ranges: it may be a guess, and the rows may
 * lie together or apart.  So unless statistics show a key to be rare, we search some
 * segments, much as the planner asks a B-tree for its extremes.  If the key is not yet
 * known, those of a few rows stand in for it.
 */
#include "postgres.h"

#include <math.h>

#include "access/genam.h"
#include "catalog/pg_statistic.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "base/compat.h"
#include "index/skip/skip.h"

/* Of the ranges that lack a key, about this share test true. */
#define FALSE_RANGE_SHARE 3e-5

/* Statistics are believed without a search when they put the keys in at most this share. */
#define RARE_SHARE 0.02

/* No guess is higher than this, so no guess rules the index out. */
#define MAX_GUESSED_SHARE 0.1

/* A pattern or a document has many keys, but a few of them rule a segment out. */
#define GUESSED_LOOKUPS 3

/* A table of fewer ranges is cheaper to scan than to think about. */
#define MIN_RANGES 3

/* Planning searches at most so many segments, for so many values of a list or keys of rows. */
#define SAMPLE_SEGMENTS 16
#define SAMPLE_VALUES 64
#define SAMPLE_ROWS 8

/* Searches of the same few segments, for one value after another. */
typedef struct Survey
{
	Relation index;
	BlockNumber table_pages;
	BlfSkipSearch *search;
	ScanKeyData key;
	BlfRangeSet found[SAMPLE_SEGMENTS];
	double lookups; /* in each segment, for all the values */
} Survey;

static void
set_operator(Survey *survey, AttrNumber column, Oid opno)
{
	int strategy;
	Oid left_type;
	Oid right_type;

	get_op_opfamily_properties(opno, survey->index->rd_opfamily[column - 1], false, &strategy,
							   &left_type, &right_type);
	ScanKeyEntryInitialize(&survey->key, 0, column, strategy, right_type,
						   survey->index->rd_indcollation[column - 1], get_opcode(opno), (Datum) 0);
}

/* Returns the share of the ranges that this value and the earlier ones lead to. */
static double
search_for(Survey *survey, Datum value, bool isnull)
{
	uint32 nsegments = blf_round_up(survey->table_pages, BLF_SEGMENT_PAGES) / BLF_SEGMENT_PAGES;
	uint32 sample = Min(nsegments, SAMPLE_SEGMENTS);
	BlfDirectoryScan directory;
	bool can_narrow;
	double searched = 0;
	double found = 0;

	survey->key.sk_argument = value;
	survey->key.sk_flags = isnull ? SK_ISNULL : 0;
	can_narrow = blf_start_skip_search(survey->search, &survey->key, &directory);
	for (uint32 i = 0; i < sample; i++)
	{
		uint32 number = blf_middle_of_part(nsegments, i, sample);
		double present = blf_count_table_ranges(
			Min(survey->table_pages - number * BLF_SEGMENT_PAGES, BLF_SEGMENT_PAGES));
		BlfRangeSet ranges = {0};
		BlfSegment segment;

		if (!can_narrow)
			ranges = blf_all_ranges();
		else if (blf_read_segment(survey->index, number, &segment))
			ranges = blf_search_segment(survey->search, &segment, NULL);
		blf_add_ranges(&survey->found[i], &ranges);
		searched += present;
		found += Min(blf_count_ranges(&survey->found[i]), present);
	}
	survey->lookups += (double) blf_count_lookups(survey->search) / sample;
	return found / searched;
}

/* The values of a list may share their ranges.  Those left out add what the latest ones did. */
static BlfSkipEstimate
survey_list(Survey *survey, ArrayType *list)
{
	int16 length;
	bool by_value;
	char alignment;
	Datum *values;
	bool *isnull;
	int count;
	int sample;
	double shares[2] = {0, 0};

	get_typlenbyvalalign(ARR_ELEMTYPE(list), &length, &by_value, &alignment);
	deconstruct_array(list, ARR_ELEMTYPE(list), length, by_value, alignment, &values, &isnull,
					  &count);
	sample = Min(count, SAMPLE_VALUES);

	for (int half = 0; half < 2; half++)
	{
		shares[half] = shares[0];
		for (int i = half; i < sample; i += 2)
		{
			uint32 chosen = blf_middle_of_part(count, i, sample);

			shares[half] = search_for(survey, values[chosen], isnull[chosen]);
		}
	}
	return (BlfSkipEstimate){shares[1] +
								 (shares[1] - shares[0]) * (count - sample) / (SAMPLE_VALUES / 2.0),
							 survey->lookups * count / Max(sample, 1)};
}

static BlfSkipEstimate
survey_constant(Survey *survey, const Const *constant, bool is_list)
{
	double share;

	if (is_list && !constant->constisnull)
		return survey_list(survey, DatumGetArrayTypeP(constant->constvalue));
	share = search_for(survey, constant->constvalue, constant->constisnull);
	return (BlfSkipEstimate){share, survey->lookups};
}

typedef struct RowSurvey
{
	Survey *survey;
	int count;
	double sum;
	double least;
} RowSurvey;

static void
survey_row(Relation index, ItemPointer row, Datum *values, bool *isnull, bool alive, void *state)
{
	RowSurvey *rows = state;
	int column = rows->survey->key.sk_attno - 1;
	double share;

	if (isnull[column])
		return;
	memset(rows->survey->found, 0, sizeof(rows->survey->found));
	share = search_for(rows->survey, values[column], false);
	rows->count++;
	rows->sum += share;
	rows->least = Min(rows->least, share);
}

/*
 * The share for a key that is not yet known.  If a parameter is a common key after all, the
 * table is read once, so we hope for the best.  A join would read it for each outer row, where
 * a hash join reads it once.
 */
static double
survey_rows(Survey *survey, bool is_join, double otherwise)
{
	AttrNumber column = survey->key.sk_attno;
	Oid type = survey->index->rd_opcintype[column - 1];
	Oid equals =
		get_opfamily_member(survey->index->rd_opfamily[column - 1], type, type, BLF_SKIP_EQUALS);
	RowSurvey rows = {survey, .least = 1};

	set_operator(survey, column, equals);
	if (blf_keys_are_repeatable(survey->index))
		blf_scan_to_sample(survey->index, SAMPLE_ROWS, survey_row, &rows);
	return rows.count == 0 ? otherwise : is_join ? rows.sum / rows.count : rows.least;
}

/* An index may have been built before its family had the operator. */
static bool
is_served(const Survey *survey)
{
	BlfSkipHasher hasher;
	BlfSkipMeta meta;

	blf_skip_read_meta(survey->index, &meta);
	return blf_skip_argument_hasher(&hasher, survey->index, meta.split_columns, &survey->key) !=
		   BLF_MATCH_UNKNOWN;
}

/* Might a policy or a view hide some of its rows?  Then a cost must not tell what keys it has. */
static bool
may_hide_rows(PlannerInfo *root, Index relid)
{
	ListCell *cell;

	while (planner_rt_fetch(relid, root)->securityQuals == NIL && root->append_rel_array &&
		   root->append_rel_array[relid])
		relid = root->append_rel_array[relid]->parent_relid;
	if (planner_rt_fetch(relid, root)->securityQuals != NIL)
		return true;

	/* A subquery isn't told which of its parent's entries it is. */
	while ((root = root->parent_root) != NULL)
	{
		foreach (cell, root->parse->rtable)
		{
			if (lfirst_node(RangeTblEntry, cell)->security_barrier)
				return true;
		}
	}
	return false;
}

/* Do statistics stand behind a selectivity?  A join's keys may be any, even the common ones. */
static bool
has_statistics(PlannerInfo *root, const IndexOptInfo *index, int column, bool is_join)
{
	VariableStatData variable;
	AttStatsSlot slot;
	bool has_them;

	examine_variable(root, (Node *) list_nth_node(TargetEntry, index->indextlist, column)->expr, 0,
					 &variable);
	has_them = HeapTupleIsValid(variable.statsTuple);
	if (has_them && is_join &&
		get_attstatsslot(&slot, variable.statsTuple, STATISTIC_KIND_MCV, InvalidOid,
						 ATTSTATSSLOT_NUMBERS))
	{
		has_them = slot.nnumbers == 0 || slot.numbers[0] * index->rel->tuples <=
											 RARE_SHARE * blf_count_table_ranges(index->rel->pages);
		free_attstatsslot(&slot);
	}
	ReleaseVariableStats(variable);
	return has_them;
}

BlfSkipEstimate
blf_estimate_condition(PlannerInfo *root, const IndexOptInfo *index, const IndexClause *condition)
{
	Expr *clause = linitial_node(RestrictInfo, condition->indexquals)->clause;
	bool is_list = IsA(clause, ScalarArrayOpExpr);
	Oid opno = is_list ? ((ScalarArrayOpExpr *) clause)->opno : castNode(OpExpr, clause)->opno;
	Node *argument = estimate_expression_value(
		root, lsecond(is_list ? ((ScalarArrayOpExpr *) clause)->args : ((OpExpr *) clause)->args));
	bool is_join = bms_membership(condition->rinfo->clause_relids) == BMS_MULTIPLE;
	bool has_one_key =
		get_op_opfamily_strategy(opno, index->opfamily[condition->indexcol]) == BLF_SKIP_EQUALS &&
		index->opcintype[condition->indexcol] != ANYARRAYOID;
	double nvalues = is_list ? blf_estimate_array_length(root, argument) : 1;
	double ranges = blf_count_table_ranges(index->rel->pages);
	double selectivity = clauselist_selectivity(root, condition->indexquals,
												(int) index->rel->relid, JOIN_INNER, NULL);
	bool is_counted = has_one_key && has_statistics(root, index, condition->indexcol, is_join);
	BlfSkipEstimate estimate = {.lookups = nvalues * (has_one_key ? 1 : GUESSED_LOOKUPS)};
	Survey survey;

	/* Rows that are counted are taken to be scattered, and those that are guessed to be together.
	 */
	if (is_counted)
		estimate.share =
			nvalues * FALSE_RANGE_SHARE - expm1(-selectivity * index->rel->tuples / ranges);
	else if (has_one_key && is_join)
		estimate.share = MAX_GUESSED_SHARE;
	else
		estimate.share = Max(Min(selectivity, MAX_GUESSED_SHARE), nvalues / ranges);

	if (index->hypothetical || ranges < MIN_RANGES ||
		(is_counted && estimate.share <= Max(RARE_SHARE, 1 / ranges)))
		return estimate;

	survey = (Survey){index_open(index->indexoid, NoLock), index->rel->pages};
	survey.search = blf_make_skip_search(survey.index, 1);
	set_operator(&survey, (AttrNumber) (condition->indexcol + 1), opno);
	if (IsA(argument, Const) && !may_hide_rows(root, index->rel->relid))
		estimate = survey_constant(&survey, (Const *) argument, is_list);
	else if (!is_served(&survey))
		estimate = (BlfSkipEstimate){1, 0};
	else if (has_one_key)
		estimate.share = nvalues * survey_rows(&survey, is_join, estimate.share / Max(nvalues, 1));
	blf_free_skip_search(survey.search);
	index_close(survey.index, NoLock);

	/* A key may be in a segment that was not searched, or come before a cached plan runs. */
	estimate.share = Max(estimate.share, Min(nvalues, 1) / ranges);
	return estimate;
}
