-- BloomScan: when it is planned, and that it returns what a sequential scan does.

\set each `echo "${REGRESS_SOURCE:-.}/sql/include/each.sql"`
\i :each

CREATE SCHEMA scan;
SET search_path = scan, public;
SET max_parallel_workers_per_gather = 0;

-- NULL keys, keys behind NULLs and long values, dead rows, and a column that old rows lack.
CREATE DOMAIN code AS varchar(20);
CREATE TABLE events WITH (autovacuum_enabled = off) AS
SELECT nullif(i, i / 97 * 97)::bigint AS id, repeat('x', nullif(i % 40, 0)) AS note,
       i AS small, i * 1.0 AS number, 'k' || i AS name, ('k' || i)::code AS code,
       ('k' || i)::char(10) AS padded, md5(i::text)::uuid AS uuid, i::text AS digits
FROM generate_series(1, 30000) i;
ALTER TABLE events ADD late integer DEFAULT 3;
INSERT INTO events (id, late) SELECT i, i FROM generate_series(1, 500) i;
INSERT INTO events (name) VALUES (repeat('long', 100000));
DELETE FROM events WHERE small % 11 = 0 OR small BETWEEN 5000 AND 6000;
ANALYZE events;

CREATE TABLE known AS
SELECT cbf_agg(i) AS cbf, bf_agg(i) AS bf, cf_agg(i) AS cf,
       bf_add(bf_agg('k' || i), repeat('long', 100000)) AS names,
       bf_agg(('k' || i)::char(10)) AS padded, bf_agg(md5(i::text)::uuid) AS uuids,
       bf_agg_like(i, bf_empty(100, expansion => 2)) AS grown,
       cbf_agg_like(i, cbf_empty(1e4, 1e-4, seed => 5, counter_bits => 8)) AS unusual,
       cbf_agg(i, 1e6) FILTER (WHERE i < 3000) AS sparse,
       bf_agg_like(i, bf_empty(1e4, format => 'guava', key_encoding => 'int64le')) AS guava,
       NULL::bf AS nothing, bf_empty(10) AS untyped
FROM generate_series(3, 30000, 3) i;
ANALYZE known;

CREATE FUNCTION is_batched(query text, node text = 'Custom Scan (BloomScan)') RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE line text;
BEGIN
  FOR line IN EXECUTE 'EXPLAIN ' || query LOOP
    IF strpos(line, node) > 0 THEN RETURN true; END IF;
  END LOOP;
  RETURN false;
END $$;

CREATE FUNCTION compare(query text, OUT batched boolean, OUT rows bigint, OUT same boolean)
LANGUAGE plpgsql SET bloomfilter.enable_bloomscan = on AS $$
DECLARE
  summary text := format('SELECT count(*), md5(string_agg(q::text, '''' ORDER BY q::text))
                          FROM (%s OFFSET 0) q', query);
  ours record;
  plain record;
BEGIN
  batched := is_batched(summary);
  EXECUTE summary INTO ours;
  SET LOCAL bloomfilter.enable_bloomscan = off;
  ASSERT NOT is_batched(summary);
  EXECUTE summary INTO plain;
  rows := ours.count;
  same := ours IS NOT DISTINCT FROM plain;
END $$;

-- Every way to write a probe.
SELECT * FROM pg_temp.each($$
  SELECT bool_and(batched) AS batched, bool_and(same) AS same, min(rows) > 5000 AS has_rows
  FROM known, unnest(ARRAY[
         'WHERE X_contains((SELECT X FROM known), id)', 'WHERE NOT (SELECT X FROM known) @> id',
         'WHERE id <@ (SELECT X FROM known)', format('WHERE X_contains(key => id, f => %L)', X),
         'JOIN known ON X_contains(X, id)', 'JOIN known ON NOT id <@ X',
         'WHERE (SELECT cbf_agg(small * 2) FROM events) @> id']) probe,
       compare('SELECT id, small FROM events ' || probe) $$);

-- Keys and filters of all sorts, including those that must be probed row by row.
SELECT filter, key, compare.*
FROM (VALUES ('bf', 'small'), ('bf', 'number'), ('bf', 'late'), ('names', 'name'), ('names', 'code'),
             ('names', 'code::text'), ('padded', 'padded'), ('padded', 'name'), ('uuids', 'uuid'),
             ('grown', 'id'), ('unusual', 'id'), ('sparse', 'id'), ('guava', 'id'), ('bf', 'digits'),
             ('nothing', 'id'), ('untyped', 'id')) t (filter, key),
     compare(format('SELECT id FROM events WHERE (SELECT %s FROM known) @> %s', filter, key));

-- Whole rows, system columns, other conditions, rescans and outer joins.
CREATE TABLE thirds AS
SELECT i % 3 AS third, cbf_agg(i) AS ids FROM generate_series(1, 9000) i GROUP BY 1
UNION ALL VALUES (3, NULL), (4, cbf_empty(10, key_type => 'int'));
ANALYZE thirds;
SET enable_material = off;
SELECT compare.* FROM unnest(ARRAY[
  'SELECT * FROM events WHERE (SELECT bf FROM known) @> id',
  'SELECT ctid, tableoid, events FROM events WHERE (SELECT bf FROM known) @> id',
  'SELECT id FROM events WHERE small > 9000 AND (SELECT bf FROM known) @> id
     AND NOT (SELECT sparse FROM known) @> small AND id NOT IN (SELECT third * 9003 FROM thirds)',
  'SELECT third, (SELECT sum(id) FROM events WHERE ids @> id) FROM thirds',
  'SELECT third, id FROM thirds JOIN events ON ids @> id AND third = 1',
  'SELECT third, id FROM thirds LEFT JOIN events ON ids @> id',
  'SELECT third, id FROM thirds RIGHT JOIN events ON ids @> id',
  'SELECT third, id FROM known LEFT JOIN thirds ON third = 7 LEFT JOIN events ON ids @> id']) query,
  compare(query);

-- A hashed subplan follows its parameter, whichever way each filter is probed.
CREATE TABLE mixed AS SELECT bf FROM known UNION ALL SELECT guava FROM known;
SELECT * FROM compare($$
  SELECT (SELECT array_agg((SELECT sum(id) FROM events
                            WHERE bf @> id AND id NOT IN (SELECT generate_series(1, least_id))))
          FROM mixed)
  FROM (VALUES (10), (50)) t (least_id) $$);

-- It is not for small tables, the first few rows, computed keys, or rows that are mostly dropped.
SELECT is_batched(query) FROM unnest(ARRAY[
  'SELECT FROM thirds WHERE (SELECT bf FROM known) @> third',
  'SELECT FROM events WHERE NOT (SELECT bf FROM known) @> id LIMIT 1',
  'SELECT FROM events WHERE (SELECT bf FROM known) @> id + 1',
  'SELECT FROM events WHERE (SELECT bf FROM known) @> id AND small < 100',
  'SELECT FROM events WHERE (SELECT bf FROM known) @> id FOR UPDATE',
  'DELETE FROM events WHERE (SELECT bf FROM known) @> id']) query;

-- EXPLAIN counts the rows that the probe drops.
CREATE FUNCTION rows_removed(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
  RETURN plan -> 0 -> 'Plan' ->> 'Rows Removed by Filter';
END $$;
SELECT rows_removed('SELECT FROM events WHERE (SELECT bf FROM known) @> id')
       = count(*) FILTER (WHERE bf @> id IS NOT TRUE) AS counted
FROM events, known;

-- A wrong key is still an error, but not on a row that an earlier condition drops.
SELECT count(*) FROM events WHERE (SELECT bf FROM known) @> uuid;
INSERT INTO events (digits) VALUES ('none');
SELECT * FROM compare($$SELECT FROM events WHERE digits <> 'none' AND (SELECT bf FROM known) @> digits$$);
SELECT count(*) FROM events WHERE (SELECT bf FROM known) @> digits;

-- Nor is the filter computed until a row needs it, in each scan anew.
SELECT * FROM compare($$
  SELECT FROM events WHERE small + 0 <> small AND (SELECT ids FROM thirds) @> id $$);
SELECT * FROM compare($$
  SELECT FROM (VALUES (0), (NULL)) t (wanted),
    LATERAL (SELECT FROM events WHERE small <> wanted
             AND (SELECT ids FROM thirds WHERE third = wanted OR wanted IS NULL) @> id OFFSET 0) hits $$);

-- A cursor can turn round, across pages and at the end, and name its current row.
BEGIN;
DECLARE hits CURSOR FOR SELECT id FROM events WHERE (SELECT unusual FROM known) @> id;
MOVE 300 IN hits;
FETCH hits;
MOVE BACKWARD 299 IN hits;
FETCH BACKWARD hits;
DELETE FROM events WHERE CURRENT OF hits RETURNING id;
MOVE ALL IN hits;
FETCH BACKWARD 2 FROM hits;
ROLLBACK;

-- It may turn anywhere in a page, even in the one on which the filter was first needed.
CREATE FUNCTION wander(OUT batched boolean, OUT ids bigint[]) LANGUAGE plpgsql AS $$
DECLARE
  query text := 'SELECT id FROM events WHERE small > 20 AND (SELECT bf FROM known) @> id';
  hits refcursor;
  step integer;
  id bigint;
BEGIN
  batched := is_batched(query);
  OPEN hits SCROLL FOR EXECUTE query;
  FOREACH step IN ARRAY '{3,-1,-5,2,40,-1,1,-30,20000,-1,-50,3,-20000,1}'::integer[] LOOP
    FETCH RELATIVE step FROM hits INTO id;
    ids := ids || id;
  END LOOP;
  CLOSE hits;
END $$;
SET cursor_tuple_fraction = 1;
SELECT * FROM wander();
SET bloomfilter.enable_bloomscan = off;
SELECT * FROM wander();
RESET bloomfilter.enable_bloomscan;
RESET cursor_tuple_fraction;

-- The table's statistics count every row that was read, although the scan moves a page at a time.
BEGIN;
SELECT count(*) AS total FROM events \gset
SELECT pg_stat_get_xact_tuples_returned('events'::regclass) AS before \gset
SELECT count(*) > 0 AS found FROM events WHERE (SELECT bf FROM known) @> id;
SELECT pg_stat_get_xact_tuples_returned('events'::regclass) - :before = :total AS counted;
COMMIT;

-- A saved plan follows its parameter.
SET plan_cache_mode = force_generic_plan;
PREPARE matches(cbf) AS SELECT count(*) FROM events WHERE $1 @> small;
SELECT is_batched('EXECUTE matches(NULL)');
EXECUTE matches(cbf_add_all(cbf_empty(1000), ARRAY[1, 2]));
EXECUTE matches(cbf_add_all(cbf_empty(1000), ARRAY[1, 2, 3]));
RESET plan_cache_mode;

-- Partitions, whose columns need not line up, and parallel workers.
CREATE TABLE parts (id bigint, note text) PARTITION BY RANGE (id);
CREATE TABLE part_low PARTITION OF parts FOR VALUES FROM (MINVALUE) TO (15000);
CREATE TABLE part_high (note text, id bigint);
ALTER TABLE parts ATTACH PARTITION part_high DEFAULT;
INSERT INTO parts SELECT id, note FROM events;
ANALYZE parts;
SELECT * FROM compare('SELECT parts.* FROM parts, known WHERE cf @> id');

-- A partition without an index doesn't keep a join from using the others' indexes.
BEGIN;
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
CREATE INDEX ON part_low (id);
SELECT is_batched('SELECT FROM (SELECT third FROM thirds LIMIT 1) t JOIN parts ON id = third
                   WHERE (SELECT cbf FROM known) @> id', 'Index Cond') AS uses_index;
ROLLBACK;

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT is_batched(query, 'Parallel Custom Scan') AS parallel, compare.* FROM unnest(ARRAY[
  'SELECT id FROM events WHERE (SELECT cbf FROM known) @> id',
  'SELECT id FROM parts WHERE (SELECT cbf FROM known) @> id',
  'SELECT * FROM (VALUES (1), (2), (3)) again LEFT JOIN
     (SELECT sum(id) FROM events WHERE (SELECT cbf FROM known) @> id) total ON true']) query,
  compare(query);
SET max_parallel_workers_per_gather = 0;

-- Row security and the function's privileges hold.
CREATE ROLE regress_scan_reader;
GRANT USAGE ON SCHEMA scan TO regress_scan_reader;
GRANT SELECT ON events, parts, known TO regress_scan_reader;
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
CREATE POLICY most ON events USING (small > 100);
BEGIN;
REVOKE EXECUTE ON FUNCTION cf_contains FROM PUBLIC;
SET LOCAL ROLE regress_scan_reader;
SELECT * FROM compare('SELECT id FROM events WHERE (SELECT bf FROM known) @> id');
SELECT count(*) FROM parts WHERE (SELECT cf FROM known) @> id;
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA scan CASCADE;
DROP ROLE regress_scan_reader;

-- Text that has no UTF-8 form is no error on a row that an earlier condition drops.
\set original :DBNAME
CREATE DATABASE regress_bloomfilter_win1252 ENCODING 'WIN1252' LOCALE 'C' TEMPLATE template0;
\connect regress_bloomfilter_win1252
CREATE EXTENSION bloomfilter;
CREATE TABLE words AS SELECT i, chr(i % 129 + 1) AS word FROM generate_series(1, 12000) i;
ANALYZE words;
SELECT count(*) FROM words WHERE word <> chr(129) AND (SELECT bf_agg('a'::text)) @> word;

-- Each way to write a probe loads the library in time, as a session's first query too.
CREATE TABLE known AS SELECT bf_agg(1) AS ids;
ANALYZE known;
\connect
EXPLAIN (COSTS OFF) SELECT i FROM words, known WHERE i <@ ids;
\connect
EXPLAIN (COSTS OFF) SELECT i FROM words, known WHERE ids @> i;
\connect :original
DROP DATABASE regress_bloomfilter_win1252;
