# Clearing and reloading in one transaction is atomic, and loses no writer's key.
# The filter starts with keys 1 and 2, of which 1 is no longer in the table.

setup
{
	CREATE TABLE source AS SELECT 2 AS key;
	DO $$ BEGIN
		PERFORM cbf_reserve('known', 1000);
		PERFORM bloom_add_all('known', ARRAY[1, 2]);
	END $$;
	CREATE VIEW counts AS
		SELECT array_agg(bloom_count('known', key)) AS counts FROM generate_series(1, 3) key;
}
teardown { DROP VIEW counts; DROP TABLE source, known; }

session rebuilder
setup { BEGIN; }
step clear { SELECT bloom_clear('known'); }
step load { SELECT bloom_add_all('known', array_agg(key ORDER BY key)) FROM source; }
step merge { SELECT bloom_merge('known', cbf_agg(key, 1000)) FROM source; }
step clear_and_load { SELECT bloom_clear('known'), bloom_add_all('known', ARRAY(TABLE source)); }
step clear_and_merge { SELECT bloom_clear('known'), bloom_merge('known', (SELECT cbf_agg(key, 1000) FROM source)); }
step finish { COMMIT; }
step give_up { ROLLBACK; }

session writer
step w_begin { BEGIN; }
step w_add { INSERT INTO source VALUES (3) RETURNING bloom_add('known', key); }
step w_remove { DELETE FROM source WHERE key = 2 RETURNING bloom_remove('known', key); }
step w_commit { COMMIT; }

session reader
step r_begin { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step read { TABLE counts; }
step r_commit { COMMIT; }

permutation clear read load read finish read
permutation clear load give_up read
permutation clear r_begin read merge finish read r_commit read

# A writer that came first is waited for, so its row is loaded.
permutation w_begin w_add clear w_commit load finish read
permutation w_begin w_remove clear w_commit load finish read

# The statement that waited can't see that row, so it may not load.
permutation w_begin w_add clear_and_load w_commit finish read
permutation w_begin w_add clear_and_merge w_commit finish read

# One that comes later waits, and then changes the new contents.
permutation clear w_add load finish read
permutation clear w_add merge finish read
permutation clear w_add load give_up read
permutation clear w_remove load finish read
