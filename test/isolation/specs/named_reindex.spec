# REINDEX CONCURRENTLY keeps a second primary key for a while, where two commits that insert
# one row meet as well.

setup
{
	DO $$ BEGIN PERFORM bloom_reserve('busy', key_type => 'int'), bloom_reserve('later'); END $$;
	CREATE FUNCTION pause(bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql
		AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN true; END';
	CREATE INDEX ON later (bloom_row) WHERE pause(bloom_row);
}
teardown { DROP TABLE busy, later; DROP FUNCTION pause; }

# Its snapshot keeps the REINDEX in the wait at which both indexes take rows.
session report
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT true AS taken; }
step hold { DO $$ BEGIN PERFORM pg_advisory_lock(1); END $$; }
step let_go { DO $$ BEGIN PERFORM pg_advisory_unlock(1); END $$; }
step finish { COMMIT; }

session owner
step reindex { REINDEX TABLE CONCURRENTLY busy; }
step probe { SELECT bloom_contains_each('busy', ARRAY[1, 2, 3]); }

# Its commit pauses in the second filter, when it has inserted the first one's rows.
session a
step a_add { SELECT bloom_add('busy', 1), bloom_add('later', 1); }

session b
step b_add { SELECT bloom_add('busy', 2); }

permutation snapshot hold reindex a_add b_add(a_add) let_go finish probe
