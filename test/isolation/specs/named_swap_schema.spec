# Renaming schemas swaps filters too, though no table's own name changes.

setup
{
	CREATE SCHEMA live;
	CREATE SCHEMA staging;
	DO $$ BEGIN
		PERFORM bf_reserve('live.known', 100), bf_reserve('staging.known', 1000, key_type => 'int');
		PERFORM bloom_add('live.known', 1);
	END $$;
}
teardown { DROP TABLE live.known, retired.known; DROP SCHEMA live, retired; }

session swapper
step load { SELECT bloom_add('staging.known', 1); }
step swap { ALTER SCHEMA live RENAME TO retired; ALTER SCHEMA staging RENAME TO live; }

session client
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT true AS taken; }
step probe { SELECT bloom_contains_each('live.known', ARRAY[1, 2]); }
step c_end { COMMIT; }

permutation snapshot load swap probe c_end probe
