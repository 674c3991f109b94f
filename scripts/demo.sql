-- The main job on a million orders, a named filter under four writers, and a search of logs.
-- "make demo" runs this on a throwaway server.

\pset footer off
SET jit = off;
SET max_parallel_workers_per_gather = 0;

\echo
\echo '1. A million orders, and two million events of which 100,000 are about a real order.'

-- Orders have even ids, so an odd one is known to be absent.
CREATE UNLOGGED TABLE orders AS SELECT 2 * n::bigint AS id FROM generate_series(1, 1000000) n;
CREATE UNLOGGED TABLE events AS
SELECT CASE WHEN n % 20 = 0 THEN n ELSE 2 * n + 1 END::bigint AS order_id
FROM generate_series(1, 2000000) n;
ALTER TABLE orders ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE) orders, events;

\echo
\echo '2. Build a counting filter of the order ids, and store it.'
\echo
\set ECHO queries
\timing on
CREATE TABLE known AS SELECT cbf_agg(id) AS ids FROM orders;
\timing off
\set ECHO none
\echo
SELECT capacity, error_rate, estimated_keys, pg_size_pretty(bytes::bigint) AS filter_size,
       pg_size_pretty(pg_relation_size('orders_pkey')) AS btree_size
FROM known, cbf_info(ids);

\echo '3. Find the events that may be about an order, and compare with the exact answer.'
\echo
\set ECHO queries
\timing on
SELECT count(*) AS maybe FROM events, known WHERE cbf_contains(ids, order_id);
SELECT count(*) AS exact FROM events WHERE order_id IN (SELECT id FROM orders);
\timing off
\set ECHO none

\echo
\echo '4. The filter never misses an order. It lets through a few ids that are not orders:'
\echo '   under the 1% asked for, since it has left room for more keys.'
\echo
SELECT (SELECT count(*) FROM orders, known WHERE NOT cbf_contains(ids, id)) AS orders_missed,
       count(*) AS absent_ids,
       count(*) FILTER (WHERE cbf_contains(ids, order_id)) AS false_positives,
       round(100 * avg(cbf_contains(ids, order_id)::int), 2) || '%' AS measured_error_rate
FROM events, known
WHERE order_id % 2 = 1;

\echo '5. Four crawlers meet 8,000 links to 3,000 pages at once. A named filter lets only one of them fetch each.'
\echo
CREATE SEQUENCE links;
CREATE TABLE fetched (url text, crawler int);
CREATE PROCEDURE crawl(crawler int) LANGUAGE sql AS $$
  INSERT INTO fetched SELECT url, crawler FROM concat('page/', nextval('links') / 2 % 3000) url
  WHERE bloom_add_new('seen', url)
$$;
\set ECHO queries
SELECT bloom_reserve('seen', removable => true);
\set ECHO none
\! echo 'CALL crawl(:client_id)' | pgbench --no-vacuum --client=4 --transactions=2000 --file=- | grep -E '^(tps|number of transactions actually)'
\echo
SELECT count(*) AS fetches, count(DISTINCT url) AS pages, count(DISTINCT crawler) AS crawlers FROM fetched;
DO $$ BEGIN ASSERT (SELECT count(*) = 3000 FROM fetched), 'the crawlers failed'; END $$;
\set ECHO queries
SELECT bloom_contains('seen', 'page/7') AS before, bloom_remove('seen', 'page/7') AS removed;
SELECT bloom_contains('seen', 'page/7') AS after;
\set ECHO none

\echo '6. Search 200,000 log lines for an id in ordinary SQL, first without an index and then with a skip index.'
CREATE UNLOGGED TABLE logs AS
SELECT format('%s order %s: request %s served in %s ms', timestamp '2026-01-01' + n * interval '1 s',
              2 * n, md5(n::text)::uuid, n % 97) AS message
FROM generate_series(1, 200000) n;
\echo
\set ECHO queries
\timing on
SELECT * FROM logs WHERE message ILIKE '%A1D0C6E8-3F02%';
CREATE INDEX logs_skip ON logs USING bloomskip (message text_pattern_ops);
SELECT * FROM logs WHERE message ILIKE '%A1D0C6E8-3F02%';
\timing off
\set ECHO none
\echo
SELECT pg_size_pretty(pg_relation_size('logs')) AS table_size, pg_size_pretty(bytes) AS index_size
FROM bloom_info('logs_skip');
