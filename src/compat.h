/*
 * compat.h
 *	  Every difference between the supported versions of PostgreSQL.
 */
#ifndef BLF_COMPAT_H
#define BLF_COMPAT_H

#include "fmgr.h"
#include "nodes/supportnodes.h"
#include "storage/proc.h"

#if PG_VERSION_NUM < 140000
#error "PostgreSQL 14 or later is required"
#endif

#if PG_VERSION_NUM < 150000
#define strtoi64(string, end, base) ((int64) strtoll(string, end, base))
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#else
/* Without soft errors, every input error is a hard one. */
#define ereturn(context, dummy_value, ...) ereport(ERROR, __VA_ARGS__)
#endif

static inline LocalTransactionId
blf_local_transaction_id(void)
{
#if PG_VERSION_NUM >= 170000
	return MyProc->vxid.lxid;
#else
	return MyProc->lxid;
#endif
}

#if PG_VERSION_NUM >= 180000
#define BLF_MODULE_MAGIC PG_MODULE_MAGIC_EXT(.name = "bloomfilter", .version = BLF_VERSION)
#else
#define BLF_MODULE_MAGIC PG_MODULE_MAGIC
#endif

/*
 * If PL/pgSQL is asking whether a call may change a variable in place, returns
 * the call's arguments and the variable's parameter number.  Otherwise NIL.
 */
static inline List *
blf_in_place_request(Node *request, int *paramid)
{
#if PG_VERSION_NUM >= 180000
	if (IsA(request, SupportRequestModifyInPlace))
	{
		*paramid = ((SupportRequestModifyInPlace *) request)->paramid;
		return ((SupportRequestModifyInPlace *) request)->args;
	}
#endif
	*paramid = 0;
	return NIL;
}

#endif
