-- Named filters that grow and remove keep their keys' hashes, so that removals and counts are exact.
CREATE SCHEMA named_lists;
SET search_path = named_lists, public;
SET synchronous_commit = off;
CREATE FUNCTION keys(low int, high int, step int = 1) RETURNS int[] LANGUAGE sql
  AS 'SELECT ARRAY(SELECT generate_series(low, high, step))';
CREATE FUNCTION trues(boolean[]) RETURNS int LANGUAGE sql AS 'SELECT cardinality(array_positions($1, true))';

-- No key is skipped, and removing keys that were never added harms none.  Counters would err at this rate.
SELECT bloom_reserve('f', 1000, 0.1, removable => true);
SELECT trues(bloom_add_new_all('f', keys(1, 20000))) AS new;
SELECT trues(bloom_remove_all('f', keys(20001, 40000))) AS removed;
SELECT trues(bloom_remove_all('f', keys(1, 20000, 2))) AS removed;
SELECT trues(bloom_remove_all('f', keys(1, 20000, 2))) AS removed_again;
SELECT trues(bloom_contains_each('f', keys(2, 20000, 2))) AS kept, trues(bloom_contains_each('f', keys(1, 40000))) AS found;
SELECT kind, capacity, error_rate, expansion, counter_bits, layers, estimated_keys, saturated FROM bloom_info('f');

-- A key is counted, and can be removed, however often it was added.
SELECT bloom_clear('f');
SELECT trues(bloom_add_all('f', array_fill(1, '{70000}') || ARRAY(SELECT k FROM generate_series(2, 300) k, generate_series(1, k)))) AS new;
SELECT bloom_add('f', 1), bloom_add_new('f', 1), bloom_count('f', 1);
SELECT bloom_count('f', 1), bool_and(bloom_count('f', k) = k) AS others FROM generate_series(2, 300) k;
SELECT trues(bloom_remove_all('f', array_fill(1, '{70000}'))) AS removed;
SELECT bloom_count('f', 1), bloom_remove_all('f', '{1,1}'::int[]);
SELECT bloom_contains('f', 1), estimated_keys FROM bloom_info('f');

-- Rows split as keys come and join as they go, and their ranges always cover every hash once.
CREATE VIEW ranges AS
SELECT count(*) AS rows, max(length(bloom_data)) < 700 AS small, min(first) = 0 AND bool_and(last + 1 = next) AS whole
FROM (SELECT bloom_data, 2.0 * bloom_row AS first, lead(2.0 * bloom_row, 1, 2 ^ 64::numeric) OVER (ORDER BY bloom_row) AS next,
             (SELECT sum(get_byte(bloom_data, i) * 256::numeric ^ i) FROM generate_series(0, 7) i) AS last
      FROM f WHERE bloom_row >= 0) parts;
SELECT bloom_clear('f');
SELECT trues(bloom_add_all('f', keys(1, 80))) AS new;
TABLE ranges;
SELECT bloom_add('f', 81);
TABLE ranges;
SELECT trues(bloom_add_all('f', keys(1, 20000))) AS new;
TABLE ranges;
SELECT trues(bloom_remove_all('f', keys(1001, 20000))) AS removed;
SELECT *, trues(bloom_contains_each('f', keys(1, 20000))) AS found FROM ranges;
DO $$ BEGIN FOR k IN 82 .. 1000 LOOP ASSERT bloom_remove('f', k); COMMIT; END LOOP; END $$;
SELECT *, trues(bloom_contains_each('f', keys(1, 20000))) AS found FROM ranges;
SELECT trues(bloom_remove_all('f', keys(1, 81) || keys(1, 81))) AS removed;
TABLE ranges;

-- A row that is missing from the middle is an error for its keys, and for whatever reads them all.
SELECT trues(bloom_add_all('f', keys(1, 1000))) AS new;
\set VERBOSITY sqlstate
BEGIN;
DELETE FROM f WHERE bloom_row = (SELECT bloom_row FROM f ORDER BY 1 OFFSET 5 LIMIT 1);
\set ON_ERROR_ROLLBACK on
SELECT bloom_contains_all('f', keys(1, 1000));
SELECT count(*) FROM generate_series(1, 1000) k WHERE bloom_contains('f', k);
SELECT bf_snapshot('f');
SELECT bloom_info('f');
\set ON_ERROR_ROLLBACK off
ROLLBACK;
\set VERBOSITY default

-- A key takes at most 12 bytes, also with a ttl.
SELECT bloom_reserve('lasting', removable => true), bloom_reserve('expiring', removable => true, ttl => '100 years');
SELECT f, trues(bloom_add_all(f, keys(1, 200000))) AS new FROM unnest('{lasting,expiring}'::text[]) f;
SELECT f, bytes <= 12 * 200000 AS small, estimated_keys FROM unnest('{lasting,expiring}'::text[]) f, bloom_info(f);

-- Far past its capacity, a snapshot still keeps the rate.
SELECT bloom_reserve('by_' || e, 500, 0.01, removable => true, expansion => e), trues(bloom_add_all('by_' || e, keys(1, 20000))) AS new
FROM unnest('{1,2,16}'::int[]) e;
SELECT f, layers > 1 AS grew, bf_contains_all(copy, keys(1, 20000)) AS kept,
       trues(bf_contains_each(copy, keys(-50000, -1))) <= 500 AS within_rate, estimated_keys BETWEEN 19000 AND 21000 AS estimate
FROM unnest('{by_1,by_2,by_16}'::text[]) f, LATERAL (SELECT bf_snapshot(f)::bytea::bf OFFSET 0) AS snapshot(copy), bf_info(copy);

-- With 20 rows to a key, a list is empty again after they have gone.  Counters stick, and say so.
SELECT bloom_reserve('growing', 2000, removable => true), cbf_reserve('fixed', 2000);
SELECT trues(bloom_add_all('fixed', array_fill(0, '{20}'))) AS new;
SELECT saturated > 0 AS saturated, problem FROM bloom_filters WHERE name = 'fixed';
SELECT ARRAY(SELECT k % 1000 FROM generate_series(1, 20000) k) AS rows \gset
SELECT f, trues(bloom_add_all(f, :'rows'::int[])) > 990 AS new FROM unnest('{fixed,growing}'::text[]) f;
SELECT f, trues(bloom_remove_all(f, :'rows'::int[])) AS removed FROM unnest('{fixed,growing}'::text[]) f;
\x on
SELECT name, trues(bloom_contains_each(name, keys(0, 999))) AS left_over, problem
FROM bloom_filters WHERE name IN ('fixed', 'growing') ORDER BY name;
\x off

SET client_min_messages = warning;
DROP SCHEMA named_lists CASCADE;
