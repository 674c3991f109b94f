/*
 * events.c
 *	  Event triggers, for the commands that could leave a named filter ready without its keys.
 */
#include "postgres.h"

#include "commands/event_trigger.h"
#include "utils/fmgroids.h"

#include "base/base.h"
#include "named/replicas.h"

static void
follow_rewrite(void)
{
	Oid table = DatumGetObjectId(OidFunctionCall0(F_PG_EVENT_TRIGGER_TABLE_REWRITE_OID));
	int reasons = DatumGetInt32(OidFunctionCall0(F_PG_EVENT_TRIGGER_TABLE_REWRITE_REASON));
	BlfCondition condition;

	if (!(reasons & AT_REWRITE_ALTER_PERSISTENCE))
		return;
	condition = blf_examine(table);

	/* Once it is logged, a table that a crash has emptied would look like a new filter. */
	if (condition.hides_crash)
		blf_mark(table, "It was unlogged, and has no rows, as after a crash.");

	/* An unlogged table is in no publication, so this lets SET LOGGED pass. */
	if (condition.is_filter)
		blf_refuse_unlogging(table);
}

static void
follow_subscription(bool has_run, const char *name, bool refreshes)
{
	if (has_run)
		blf_after_subscription_change(name, refreshes);
	else
		blf_before_subscription_change(name);
}

static void
follow_command(bool has_run, Node *command)
{
	if (IsA(command, CreateSubscriptionStmt))
		follow_subscription(has_run, castNode(CreateSubscriptionStmt, command)->subname, true);
	else if (IsA(command, DropSubscriptionStmt))
		follow_subscription(has_run, castNode(DropSubscriptionStmt, command)->subname, false);
	else if (IsA(command, AlterSubscriptionStmt))
	{
		AlterSubscriptionStmt *alter = (AlterSubscriptionStmt *) command;

		if (alter->publication != NIL || alter->kind == ALTER_SUBSCRIPTION_REFRESH_PUBLICATION)
			follow_subscription(has_run, alter->subname, true);
	}
	else if (IsA(command, AlterPublicationStmt) && has_run)
		blf_after_publication_change(castNode(AlterPublicationStmt, command)->pubname);
	else if (IsA(command, AlterPublicationStmt))
		blf_before_publication_change(castNode(AlterPublicationStmt, command)->pubname);
}

BLF_FUNCTION(blf_follow_command)
{
	EventTriggerData *trigger = (EventTriggerData *) fcinfo->context;

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("bloom_follow_command can be called only as an event trigger"));
	if (strcmp(trigger->event, "table_rewrite") == 0)
		follow_rewrite();
	else
		follow_command(strcmp(trigger->event, "ddl_command_end") == 0, trigger->parsetree);
	PG_RETURN_VOID();
}
