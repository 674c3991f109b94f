/*
 * race.c
 *	  Times the core, without a server, beside Boost.Bloom.
 *
 * Usage: race KEYS ROUNDS.  Prints a contender's name and its nanoseconds a key,
 * hashing included, on each line.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "../../test/unit/support/host.h"
#include "core/batch.h"
#include "core/cpu.h"
#include "core/hash.h"
#include "core/kinds.h"
#include "peers.h"

/* About as many rows as a scan finds on a page. */
#define BATCH 256

/* Of the keys that are probed, one in this many is present. */
#define PROBES_PER_HIT 10

typedef struct Keys
{
	size_t count;
	int64_t *added;
	int64_t *probed;
	size_t present;
} Keys;

static Keys
make_keys(size_t count)
{
	Keys keys = {count, calloc(count, sizeof(int64_t)), calloc(count, sizeof(int64_t)), 0};

	if (!keys.added || !keys.probed)
		abort();
	for (size_t i = 0; i < count; i++)
	{
		bool present;

		keys.added[i] = (int64_t) blf_hash_integer((int64_t) i, 1);
		present = (uint64_t) keys.added[i] % PROBES_PER_HIT == 0;
		keys.probed[i] = present ? keys.added[i] : ~keys.added[i];
		keys.present += present;
	}
	return keys;
}

static double
nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return 1e9 * (double) now.tv_sec + (double) now.tv_nsec;
}

static void
report(const char *contender, const char *work, const Keys *keys, double start)
{
	printf("%s_%s %g\n", contender, work, (nanoseconds() - start) / (double) keys->count);
}

/* A contender that loses keys, or lets twice too many through, is out. */
static void
check_hits(const Keys *keys, size_t hits)
{
	if (hits < keys->present ||
		(double) (hits - keys->present) > 2 * BLF_DEFAULT_ERROR_RATE * (double) keys->count)
		abort();
}

static void
race_peer(const char *name, const Peer *peer, const Keys *keys)
{
	double start = nanoseconds();
	void *filter = peer->build(keys->added, keys->count, BLF_DEFAULT_ERROR_RATE);
	size_t hits;

	report(name, "add", keys, start);

	start = nanoseconds();
	hits = peer->count_hits(filter, keys->probed, keys->count);
	report(name, "probe", keys, start);
	check_hits(keys, hits);
	peer->destroy(filter);
}

static size_t
hash_batch(const int64_t *keys, size_t left, uint64_t *hashes)
{
	size_t count = blf_min(left, BATCH);

	blf_hash_integers(keys, count, 0, hashes);
	return count;
}

static void
race_core(const char *name, BlfKind kind, const Keys *keys)
{
	BlfShape shape = blf_default_shape(kind);
	BlfArena arena = {0};
	BlfFilter filter;
	uint64_t hashes[BATCH];
	bool found[BATCH];
	size_t hits = 0;
	double start = nanoseconds();

	shape.capacity = keys->count;
	blf_create(&filter, &shape, &arena);
	for (size_t i = 0; i < keys->count; i += BATCH)
		blf_add_many(&filter, hashes, hash_batch(keys->added + i, keys->count - i, hashes));
	blf_settle(&filter);
	report(name, "add", keys, start);

	start = nanoseconds();
	for (size_t i = 0; i < keys->count; i += BATCH)
	{
		size_t count = hash_batch(keys->probed + i, keys->count - i, hashes);
		uint16_t batch_hits = 0; /* narrow, so that summing costs next to nothing */

		blf_contains_many(&filter, hashes, count, found);
		for (size_t j = 0; j < count; j++)
			batch_hits += found[j];
		hits += batch_hits;
	}
	report(name, "probe", keys, start);
	check_hits(keys, hits);

	if (kind == BLF_PLAIN)
	{
		hits = 0;
		start = nanoseconds();
		for (size_t i = 0; i < keys->count; i++)
			hits += blf_contains(&filter, blf_hash_integer(keys->probed[i], 0));
		report(name, "single", keys, start);
		check_hits(keys, hits);
	}
	arena_reset(&arena);
}

int
main(int argc, char **argv)
{
	Keys keys;

	if (argc != 3)
		return 2;
	keys = make_keys(strtoul(argv[1], NULL, 10));
	for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--)
	{
		race_peer("split", &boost_split_blocks, &keys);
		race_peer("boost", &boost_blocks, &keys);
		race_core("bf", BLF_PLAIN, &keys);
		race_core("cbf", BLF_COUNTING, &keys);
		race_core("cf", BLF_CUCKOO, &keys);

		blf_allow_vectors(false);
		race_core("portable_bf", BLF_PLAIN, &keys);
		race_core("portable_cbf", BLF_COUNTING, &keys);
		blf_allow_vectors(true);
	}
	free(keys.added);
	free(keys.probed);
	return 0;
}
