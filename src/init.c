/*
 * init.c
 *	  What happens when the server loads this library.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "base/compat.h"
#include "index/filter/am.h"
#include "join/join.h"
#include "named/named.h"
#include "plan/plan.h"

BLF_MODULE_MAGIC;

void
_PG_init(void)
{
	blf_register_index_options();
	blf_register_plan_nodes();
	blf_register_join_filters();
	blf_register_named_filters();
	MarkGUCPrefixReserved("bloomfilter");
}
