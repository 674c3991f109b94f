/*
 * filters.h
 *	  Keys, filters and checks that many tests share.  All memory is the test's arena's.
 */
#ifndef TEST_FILTERS_H
#define TEST_FILTERS_H

#include "core/algebra.h"
#include "core/kinds.h"
#include "harness.h"

typedef enum KeyPattern
{
	SEQUENTIAL,
	PACKED, /* a << 32 | b */
	UUID,
	URL,
	KEY_PATTERNS
} KeyPattern;

typedef struct Keys
{
	uint64_t *hashes;
	size_t count;
} Keys;

typedef struct Bytes
{
	uint8_t *data;
	size_t size;
} Bytes;

typedef void (*Combine)(BlfFilter *into, const BlfFilter *from);

/* Different numbers give different keys. */
extern uint64_t key_hash(KeyPattern pattern, uint64_t number, uint64_t seed);
extern Keys pattern_keys(KeyPattern pattern, uint64_t first, size_t count);
extern Keys random_keys(size_t count);

/* Draws from the pool with replacement, so keys repeat. */
extern Keys draw_keys(Keys pool, size_t count);
extern Keys slice(Keys keys, size_t start, size_t end);
extern void shuffle(Keys keys);

extern BlfShape plain(uint64_t capacity, double error_rate);
extern BlfShape growing(uint64_t capacity, double error_rate, uint32_t expansion);
extern BlfShape counting(uint64_t capacity, double error_rate, int counter_bits);
extern BlfShape cuckoo(uint64_t capacity, double error_rate);
extern BlfShape shape_of_kind(BlfKind kind, uint64_t capacity, double error_rate);
extern BlfShape unsized(BlfKind kind);

/* The text lasts until the next call. */
extern const char *describe(BlfShape shape);

/* These return settled filters of numbers. */
extern BlfFilter *empty_filter(BlfShape shape);
extern BlfFilter *filter_of(BlfShape shape, Keys keys);
extern BlfFilter *copy_of(const BlfFilter *filter);
extern BlfFilter *dense_copy_of(const BlfFilter *filter);
extern BlfFilter *combined(Combine combine, const BlfFilter *a, const BlfFilter *b);
extern void discard(BlfFilter *filter);

/* These settle the filter too. */
extern void add_keys(BlfFilter *filter, Keys keys);
extern void remove_keys(BlfFilter *filter, Keys keys);

/* These return what attempt() does. */
extern int try_add(BlfFilter *filter, Keys keys);
extern int try_combine(Combine combine, BlfFilter *into, const BlfFilter *from);

extern Bytes portable_form(const BlfFilter *filter);

/* Written out, validated, and attached to the bytes. */
extern BlfFilter *reread(const BlfFilter *filter);

extern bool same_bytes(const BlfFilter *a, const BlfFilter *b);
extern size_t count_found(const BlfFilter *filter, Keys keys);

/* The chance that a probe of independent, uniform cells passes a sized Bloom filter. */
extern double exact_error_rate(const BlfFilter *filter);

#define CHECK_HOLDS(filter, keys) CHECK_EQUAL(count_found(filter, keys), (keys).count)

static inline bool
are_equal(const BlfFilter *a, const BlfFilter *b)
{
	return blf_compare(a, b, arena) == 0;
}

#endif
