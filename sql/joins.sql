-- Join filters: where they are planned, and what they remove.  test/tap/joins.pl compares results.

LOAD 'bloomfilter';
CREATE SCHEMA joins;
SET search_path = joins, public;
SET max_parallel_workers_per_gather = 0;
SET enable_mergejoin = off;
SET enable_nestloop = off;

CREATE TABLE facts AS
SELECT n AS id, n % 1000 AS shop, (n / 7 % 500)::bigint AS day, 'k' || n % 1000 AS name,
       md5((n % 1000)::text)::uuid AS uuid, (n % 1000)::numeric AS number
FROM generate_series(1, 200000) n;
CREATE TABLE shops AS
SELECT n::smallint AS id, n % 100 AS class, ('k' || n)::varchar AS name, md5(n::text)::uuid AS uuid,
       n::numeric AS number
FROM generate_series(0, 999) n;
CREATE TABLE days AS SELECT n AS id, n % 10 AS class FROM generate_series(0, 499) n;
ANALYZE facts, shops, days;

CREATE FUNCTION nodes(query text) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) ' || query INTO plan;
  RETURN QUERY SELECT jsonb_path_query(plan, 'strict $.** ? (exists (@."Node Type"))');
END $$;

-- Each scan that has filters, with the percentage of the table "facts" that they probed and removed.
CREATE FUNCTION probes(query text) RETURNS text LANGUAGE sql AS $$
  SELECT coalesce(string_agg(format('%s %s: probed %s, removed %s', n->>'Alias', n->'Bloom Filters',
                                    round((n->'Rows Probed')::int / 2000.0),
                                    round((n->'Rows Removed by Bloom Filters')::int / 2000.0)),
                             '; '), 'none')
  FROM nodes(query) n WHERE n ? 'Bloom Filters'
$$;

\set join 'SELECT * FROM facts f JOIN shops s ON s.id = f.shop WHERE s.class = 0'

-- They are off by default.
SELECT probes(:'join');
SET bloomfilter.enable_join_filters = on;
EXPLAIN (COSTS OFF) :join;
SELECT n->'Bloom Size' AS kilobytes, n->'Rows Removed from Scans' AS removed
FROM nodes(:'join') n WHERE n ? 'Bloom Key';

\pset format unaligned

-- Keys.
SELECT condition, probes('SELECT FROM facts f JOIN shops s ON s.class = 0 AND ' || condition)
FROM unnest(ARRAY['f.name = s.name', 'f.uuid = s.uuid', 'f.shop = s.id + 1', 'f.day = s.id',
                  'f.shop = s.id AND f.name = s.name', 'f.number = s.number AND f.shop = s.id',
                  'f.number = s.number', 'f.shop + 1 = s.id']) condition;

CREATE TABLE times AS
SELECT date '2000-01-01' + n AS d, timestamp '2000-01-01' + n * interval '1 day' AS t,
       timestamptz '2000-01-01 UTC' + n * interval '24 hours' AS z, n % 100 AS class
FROM generate_series(1, 20000) n;
ANALYZE times;
SELECT condition, probes('SELECT FROM times f JOIN times s ON s.class = 0 AND ' || condition)
FROM unnest(ARRAY['f.d = s.d', 'f.t = s.t', 'f.z = s.z']) condition;

-- A costly key is not computed twice.
CREATE FUNCTION costly(n integer) RETURNS integer STABLE COST 11
LANGUAGE plpgsql AS 'BEGIN RETURN n; END';
SELECT probes('SELECT FROM facts f JOIN shops s ON s.class = 0 AND f.shop = costly(s.id)');

-- A long key is not fetched for a row that the scan's conditions reject.
CREATE TABLE texts (id integer, body text);
ALTER TABLE texts ALTER body SET STORAGE EXTERNAL;
INSERT INTO texts SELECT n, repeat(md5(n::text), 100) FROM generate_series(1, 2000) n;
ANALYZE texts;
\set long 'SELECT FROM texts f JOIN texts s USING (body) WHERE f.id <= 20 AND s.id = 1'
SELECT (n->'Shared Hit Blocks')::int + (n->'Shared Read Blocks')::int < 200 AS reads_little,
       n->'Rows Probed' <> '0' AS probed
FROM nodes(:'long') n WHERE n ? 'Bloom Filters';

-- Nor is a short key that is stored out of line.  It passes, and the join decides.
CREATE TABLE docs (id integer, url text, padding char(2000));
ALTER TABLE docs ALTER url SET STORAGE EXTERNAL, ALTER padding SET STORAGE PLAIN;
INSERT INTO docs SELECT n, repeat(md5((n % 100)::text), 15), CASE WHEN n % 2 = 0 THEN '' END
FROM generate_series(1, 1000) n;
CREATE TABLE urls AS SELECT n AS id, repeat(md5(n::text), 15) AS url FROM generate_series(0, 74) n;
ANALYZE docs, urls;
CREATE FUNCTION work(query text, filters boolean, OUT rows numeric, OUT buffers integer)
LANGUAGE sql SET bloomfilter.enable_join_filters = off AS $$
  SELECT set_config('bloomfilter.enable_join_filters', filters::text, true);
  SELECT count(*) FROM nodes(query); -- fills the caches
  SELECT (n->'Actual Rows')::numeric, (n->'Shared Hit Blocks')::int + (n->'Shared Read Blocks')::int
  FROM nodes(query) n LIMIT 1
$$;
SELECT source, filtered.rows::int, filtered.rows = plain.rows AS same_rows,
       filtered.buffers <= plain.buffers * 1.05 AS reads_no_more
FROM unnest(ARRAY['docs JOIN urls USING (url)', 'docs JOIN urls USING (url) WHERE docs.id % 50 = 2',
                  'docs JOIN urls USING (url, id)', 'docs a JOIN docs b USING (url, id)']) source,
     work('SELECT FROM ' || source, true) filtered, work('SELECT FROM ' || source, false) plain;

-- Probes and conditions take turns by what they cost and remove.
SELECT format('CREATE TABLE wide AS SELECT n %% 1000 AS status, n %% 100 AS early, %s, n %% 100 AS late
               FROM generate_series(1, 20000) n', string_agg('text ''v'' AS t' || i, ', ')) AS wide
FROM generate_series(1, 40) i \gset
:wide;
ANALYZE wide;
SELECT condition, round((n->'Rows Probed')::int / 200.0) AS percent_probed,
       round((n->'Rows Removed by Bloom Filters')::int / 200.0) AS percent_removed
FROM unnest(ARRAY['late = s.id AND status < 10', 'late = s.id AND status >= 0',
                  'early = s.id AND status < 10',
                  'late = s.id AND status < 100 AND costly(costly(costly(status))) < 50']) condition,
     nodes('SELECT FROM wide JOIN shops s ON s.id IN (0, 1) AND ' || condition) n
WHERE n ? 'Bloom Filters';

-- A condition that detoasts comes after even a costly probe.
CREATE TABLE bodies (body text, LIKE wide);
ALTER TABLE bodies ALTER body SET STORAGE EXTERNAL;
INSERT INTO bodies SELECT repeat('x', 3000) || status, * FROM wide LIMIT 1000;
ANALYZE bodies;
\set bodies 'SELECT FROM bodies JOIN shops s ON s.id = late AND s.id = s.class * 2 WHERE body LIKE $$%00$$'
SELECT (work(:'bodies', true)).buffers < (work(:'bodies', false)).buffers / 4 AS reads_less;

-- A late key is not read for rows that a join without a filter is about to drop.
SELECT n->'Bloom Filters' AS filters, n->'Rows Probed' AS probed
FROM nodes('SELECT FROM (SELECT late FROM wide JOIN shops x ON x.number = status AND x.id = 1 OFFSET 0) w
            JOIN generate_series(1, 1) id ON id = late') n WHERE n ? 'Bloom Filters';

-- No condition meets a row that an earlier one rejects, or that lies beyond a limit.
SELECT count(*) FROM wide JOIN shops s ON s.id = late AND s.class < 50
WHERE status + 0 + 0 + 0 + 0 <> 7 AND 1000 / (status - 7) + 0 + 0 + 0 + 0 > 500;
SELECT status FROM wide JOIN shops s ON s.id = late AND s.class < 50 WHERE 10 / (status - 4) < 0 LIMIT 3;

-- A key that the join would not have computed raises no error.
SELECT count(*) FROM facts f JOIN shops s
ON f.number = nullif(s.number, 0) AND f.shop = 100 / s.id;

-- Kinds of join.
SELECT kind, probes(format('SELECT f.id, s.id FROM facts f %s JOIN (SELECT * FROM shops WHERE class = 0) s
                            ON s.id = f.shop', kind))
FROM unnest('{INNER, RIGHT, LEFT, FULL}'::text[]) kind;
SELECT test, probes(format('SELECT FROM facts WHERE %s (SELECT FROM shops WHERE shops.id = shop AND class = 0)', test))
FROM unnest('{EXISTS, NOT EXISTS}'::text[]) test;

-- A filter of many keys can't pay for itself on few rows.
SELECT n->'Bloom Key' AS key
FROM nodes('SELECT FROM shops few
            WHERE EXISTS (SELECT FROM facts many WHERE many.id = few.id AND many.day + few.id > 0)') n
WHERE n->>'Bloom Key' LIKE '%many%';

-- What a filter passes on its way down, and what stops it.
CREATE TABLE parts (LIKE facts) PARTITION BY RANGE (id);
CREATE TABLE early PARTITION OF parts FOR VALUES FROM (0) TO (50000);
CREATE TABLE late PARTITION OF parts DEFAULT;
INSERT INTO parts TABLE facts;
ANALYZE parts;
SELECT source, probes(format('SELECT f.* FROM (%s OFFSET 0) f JOIN shops s ON s.id = f.shop AND s.class = 0',
                             replace(source, '...', 'FROM facts x')))
FROM unnest(ARRAY[
  'SELECT shop FROM parts',
  'SELECT shop ... JOIN days d ON d.id = day AND d.class < 5',
  'SELECT shop, d.class ... LEFT JOIN days d ON d.id = day',
  'SELECT shop ... FULL JOIN days d ON d.id = day',
  'SELECT shop ... JOIN days d ON d.id = day AND d.id + x.id > random() - 1',
  'SELECT shop, random() ...',
  'SELECT shop ... LIMIT 150000',
  'SELECT shop, row_number() OVER () ...',
  'SELECT shop ... ORDER BY x.id']) source;

-- A join whose table turns out empty stops its scan, even if a filter from above would remove every row.
\set stops 'SELECT FROM (SELECT shop FROM facts JOIN days d ON d.id = day AND d.class + 0 < 0 OFFSET 0) f JOIN unnest(ARRAY[-1]) n ON n = shop'
SELECT probes(:'stops'), (work(:'stops', true)).buffers = (work(:'stops', false)).buffers AS reads_no_more;

-- A volatile condition still sees every row.
CREATE SEQUENCE calls;
SELECT probes(:'join' || $$ AND nextval('calls') + f.id > 0$$), currval('calls');

-- Rows that a policy or a barrier hides are not probed, so EXPLAIN tells nothing of their keys.
-- The first rows are visible, since a filter is not ready until the scan has returned one.
CREATE ROLE regress_joins;
GRANT USAGE ON SCHEMA joins TO regress_joins;
CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM facts WHERE id <= 100000;
CREATE VIEW by_join WITH (security_barrier) AS
SELECT x.* FROM facts x JOIN days d ON d.id + 0 = x.day + 0 AND d.class < 5;
CREATE VIEW by_subquery WITH (security_barrier) AS
SELECT * FROM (TABLE facts OFFSET 0) x WHERE id <= 100000;
GRANT SELECT ON facts, shops, barrier, by_join, by_subquery TO regress_joins;
BEGIN;
SELECT probes('DELETE FROM barrier USING shops s WHERE s.id = shop AND s.class = 0') AS target;
ROLLBACK;
CREATE POLICY some_rows ON facts USING (id <= 50000);
ALTER TABLE facts ENABLE ROW LEVEL SECURITY;
SET ROLE regress_joins;
SELECT probes(:'join') AS policy, probes(replace(:'join', 'facts', 'barrier')) AS barrier;
SELECT probes(replace(:'join', 'facts', 'by_join')) AS by_join,
       probes(replace(:'join', 'facts', 'by_subquery')) AS by_subquery;
RESET ROLE;

-- A filter that removes little rests, and is tried again later.
SELECT probes('SELECT FROM facts f JOIN shops s ON s.id = f.shop');
CREATE TABLE first_ids AS SELECT generate_series(1, 10000) AS id;
ANALYZE first_ids;
SELECT probes('SELECT FROM facts JOIN first_ids USING (id)');

-- Turning the setting off holds for a plan that was made before.
PREPARE kept AS :join;
SELECT probes('EXECUTE kept');
SET bloomfilter.enable_join_filters = off;
SELECT probes('EXECUTE kept');
DEALLOCATE kept;

-- A join that spills writes less, and its table and filter together keep to its limit.
CREATE TABLE tenth AS SELECT id FROM facts WHERE id % 10 = 0;
ANALYZE tenth;
\set spill 'SELECT f.* FROM facts f JOIN tenth USING (id)'
SET work_mem = '256kB';
SET hash_mem_multiplier = 1;
SELECT (n->'Temp Written Blocks')::int AS written FROM nodes(:'spill') n LIMIT 1 \gset
SET bloomfilter.enable_join_filters = on;
SELECT (n->'Temp Written Blocks')::int < :written / 4 AS spills_less FROM nodes(:'spill') n LIMIT 1;

-- At the least memory with which the table alone fits, the two do not.
CREATE FUNCTION least_memory(query text, filters boolean) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('bloomfilter.enable_join_filters', filters::text, true);
  FOR kilobytes IN 800..2000 BY 25 LOOP
    PERFORM set_config('work_mem', kilobytes::text, true);
    IF (SELECT max((n->'Hash Batches')::int) FROM nodes(query) n) = 1 THEN RETURN kilobytes; END IF;
  END LOOP;
END $$;
\set small 'SELECT FROM early JOIN tenth t USING (id) WHERE t.id + 0 > 0'
SELECT least_memory(:'small', true) > least_memory(:'small', false) AS counts_against_limit;

-- The limit can change between the making of the table and its first row.
SET work_mem = '64kB';
SELECT count(*) FROM facts
JOIN (SELECT id, set_config('work_mem', '64MB', true) FROM tenth OFFSET 0) t USING (id)
WHERE set_config IS NOT NULL;
RESET work_mem;

-- Each process of a Parallel Hash gets the keys of all.
SET bloomfilter.enable_join_filters = on;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
\set parallel 'SELECT count(*) FROM facts f JOIN tenth USING (id)'
:parallel;
SELECT n->'Parallel Aware' AS shared, round((n->'Rows Removed from Scans')::int, -4) AS removed
FROM nodes(:'parallel') n WHERE n ? 'Bloom Key';

-- A Parallel Hash Join moves rows between processes, so a filter passes it only if all have the same.
CREATE FUNCTION coin(integer) RETURNS boolean VOLATILE PARALLEL SAFE
LANGUAGE plpgsql AS 'BEGIN RETURN random() < 0.1; END';
CREATE FUNCTION some_ids() RETURNS SETOF integer VOLATILE PARALLEL SAFE ROWS 100
LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT id::int FROM shops WHERE coin(id); END';
CREATE TABLE shared_shops AS TABLE shops;
ALTER TABLE shops SET (parallel_workers = 0);
ANALYZE shared_shops;
SET parallel_tuple_cost = 0;
SET join_collapse_limit = 1;
SET work_mem = '64kB';
SELECT source, bool_or(n->>'Alias' = 'f' AND n->>'Bloom Filters' LIKE '%shop%') AS passes,
       count(*) FILTER (WHERE n->>'Node Type' = 'Hash' AND n->'Parallel Aware' = 'true') AS shared_tables,
       max((n->'Hash Batches')::int) > 1 AS has_batches
FROM unnest(ARRAY['(SELECT id FROM shops WHERE class < 10)',
                  '(SELECT s.id FROM shops s JOIN shops t USING (name) WHERE t.class < 10)',
                  '(SELECT id FROM shops TABLESAMPLE BERNOULLI (10))',
                  '(SELECT id FROM shops WHERE coin(id))',
                  '(SELECT DISTINCT ON (class) id FROM shops)',
                  'some_ids()',
                  '(SELECT id FROM shared_shops WHERE coin(id))']) WITH ORDINALITY sources (source, place),
     nodes(format('SELECT count(*) FROM early f JOIN tenth USING (id) JOIN %s s (id) ON s.id = shop', source)) n
GROUP BY place, source ORDER BY place;

SET client_min_messages = warning;
DROP SCHEMA joins CASCADE;
DROP ROLE regress_joins;
