/*
 * shared.h
 *	  Shared filters: named filters and indexes, which many sessions use at once.
 */
#ifndef BLF_RELATION_SHARED_H
#define BLF_RELATION_SHARED_H

#include "base/function.h"
#include "core/filter.h"

typedef struct BlfShared BlfShared;

/* What bloom_info reports. */
typedef struct BlfCensus
{
	const char *kind;
	BlfFilter head; /* each layer's geometry and use, without the cells */
	double keys;
	double stale; /* negative for a named filter */
	uint64 saturated;
	int64 bytes;

	/* Those left at zero are worked out from the head, if it is given any layers. */
	int layers;
	int hashes;
	double fill;
	double error_rate;

	const char *advice; /* what its owner should do about a filter that is ready, or NULL */
} BlfCensus;

/* These read as of the query's snapshot. */
typedef struct BlfSharedMethods
{
	/* The lowest cell of each key: 0 if it is absent.  NULL, as is copy_layers, if it has no cells.
	 */
	void (*probe)(BlfShared *shared, const uint64 *hashes, size_t count, int64 *lowest);
	void (*take_census)(BlfShared *shared, BlfCensus *census);

	/* Appends the layers to a filter that has none yet. */
	void (*copy_layers)(BlfShared *shared, BlfFilter *into);

	/* How many visible rows of its table an index misses.  NULL for a named filter. */
	int64 (*count_missed)(BlfShared *shared);
	void (*close)(BlfShared *shared);
} BlfSharedMethods;

struct BlfShared
{
	const BlfSharedMethods *methods;
	Oid relation; /* set by blf_open_shared() */
	const char *name;
	BlfFilter model; /* an empty filter with the shape and the key type; an index's has no layers */
	double ttl;		 /* in seconds; 0 unless keys expire */
	bool ready;		 /* false if it may lack keys that the snapshot can see */
	const char *reason; /* why it is not ready, unless that is only its age */
	bool has_own_snapshot;
};

/* Call this after reading, and trust what was read only if the filter is still ready. */
extern void blf_recheck_ready(BlfShared *shared);

/* Whole sentences, which end with the remedy. */
extern const char *blf_why_not_ready(const BlfShared *shared);

/* As opposed to errors about the query or the server. */
extern bool blf_is_about_one_filter(int sqlstate);

extern void blf_require_ready(const BlfShared *shared);
extern void blf_require_counters(const BlfShared *shared);

/* Can a value of that kind stand for all that the filter holds?  None expires, and no cbf grows. */
static inline bool
blf_is_like_a_value(const BlfShared *shared, BlfKind kind)
{
	return shared->ttl == 0 && (kind != BLF_COUNTING || shared->model.shape.expansion == 0);
}

extern void blf_require_like_a_value(const BlfShared *shared, const char *call, const char *hint);

#endif
