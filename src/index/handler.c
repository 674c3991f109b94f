/*
 * handler.c
 *	  What the two access methods have in common.
 */
#include "postgres.h"

#include "commands/vacuum.h"

#include "index/index.h"

static char *
build_phase_name(int64 phase)
{
	switch (phase)
	{
		case PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE:
			return "initializing";
		case BLF_PHASE_SCAN:
			return "scanning table";
		case BLF_PHASE_LOAD:
			return "loading keys";
		default:
			return NULL;
	}
}

IndexAmRoutine *
blf_make_index_routine(void)
{
	IndexAmRoutine *routine = makeNode(IndexAmRoutine);

	routine->amcanmulticol = true;
	routine->amusemaintenanceworkmem = true;
	routine->amparallelvacuumoptions = VACUUM_OPTION_NO_PARALLEL;
	routine->ambuildphasename = build_phase_name;
	return routine;
}
