/*
 * capacity.c
 *	  The limit on the capacity that a user may ask of a shared filter.
 *
 * It catches a mistaken number before that fills the disk.  A filter may grow past it.
 */
#include "postgres.h"

#include "relation/relation.h"

#define TEBIBYTE 1099511627776.0

void
blf_check_capacity(uint64 capacity, double bytes)
{
	if (bytes > TEBIBYTE)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("capacity %g is too large", (double) capacity),
				errdetail("It would take %.2f TiB, and the limit is 1 TiB.", bytes / TEBIBYTE),
				errhint("Lower the capacity, or raise the error_rate."));
}
