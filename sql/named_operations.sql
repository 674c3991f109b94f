-- Named filters: the shape in the table's definition, TRUNCATE, new sizes, and monitoring.
CREATE SCHEMA named_operations;
SET search_path = named_operations, public;
CREATE FUNCTION keys(low int, high int) RETURNS int[] LANGUAGE sql
  AS 'SELECT ARRAY(SELECT generate_series(low, high))';
CREATE FUNCTION trues(boolean[]) RETURNS bigint LANGUAGE sql
  AS 'SELECT count(*) FROM unnest($1) answer WHERE answer';
CREATE FUNCTION shape(regclass) RETURNS text LANGUAGE sql
  AS $$SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = $1 AND conname = 'bloom_shape'$$;

CREATE TYPE pair AS (a char(2), b timestamptz);
SELECT bloom_reserve('f', 1000, 0.001, 'bigint', removable => true, ttl => '36 hours', counter_bits => 8),
       cbf_reserve('c', 1000), bf_reserve('b', 1000, key_type => 'pair'),
       bloom_reserve('secret', seed => 987654321), bloom_reserve('fleeting', unlogged => true);
SELECT shape(f) FROM unnest('{f,c,b,secret,fleeting}'::regclass[]) f;

-- A new filter has no rows, and yet knows its keys.
SELECT (SELECT count(*) FROM f) AS rows, bloom_contains('f', 1), bloom_remove('f', 1), key_family FROM bloom_info('b');
SELECT bloom_contains('f', 'one');

-- TRUNCATE empties it, and can be rolled back.
SELECT bloom_add('f', 1), bloom_add('c', 1);
BEGIN;
TRUNCATE f, c;
SELECT bloom_contains('f', 1), bloom_contains('c', 1);
SELECT bloom_add('f', 2), bloom_add('c', 'a key of another type');
ROLLBACK;
SELECT bloom_contains_each('f', '{1,2}'::int[]), bloom_contains('c', 1);

-- A copy of the definition is an empty filter, which takes only rows of its own shape.
CREATE TABLE copy (LIKE f INCLUDING ALL);
SELECT bloom_contains('copy', 1);
INSERT INTO copy SELECT * FROM f;
SELECT bloom_contains('copy', 1);
TRUNCATE copy;
INSERT INTO copy SELECT * FROM c;
SELECT bloom_contains('copy', 1);
SELECT bloom_add('copy', 1);
SELECT cbf_reserve('texts', 1000, key_type => 'text');
INSERT INTO texts SELECT * FROM c;
SELECT bloom_contains('texts', 'one');
ALTER TABLE copy DROP CONSTRAINT bloom_shape, ADD CONSTRAINT bloom_shape CHECK (bloom_row > -5);
SELECT bloom_contains('copy', 1);
ALTER TABLE copy DROP CONSTRAINT bloom_shape, ADD CONSTRAINT bloom_shape
  CHECK ('capacity=-1 error_rate=0.01 expansion=0 counter_bits=4 ttl=0s seeded=f unlogged=f keys=text' IS NOT NULL);
SELECT bloom_contains('copy', 1);

-- A seed is in the rows alone.
TRUNCATE secret;
SELECT bloom_contains('secret', 1);

-- An unlogged filter without rows may have crashed, even if it is logged by now.
SELECT bloom_add('fleeting', 1), bloom_contains('fleeting', 2);
TRUNCATE fleeting;
ALTER TABLE fleeting SET LOGGED;
SELECT bloom_contains('fleeting', 2), ready, problem FROM bloom_filters WHERE name = 'fleeting';
SELECT bloom_add('fleeting', 2);
SELECT bloom_clear('fleeting');
SELECT bloom_contains('fleeting', 2);

-- A session warns once of overfill, even at the first write, and again after the filter is emptied.
SELECT bloom_reserve('tiny', 100, expansion => 0);
SELECT trues(bloom_add_all('tiny', keys(1, 400))) > 0 AS added;
SELECT trues(bloom_add_all('tiny', keys(401, 800))) > 0 AS added;
TRUNCATE tiny;
SELECT trues(bloom_add_all('tiny', keys(1, 400))) > 0 AS added;
SELECT bloom_reset('tiny');
SELECT trues(bloom_add_all('tiny', keys(1, 400))) > 0 AS added;
DROP TABLE tiny;

-- An overfilled filter says so, until it is given room.  It stays the same table.
SELECT bloom_reserve('small', 100, expansion => 0, seed => 7, key_type => 'int')::oid AS oid \gset
SELECT trues(bloom_add_all('small', keys(1, 400))) > 0 AS added;
SELECT ready, problem FROM bloom_filters WHERE name = 'small';
SELECT bloom_reset('small', 1000);
SELECT bloom_contains('small', 1), capacity, error_rate, seed, key_family, 'small'::regclass = :oid AS same_table FROM bloom_info('small');
SELECT trues(bloom_add_all('small', keys(1, 400))) AS added;
SELECT ready, problem FROM bloom_filters WHERE name = 'small';
SELECT bloom_reset('f', error_rate => 0.02), shape('f');
SELECT bloom_reserve('brief', 100, expansion => 0, ttl => '100 years');
SELECT trues(bloom_add_all('brief', keys(1, 1000))) > 0 AS added;
SELECT bloom_reset('small', 0);
SELECT bloom_reset('small', 1e15, 1e-12);
SELECT bloom_reset('pair');
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT bloom_reset('small');
ROLLBACK;

-- So does a bloated one, in each layout.  One that is merely large doesn't.
SELECT bloom_reserve('bloated_list', removable => true), bloom_reserve('bloated_cells', 1e7, ttl => '100 years'),
       bloom_reserve('large', 1e8, 1e-4);
SELECT count(bloom_add_all(f, keys(1, n)))
FROM (VALUES ('bloated_list', 1000), ('bloated_cells', 1000), ('large', 30000)) AS loads(f, n);
BEGIN;
INSERT INTO bloated_list SELECT -n, false, repeat('x', 1900)::bytea FROM generate_series(2, 6000) n;
INSERT INTO bloated_cells TABLE bloated_list ON CONFLICT DO NOTHING;
ROLLBACK;
CREATE TEMP VIEW bloat AS
SELECT name, bytes > 9e6 AS large, regexp_replace(problem, '\d+', 'N', 'g') AS problem
FROM bloom_filters WHERE name ~ 'bloated|large' ORDER BY name;
TABLE bloat;
VACUUM FULL bloated_list, bloated_cells;
SELECT *, bloom_contains_all(name, keys(1, 1000)) AS kept FROM bloat;
DROP VIEW bloat;
DROP TABLE bloated_list, bloated_cells, large;

-- A table that records no shape, as those of release 1.0.0, is brought up to date with its keys.
ALTER TABLE c DROP CONSTRAINT bloom_shape;
SELECT bloom_add('c', 2);
BEGIN;
SELECT cbf_snapshot('c') AS kept \gset
SELECT bloom_reset('c');
SELECT bloom_merge('c', :'kept'::cbf);
COMMIT;
SELECT shape('c'), bloom_contains_each('c', '{1,2,3}'::int[]);

-- A monitor sees every filter, but no seed and no key.
CREATE TABLE guarded (k int);
CREATE INDEX guarded_known ON guarded USING bloomfilter (k);
CREATE INDEX guarded_skip ON guarded USING bloomskip (k);
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE ROLE regress_monitor;
CREATE TEMP VIEW seen AS
SELECT name, bytes IS NOT NULL AS described, seed, ready FROM bloom_filters WHERE name ~ '(small|guarded_.*)$' ORDER BY name;
GRANT SELECT ON seen TO regress_monitor;
SET ROLE regress_monitor;
SELECT * FROM seen;
RESET ROLE;
GRANT pg_monitor TO regress_monitor;
SET ROLE regress_monitor;
SELECT *, current_user FROM seen;
RESET ROLE;
GRANT USAGE ON SCHEMA named_operations TO regress_monitor;
SET ROLE regress_monitor;
SELECT bloom_contains('small', 1);
SELECT seed FROM bloom_info('small');
SELECT bloom_reset('small');
RESET ROLE;
SELECT * FROM seen;

-- A batch remembers where rows are, which is never more than a guess.
SELECT cbf_reserve('moving', 1e5), trues(bloom_add_all('moving', keys(1, 20000))) > 19000 AS added;
SELECT trues(bloom_contains_each('moving', keys(1, 20000))) AS found;
CLUSTER moving USING moving_pkey;
SELECT trues(bloom_contains_each('moving', keys(1, 20000))) AS found;
TRUNCATE moving;
SELECT trues(bloom_add_all('moving', keys(1, 100))) AS added;
SELECT trues(bloom_contains_each('moving', keys(1, 20000))) AS found;

-- Packed counters that are damaged are an error.
UPDATE moving SET bloom_data = bloom_data || '\xffff01' WHERE bloom_row = (SELECT max(bloom_row) FROM moving);
SELECT bloom_contains_all('moving', keys(1, 100));

SET client_min_messages = warning;
DROP VIEW seen;
DROP SCHEMA named_operations CASCADE;
DROP ROLE regress_monitor;
