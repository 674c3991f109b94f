/*
 * subscriptions.c
 *	  Follows the commands that start and end a filter's subscription.
 *
 * The catalog says how far a copy has got only while the subscription lasts, and never
 * what the publisher leaves out.  What it can't say is kept as a mark.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_subscription.h"
#include "catalog/pg_subscription_rel.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "named/replicas.h"

/* The subscription's filters as the command found them, and those that were not ready. */
static List *subscribed;
static List *unsynced;

/* Those of its tables that may be filters, or only the ones that it has yet to copy. */
static List *
list_tables(Oid subscription, bool only_to_be_copied)
{
	Relation catalog = table_open(SubscriptionRelRelationId, AccessShareLock);
	List *tables = NIL;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_subscription_rel_srsubid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(subscription));
	scan = systable_beginscan(catalog, InvalidOid, false, NULL, 1, &key);
	while ((tuple = systable_getnext(scan)))
	{
		Form_pg_subscription_rel state = (Form_pg_subscription_rel) GETSTRUCT(tuple);

		if (get_attnum(state->srrelid, BLF_DATA_COLUMN) != InvalidAttrNumber &&
			(!only_to_be_copied || state->srsubstate == SUBREL_STATE_INIT))
			tables = lappend_oid(tables, state->srrelid);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return tables;
}

static void
remember(List **list, Oid table)
{
	MemoryContext outer = MemoryContextSwitchTo(TopMemoryContext);

	*list = lappend_oid(*list, table);
	MemoryContextSwitchTo(outer);
}

void
blf_before_subscription_change(const char *name)
{
	List *tables = list_tables(get_subscription_oid(name, true), false);
	ListCell *cell;

	list_free(subscribed);
	list_free(unsynced);
	subscribed = unsynced = NIL;
	foreach (cell, tables)
	{
		remember(&subscribed, lfirst_oid(cell));
		if (blf_examine(lfirst_oid(cell)).awaits_sync)
			remember(&unsynced, lfirst_oid(cell));
	}
}

/*
 * A new table's state can't change before this command commits.  One with no header needs
 * no comparing, since it is not ready until the publisher's first key brings that.
 */
static void
check_refreshed(Oid subscription, List *tables)
{
	List *to_be_copied = list_tables(subscription, true);
	List *whole = blf_subscribed_whole(subscription);
	ListCell *cell;

	foreach (cell, tables)
	{
		BlfCondition filter = blf_examine(lfirst_oid(cell));

		if (!filter.is_filter)
			continue;
		if (!list_member_oid(whole, filter.table))
			blf_mark(filter.table,
					 "Its publications leave out all of it, or some rows, columns or kinds of "
					 "change, or the publisher's filter lacks keys.");
		else if (list_member_oid(to_be_copied, filter.table))
			blf_unmark(filter.table);
		else if (filter.has_header && !list_member_oid(subscribed, filter.table) &&
				 !blf_equals_published(subscription, filter.table))
			blf_mark(filter.table,
					 "It is subscribed without a copy, and the publisher's filter has "
					 "other rows or can't be read.");
	}
}

void
blf_after_subscription_change(const char *name, bool has_refreshed)
{
	Oid subscription = get_subscription_oid(name, true);
	List *tables = list_tables(subscription, false);
	List *left = list_difference_oid(subscribed, tables);
	ListCell *cell;

	/* Dropping the subscription is a cut-over, which stops all its tables at the same point. */
	foreach (cell, left)
	{
		if (list_member_oid(unsynced, lfirst_oid(cell)))
			blf_mark(lfirst_oid(cell), "Its subscription has ended without having copied it.");
		else if (OidIsValid(subscription) && blf_examine(lfirst_oid(cell)).is_filter)
			blf_mark(lfirst_oid(cell), "Its subscription goes on without it.");
	}
	if (has_refreshed && tables != NIL)
		check_refreshed(subscription, tables);
}
