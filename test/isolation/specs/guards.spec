# A guard gives what the plain scan would, whatever other sessions do meanwhile.

setup
{
	CREATE TABLE items (key bigint, note text);
	INSERT INTO items VALUES (10, 'first'), (20, 'second');
	CREATE INDEX known ON items USING bloomfilter (key);
	CREATE TABLE wanted AS SELECT 10 AS key;
	ANALYZE items, wanted;
	CREATE FUNCTION is_guarded(query text) RETURNS bool LANGUAGE plpgsql AS $$
	DECLARE plan text;
	BEGIN
		EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
		RETURN plan ~ 'BloomGuard';
	END $$;
}
teardown { DROP TABLE items, wanted; DROP FUNCTION is_guarded; }

session a
step a_begin { BEGIN; }
step a_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM wanted; }
step a_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_explain { SELECT is_guarded('SELECT * FROM wanted JOIN items USING (key) WHERE items.key IN (10, 11) FOR UPDATE'); }
step a_miss { SELECT count(*) FROM items WHERE key = 2; }
step a_find { SELECT * FROM items WHERE key = 10; }
step a_insert { INSERT INTO items VALUES (1); }
step a_update { UPDATE items SET note = note || '!' WHERE key IN (10, 11) RETURNING *; }
step a_lock { SELECT * FROM wanted JOIN items USING (key) WHERE items.key IN (10, 11) FOR UPDATE; }
step a_declare { DECLARE later CURSOR FOR SELECT * FROM items WHERE key = 10; }
step a_fetch { FETCH ALL later; }
step a_commit { COMMIT; }

session b
step b_begin { BEGIN; }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_miss { SELECT count(*) FROM items WHERE key = 1; }
step b_insert { INSERT INTO items VALUES (2); }
step b_move { UPDATE items SET key = 11 WHERE key = 10; UPDATE wanted SET key = 11; }
step b_move_away { UPDATE items SET key = 12 WHERE key = 10; }
step b_delete { DELETE FROM items; }
step b_vacuum { VACUUM items; }
step b_reindex { REINDEX INDEX known; }
step b_commit { COMMIT; }

# Skipped scans still catch write skew.
permutation a_serializable b_serializable a_miss b_miss a_insert b_insert a_commit b_commit

# A row that is rechecked has a key that the index lacked when the scan began.
permutation b_begin b_move a_update b_commit
permutation b_begin b_move_away a_update b_commit
permutation a_explain b_begin b_move a_lock b_commit

# An old snapshot keeps its rows.
permutation a_repeatable b_delete b_reindex a_find a_commit
permutation a_begin a_declare b_delete b_vacuum a_fetch a_commit
