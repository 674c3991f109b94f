/*
 * workers.h
 *	  Keeps a parallel plan from starting workers for scans that its guards will skip.
 */
#ifndef BLF_PLAN_WORKERS_H
#define BLF_PLAN_WORKERS_H

#include "nodes/execnodes.h"

extern bool blf_enable_worker_saving;

/* Call this before the plan runs. */
extern void blf_spare_workers(PlanState *top);

#endif
