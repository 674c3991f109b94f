# VACUUM's snapshot protects nothing, so a row that is deleted during a rebuild
# can lose its TOAST data before the scan, held at key 10, gets to it.

setup
{
	CREATE FUNCTION pausing(key int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
	BEGIN
		IF key = 10 AND current_setting('test.pause', true) = 'on' THEN
			PERFORM pg_advisory_lock_shared(1), pg_advisory_unlock_shared(1);
		END IF;
		RETURN key;
	END $$;
	CREATE TABLE items (body text, note int)
		WITH (autovacuum_enabled = off, toast.autovacuum_enabled = off);
	ALTER TABLE items ALTER body SET STORAGE EXTERNAL;
	CREATE INDEX known ON items USING bloomfilter (pausing(body::int));
	DO $$ BEGIN
		EXECUTE format('CREATE VIEW chunks AS SELECT chunk_id FROM %s',
			(SELECT reltoastrelid::regclass FROM pg_class WHERE oid = 'items'::regclass));
	END $$;
}
setup { BEGIN; INSERT INTO items SELECT generate_series(-100, -1); ROLLBACK; }
setup { INSERT INTO items SELECT lpad(key::text, 8000) FROM generate_series(1, 20) key; }
teardown { DROP VIEW chunks; DROP TABLE items; DROP FUNCTION pausing; }

session vacuumer
setup { SET test.pause = on; }
step vacuum { VACUUM (TRUNCATE false) items; }
step done { }

session w
step hold { SELECT pg_advisory_lock(1); }
step hot { UPDATE items SET note = 1 WHERE body::int IN (12, 15) RETURNING ctid; }
step delete { DELETE FROM items WHERE body::int >= 15; }

# Reading the TOAST table prunes it.
step prune { SELECT count(DISTINCT chunk_id) FROM chunks; }
step release { SELECT pg_advisory_unlock(1); }
step check
{
	SELECT count(*), bool_and(bloom_contains('known', body::int)) AS present,
		bloom_contains('known', -1) AS remembered
	FROM items;
}

permutation hold vacuum hot delete prune release done check
