-- Union, intersection, subtraction, shrinking, the cast to bf, and equality.

\set each `echo "${REGRESS_SOURCE:-.}/sql/include/each.sql"`
\i :each

-- Overlapping key sets, small and large, so that every pair of forms meets.
CREATE TEMP TABLE sets AS
SELECT array_agg(i) AS keys, cbf_agg(i, 4000) AS cbf, bf_agg(i, 4000) AS bf, cf_agg(i, 4000) AS cf
FROM (VALUES (1, 5), (4, 9), (1, 400), (300, 700), (1, 2000), (1500, 3500)) AS ranges(low, high),
     generate_series(low, high) i
GROUP BY low, high
UNION ALL SELECT '{}', cbf_empty(4000), bf_empty(4000), cf_empty(4000);

SELECT * FROM pg_temp.each($$
  SELECT bool_and(a.X || b.X = X_add_all(a.X, b.keys)) AS is_the_whole,
         bool_and(X_union(a.X, b.X) = b.X || a.X) AS commutes,
         bool_and(X_contains_all(a.X || b.X, a.keys || b.keys)) AS found
  FROM sets a, sets b $$);
SELECT * FROM pg_temp.each($$
  SELECT X_union_agg(X) = (SELECT X_agg(k, 4000) FROM sets, unnest(keys) k) AS is_the_whole,
         X_union_agg(X) FILTER (WHERE false) @> 1 AS no_rows
  FROM sets $$);
SELECT cbf_count(cbf_union_agg(cbf), 4), cf_count(cf_union_agg(cf), 4) FROM sets;

SELECT * FROM pg_temp.each($$
  SELECT bool_and(X_contains_all(f, ARRAY(SELECT unnest(a.keys) INTERSECT SELECT unnest(b.keys)))) AS found,
         bool_and((SELECT count(*) FROM (SELECT unnest(a.keys) EXCEPT SELECT unnest(b.keys)) AS only_a(k)
                   WHERE f @> k) < 20) AS drops_others,
         bool_and(f = X_intersect(b.X, a.X)) AS commutes
  FROM sets a, sets b, X_intersect(a.X, b.X) f $$, '{cbf,bf}');

SELECT bool_and(cbf_subtract(a.cbf || b.cbf, b.cbf) = a.cbf) AS undoes_union,
       bool_and(cbf_subtract(a.cbf, a.cbf) = cbf_empty(4000)) AS empties
FROM sets a, sets b;
SELECT cbf_subtract(cbf_agg(1, 10), cbf_agg(2, 10));
\echo :SQLSTATE
SELECT cbf_subtract(cbf_agg(i, 1000), cbf_add(cbf_agg(i, 1000), 1)) FROM generate_series(1, 1000) i;

-- An unsized operand takes the other's shape.
SELECT bool_and(cbf_subtract(cbf || u, u) = cbf) AS subtract,
       bool_and(cbf_intersect(u, cbf) = cbf_intersect(cbf, cbf_empty(4000) || u)) AS intersect
FROM sets, cbf_add_all((SELECT cbf_union_agg(NULL)), ARRAY[1, 2, 2]) u;

-- Filters that don't match.
SELECT cbf_empty(10) || cbf_empty(20, 0.1, seed => 5, counter_bits => 8);
\echo :SQLSTATE
SELECT bf_empty(10) || bf_empty(10, expansion => 2);
SELECT cf_agg(1) || cf_agg('1'::text);
\echo :SQLSTATE
SELECT result, count(*) AS cases
FROM unnest(ARRAY['X_empty(11)', 'X_empty(10, 0.011)', 'X_empty(10, seed => 1)',
                  'X_empty(10, key_type => ''uuid'')']) other,
     unnest(ARRAY['SELECT X_union(X_agg(1, 10), %s)', 'SELECT X_intersect(X_agg(1, 10), %s)',
                  'SELECT X_union_agg(f) FROM unnest(ARRAY[X_add(X_empty(10), 1), %s]) f']) query,
     pg_temp.each(format(query, other), '{cbf,bf}')
GROUP BY result ORDER BY result;
SELECT cbf_subtract(cbf_empty(10), cbf_empty(11));

-- Shrinking keeps every key and the rate, and leaves a filter that works like a new one.
SELECT * FROM pg_temp.each($$
  SELECT n, X_contains_all(small, keys) AS found, (X_info(small)).dense_bytes * 3 < (X_info(f)).dense_bytes AS smaller,
         (SELECT count(*) FROM generate_series(-20000, -1) i WHERE small @> i) < 270 AS within_rate,
         small = X_add_all(X_empty((X_info(small)).capacity), keys) AS like_new
  FROM unnest('{0,50,10000}'::int[]) n, LATERAL (SELECT ARRAY(SELECT generate_series(1, n))) AS k(keys),
       X_add_all(X_empty(1e5), keys) f, X_shrink(f) small $$, '{cbf,bf}');
SELECT * FROM pg_temp.each($$
  SELECT X_shrink(X_agg(i, 2000)) = X_agg(i, 2000) AS full_stays,
         X_shrink(X_add(X_union_agg(NULL), 1)) @> 1 AS unsized
  FROM generate_series(1, 2000) i $$, '{cbf,bf}');
SELECT cbf_cardinality(cbf_remove_all(cbf_shrink(cbf_agg(i, 1e5)), array_agg(i))) AS left_after_removing
FROM generate_series(1, 10000) i;

-- A cbf without its counters is the bf of its keys.
SELECT bool_and(cbf::bf = bf) AS same, bool_and(cbf::bf::bytea = bf::bytea) AS same_bytes FROM sets;
SELECT bits, rate, cbf_agg_like(i, cbf_empty(5000, rate, seed => 5, counter_bits => bits))::bf
                   = bf_agg_like(i, bf_empty(5000, rate, seed => 5)) AS same
FROM generate_series(1, 5000) i, (VALUES (4, 0.3), (8, 1e-4), (16, 1e-9)) AS shapes(bits, rate)
GROUP BY bits, rate ORDER BY bits;
SELECT round(length(cbf_agg(i, 1e4)::bytea)::numeric / length(cbf_agg(i, 1e4)::bf::bytea)) AS size_ratio
FROM generate_series(1, 10000) i;

-- Equality and hashing go by content, not by form or history.
SELECT * FROM pg_temp.each($$
  SELECT bool_and((a.X = b.X) = (a.keys = b.keys) AND (a.X <> b.X) = (a.keys <> b.keys)) AS by_keys,
         X_empty(10) = X_empty(11) AS other_capacity, X_empty(10) = X_empty(10, seed => 1) AS other_seed,
         X_add(X_empty(10), 0) = X_add(X_empty(10), date '2000-01-01') AS other_family
  FROM sets a, sets b $$);
SELECT * FROM pg_temp.each($$
  SELECT bool_and(again = X AND X_hash(again) = X_hash(X)) AS equal, bool_or(again::bytea <> X::bytea) AS bytes_differ
  FROM sets, (SELECT ARRAY(SELECT generate_series(-1900, -1))) AS k(extra),
       X_remove_all(X_add_all(X, extra), extra) again $$, '{cbf,cf}');
SET enable_nestloop = off;
SELECT * FROM pg_temp.each($$
  SELECT (SELECT count(*) FROM (SELECT DISTINCT X FROM sets, generate_series(1, 3)) s) AS distinct_filters,
         (SELECT count(*) FROM (SELECT FROM sets, generate_series(1, 3) GROUP BY X) s) AS groups,
         (SELECT count(*) FROM sets a JOIN sets b USING (X)) AS joined $$);
RESET enable_nestloop;
CREATE INDEX ON sets USING hash (cbf);
SET enable_seqscan = off;
SELECT keys FROM sets WHERE cbf = cbf_add_all(cbf_empty(4000), ARRAY[5, 4, 3, 2, 1]);

-- Filters have an order, which agrees with equality in either form, so DISTINCT works in aggregates.
SELECT cbf_count(cbf_agg_like(DISTINCT g % 10, cbf_empty(100)), 3) FROM generate_series(1, 100) g;
WITH filters AS (
  SELECT cbf_remove_all(cbf_agg(g, 1000), ARRAY(SELECT generate_series(kept + 1, added))) AS f
  FROM generate_series(1, 5) kept, unnest('{5,900}'::int[]) added, generate_series(1, added) g
  GROUP BY kept, added)
SELECT (SELECT count(DISTINCT f::bytea) FROM filters) AS forms,
       (SELECT count(DISTINCT f) FROM filters) AS distinct_filters,
       count(*) FILTER (WHERE a.f < b.f AND b.f < c.f AND NOT a.f < c.f) AS intransitive,
       count(*) FILTER (WHERE (a.f < b.f) <> (b.f > a.f) OR (a.f <= b.f AND a.f >= b.f) <> (a.f = b.f))
         AS inconsistent
FROM filters a, filters b, filters c;

-- Many short tallies merge into a long one, with keys new and old.
SELECT cf_union_agg(cf_add_all(cf_empty(1e4), ARRAY[i, i, i / 2])) =
       (SELECT cf_agg(k, 1e4) FROM generate_series(1, 3000) i, unnest(ARRAY[i, i, i / 2]) k) AS same
FROM generate_series(1, 3000) i;
