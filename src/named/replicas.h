/*
 * replicas.h
 *	  Named filters whose rows come from elsewhere, or were lost on the way.
 */
#ifndef BLF_NAMED_REPLICAS_H
#define BLF_NAMED_REPLICAS_H

#include "named/named.h"

/* marks.c: Marks a filter that lacks keys, where neither its rows nor the catalogs would tell. */

#define BLF_MARK "bloom_lacks_keys"

extern bool blf_is_marked(Relation table);

/* The cause is a whole sentence, for a warning.  These lock the table exclusively to change it. */
extern void blf_mark(Oid table, const char *cause);
extern void blf_unmark(Oid table);

typedef struct BlfCondition
{
	Oid table;
	bool is_filter;
	bool awaits_sync;
	bool has_header;
	bool hides_crash; /* only being unlogged shows that it has lost its rows */
} BlfCondition;

/* Any table may be given.  This needs no privileges, and a broken filter is no error. */
extern BlfCondition blf_examine(Oid table);

/* A query for a checksum of a filter's rows, which comes out the same on any server. */
extern char *blf_checksum_query(Oid table);

/* That checksum here.  This needs no privileges either. */
extern char *blf_checksum_rows(Oid table);

/* subscriptions.c: Follows the commands that start and end a filter's subscription. */

extern void blf_before_subscription_change(const char *name);
extern void blf_after_subscription_change(const char *name, bool has_refreshed);

/* publications.c: Finds the filters that are published without some of their rows or changes. */

/* Asks which filters the subscription's publisher sends whole, and returns our tables for them. */
extern List *blf_subscribed_whole(Oid subscription);

/* Does the publisher's filter have the very same rows?  False too if it won't show them. */
extern bool blf_equals_published(Oid subscription, Oid table);

/* The second raises an error if the publication had all of a filter, and no longer has. */
extern void blf_before_publication_change(const char *name);
extern void blf_after_publication_change(const char *name);

/* Raises an error if the table is a filter that a subscriber may rely on. */
extern void blf_refuse_unlogging(Oid table);

/* pglogical.c: What pglogical's catalog says of a table. */

/* Is a copy still to come, as the snapshot sees it, that may bring this table's rows? */
extern bool blf_pglogical_may_copy(Oid table, Snapshot snapshot);

extern bool blf_pglogical_subscribes(Oid table);

#endif
