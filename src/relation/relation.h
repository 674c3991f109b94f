/*
 * relation.h
 *	  Finding the relation of a shared filter, and checking that it may be used.
 */
#ifndef BLF_RELATION_H
#define BLF_RELATION_H

#include "catalog/namespace.h"
#include "lib/ilist.h"
#include "utils/acl.h"
#include "utils/relcache.h"

/* names.c: From a filter's name to its relation. */

/* For a filter that is to be reserved.  Only an SQL identifier may lose its letter case. */
extern RangeVar *blf_parse_new_name(text *name);

/* Finds and locks a relation.  The callback may be NULL. */
extern Oid blf_look_up_filter(text *name, LOCKMODE lock, RangeVarGetRelidCallback callback,
							  void *argument);

extern void blf_report_not_a_filter(Oid relation, const char *detail) __attribute__((noreturn));

/* access.c: Who may read or change a shared filter, and where. */

/* Raises an error unless the user has all the privileges. */
extern void blf_require_privileges(Oid table, AclMode privileges);

/* Refuses a table or index that this backend can't read now. */
extern void blf_require_storage(Relation relation);

/* Refuses that, and row security. */
extern void blf_require_whole_table(Relation table);

/* Leaves only the catalog in the search_path, until the caller's GUC nesting level ends. */
extern void blf_restrict_search_path(void);

/* elsewhere.c: Tables whose rows another extension keeps outside their heap. */

/* Raises an error for such a table, since a filter in it or on it would miss those rows. */
extern void blf_require_local_rows(Oid table);

/* capacity.c: The limit on the capacity that a user may ask of a shared filter. */

/* Refuses a capacity that takes so many bytes, if they are too many. */
extern void blf_check_capacity(uint64 capacity, double bytes);

/* watch.c: Tells the holder of an index's copy when this backend's own inserts outdate it. */

typedef struct BlfWatch
{
	dlist_node link;
	Oid index;		   /* InvalidOid to watch them all */
	CommandId command; /* the copy must have the rows of all earlier commands */
	bool has_missed_row;
} BlfWatch;

extern void blf_start_watch(BlfWatch *watch);
extern void blf_end_watch(BlfWatch *watch);

/* An index calls this for each row that it is given. */
extern void blf_announce_insert(Oid index);

#endif
