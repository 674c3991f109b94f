/*
 * progress.c
 *	  The phases of a build, as pg_stat_progress_create_index shows them.
 */
#include "postgres.h"

#include "index/index.h"

char *
blf_build_phase_name(int64 phase)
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
