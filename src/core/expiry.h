/*
 * expiry.h
 *	  Expiry: a run that is kept once for each recent period of time.
 *
 * A period is a quarter of the time to live.  A key goes into the slice of the
 * current period, which stays live for four more.  So it lasts at least its time
 * to live, and at most a quarter longer.  Periods take turns in five slots.
 *
 * A slice is a stamp and then the run's cells.  The stamp is twice the period,
 * plus 1 if the run is closed in that period.
 */
#ifndef BLF_EXPIRY_H
#define BLF_EXPIRY_H

#include <math.h>

#include "core/shape.h"

#define BLF_SLICES 5
#define BLF_STAMP_BYTES 8

/* In seconds. */
#define BLF_MIN_TTL 0.001
#define BLF_MAX_TTL (100 * 365.25 * 86400)

static inline bool
blf_ttl_is_valid(double ttl)
{
	return ttl >= BLF_MIN_TTL && ttl <= BLF_MAX_TTL;
}

/* Periods are numbered so that a slice of zeros has always expired. */
static inline uint64_t
blf_period_at(uint64_t microseconds, double ttl)
{
	return microseconds / (uint64_t) ceil(ttl * 1e6 / (BLF_SLICES - 1)) + BLF_SLICES;
}

/*
 * What each slice is sized for.  One that grows starts with an even share of the keys.
 * One that doesn't may get them all, and then at most two such slices are live.
 */
static inline BlfShape
blf_slice_shape(BlfShape shape)
{
	if (shape.expansion > 0)
		shape.capacity = blf_round_up(shape.capacity, BLF_SLICES - 1) / (BLF_SLICES - 1);
	shape.error_rate /= shape.expansion > 0 ? BLF_SLICES : 2;
	return shape;
}

static inline uint64_t
blf_slice_period(const uint8_t *slice)
{
	return blf_load64(slice) / 2;
}

/* The clock can step back, so a period in the future is live too.  Without a ttl, both are 0. */
static inline bool
blf_period_is_live(uint64_t period, uint64_t now)
{
	return period + BLF_SLICES > now;
}

static inline bool
blf_slice_is_live(const uint8_t *slice, uint64_t now)
{
	return blf_period_is_live(blf_slice_period(slice), now);
}

static inline bool
blf_slice_is_closed(const uint8_t *slice)
{
	return blf_load64(slice) % 2;
}

static inline void
blf_close_slice(uint8_t *slice)
{
	blf_store64(slice, blf_load64(slice) | 1);
}

/* Makes the period's own slot ready for its keys.  A stamp never goes down. */
static inline void
blf_renew_slice(uint8_t *slice, size_t bytes, uint64_t period)
{
	if (blf_slice_is_live(slice, period))
		return;
	memset(slice, 0, bytes);
	blf_store64(slice, 2 * period);
}

#endif
