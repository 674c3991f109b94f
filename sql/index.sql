-- The filter index: its keys, its options, and the calls that read it.
CREATE SCHEMA index;
SET search_path = index, public;

CREATE TABLE t (id int, name text, live boolean);
INSERT INTO t SELECT i, 'Name ' || i, i % 2 = 0 FROM generate_series(1, 1000) i;
INSERT INTO t VALUES (NULL, 'no id', true), (0, NULL, NULL), (NULL, NULL, NULL);
CREATE INDEX plain ON t USING bloomfilter (id);
CREATE INDEX expression ON t USING bloomfilter (lower(name));
CREATE INDEX partial ON t USING bloomfilter (id) WHERE live;
CREATE INDEX pair ON t USING bloomfilter (id, name);
INSERT INTO t SELECT i, 'Name ' || i, i % 2 = 0 FROM generate_series(1001, 1100) i;
INSERT INTO t VALUES (NULL, 'later', true), (-1, NULL, NULL);

-- A NULL key gives NULL, but a row with NULL fields is a key like any other.
SELECT count(*), sum(bloom_contains('plain', id)::int) AS plain,
       sum(bloom_contains('expression', lower(name))::int) AS expression,
       sum(bloom_contains('pair', (id, name))::int) AS pair
FROM t;
SELECT live, count(id), sum(bloom_contains('partial', id)::int) AS maybe FROM t GROUP BY 1 ORDER BY 1;
SELECT bloom_contains('plain', 5000) AS plain, bloom_contains('expression', 'Name 1') AS expression,
       bloom_contains('pair', (1, 'Name 2')) AS pair, bloom_contains('pair', (1, NULL)) AS half_null;
SELECT bloom_contains_each('plain', '[0:3]={1,NULL,5000,1100}'::int[]), bloom_contains_each('plain', '{}'::int[]);

-- Any type of the family will do, and so will text.
SELECT bloom_contains('plain', 7::int2), bloom_contains('plain', 7::int8), bloom_contains('plain', 7.00),
       bloom_contains('plain', '7'), bloom_contains('pair', '(7,Name 7)');
PREPARE probe AS SELECT bloom_contains('plain', $1), bloom_contains_each('plain', $2);
EXECUTE probe('7', '{7,5000}');
SELECT bloom_contains('plain', 'seven');
SELECT bloom_contains('plain', true);
SELECT bloom_contains('pair', 7);

-- Every family, through the build and through an insert.
CREATE DOMAIN positive AS bigint CHECK (VALUE > 0);
CREATE FUNCTION try_type(type text, built text, inserted text, absent text,
                         OUT key_family text, OUT answers boolean[], OUT in_pair boolean, OUT missed bigint)
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE typed AS SELECT %L::%s AS key, 1 AS other', built, type);
  CREATE INDEX typed_key ON typed USING bloomfilter (key);
  CREATE INDEX typed_pair ON typed USING bloomfilter (other, key);
  EXECUTE format('INSERT INTO typed VALUES (%L, 1)', inserted);
  EXECUTE format('SELECT bloom_contains_each(''typed_key'', %L::%s[])', ARRAY[built, inserted, absent], type)
    INTO answers;
  EXECUTE 'SELECT bool_and(bloom_contains(''typed_pair'', (other, key))) FROM typed' INTO in_pair;
  key_family := (bloom_info('typed_key')).key_family;
  missed := bloom_verify('typed_key') + bloom_verify('typed_pair');
  DROP TABLE typed;
END $$;
SELECT type, result.*
FROM (VALUES ('smallint', '-1', '2', '3'), ('bigint', '-1', '9000000000', '3'), ('numeric', '1.50', 'NaN', '3'),
             ('oid', '1', '4000000000', '3'), ('positive', '1', '2', '3'), ('text', '', repeat('long', 100000), 'c'),
             ('varchar(5)', 'a', 'a ', 'c'), ('name', 'a', 'b', 'c'), ('char(5)', 'a', 'b ', 'c'),
             ('uuid', md5('a'), md5('b'), md5('c')), ('bytea', '\x', '\x00', '\x01'), ('boolean', 't', 't', 'f'),
             ('date', '2000-01-01', 'infinity', '2000-01-02'), ('timestamp', '2000-01-01', 'infinity', '2000-01-02'),
             ('timestamptz', '2000-01-01', 'infinity', '2000-01-02'), ('inet', '10.0.0.1', '::1', '10.0.0.2'),
             ('cidr', '10.0.0.0/8', '::1', '10.0.0.0/9'), ('macaddr', '000000000001', '000000000002', '000000000003'),
             ('time', '00:00', '12:00', '24:00'), ('timetz', '12:00+01', '12:00-01', '11:00+00'),
             ('interval', '1 day', '-1 mon', '25:00'), ('macaddr8', '000000000001', '0000000000000002', '000000000002'),
             ('jsonb', '1', to_jsonb(repeat('long', 100000))::text, '[1]'),
             ('real', '-0', 'NaN', '3'), ('float8', '-0', 'NaN', '3')) v(type, built, inserted, absent),
     try_type(type, built, inserted, absent) result;

-- What can't be indexed. Every version prints the names of temporary types alike.
CREATE TYPE pg_temp.mood AS ENUM ('calm');
CREATE TYPE pg_temp.couple AS (a int, b int);
CREATE DOMAIN pg_temp.couple_domain AS couple;
CREATE TEMP TABLE odd (id int, doc json, list int[], m mood, c couple, d couple_domain);
CREATE INDEX ON odd USING bloomfilter (doc);
CREATE INDEX ON odd USING bloomfilter (list);
CREATE INDEX ON odd USING bloomfilter (id, m);
CREATE INDEX ON odd USING bloomfilter (c);
CREATE INDEX ON odd USING bloomfilter (d);
CREATE INDEX ON odd USING bloomfilter (id, c);
CREATE UNIQUE INDEX ON odd USING bloomfilter (id);
CREATE INDEX ON odd USING bloomfilter (id) INCLUDE (doc);
-- From PostgreSQL 19 on, this error has a position.
DO $$ BEGIN
  CREATE INDEX ON odd USING bloomfilter (id DESC);
EXCEPTION WHEN feature_not_supported THEN RAISE NOTICE '%', SQLERRM;
END $$;
ALTER TABLE odd ADD EXCLUDE USING bloomfilter (id WITH =);
CLUSTER t USING plain;
CREATE INDEX fields ON odd USING bloomfilter (((c).a), ((c).b));
INSERT INTO odd (c) VALUES ((1, 2));
SELECT bloom_contains('fields', c) FROM odd;
DROP TABLE odd;

-- Options take effect at a build.
CREATE INDEX ON t USING bloomfilter (id) WITH (error_rate = 0);
CREATE INDEX ON t USING bloomfilter (id) WITH (error_rate = 1);
CREATE INDEX ON t USING bloomfilter (id) WITH (capacity = 0);
CREATE INDEX ON t USING bloomfilter (id) WITH (capacity = 1e14);
CREATE TABLE no_parts (id int) PARTITION BY HASH (id);
CREATE INDEX ON no_parts USING bloomfilter (id) WITH (capacity = 1e12);
CREATE INDEX ON no_parts USING bloomfilter (id) WITH (capacity = 5e11, error_rate = 1e-6);
DROP TABLE no_parts;
CREATE INDEX ON t USING bloomfilter (id) WITH (fillfactor = 50);
CREATE INDEX tuned ON t USING bloomfilter (id) WITH (error_rate = 1e-4, capacity = 1e5);
ALTER INDEX tuned SET (error_rate = 0.1, capacity = 5000);
SELECT capacity, error_rate FROM bloom_info('tuned');
REINDEX INDEX tuned;
SELECT capacity, error_rate FROM bloom_info('tuned');
DROP INDEX tuned;

SELECT name, kind, ready, key_type, key_family, error_rate, layers, round(estimated_keys, -2) AS keys, stale,
       bytes = pg_relation_size(name) AS bytes, bloom_verify(name) AS missed, problem
FROM bloom_filters ORDER BY name;

-- A snapshot is an ordinary value, with the index's answers.
SELECT count(*) FILTER (WHERE i <@ f) >= 1100 AS found,
       count(*) FILTER (WHERE i <@ f <> bloom_contains('plain', i)) AS differ
FROM (SELECT bf_snapshot('plain')::text::bf AS f OFFSET 0) s, generate_series(1, 10000) i;
SELECT (7, 'Name 7') <@ bf_snapshot('pair');

-- bloom_verify finds the rows whose keys the index lacks.
CREATE FUNCTION shift(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
CREATE INDEX shifted ON t USING bloomfilter (shift(id)) WITH (error_rate = 1e-6);
CREATE OR REPLACE FUNCTION shift(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 + 10; END';
SELECT bloom_verify('shifted');
DROP INDEX shifted;

-- Probes count as scans, and "maybe" answers as tuples.
BEGIN;
CREATE INDEX counted ON t USING bloomfilter (id);
SELECT bloom_contains_each('counted', '{1,2,5000}');
SELECT pg_stat_get_xact_numscans('counted'::regclass), pg_stat_get_xact_tuples_returned('counted'::regclass);
ROLLBACK;

-- Calls for other kinds of filter, and other kinds of index
SELECT bloom_add('plain', 1);
SELECT bloom_remove('plain', 1);
SELECT bloom_merge('plain', bf_empty(10));
SELECT bloom_clear('plain');
SELECT bloom_count('plain', 1);
SELECT cbf_snapshot('plain');
SELECT bf_reserve('plain', 10, if_not_exists => true);
SELECT bf_reserve('named', 10);
SELECT bloom_verify('named');
SELECT bloom_contains('named_pkey', 1);
DROP TABLE named;

-- A constant key gates the whole scan.
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE id = 5000 AND bloom_contains('plain', 5000);
PREPARE gated AS SELECT name FROM t WHERE id = $1 AND bloom_contains('plain', $1);
SET plan_cache_mode = force_generic_plan;
EXECUTE gated(5000);
INSERT INTO t VALUES (5000, 'new');
EXECUTE gated(5000);
RESET plan_cache_mode;

-- The planner leaves the index alone, even when it has nothing else.
CREATE TABLE planned AS SELECT i AS id, i > 5 AS flag, 'a' || i AS name, inet '10.0.0.0' + i AS address
FROM generate_series(1, 10) i;
CREATE INDEX ON planned USING bloomfilter (id);
CREATE INDEX ON planned USING bloomfilter (id) WHERE flag;
CREATE INDEX ON planned USING bloomfilter (flag);
CREATE INDEX ON planned USING bloomfilter (name);
CREATE INDEX ON planned USING bloomfilter (upper(name));
CREATE INDEX ON planned USING bloomfilter (address);
VACUUM ANALYZE planned;
SET enable_seqscan = off;
SELECT min(id), max(id) FROM planned;
SELECT (SELECT count(*) FROM planned) AS all_rows, (SELECT count(*) FROM planned WHERE flag) AS flag,
       (SELECT count(*) FROM planned WHERE id = 1 OR id IN (2, 3) OR id IS NULL) AS listed,
       (SELECT count(*) FROM planned WHERE (id, name) > (8, 'b')) AS ranged,
       (SELECT count(*) FROM planned WHERE name LIKE 'a1%' AND upper(name) LIKE 'A1' AND name ^@ 'a') AS prefix,
       (SELECT count(*) FROM planned WHERE address << '10.0.0.0/30') AS subnet,
       (SELECT count(*) FROM planned a JOIN planned b USING (id)) AS joined,
       (SELECT id FROM planned WHERE flag ORDER BY id LIMIT 1) AS first;
RESET enable_seqscan;
SELECT amvalidate(oid) FROM pg_opclass WHERE opcname = 'bloom_key_ops';

SET client_min_messages = warning;
DROP SCHEMA index CASCADE;
