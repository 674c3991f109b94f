/*
 * test_codec.c
 *	  Round trips, reads in slices, and damaged bytes.
 *
 * Every buffer has its exact size, so that a sanitizer sees a stray access.
 */
#include <math.h>

#include "core/algebra.h"
#include "core/codec.h"
#include "core/estimate.h"
#include "support/samples.h"
#include "support/stored.h"

/* A filter read from damaged bytes, and the one that they were made from. */
typedef struct Suspect
{
	Bytes stored;
	const BlfFilter *original;
	Keys keys;
	void (*use)(BlfFilter *filter, const struct Suspect *suspect);
} Suspect;

static bool
is_accepted(Bytes portable)
{
	return blf_validate(&(BlfFilter){0}, portable.data, portable.size, arena) == NULL;
}

static void
a_round_trip_changes_nothing(void)
{
	for (int i = 0; i < SAMPLES; i++)
	{
		BlfFilter *filter = sample(i);
		BlfFilter *again = reread(filter);

		CHECK(blf_shapes_equal(&again->shape, &filter->shape));
		CHECK(blf_key_types_equal(&again->key_type, &filter->key_type));
		CHECK(are_equal(again, filter));
		CHECK(same_bytes(again, filter));
		CHECK(same_bytes(copy_of(again), filter));
	}
}

static void
check_slices(BlfShape shape, Keys keys)
{
	BlfFilter *filter = filter_of(shape, keys);
	Slices slices = {.source = {read_slice}, .stored = stored_form(filter)};
	Keys strangers = random_keys(1000);
	BlfFilter head;

	set_case("%s", describe(shape));
	CHECK(blf_is_dense(filter));
	CHECK(read_head_alone(&head, slices.stored) == NULL);
	blf_attach_source(&head, &slices.source);
	CHECK(blf_estimate_keys(&head) == blf_estimate_keys(filter));
	CHECK(blf_estimate_error_rate(&head) == blf_estimate_error_rate(filter));
	CHECK(blf_fill(&head) == blf_fill(filter));

	CHECK_HOLDS(&head, keys);
	CHECK_EQUAL(count_found(&head, strangers), count_found(filter, strangers));
	for (size_t i = 0; i < keys.count; i++)
	{
		slices.bytes_read = 0;
		CHECK_EQUAL(blf_count(&head, keys.hashes[i]), blf_count(filter, keys.hashes[i]));
		CHECK(slices.bytes_read <= BLF_MAX_BLOCK_BYTES);
	}
	arena_reset(arena);
}

static void
reads_in_slices_equal_reads_in_memory(void)
{
	check_slices(plain(3000, 0.01), random_keys(3000));
	check_slices(growing(50, 0.01, 2), random_keys(3000));
	for (int bits = 4; bits <= 16; bits *= 2)
		check_slices(counting(1000, 1e-6, bits), draw_keys(random_keys(1500), 4000));

	/* Every width of fingerprint, and tallies of repeats both short and long. */
	for (int bits = 5; bits <= 39; bits++)
	{
		size_t distinct = bits % 3 == 0 ? 2000 : 300;

		check_slices(cuckoo(distinct, ldexp(1, -bits)),
					 draw_keys(random_keys(distinct), 3 * distinct));
	}
	check_slices(cuckoo(2000, 1e-12), random_keys(2000));
}

static void
every_wrong_length_is_refused(void)
{
	for (int i = 0; i < SAMPLES; i++)
	{
		BlfFilter *filter = sample(i);
		Bytes portable = portable_form(filter);

		for (size_t size = 0; size < portable.size; size++)
		{
			Bytes cut = prefix_of(portable, size);

			CHECK(!is_accepted(cut));
			if (size == blf_stored_size(filter))
				continue;
			CHECK(!is_accepted(with_checksum(cut)));
			CHECK(read_head_alone(&(BlfFilter){0}, cut) != NULL);
		}
		arena_reset(arena);
	}
}

static void
every_changed_byte_is_refused(void)
{
	for (int i = 0; i < SAMPLES; i++)
	{
		Bytes portable = portable_form(sample(i));

		for (size_t at = 0; at < portable.size; at++)
		{
			for (int change = 1; change < 256; change++)
			{
				portable.data[at] ^= change;
				CHECK_THAT(!is_accepted(portable), "byte %zu may be changed by %d", at, change);
				portable.data[at] ^= change;
			}
		}
	}
}

static void
probe(BlfFilter *filter, const Suspect *suspect)
{
	size_t found = 0;

	for (size_t i = 0; i < suspect->keys.count; i++)
	{
		bool present = blf_contains(filter, suspect->keys.hashes[i]);

		CHECK_EQUAL(blf_count(filter, suspect->keys.hashes[i]) > 0, present);
		found += present;
	}
	CHECK_EQUAL(count_found(filter, suspect->keys), found);
}

static void
probe_in_slices(BlfFilter *filter, const Suspect *suspect)
{
	Slices slices = {.source = {read_slice}, .stored = suspect->stored};
	BlfFilter head;

	if (!blf_is_dense(filter))
		return;
	CHECK(read_head_alone(&head, suspect->stored) == NULL);
	blf_attach_source(&head, &slices.source);
	probe(&head, suspect);
}

static void
inspect(BlfFilter *filter, const Suspect *suspect)
{
	CHECK(isfinite(blf_estimate_keys(filter)) && blf_estimate_keys(filter) >= 0);
	CHECK(blf_estimate_error_rate(filter) >= 0 && blf_estimate_error_rate(filter) <= 1);
	CHECK(isfinite(blf_fill(filter)));
	CHECK(!blf_is_overfilled(filter) || blf_is_dense(filter));
	if (filter->shape.kind == BLF_COUNTING && blf_is_dense(filter))
		CHECK(blf_saturated_cells(filter) <= blf_cell_count(&filter->layers->geometry));
	if (are_equal(filter, suspect->original))
		CHECK(blf_content_hash(filter, arena) == blf_content_hash(suspect->original, arena));
}

static void
change(BlfFilter *filter, const Suspect *suspect)
{
	if (filter->shape.kind != BLF_PLAIN)
		remove_keys(filter, slice(suspect->keys, 0, 10));
	add_keys(filter, suspect->keys);
	add_keys(filter, pattern_keys(SEQUENTIAL, 1000, 40));
	portable_form(filter);
}

static void
combine_both_ways(Combine combine, BlfFilter *filter, const BlfFilter *other)
{
	if (blf_compare_shapes(filter, other) != BLF_MATCHING)
		return;
	try_combine(combine, copy_of(other), filter);
	combine(filter, other);
}

static void
unite(BlfFilter *filter, const Suspect *suspect)
{
	blf_union(copy_of(filter), filter);
	combine_both_ways(blf_union, filter, suspect->original);
}

static void
intersect(BlfFilter *filter, const Suspect *suspect)
{
	if (filter->shape.kind != BLF_CUCKOO)
		combine_both_ways(blf_intersect, filter, suspect->original);
}

static void
subtract(BlfFilter *filter, const Suspect *suspect)
{
	if (filter->shape.kind == BLF_COUNTING)
		combine_both_ways(blf_subtract, filter, suspect->original);
}

static void
convert(BlfFilter *filter, const Suspect *suspect)
{
	BlfFilter result;

	if (filter->shape.kind == BLF_CUCKOO)
		return;
	if (filter->shape.kind == BLF_COUNTING)
	{
		blf_drop_counters(&result, filter, arena);
		probe(&result, suspect);
	}
	blf_shrink(&result, filter, arena);
	probe(&result, suspect);
}

static void
use_suspect(void *argument)
{
	Suspect *suspect = argument;
	BlfFilter filter;

	CHECK(read_head_alone(&filter, suspect->stored) == NULL);
	blf_attach(&filter, prefix_of(suspect->stored, suspect->stored.size).data);
	suspect->use(&filter, suspect);
}

/* Any use may end in an error.  Returns whether the head was accepted. */
static bool
use_if_accepted(Bytes stored, const BlfFilter *original)
{
	static void (*const uses[])(BlfFilter *, const Suspect *) = {
		probe, probe_in_slices, inspect, change, unite, intersect, subtract, convert};
	Bytes portable = with_checksum(stored);
	Suspect suspect = {.stored = stored, .original = original};
	BlfFilter filter;

	if (read_head_alone(&filter, stored) != NULL)
	{
		CHECK(!is_accepted(portable));
		return false;
	}

	/* A few changed bytes can ask for a table of 500 MiB. */
	arena->limit = 1 << 16;
	suspect.keys = sample_keys();
	for (size_t i = 0; i < lengthof(uses); i++)
	{
		suspect.use = uses[i];
		attempt(use_suspect, &suspect);
	}

	/* What passes the validator is no different from a filter made here. */
	if (blf_validate(&filter, portable.data, portable.size, arena) == NULL)
	{
		CHECK(memcmp(portable_form(&filter).data, portable.data, portable.size) == 0);
		if (try_add(&filter, slice(suspect.keys, 30, 40)) == SUCCEEDED &&
			blf_key_type_is_known(&filter.key_type))
			CHECK_HOLDS(reread(&filter), slice(suspect.keys, 30, 40));
	}
	return true;
}

static void
a_damaged_byte_causes_no_stray_access(void)
{
	int accepted = 0;

	for (int i = 0; i < SAMPLES; i++)
	{
		size_t size = blf_stored_size(sample(i));

		for (size_t at = 0; at < size; at++)
		{
			for (int change = 1; change < 256; change = full_run ? change + 1 : change * 2)
			{
				BlfFilter *original;
				Bytes stored;

				/* The bits of a table are much alike. */
				if (!full_run && at >= 128 && change != 1 << at % 8)
					continue;
				original = sample(i);
				stored = stored_form(original);
				set_case("sample %d, byte %zu changed by %d", i, at, change);
				stored.data[at] ^= change;
				accepted += use_if_accepted(stored, original);
				arena_reset(arena);
			}
		}
	}
	CHECK(accepted > 1000);
}

static void
widespread_damage_causes_no_stray_access(void)
{
	int accepted = 0;

	for (int round = 0; round < (full_run ? 200000 : 3000); round++)
	{
		BlfFilter *original = sample(round % SAMPLES);
		Bytes stored = stored_form(original);
		size_t head = blf_head_size(stored.data);
		uint64_t style = random_below(4);

		set_case("round %d", round);
		for (size_t at = head; style > 0 && at < stored.size; at++)
			stored.data[at] = style == 1 ? 0 : style == 2 ? 0xff : (uint8_t) random64();
		for (uint64_t left = random_below(4); left > 0; left--)
		{
			size_t at = random_below(head);

			stored.data[at] = (uint8_t) random_below(random_below(2) ? 17 : 256);
		}
		accepted += use_if_accepted(stored, original);
		arena_reset(arena);
	}
	CHECK(accepted > 500);
}

static void
contents_that_contradict_the_head_are_refused(void)
{
	for (int i = 0; i < SAMPLES; i++)
	{
		BlfFilter *filter = sample(i);

		if (blf_is_dense(filter))
		{
			filter->layers->used--;
			CHECK(!is_accepted(portable_form(filter)));
			filter->layers->used++;
		}
		if (!blf_is_empty(filter))
		{
			BlfFilter untyped = *filter;

			untyped.key_type = (BlfKeyType){0};
			CHECK(!is_accepted(portable_form(&untyped)));
		}

		/* A search would miss keys in a tally that is out of order. */
		if (filter->tally.length > 1)
		{
			blf_store64(filter->tally.entries, blf_tally_value(&filter->tally, 1));
			CHECK(!is_accepted(portable_form(filter)));
		}
	}
}

void
run_tests(void)
{
	RUN(a_round_trip_changes_nothing);
	RUN(reads_in_slices_equal_reads_in_memory);
	RUN(every_wrong_length_is_refused);
	RUN(every_changed_byte_is_refused);
	RUN(contents_that_contradict_the_head_are_refused);
	RUN(a_damaged_byte_causes_no_stray_access);
	RUN(widespread_damage_causes_no_stray_access);
}
