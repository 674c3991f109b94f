/*
 * snapshots.c
 *	  Lets the calls of X_snapshot in a statement share one copy of the filter.
 *
 * PL/pgSQL keeps a call site from one statement to the next, so a copy can't just
 * last as long as its site.  It serves only a caller who would see the same rows,
 * and for whom the name means the same filter.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "storage/sinval.h"
#include "utils/datum.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "calls/calls.h"
#include "relation/relation.h"

/* Which rows a caller sees.  A rollback to a savepoint changes that, but not the snapshot. */
typedef struct View
{
	LocalTransactionId transaction;
	SubTransactionId subtransaction;
	SnapshotData snapshot;
} View;

typedef struct Copy
{
	dlist_node link;
	MemoryContext context;
	int sites;
	Datum value;

	Oid relation;
	BlfKind kind;
	View view;
	BlfWatch watch;
	uint64 invalidations;
} Copy;

typedef struct Site
{
	MemoryContextCallback on_end;
	Copy *copy;

	/* While these stay the same, opening the filter again would go the same way. */
	text *name; /* NULL if the rest is not valid */
	char *search_path;
	Oid user;
	uint64 invalidations;
	MemoryContext context;
} Site;

/* Those that some call site holds. */
static dlist_head copies = DLIST_STATIC_INIT(copies);

static TransactionId *
copy_xids(const TransactionId *xids, size_t count)
{
	return count == 0 ? NULL : memcpy(palloc(count * sizeof(*xids)), xids, count * sizeof(*xids));
}

static bool
are_same_xids(const TransactionId *a, const TransactionId *b, size_t count)
{
	return count == 0 || memcmp(a, b, count * sizeof(*a)) == 0;
}

/* A snapshot that has overflowed lists no subtransactions, except on a standby. */
static size_t
listed_subtransactions(const SnapshotData *snapshot)
{
	return snapshot->suboverflowed && !snapshot->takenDuringRecovery ? 0 : snapshot->subxcnt;
}

static View
current_view(void)
{
	View view = {blf_local_transaction_id(), GetCurrentSubTransactionId(), *GetActiveSnapshot()};

	view.snapshot.xip = copy_xids(view.snapshot.xip, view.snapshot.xcnt);
	view.snapshot.subxip = copy_xids(view.snapshot.subxip, listed_subtransactions(&view.snapshot));
	return view;
}

static bool
is_current(const Copy *copy)
{
	const View *view = &copy->view;
	const SnapshotData *then = &view->snapshot;
	const SnapshotData *now = GetActiveSnapshot();

	return !copy->watch.has_missed_row && view->transaction == blf_local_transaction_id() &&
		   view->subtransaction == GetCurrentSubTransactionId() &&
		   now->snapshot_type == SNAPSHOT_MVCC && then->snapshot_type == SNAPSHOT_MVCC &&
		   then->curcid == now->curcid && then->xmin == now->xmin && then->xmax == now->xmax &&
		   then->xcnt == now->xcnt && are_same_xids(then->xip, now->xip, now->xcnt) &&
		   listed_subtransactions(then) == listed_subtransactions(now) &&
		   are_same_xids(then->subxip, now->subxip, listed_subtransactions(now));
}

/* A partition can be attached at any time, and brings rows that an old snapshot sees. */
static Copy *
find_copy(Oid relation, BlfKind kind, uint64 invalidations)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &copies)
	{
		Copy *copy = dlist_container(Copy, link, iterator.cur);

		if (copy->relation == relation && copy->kind == kind && is_current(copy) &&
			(copy->invalidations == invalidations ||
			 get_rel_relkind(relation) != RELKIND_PARTITIONED_INDEX))
			return copy;
	}
	return NULL;
}

/* The caller's context owns the copy until it is complete, so that an error leaks nothing. */
static Copy *
make_copy(BlfShared *shared, BlfKind kind, BlfCopier copier, uint64 invalidations)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter snapshot", ALLOCSET_SMALL_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	Copy *copy = palloc(sizeof(Copy));

	*copy = (Copy){.context = context,
				   .relation = shared->relation,
				   .kind = kind,
				   .view = current_view(),
				   .invalidations = invalidations};
	copy->watch.command = copy->view.snapshot.curcid;

	/* Rows go to the partitions' indexes, which have other OIDs. */
	if (get_rel_relkind(shared->relation) != RELKIND_PARTITIONED_INDEX)
		copy->watch.index = shared->relation;
	copy->value = copier(shared, kind);
	MemoryContextSwitchTo(outer);
	return copy;
}

static void
hold(Site *site, Copy *copy)
{
	if (copy->sites++ == 0)
	{
		MemoryContextSetParent(copy->context, TopMemoryContext);
		dlist_push_head(&copies, &copy->link);
		blf_start_watch(&copy->watch);
	}
	site->copy = copy;
}

/* Returns whether that was the last site to hold it. */
static bool
let_go(Copy *copy)
{
	if (!copy || --copy->sites > 0)
		return false;
	dlist_delete(&copy->link);
	blf_end_watch(&copy->watch);
	return true;
}

static void
end_site(void *argument)
{
	Copy *copy = ((Site *) argument)->copy;

	if (let_go(copy))
		MemoryContextDelete(copy->context);
}

static Site *
make_site(MemoryContext context)
{
	Site *site = MemoryContextAlloc(context, sizeof(Site));

	*site = (Site){.on_end = {end_site, site}};
	site->context = AllocSetContextCreate(context, "bloomfilter name", ALLOCSET_SMALL_SIZES);
	MemoryContextRegisterResetCallback(context, &site->on_end);
	return site;
}

static bool
is_up_to_date(const Site *site, text *name)
{
	AcceptInvalidationMessages();
	return site->name && site->invalidations == SharedInvalidMessageCounter &&
		   site->user == GetUserId() && ActiveSnapshotSet() && is_current(site->copy) &&
		   datumIsEqual(PointerGetDatum(site->name), PointerGetDatum(name), false, -1) &&
		   strcmp(site->search_path, namespace_search_path) == 0;
}

static void
refresh(Site *site, text *name, BlfKind kind, BlfCopier copier)
{
	uint64 invalidations = SharedInvalidMessageCounter;
	BlfShared *shared = blf_open_to_probe(name);
	Copy *previous = site->copy;
	Copy *copy = shared->ready ? find_copy(shared->relation, kind, invalidations) : NULL;
	MemoryContext outer;

	if (!copy)
		copy = make_copy(shared, kind, copier, invalidations);
	site->name = NULL;
	hold(site, copy);

	/* The previous result may still be in use, for as long as any function's would be. */
	if (let_go(previous))
		MemoryContextSetParent(previous->context, CurrentMemoryContext);
	blf_close_shared(shared);

	MemoryContextReset(site->context);
	outer = MemoryContextSwitchTo(site->context);
	site->user = GetUserId();
	site->invalidations = invalidations;
	site->search_path = pstrdup(namespace_search_path);
	site->name = (text *) DatumGetPointer(datumCopy(PointerGetDatum(name), false, -1));
	MemoryContextSwitchTo(outer);
}

Datum
blf_current_copy(FunctionCallInfo fcinfo, BlfKind kind, BlfCopier copier)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	text *name = PG_GETARG_TEXT_PP(0);
	Site *site;

	if (!flinfo->fn_extra)
		flinfo->fn_extra = make_site(flinfo->fn_mcxt);
	site = flinfo->fn_extra;
	if (!is_up_to_date(site, name))
		refresh(site, name, kind, copier);
	return site->copy->value;
}
