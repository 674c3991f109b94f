/*
 * repeatable.h
 *	  Whether every process that runs a plan gets the same rows from it.
 */
#ifndef BLF_JOIN_REPEATABLE_H
#define BLF_JOIN_REPEATABLE_H

#include "nodes/plannodes.h"

/* The rows may come in any order.  False if it is not known. */
extern bool blf_is_repeatable(const Plan *plan);

#endif
