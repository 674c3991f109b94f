/*
 * watch.c
 *	  Tells the holder of an index's copy when this backend's own inserts outdate it.
 *
 * A statement's triggers and volatile functions have a later command ID than it has.
 * So they see each row that it inserts, without any change to their snapshot.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "relation/relation.h"

static dlist_head watches = DLIST_STATIC_INIT(watches);

void
blf_start_watch(BlfWatch *watch)
{
	dlist_push_head(&watches, &watch->link);
}

void
blf_end_watch(BlfWatch *watch)
{
	dlist_delete(&watch->link);
}

void
blf_announce_insert(Oid index)
{
	/* The row's own command ID is no earlier than that of its statement's snapshot. */
	CommandId writer = ActiveSnapshotSet() ? GetActiveSnapshot()->curcid : FirstCommandId;
	dlist_iter iterator;

	dlist_foreach(iterator, &watches)
	{
		BlfWatch *watch = dlist_container(BlfWatch, link, iterator.cur);

		if (writer < watch->command && (watch->index == index || !OidIsValid(watch->index)))
			watch->has_missed_row = true;
	}
}
