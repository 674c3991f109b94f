-- Named filters beside tools that copy or empty their tables.
\set VERBOSITY terse
CREATE FUNCTION pg_temp.state(name text, OUT ready boolean, OUT has_key boolean, OUT has_other boolean)
LANGUAGE sql AS 'SELECT ready, bloom_contains(name, 1), bloom_contains(name, 2) FROM bloom_info(name)';

-- pg_repack would miss a write, so there are none while its trigger exists. Other triggers don't matter.
SELECT bloom_reserve('repacked', removable => true), bloom_add('repacked', 1);
CREATE TRIGGER repack_trigger BEFORE UPDATE ON repacked
FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
SELECT bloom_add('repacked', 2);
SELECT bloom_remove('repacked', 1);
SELECT bloom_clear('repacked');
SELECT * FROM pg_temp.state('repacked');
ALTER TRIGGER repack_trigger ON repacked RENAME TO another;
SELECT bloom_add('repacked', 2);

-- SET LOGGED doesn't hide a crash, for which TRUNCATE stands in.
SELECT bloom_reserve('crashed'), bloom_add('crashed', 1);
ALTER TABLE crashed SET UNLOGGED;
ALTER TABLE crashed SET LOGGED;
SELECT * FROM pg_temp.state('crashed');
ALTER TABLE crashed SET UNLOGGED;
TRUNCATE crashed;
ALTER TABLE crashed SET LOGGED;
SELECT * FROM pg_temp.state('crashed');
SELECT bloom_add('crashed', 1);
SELECT bloom_reset('crashed'), bloom_add('crashed', 1);
SELECT * FROM pg_temp.state('crashed');

-- A table that only resembles a filter is left alone.
CREATE UNLOGGED TABLE lookalike (bloom_data bytea);
ALTER TABLE lookalike SET LOGGED;
SELECT count(*) AS constraints FROM pg_constraint WHERE conrelid = 'lookalike'::regclass;

-- A stand-in for pglogical's catalog. Until its first copy ends, any empty filter may be in it.
CREATE SCHEMA pglogical;
CREATE TABLE pglogical.local_sync_status (
  sync_kind "char", sync_subid oid, sync_nspname name, sync_relname name, sync_status "char"
);
SELECT bloom_reserve('copied'), bloom_reserve('kept_here');
INSERT INTO pglogical.local_sync_status VALUES ('d', 1, NULL, NULL, 'd');
SELECT * FROM pg_temp.state('copied');
SELECT bloom_add('kept_here', 1);
SELECT * FROM pg_temp.state('kept_here');
INSERT INTO pglogical.local_sync_status VALUES ('d', 1, 'public', 'copied', 'i');
UPDATE pglogical.local_sync_status SET sync_status = 'r' WHERE sync_relname IS NULL;
SELECT * FROM pg_temp.state('copied');
UPDATE pglogical.local_sync_status SET sync_status = 'r';
SELECT * FROM pg_temp.state('copied');
SELECT bloom_add('copied', 1);
SELECT bloom_add('kept_here', 2);

-- Only a superuser's table counts as that catalog.
ALTER TABLE pglogical.local_sync_status OWNER TO pg_signal_backend;
SELECT bloom_add('copied', 1);

DROP TABLE repacked, crashed, lookalike, copied, kept_here, pglogical.local_sync_status;
DROP SCHEMA pglogical;
