/*
 * exercise.c
 *	  Does to an accepted filter all that SQL can.
 */
#include <math.h>

#include "core/algebra.h"
#include "core/estimate.h"
#include "fuzz.h"

#define KEYS 64

/* Sets of keys, as answers() gives them.  The seeds hold some of the first only. */
#define OLD_KEYS UINT64_C(0xf)
#define NEW_KEYS (UINT64_C(0xfff) << 52)

/* Evaluates the condition even for a damaged filter, which must survive that. */
#define EXPECT(condition) CHECK_THAT((condition) || damaged, "%s", #condition)

typedef void (*Step)(BlfFilter *filter);

static const BlfFilter *subject;
static bool damaged;

uint64_t
answers(const BlfFilter *filter)
{
	uint64_t found = 0;

	for (uint64_t key = 0; key < KEYS; key++)
	{
		BlfDigest digest;

		if (blf_is_foreign(filter))
		{
			digest = digest_of(filter, key);
			found |= (uint64_t) blf_foreign_contains(filter, &digest) << key;
		}
		else
			found |= (uint64_t) blf_contains(filter, key_hash(SEQUENTIAL, key, 0)) << key;
	}
	return found;
}

static bool
holds(const BlfFilter *filter, uint64_t keys)
{
	return (answers(filter) & keys) == keys;
}

/*
 * A sparse filter that grows may spread its keys over layers as it turns dense,
 * and so lose false positives.  Only those keys count that it really has.
 */
static uint64_t
keys_to_keep(const BlfFilter *filter)
{
	uint64_t keys = 0;

	if (blf_is_dense(filter) || filter->shape.expansion == 0)
		return answers(filter);
	for (uint64_t key = 0; key < KEYS; key++)
		keys |= (uint64_t) blf_tally_lookup(&filter->tally, key_hash(SEQUENTIAL, key, 0)) << key;
	return keys;
}

static void
add(BlfFilter *filter, uint64_t keys)
{
	if (!blf_key_type_is_known(&filter->key_type))
		filter->key_type = (BlfKeyType){.family = BLF_FAMILY_NUMBER};
	for (uint64_t key = 0; key < KEYS; key++)
	{
		if ((keys >> key & 1) == 0)
			continue;
		if (blf_is_foreign(filter))
			add_and_find(filter, key);
		else
			blf_add(filter, key_hash(SEQUENTIAL, key, 0));
	}
	blf_settle(filter);
}

/* A filter of the same shape, with other keys. */
static BlfFilter *
partner_of(const BlfFilter *filter)
{
	BlfFilter *partner = blf_alloc(arena, sizeof(BlfFilter));

	blf_create_like(partner, filter, arena);
	add(partner, NEW_KEYS);
	return partner;
}

/* Whatever can be made must come back from a dump. */
static void
check_round_trip(const BlfFilter *filter)
{
	if (damaged)
		portable_form(filter);
	else
		CHECK(same_bytes(reread(filter), filter));
}

static void
probe(BlfFilter *filter)
{
	EXPECT(answers(filter) == answers(subject));
	for (uint64_t key = 0; key < KEYS && !blf_is_foreign(subject); key += 8)
	{
		uint64_t hash = key_hash(SEQUENTIAL, key, 0);

		CHECK_EQUAL(blf_count(subject, hash) > 0, blf_contains(subject, hash));
	}
}

static void
inspect(BlfFilter *filter)
{
	double keys = blf_estimate_keys(subject);
	double error_rate = blf_estimate_error_rate(subject);

	CHECK(isfinite(keys) && keys >= 0);
	CHECK(error_rate >= 0 && error_rate <= 1);
	CHECK(isfinite(blf_fill(subject)));
	CHECK(!blf_is_overfilled(subject) || blf_is_dense(subject));
	EXPECT(blf_saturated_cells(subject) == blf_saturated_cells(filter));
	EXPECT(are_equal(subject, filter));
	EXPECT(blf_content_hash(subject, arena) == blf_content_hash(filter, arena));
}

static void
turn_dense(BlfFilter *filter)
{
	blf_make_dense(filter);
	blf_settle(filter);
	EXPECT(holds(filter, keys_to_keep(subject)));
	if (filter->shape.expansion == 0)
	{
		EXPECT(are_equal(filter, subject));
		EXPECT(blf_content_hash(filter, arena) == blf_content_hash(subject, arena));
	}
}

static void
add_more(BlfFilter *filter)
{
	add(filter, OLD_KEYS | NEW_KEYS);
	EXPECT(holds(filter, keys_to_keep(subject) | OLD_KEYS | NEW_KEYS));
}

static void
remove_some(BlfFilter *filter)
{
	if (filter->shape.kind == BLF_PLAIN)
		return;
	remove_keys(filter, pattern_keys(SEQUENTIAL, 0, KEYS / 2));
	EXPECT(holds(subject, answers(filter)));
}

static void
unite(BlfFilter *filter)
{
	BlfFilter *partner = partner_of(filter);
	uint64_t both = keys_to_keep(subject) | NEW_KEYS;

	/* Its later layers need not be the ones that its shape leads to. */
	if (blf_compare_shapes(subject, partner) != BLF_MATCHING)
		return;
	blf_union(filter, partner);
	EXPECT(holds(filter, both));
	blf_union(partner, subject);
	EXPECT(holds(partner, both));
	check_round_trip(partner);
}

static void
unite_with_itself(BlfFilter *filter)
{
	CHECK_EQUAL(blf_compare_shapes(filter, subject), BLF_MATCHING);
	blf_union(filter, subject);
	EXPECT(holds(filter, keys_to_keep(subject)));
}

static void
intersect(BlfFilter *filter)
{
	BlfFilter *more = copy_of(filter);

	if (filter->shape.kind == BLF_CUCKOO)
		return;
	add(more, NEW_KEYS);
	blf_intersect(filter, more);
	EXPECT(holds(filter, keys_to_keep(subject)));
}

static void
subtract(BlfFilter *filter)
{
	if (filter->shape.kind != BLF_COUNTING)
		return;
	blf_union(filter, partner_of(filter));
	blf_subtract(filter, subject);
	EXPECT(holds(filter, NEW_KEYS));
}

static void
shrink(BlfFilter *filter)
{
	/* The search for a size is slow for the largest tables. */
	if (filter->shape.kind == BLF_CUCKOO ||
		(blf_is_sized(filter) && blf_layer_bytes(filter, filter->layers) > ALLOCATION_LIMIT))
		return;
	blf_shrink(filter, subject, arena);
	EXPECT(holds(filter, keys_to_keep(subject)));
}

static void
drop_counters(BlfFilter *filter)
{
	if (filter->shape.kind != BLF_COUNTING)
		return;
	blf_drop_counters(filter, subject, arena);
	EXPECT(answers(filter) == answers(subject));
}

static void
export_and_import(BlfFilter *filter)
{
	Export export;
	int outcome;

	if (!blf_is_foreign(filter))
		return;
	blf_make_dense(filter);
	export = export_of(filter);
	outcome = try_import(&export);
	EXPECT(outcome == SUCCEEDED || outcome == OUT_OF_MEMORY);
	if (outcome == SUCCEEDED)
		EXPECT(answers(&export.imported) == answers(subject));
}

static void
take_step(void *step)
{
	BlfFilter *filter = copy_of(subject);

	(*(const Step *) step)(filter);
	check_round_trip(filter);
}

static void
take_steps(void)
{
	static const Step steps[] = {probe,		  inspect, turn_dense,		  add_more,
								 remove_some, unite,   unite_with_itself, intersect,
								 subtract,	  shrink,  drop_counters,	  export_and_import};

	for (size_t i = 0; i < lengthof(steps); i++)
	{
		int outcome;

		set_case("step %zu, %s", i, describe(subject->shape));
		outcome = attempt(take_step, (void *) &steps[i]);
		EXPECT(outcome != BLF_NOT_A_PART);
	}
}

void
exercise(const BlfFilter *filter)
{
	subject = filter;
	damaged = false;
	take_steps();
}

void
exercise_damaged(const BlfFilter *filter)
{
	subject = filter;
	damaged = true;
	take_steps();
}
