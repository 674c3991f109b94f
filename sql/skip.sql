-- The skip index: what it is used for, and that it finds what a sequential scan does.
CREATE SCHEMA skipping;
SET search_path = skipping, public;
SET max_parallel_workers_per_gather = 0;

-- With a row or two on each page, this is two segments and a part.
CREATE TABLE events (id bigint, trace uuid, shop int, tags text[], ballast text)
    WITH (fillfactor = 10, autovacuum_enabled = off);
CREATE FUNCTION new_events(first int, last int) RETURNS SETOF events LANGUAGE sql AS $$
    SELECT i::bigint, md5(i::text)::uuid, nullif(i % 2000, 7), ARRAY['t' || i, 't' || i % 10, NULL], repeat('x', 220)
    FROM generate_series(first, last) i
$$;

-- One index is built, and the others grow from nothing.
CREATE INDEX by_id_and_shop ON events USING bloomskip (id, shop);
CREATE INDEX by_tag ON events USING bloomskip (tags);
INSERT INTO events SELECT * FROM new_events(1, 18000);
INSERT INTO events (id, tags) VALUES (0, '{}');
CREATE INDEX by_trace ON events USING bloomskip (trace);
ANALYZE events;
SELECT relpages / 4096 + 1 AS segments FROM pg_class WHERE oid = 'events'::regclass;

CREATE VIEW report AS
SELECT name, kind, ready, layers, round(estimated_keys, -3) AS pairs, round(stale::numeric, 1) AS stale,
       problem, bloom_verify(name) AS missed
FROM bloom_filters WHERE kind = 'skip index' ORDER BY name;
TABLE report;

EXPLAIN (COSTS OFF) SELECT id FROM events WHERE trace = md5('5')::uuid;
EXPLAIN (COSTS OFF) SELECT id FROM events WHERE id = 5 OR tags @> '{t77}';
EXPLAIN (COSTS OFF) SELECT id FROM events JOIN (VALUES (1), (2)) wanted(id) USING (id);

\set try `echo "${REGRESS_SOURCE:-.}/sql/include/skip_try.sql"`
\i :try
CREATE FUNCTION try(condition text) RETURNS TABLE (chosen bool, ranges int, rows int, same bool)
LANGUAGE sql AS $$ SELECT * FROM pg_temp.try('events t WHERE ' || condition) $$;

SELECT condition, try.* FROM unnest(ARRAY[
    'id = 1', 'id = 18000', 'id = 9000::smallint', 'id = -1', 'id = (SELECT NULL::int)',
    'id IN (1, 9000, 17000, -1, NULL)', 'id = 1 OR id = 17000',
    'shop = 5', 'id = 2005 AND shop = 5', 'id = 2500 AND shop = 5', 'shop = ANY (ARRAY(SELECT 1))',
    $$trace = md5('12345')::uuid$$,
    $$tags @> '{t12345}'$$, $$tags @> '{t12345,t5}'$$, $$tags @> '{t12345,t99}'$$, $$tags && '{t12345,t99}'$$,
    $$'{t12345}' <@ tags$$, $$tags = '{t12345,t5,NULL}'$$, $$tags && '{NULL}'$$, $$tags && '{}'$$,
    -- These are better left to a sequential scan.
    $$tags && '{t1,t2,t3}'$$, $$tags @> '{}'$$, $$tags = '{}'$$]) condition, try(condition);

-- The last range ends with the table.
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT count(*) FROM events WHERE id = 0;
COMMIT;

-- Updates add layers to the segments that they reach.
UPDATE events SET id = -id WHERE id % 3 = 0;
SELECT condition, try.* FROM unnest(ARRAY['id = -3', 'id = 3', 'id = 4']) condition, try(condition);

-- VACUUM rebuilds only the segments that have lost many rows. It runs no function of a user's.
CREATE FUNCTION shout(word text) RETURNS text IMMUTABLE RETURN upper(word);
CREATE INDEX by_function ON events USING bloomskip (shout(tags[1]));
CREATE INDEX by_part ON events USING bloomskip (lower(trace::text)) WHERE shop < 1000;
DELETE FROM events WHERE id BETWEEN 1 AND 8000 AND id <> 4;
VACUUM (PARALLEL 0) events;
TABLE report;
SELECT condition, try.* FROM unnest(ARRAY[
    'id = 5', 'id = 4', 'id = 17000', $$shout(tags[1]) = 'T5'$$, $$shout(tags[1]) = 'T4'$$,
    $$lower(trace::text) = md5('4')::uuid::text AND shop < 500$$]) condition, try(condition);

-- With no key, a partial index can only return every page.
SET enable_seqscan = off;
DROP INDEX by_id_and_shop;
EXPLAIN (COSTS OFF) SELECT count(*) FROM events WHERE shop < 1000;
RESET enable_seqscan;
SELECT rows, same FROM try('shop < 1000');

-- The pages of an emptied segment serve the next rows.
DROP INDEX by_function;
DELETE FROM events;
VACUUM (PARALLEL 0) events;
SELECT pg_relation_size('by_tag') AS size_when_empty \gset
INSERT INTO events SELECT * FROM new_events(1, 9000);
SELECT pg_relation_size('by_tag') = :size_when_empty AS reused;
TABLE report;
DROP TABLE events CASCADE;

-- A small table's index is a few pages, and a build with little memory loses nothing.
CREATE TABLE small AS SELECT generate_series(1, 1000) AS id;
CREATE INDEX CONCURRENTLY small_skip ON small USING bloomskip (id);
SELECT pg_relation_size('small_skip') / 8192 AS pages, bloom_verify('small_skip');
CREATE TABLE wide AS SELECT ARRAY(SELECT generate_series(i * 5000, i * 5000 + 4999)) AS ids FROM generate_series(1, 50) i;
SET maintenance_work_mem = '1MB';
CREATE INDEX wide_skip ON wide USING bloomskip (ids);
RESET maintenance_work_mem;
SELECT layers > 1 AS layered, estimated_error_rate < 0.001 AS within_rate, bloom_verify(name)
FROM bloom_filters WHERE name = 'wide_skip';

-- Each row of a page is checked, so a predicate must be tested before the expression that it protects.
CREATE TABLE mixed AS
SELECT i % 2 = 0 AS is_number, CASE i % 2 WHEN 0 THEN i::text ELSE 'word' END AS body FROM generate_series(1, 5000) i;
CREATE INDEX numbers ON mixed USING bloomskip ((body::int)) WHERE is_number;
SET enable_seqscan = off;
EXPLAIN (COSTS OFF) SELECT body FROM mixed WHERE is_number AND body::int = 4;
SELECT body FROM mixed WHERE is_number AND body::int = 4;
SELECT body FROM mixed WHERE is_number AND body::int IN (6, 7);
SELECT body FROM mixed WHERE is_number AND body::int = 4 OR is_number AND body::int = 6 AND body <> '';
SELECT body FROM (VALUES (1), (2)) v(i) JOIN mixed ON is_number AND body::int = i;
SELECT (SELECT body FROM mixed WHERE is_number AND body::int = i) FROM generate_series(1, 2) i;

-- So must that of any index that shares a bitmap with a skip index.
DROP INDEX numbers;
CREATE INDEX number_tree ON mixed ((body::int)) WHERE is_number;
CREATE INDEX bodies ON mixed USING bloomskip (body);
EXPLAIN (COSTS OFF) SELECT body FROM mixed WHERE is_number AND body::int = 4 OR body = '6';
SELECT body FROM mixed WHERE is_number AND body::int = 4 OR body = '6';
SELECT body FROM (VALUES (1), (2)) v(i) JOIN mixed ON is_number AND body::int = i OR body = (i * 3)::text ORDER BY 1;
RESET enable_seqscan;

-- Partitions
CREATE TABLE parted (id int, day int) PARTITION BY LIST (day);
CREATE INDEX parted_skip ON parted USING bloomskip (id);
SELECT ready, bytes FROM bloom_info('parted_skip');
CREATE TABLE day_1 PARTITION OF parted FOR VALUES IN (1);
CREATE UNLOGGED TABLE day_2 PARTITION OF parted FOR VALUES IN (2);
INSERT INTO parted SELECT i, i % 2 + 1 FROM generate_series(1, 40000) i;
ANALYZE parted;
EXPLAIN (COSTS OFF) SELECT * FROM parted WHERE id = 7;
SELECT * FROM parted WHERE id IN (7, 8) ORDER BY id;
SELECT ready, round(estimated_keys, -4) AS pairs, bloom_verify('parted_skip') FROM bloom_info('parted_skip');

-- Errors
SELECT bloom_contains('small_skip', 1);
SELECT bf_snapshot('small_skip');
CREATE INDEX ON small USING bloomskip (id) WITH (error_rate = 0.1);
CREATE UNIQUE INDEX ON small USING bloomskip (id);
CREATE INDEX ON small USING bloomskip ((ARRAY[point(id, id)]));
CREATE INDEX ON small USING bloomskip ((ARRAY[NULL::pg_am]));
SELECT count(*) > 30 AS many, bool_and(amvalidate(c.oid)) AS valid
FROM pg_opclass c JOIN pg_am ON pg_am.oid = opcmethod WHERE amname = 'bloomskip';

SET client_min_messages = warning;
DROP SCHEMA skipping CASCADE;
