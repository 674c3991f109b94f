# An old snapshot sees rows that have since changed, and the index must not deny them.

setup
{
	CREATE TABLE items (key int) WITH (autovacuum_enabled = off);
	INSERT INTO items SELECT generate_series(1, 10);
}
teardown { DROP TABLE items; }

session old
step old_begin { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 AS started; }
step old_check
{
	SELECT min(key), max(key), bool_and(bloom_contains('known', key)) AS present,
		bloom_contains('known', 1000) AS stranger, (SELECT ready FROM bloom_info('known'))
	FROM items;
}
step old_commit { COMMIT; }

session w
step w_index { CREATE INDEX known ON items USING bloomfilter (key); }
step w_update { UPDATE items SET key = key + 10; }
step w_litter { BEGIN; INSERT INTO items SELECT generate_series(1000, 1500); ROLLBACK; }
step w_reindex { REINDEX INDEX known; }
step w_vacuum { VACUUM items; }
step w_rewrite { VACUUM FULL items; }

# With no index the update is HOT, so the build leaves the old keys out.
permutation old_begin w_update w_index old_check old_commit
permutation old_begin w_update w_index w_reindex old_check old_commit

# These keep the old keys, but forget the stranger.
permutation w_index w_litter old_begin w_update w_reindex old_check old_commit
permutation w_index w_litter old_begin w_update w_vacuum old_check old_commit
permutation w_index w_litter old_begin w_update w_rewrite old_check old_commit
