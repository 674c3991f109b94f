/*
 * publications.c
 *	  Finds the filters that are published without some of their rows or changes.
 *
 * Such a publication does no harm unless a filter subscribes to it: it may as well feed
 * a tool that captures changes.  So it is the subscriber that asks, and the publisher
 * refuses only to take back what a subscriber may have been told.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "named/replicas.h"
#include "relation/relation.h"

/*
 * Each filter in the listed publications, and whether they have all its keys between them.
 * PostgreSQL 14 has no row filters or column lists, hence the JSON.  A TRUNCATE that is
 * left out stops the subscription at the next header, so it loses nothing.
 */
#define PUBLISHED_FILTERS                                                                          \
	"SELECT c.oid, nspname::text, relname::text, bool_or(pubinsert AND is_unfiltered) AND "        \
	"  bool_or(pubupdate AND is_unfiltered) AND bool_or(pubdelete AND is_unfiltered) AND "         \
	"  NOT EXISTS (SELECT FROM pg_constraint "                                                     \
	"    WHERE conrelid = c.oid AND conname = '" BLF_MARK "') AS is_whole "                        \
	"FROM pg_publication JOIN pg_publication_tables t USING (pubname) "                            \
	"JOIN pg_namespace n ON nspname = schemaname "                                                 \
	"JOIN pg_class c ON relnamespace = n.oid AND relname = tablename "                             \
	"JOIN pg_attribute ON attrelid = c.oid AND attname = '" BLF_DATA_COLUMN "', "                  \
	"LATERAL (SELECT to_jsonb(t) ->> 'rowfilter' IS NULL AND "                                     \
	"  coalesce(jsonb_array_length(to_jsonb(t) -> 'attnames') >= 3, true)) f (is_unfiltered) "     \
	"WHERE pubname IN (%s) GROUP BY 1, 2, 3"

/* The filters that the publication had whole as the command found it. */
static List *were_whole;

static char *
quote_names(List *names)
{
	StringInfoData list;
	ListCell *cell;

	initStringInfo(&list);
	foreach (cell, names)
		appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "",
						 quote_literal_cstr(strVal(lfirst(cell))));
	return list.data;
}

static List *
find_local_tables(WalRcvExecResult *result)
{
	TupleTableSlot *row = MakeSingleTupleTableSlot(result->tupledesc, &TTSOpsMinimalTuple);
	List *tables = NIL;

	while (tuplestore_gettupleslot(result->tuplestore, true, false, row))
	{
		slot_getallattrs(row);
		tables = lappend_oid(
			tables,
			get_relname_relid(TextDatumGetCString(row->tts_values[1]),
							  get_namespace_oid(TextDatumGetCString(row->tts_values[0]), true)));
	}
	ExecDropSingleTupleTableSlot(row);
	return tables;
}

static void
report_unanswered(const Subscription *subscription, const char *error)
{
	ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
			errmsg("could not ask the publisher of subscription \"%s\" about its filters: %s",
				   subscription->name, error));
}

/* The query returns text.  As with the server's own questions, the search_path is empty. */
static WalRcvExecResult *
ask_publisher(Subscription *subscription, const char *query, int column_count)
{
	static const Oid columns[] = {TEXTOID, TEXTOID};
	WalReceiverConn *connection;
	WalRcvExecResult *result;
	char *error;

	Assert(column_count <= lengthof(columns));
	load_file("libpqwalreceiver", false);
	connection = blf_connect_to_publisher(subscription, &error);
	if (!connection)
		report_unanswered(subscription, error);
	PG_TRY();
	{
		result = walrcv_exec(connection, query, column_count, columns);
	}
	PG_FINALLY();
	{
		walrcv_disconnect(connection);
	}
	PG_END_TRY();
	return result;
}

List *
blf_subscribed_whole(Oid subscription_id)
{
	Subscription *subscription = GetSubscription(subscription_id, false);
	char *query = psprintf("SELECT nspname, relname FROM (" PUBLISHED_FILTERS ") f WHERE is_whole",
						   quote_names(subscription->publications));
	WalRcvExecResult *result = ask_publisher(subscription, query, 2);
	List *tables;

	if (result->status != WALRCV_OK_TUPLES)
		report_unanswered(subscription, result->err);
	tables = find_local_tables(result);
	walrcv_clear_result(result);
	return tables;
}

/* Our own checksum stays here, since the subscription's owner may have no right to it. */
bool
blf_equals_published(Oid subscription, Oid table)
{
	WalRcvExecResult *result =
		ask_publisher(GetSubscription(subscription, false), blf_checksum_query(table), 1);
	bool is_equal = false;

	if (result->status == WALRCV_OK_TUPLES)
	{
		TupleTableSlot *row = MakeSingleTupleTableSlot(result->tupledesc, &TTSOpsMinimalTuple);
		bool isnull = !tuplestore_gettupleslot(result->tuplestore, true, false, row);
		Datum theirs = isnull ? 0 : slot_getattr(row, 1, &isnull);

		is_equal = !isnull && strcmp(TextDatumGetCString(theirs), blf_checksum_rows(table)) == 0;
		ExecDropSingleTupleTableSlot(row);
	}
	walrcv_clear_result(result);
	return is_equal;
}

/* Without a slot there is no subscriber yet, and a later one will ask. */
static List *
list_whole(const char *publications)
{
	MemoryContext outer = CurrentMemoryContext;
	char *query = psprintf("SELECT oid FROM (" PUBLISHED_FILTERS ") f WHERE is_whole AND "
						   "EXISTS (SELECT FROM pg_replication_slots "
						   "  WHERE plugin = 'pgoutput' AND database = current_database())",
						   publications);
	int settings = NewGUCNestLevel();
	List *tables = NIL;
	bool isnull;

	blf_restrict_search_path();
	SPI_connect();
	if (SPI_execute(query, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run \"%s\"", query);
	MemoryContextSwitchTo(outer);
	for (uint64 i = 0; i < SPI_processed; i++)
		tables =
			lappend_oid(tables, DatumGetObjectId(SPI_getbinval(SPI_tuptable->vals[i],
															   SPI_tuptable->tupdesc, 1, &isnull)));
	SPI_finish();
	AtEOXact_GUC(true, settings);
	return tables;
}

void
blf_before_publication_change(const char *name)
{
	List *whole = list_whole(quote_literal_cstr(name));
	MemoryContext outer = MemoryContextSwitchTo(TopMemoryContext);
	List *outdated = were_whole;

	were_whole = list_copy(whole);
	list_free(outdated);
	MemoryContextSwitchTo(outer);
}

void
blf_after_publication_change(const char *name)
{
	List *lost = were_whole != NIL
					 ? list_difference_oid(were_whole, list_whole(quote_literal_cstr(name)))
					 : NIL;
	ListCell *cell;

	foreach (cell, lost)
	{
		char *filter = get_rel_name(lfirst_oid(cell));

		/* Another transaction may have dropped it meanwhile. */
		if (filter)
			ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("cannot make publication \"%s\" leave out all or part of filter \"%s\"",
						   name, filter),
					errdetail("A subscriber's filter would miss keys, and could not tell."),
					errhint("Create another publication, move any subscriptions to it with "
							"ALTER SUBSCRIPTION ... SET PUBLICATION, and drop this one."));
	}
}

/* The server refuses this only for a table that a publication names. */
void
blf_refuse_unlogging(Oid table)
{
	if (list_member_oid(list_whole("SELECT pubname FROM pg_publication"), table))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot make published filter \"%s\" unlogged", get_rel_name(table)),
				errdetail("A subscriber's filter would miss keys, and could not tell."),
				errhint("Reserve an unlogged filter under another name."));
}
