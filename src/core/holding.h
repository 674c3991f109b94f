/*
 * holding.h
 *	  What a named filter holds of one key: how often it was added in each live period.
 */
#ifndef BLF_HOLDING_H
#define BLF_HOLDING_H

#include <stdbool.h>

#include "core/bytes.h"

/* Five are live at once, and there are more only after the clock has stepped back. */
#define BLF_MAX_HELD_PERIODS 16

typedef struct BlfHolding
{
	bool has_lost_count; /* a counter is full, so no removal lowers it */
	bool is_in_doubt;	 /* cells say true in several places, of which any may be wrong */
	bool was_just_found; /* by a write of the reader's own statement, under a later snapshot */

	int length;
	uint64_t periods[BLF_MAX_HELD_PERIODS];
	int64_t counts[BLF_MAX_HELD_PERIODS]; /* an old snapshot can lack what a removal found */
} BlfHolding;

static inline void
blf_start_holding(BlfHolding *holding)
{
	holding->has_lost_count = holding->is_in_doubt = holding->was_just_found = false;
	holding->length = 0;
}

/* Periods that find no room count as the last one, where removing them leaves the key in place. */
static inline void
blf_hold(BlfHolding *holding, uint64_t period, int64_t amount)
{
	int at = 0;

	while (at < holding->length && holding->periods[at] != period)
		at++;
	if (at == BLF_MAX_HELD_PERIODS)
		at--;
	if (at == holding->length)
	{
		holding->periods[holding->length] = period;
		holding->counts[holding->length++] = 0;
	}
	if (__builtin_add_overflow(holding->counts[at], amount, &holding->counts[at]))
		holding->counts[at] = INT64_MAX;
}

static inline int64_t
blf_held_count(const BlfHolding *holding)
{
	int64_t count = 0;

	for (int at = 0; at < holding->length; at++)
	{
		if (holding->counts[at] > 0 && __builtin_add_overflow(count, holding->counts[at], &count))
			return INT64_MAX;
	}
	return count;
}

/* Where the oldest period that holds the key is listed, or -1. */
static inline int
blf_oldest_held(const BlfHolding *holding)
{
	int oldest = -1;

	for (int at = 0; at < holding->length; at++)
	{
		if (holding->counts[at] > 0 &&
			(oldest < 0 || holding->periods[at] < holding->periods[oldest]))
			oldest = at;
	}
	return oldest;
}

#endif
