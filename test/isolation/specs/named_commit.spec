# Commits that meet take the filters in one order, whatever the order of their calls.
# The second waits for the first, and builds on its rows even if its snapshot is older.

setup
{
	DO $$ BEGIN PERFORM bloom_reserve('early', removable => true), bloom_reserve('late', 10, 1e-6); END $$;
	CREATE FUNCTION pause(bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql
		AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN true; END';
	CREATE INDEX ON early (bloom_row) WHERE pause(bloom_row);
	CREATE VIEW found AS
		SELECT cardinality(array_positions(bloom_contains_each('early', keys), true)) AS early,
			cardinality(array_positions(bloom_contains_each('late', keys), true)) AS late
		FROM (SELECT ARRAY(SELECT generate_series(1, 2000)) AS keys) every;
	CREATE PROCEDURE add_range(filter text, low int, high int) LANGUAGE sql
		AS 'SELECT bloom_add_all(filter, ARRAY(SELECT generate_series(low, high)))';
}
teardown { DROP VIEW found; DROP TABLE early, late; DROP ROUTINE pause, add_range; }

# This pauses a commit at the first row that it inserts into "early".
session gate
step seed { CALL add_range('early', 0, 0); CALL add_range('late', 0, 0); }
step hold { DO $$ BEGIN PERFORM pg_advisory_lock(1); END $$; }
step let_go { DO $$ BEGIN PERFORM pg_advisory_unlock(1); END $$; }
step probe { TABLE found; }

session a
step a_add { CALL add_range('early', 1, 1000); CALL add_range('late', 1, 1000); }

session b
step b_begin { BEGIN; }
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_add { CALL add_range('late', 1001, 2000); CALL add_range('early', 1001, 2000); }
step b_commit { COMMIT; }

# Both insert the headers.
permutation b_repeatable b_add hold a_add b_commit(a_add) let_go probe

# The row that b waits for is split, or closed, by the time that it gets it.
permutation seed b_begin b_add hold a_add b_commit(a_add) let_go probe
permutation seed b_repeatable b_add hold a_add b_commit(a_add) let_go probe
