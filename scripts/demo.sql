-- The main job on a million orders. "make demo" runs this on a throwaway server.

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

\echo '5. Add order 1001, and remove order 42.'
\echo
\set ECHO queries
\timing on
SELECT ids @> 1001 AS has_1001, ids @> 42 AS has_42 FROM known;
\echo
UPDATE known SET ids = cbf_remove(cbf_add(ids, 1001), 42);
\echo
SELECT ids @> 1001 AS has_1001, ids @> 42 AS has_42 FROM known;
\timing off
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
