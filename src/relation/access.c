/*
 * access.c
 *	  Who may read or change a shared filter, and where.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "relation/relation.h"

void
blf_require_privileges(Oid table, AclMode privileges)
{
	if (pg_class_aclmask(table, GetUserId(), privileges, ACLMASK_ALL) != privileges)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for filter %s", get_rel_name(table)),
				errhint("This call needs SELECT%s%s%s on the filter's table.",
						privileges & ACL_INSERT ? ", INSERT" : "",
						privileges & ACL_UPDATE ? ", UPDATE" : "",
						privileges & ACL_DELETE ? ", DELETE" : ""));
}

void
blf_require_whole_table(Relation table)
{
	if (table->rd_rel->relrowsecurity &&
		check_enable_rls(RelationGetRelid(table), InvalidOid, true) == RLS_ENABLED)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("cannot use a filter while row security applies to table \"%s\"",
				   RelationGetRelationName(table)),
			errhint("Call it as a role that bypasses row security, such as the table's owner."));
	blf_require_storage(table);
}

void
blf_require_storage(Relation relation)
{
	if (RELATION_IS_OTHER_TEMP(relation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary tables of other sessions"));
	if (!RelationIsPermanent(relation) && RecoveryInProgress())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot use a filter in unlogged table \"%s\" during recovery",
					   get_rel_name(relation->rd_index ? relation->rd_index->indrelid
													   : RelationGetRelid(relation))),
				errhint("Ask the primary server, or make the table logged."));
}

void
blf_restrict_search_path(void)
{
	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
}
