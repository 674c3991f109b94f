-- Named filters: each call, NULLs, key types and transactions.
CREATE SCHEMA named;
SET search_path = named, public;

SELECT cbf_reserve('c', 1000), bf_reserve('b', 1000);
SELECT f, bloom_contains(f, 1) AS before, bloom_add(f, 1) AS new, bloom_add(f, 1) AS again,
       bloom_contains(f, 1) AS same_statement
FROM unnest('{c,b}'::text[]) f;
SELECT f, bloom_contains(f, 1) AS added, 1 <@ bf_snapshot(f) AS in_snapshot, bloom_contains(f, 2) AS other
FROM unnest('{c,b}'::text[]) f;
SELECT bloom_count('c', 1), bloom_count('c', 2);
SELECT bloom_remove('c', 1), bloom_remove('c', 2), bloom_remove_all('c', '{1,1}');
SELECT bloom_contains('c', 1);
SELECT bloom_remove('b', 1);
SELECT bloom_count('b', 1);
SELECT cbf_snapshot('b');

-- Answers have the array's bounds and NULLs, and the first of equal keys is the new one.
SELECT f, bloom_add_all(f, ARRAY[5, NULL, 6, 5]), bloom_add_all(f, '[0:1][2:3]={{7,5},{NULL,8}}'::int[]),
       bloom_add_all(f, '{}'::int[]) AS empty, bloom_add_all(f, '{NULL}'::int[]) AS only_null
FROM unnest('{c,b}'::text[]) f;
SELECT bloom_contains_each('b', '[0:3]={5,NULL,9,8}'::int[]), bloom_count('c', 5);
SELECT bloom_remove_all('c', ARRAY[6, NULL, 6, 9]);
SELECT num_nulls(bloom_add('c', NULL::int), bloom_add_all('c', NULL::int[]), bloom_remove('c', NULL::int),
                 bloom_remove_all('c', NULL::int[]), bloom_contains('c', NULL::int), bloom_contains(NULL, 1),
                 bloom_contains_each('c', NULL::int[]), bloom_count('c', NULL::int), bf_snapshot(NULL)) AS of_9;
SELECT bloom_add(NULL, 1);
SELECT bloom_clear(NULL);
SELECT bloom_merge('c', NULL::cbf);
SELECT bloom_add_all('c', 1);
SELECT bf_reserve(NULL, 10);
SELECT bf_reserve('x', NULL);
SELECT bf_reserve('x', 0.01, 1000);

-- The first key that is added fixes the family.  Text is parsed as that.
SELECT bloom_contains('c', 5::int2), bloom_contains('c', 5.00), bloom_contains('c', '5');
PREPARE add AS SELECT bloom_add('c', $1), bloom_add_all('c', $2);
PREPARE probe AS SELECT bloom_contains('c', $1), bloom_contains_each('c', $2);
EXECUTE add('20', '{21,20}');
EXECUTE probe('20', '{21,22}');
SELECT bloom_add_all('c', '{30,x}');
SELECT bloom_contains('c', current_date);
SELECT bloom_add('c', true);
SELECT cbf_reserve('late', 100), bf_reserve('typed', 100, key_type => 'uuid'),
       bf_reserve('padded', 100), bf_reserve('texts', 100), bf_reserve('pairs', 100);
SELECT bloom_remove('late', 1), bloom_add_all('late', '{NULL}'::int[]), bloom_contains('late', 1);
SELECT key_type FROM bloom_info('late');
SELECT bloom_add('late', true), bloom_add('typed', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'),
       bloom_add('padded', 'a'::char(3)), bloom_add('texts', 'a'::text), bloom_add('pairs', (1, 'a'::text));
SELECT bloom_contains('typed', 'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::uuid) AS typed,
       bloom_contains('padded', 'a '::text) AS padded, bloom_contains('texts', 'a'::char(3)) AS texts,
       bloom_contains('pairs', (1::int8, 'a'::varchar)) AS pair, bloom_contains('pairs', (1, 'b'::text)) AS other;
SELECT bloom_add('typed', 1);

-- Changes roll back, the key type and a clear among them.
SELECT cbf_reserve('t', 100);
BEGIN;
SELECT bloom_add('t', true), bf_reserve('gone', 100);
ROLLBACK;
SELECT key_type, estimated_keys, to_regclass('gone') FROM bloom_info('t');
BEGIN;
SELECT bloom_add('t', 1);
SAVEPOINT s;
SELECT bloom_add('t', 2), bloom_remove('t', 1), bloom_clear('t'), bloom_add('t', 3);
SELECT bloom_contains_each('t', '{1,2,3}');
ROLLBACK TO s;
SELECT bloom_add('t', 4);
COMMIT;
SELECT bloom_contains_each('t', '{1,2,3,4}');

-- A cursor keeps its snapshot.
BEGIN;
DECLARE old CURSOR FOR SELECT bloom_contains('t', k) FROM generate_series(1, 1) k;
SELECT bloom_clear('t');
FETCH old;
SELECT bloom_contains('t', 1), key_type, (SELECT count(*) FROM t) AS rows FROM bloom_info('t');
COMMIT;

BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT bf_reserve('strict', 10);
SELECT bloom_add('strict', 1), bloom_add('strict', 1), bloom_add('strict', 2);
SELECT bloom_contains_each('strict', '{1,2,3}');
SELECT bloom_clear('strict');
ROLLBACK;

SELECT bf_reserve('pg_temp.scratch', 100);
BEGIN READ ONLY;
SELECT bloom_contains('b', 1), bloom_add('scratch', 1);
\set ON_ERROR_ROLLBACK on
SELECT bloom_add('b', 1);
SELECT bloom_clear('b');
SELECT bf_reserve('x', 100);
SELECT bf_reserve('b', 1000, if_not_exists => true);
\set ON_ERROR_ROLLBACK off
COMMIT;

-- A view follows the name through a swap.  A statement older than the name gets true.
CREATE VIEW hits AS SELECT k FROM generate_series(100, 102) k WHERE bloom_contains('t', k);
SELECT bloom_add('t', 100), bf_reserve('t_new', 100), bloom_add('t_new', 101), bloom_contains('t_new', 5);
TABLE hits;
BEGIN;
DROP TABLE t;
ALTER TABLE t_new RENAME TO t;
TABLE hits;
COMMIT;

-- So does a snapshot older than the name of the table, or of its schema.
CREATE SCHEMA named_next;
SELECT bf_reserve('spare', 100), bf_reserve('named_next.t', 100);
BEGIN;
DECLARE by_table CURSOR FOR SELECT bloom_contains('renamed', k) FROM generate_series(1, 1) k;
DECLARE by_schema CURSOR FOR SELECT bloom_contains('named_live.t', k) FROM generate_series(1, 1) k;
SELECT bloom_add('spare', 1), bloom_add('named_next.t', 1);
ALTER TABLE spare RENAME TO renamed;
ALTER SCHEMA named_next RENAME TO named_live;
FETCH by_table;
FETCH by_schema;
SELECT bloom_contains('renamed', 2), bloom_contains('named_live.t', 2);
COMMIT;
DROP TABLE renamed, named_live.t;
DROP SCHEMA named_live;

-- A parallel plan sees what the transaction has added.
BEGIN;
CREATE TABLE probes WITH (parallel_workers = 2) AS SELECT generate_series(1001, 3000) AS k;
SELECT count(bloom_add('b', k)) FROM probes;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT count(*) FROM probes WHERE bloom_contains('b', k);
SELECT count(*) FROM probes WHERE bloom_contains('b', k);
ROLLBACK;

SELECT cbf_reserve('c', 1000);
SELECT cbf_reserve('c', 1000, if_not_exists => true);
SELECT cbf_reserve('c', 5, if_not_exists => true);
SELECT cbf_reserve('c', 1000, key_type => 'uuid', if_not_exists => true);
SELECT cbf_reserve('b', 1000, if_not_exists => true);
SELECT bf_reserve('hits', 1000, if_not_exists => true);
SELECT bf_reserve('fast', 1000, 0.001, 'date', 7, 4, unlogged => true, if_not_exists => true);
SELECT relpersistence FROM pg_class WHERE oid = 'fast'::regclass;
SELECT name, kind, capacity, error_rate, key_type, seed, counter_bits, expansion, layers, estimated_keys,
       bytes = pg_total_relation_size(name) AS bytes, ready, problem
FROM bloom_filters WHERE name !~ '\.' ORDER BY name;

SET client_min_messages = warning;
DROP SCHEMA named CASCADE;
