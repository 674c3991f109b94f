/*
 * probe.h
 *	  BloomProbe: a sequential scan that drops the rows that its joins' filters rule out.
 */
#ifndef BLF_JOIN_PROBE_H
#define BLF_JOIN_PROBE_H

#include "nodes/extensible.h"

#define BLF_PROBE_NAME "BloomProbe"

/* The members of custom_private. */
enum
{
	BLF_PROBE_CONDITIONS_FIRST, /* must the scan's own conditions see every row? */
	BLF_PROBE_FILTERS			/* a list of lists with the members below */
};

enum
{
	BLF_PROBE_NUMBER,
	BLF_PROBE_COLUMNS,
	BLF_PROBE_KEY_TYPES,
	BLF_PROBE_REACH /* as in BlfTarget, in percent */
};

extern const CustomScanMethods blf_probe_methods;

extern bool blf_is_probe_scan(const Plan *plan);

/*
 * Does nothing unless the scan's plan names the filter of this BloomBuild.  The list
 * has the HashState of each join between the scan and the filter's own.
 */
extern void blf_connect_probe(PlanState *scan, PlanState *build, List *hashes_between);

#endif
