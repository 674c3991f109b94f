-- Named filters: growth, counter widths, and exchange with values.
CREATE SCHEMA named_sizes;
SET search_path = named_sizes, public;
CREATE FUNCTION keys(low int, high int) RETURNS int[] LANGUAGE sql
  AS 'SELECT ARRAY(SELECT generate_series(low, high))';
CREATE FUNCTION trues(boolean[]) RETURNS bigint LANGUAGE sql
  AS 'SELECT count(*) FROM unnest($1) answer WHERE answer';

-- To 1000 times the capacity: at once, in batches, one by one, and with each key thrice.
SELECT bf_reserve(f, 30) FROM unnest('{at_once,batches,singles,repeats}'::text[]) f;
SELECT trues(bloom_add_all('at_once', keys(1, 30000))) > 29700 AS new;
CREATE PROCEDURE load(f text, step int, INOUT enough_new boolean = NULL) LANGUAGE plpgsql AS $$
DECLARE
  new int := 0;
BEGIN
  FOR k IN 1 .. 30000 BY step LOOP
    new := new + CASE step WHEN 1 THEN bloom_add(f, k)::int ELSE trues(bloom_add_all(f, keys(k, k + step - 1))) END;
    COMMIT;
  END LOOP;
  enough_new := new > 29700;
END $$;
SET synchronous_commit = off;
CALL load('batches', 500);
CALL load('singles', 1);
SELECT trues(a[:30000]) > 29700 AS new, trues(a[30001:]) AS new_again
FROM bloom_add_all('repeats', keys(1, 30000) || keys(1, 30000) || keys(1, 30000)) a;
SELECT f, layers, trues(bloom_contains_each(f, keys(1, 30000))) AS kept,
       trues(bloom_contains_each(f, keys(-50000, -1))) <= 500 AS within_rate,
       estimated_keys BETWEEN 29000 AND 31000 AS estimate,
       bf_contains_all(bf_snapshot(f)::bytea::bf, keys(1, 30000)) AS in_snapshot,
       trues(bloom_add_all(f, keys(1, 30000))) AS new_again
FROM unnest('{at_once,batches,singles,repeats}'::text[]) f, bloom_info(f);

-- Other expansions, and none.
SELECT bf_reserve('by_' || e, 1000, expansion => e), trues(bloom_add_all('by_' || e, keys(1, 20000))) > 0 AS new
FROM unnest('{0,1,32768}'::int[]) e;
SELECT f, layers, trues(bloom_contains_each(f, keys(1, 20000))) AS kept,
       trues(bloom_contains_each(f, keys(-20000, -1))) <= 200 AS within_rate
FROM unnest('{by_0,by_1,by_32768}'::text[]) f, bloom_info(f);

-- Stored filters depend on these rows: the header doesn't hold the later layers' geometry.
SELECT bloom_row >> 50 AS layer, count(*) AS rows, count(*) FILTER (WHERE bloom_closed) AS closed,
       md5(string_agg(int8send(bloom_row) || bloom_data, '' ORDER BY bloom_row))
FROM at_once GROUP BY 1 ORDER BY 1;

-- Space comes with the keys.
SELECT cbf_reserve('huge_c', 2e9, 1e-6), bf_reserve('huge_b', 2e9, 1e-6);
SELECT f, bytes < 50000 AS tiny, trues(bloom_add_all(f, keys(1, 100))) AS new
FROM unnest('{huge_c,huge_b}'::text[]) f, bloom_info(f);
SELECT f, bytes < 1e6 AS small, estimated_keys, trues(bloom_contains_each(f, keys(1, 200))) AS found
FROM unnest('{huge_c,huge_b}'::text[]) f, bloom_info(f);
SELECT bf_snapshot('huge_b');

-- Each width holds what a value would.  Wide rows may be compressed, or kept out of line.
CREATE TABLE widths AS
SELECT format('w%s_%s', bits, digits) AS f, cbf_empty(5000, 10.0 ^ -digits, counter_bits => bits) AS shape, bits, digits
FROM unnest('{4,8,16}'::int[]) bits, unnest('{2,6,12}'::int[]) digits;
SELECT count(cbf_reserve(f, 5000, 10.0 ^ -digits, counter_bits => bits)) FROM widths;
ALTER TABLE w16_6 ALTER bloom_data SET STORAGE EXTERNAL, RESET (toast_tuple_target);
ALTER TABLE w16_12 RESET (toast_tuple_target);
SELECT sum(trues(bloom_add_all(f, keys(1, 5000) || array_fill(0, '{300}')))) > 0 AS added,
       sum(trues(bloom_remove_all(f, keys(1, 1000) || 0))) AS removed FROM widths;
SELECT f, bloom_count(f, 0), saturated > 0 AS saturated, trues(bloom_contains_each(f, keys(1001, 5000))) AS kept,
       cbf_snapshot(f)::bytea::cbf = value AS as_cbf, bf_snapshot(f)::bytea::bf = value::bf AS as_bf
FROM widths, bloom_info(f),
     cbf_remove_all(cbf_add_all(shape, keys(1, 5000) || array_fill(0, '{300}')), keys(1, 1000) || 0) value;
SELECT pg_relation_size(reltoastrelid) > 0 AS out_of_line FROM pg_class WHERE oid = 'w16_6'::regclass;
SELECT bool_or(pg_column_size(bloom_data) < length(bloom_data)) AS compressed FROM w16_12;
CREATE TABLE saved AS SELECT f, cbf_snapshot(f) AS value FROM widths;
SELECT count(bloom_clear(f)) FROM widths;
SELECT bool_and(cbf_cardinality(cbf_snapshot(f)) = 0) AS emptied FROM widths;
SELECT count(bloom_merge(f, value)) FROM saved;
SELECT bool_and(cbf_snapshot(f) = value) AS restored FROM saved;

-- Sparse, dense and unsized values all merge, and counts add up.
SELECT cbf_reserve('c', 1000), bf_reserve('b', 30), cbf_reserve('seeded', 1000, seed => 1);
SELECT bloom_merge('c', cbf_add_all(cbf_empty(1000), '{1,1}'::int[])),
       bloom_merge('c', cbf_add_all(cbf_empty(1000), keys(1, 500))),
       bloom_merge('c', cbf_add(cbf_agg(k), 1)), bloom_merge('c', cbf_agg(k))
FROM generate_series(1, 0) k;
SELECT cbf_snapshot('c') = cbf_add_all(cbf_empty(1000), keys(1, 500) || '{1,1,1}') AS same;

-- A snapshot of many layers restores into an empty filter.
SELECT bf_reserve('copy', 30), bloom_merge('copy', bf_snapshot('batches'));
SELECT trues(bloom_contains_each('copy', keys(1, 30000))) AS kept, bf_snapshot('copy') = bf_snapshot('batches') AS same;

-- Layers merge into a filter with fewer of them, or more, and it goes on growing.
SELECT bloom_merge('b', bf_add_all(bf_empty(30, expansion => 2), keys(-1000, -1)));
SELECT bloom_merge('b', bf_snapshot('singles')), bloom_merge('singles', bf_snapshot('b'));
SELECT trues(bloom_add_all('b', keys(30001, 70000))) > 0 AS new;
SELECT trues(bloom_contains_each('b', keys(-1000, -1) || keys(1, 70000))) AS b,
       trues(bloom_contains_each('singles', keys(-1000, -1) || keys(1, 30000))) AS singles,
       bf_contains_all(bf_add_all(bf_snapshot('b'), keys(70001, 99999)), keys(1, 99999)) AS snapshot;
SELECT bloom_clear('b');
SELECT layers, estimated_keys FROM bloom_info('b');

\set VERBOSITY terse
SELECT bloom_merge('c', cbf_empty(2000));
SELECT bloom_merge('c', cbf_empty(1000, seed => 1));
SELECT bloom_merge('c', cbf_empty(1001, counter_bits => 8));
SELECT bloom_merge('c', cbf_add(cbf_empty(1000), true));
SELECT bloom_merge('c', bf_empty(1000));
SELECT bloom_merge('by_0', cbf_empty(1000));
SELECT bloom_merge('by_0', bf_empty(1000, format => 'guava', key_encoding => 'int64le'));
SELECT bloom_merge('seeded', cbf_add(cbf_agg(k), 1)) FROM generate_series(1, 0) k;
-- A bf has forgotten its repeats, so a later remove could lose a key.
SELECT bloom_merge('c', bf_add(bf_agg(k), 1)) FROM generate_series(1, 0) k;
\set VERBOSITY default
SELECT bloom_merge('b', bf_empty(30));

SET client_min_messages = warning;
DROP SCHEMA named_sizes CASCADE;
