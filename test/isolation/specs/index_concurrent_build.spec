# Probes and writes while a concurrent build is held in mid-scan, at key 10.

setup
{
	CREATE FUNCTION pausing(key int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
	BEGIN
		IF key = 10 AND current_setting('test.pause', true) = 'on' THEN
			PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1);
		END IF;
		RETURN key;
	END $$;
	CREATE TABLE items (key int, note int) WITH (autovacuum_enabled = off);
	INSERT INTO items SELECT generate_series(1, 20);
}
teardown { DROP TABLE items; DROP FUNCTION pausing; }

session builder
setup { SET test.pause = on; }
step create { CREATE INDEX CONCURRENTLY known ON items USING bloomfilter (pausing(key)); }
step reindex { REINDEX INDEX CONCURRENTLY known; }
step done { }

session w
step index { CREATE INDEX known ON items USING bloomfilter (pausing(key)); }
step hold { SELECT pg_advisory_lock(1); }
step write
{
	UPDATE items SET note = 1 WHERE key IN (2, 15);
	UPDATE items SET key = -key WHERE key IN (3, 16);
	INSERT INTO items SELECT generate_series(21, 3000);
}
step progress
{
	SELECT command, phase FROM pg_stat_progress_create_index WHERE relid = 'items'::regclass;
}
step check
{
	SELECT count(*), bool_and(bloom_contains('known', key)) AS present,
		bloom_contains('known', 0) AS stranger, (SELECT ready FROM bloom_info('known'))
	FROM items;
}
step release { SELECT pg_advisory_unlock(1); }

# Until it is valid, a new index says "maybe" to everything.
permutation hold create progress check write check release done check

# The old index answers until the new one takes its name.
permutation index hold reindex progress write check release done check
