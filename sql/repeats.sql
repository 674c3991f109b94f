-- Keys that repeat too often for four bits, and filters that differ in their counters' width.

-- A foreign key: ten rows a key on average.
CREATE TABLE sales WITH (parallel_workers = 2) AS
SELECT n, abs(hashint4(n)) % 5000 AS customer FROM generate_series(1, 50000) n;
ANALYZE sales;

-- A self-sized filter forgets its keys once every row is removed.
SELECT (cbf_info(f)).counter_bits, (cbf_info(f)).saturated,
       (SELECT count(*) FROM generate_series(0, 4999) k WHERE emptied @> k) AS still_true
FROM (SELECT cbf_agg(customer) AS f, cbf_remove_all(cbf_agg(customer), array_agg(customer)) AS emptied
      FROM sales) AS built;

-- It is as narrow as it can be, and has the bytes of that shape.
SELECT rows, counter_bits,
       f::bytea = cbf_add_all(cbf_empty(capacity, counter_bits => counter_bits), keys)::bytea AS same
FROM unnest('{1,2,10,500}'::int[]) rows,
     LATERAL (SELECT cbf_agg(n / rows) AS f, array_agg(n / rows) AS keys FROM sales) AS built, cbf_info(f);

-- Every plan chooses the same width.
SELECT md5(cbf_agg(customer)::bytea) AS serial FROM sales \gset
SELECT md5(cbf_agg_distributed(customer)::bytea) = :'serial' AS distributed FROM sales;
SELECT md5((cbf_agg(customer) OVER ())::bytea) = :'serial' AS in_window FROM sales LIMIT 1;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
EXPLAIN (COSTS OFF) SELECT cbf_agg(customer) FROM sales;
SELECT md5(cbf_agg(customer)::bytea) = :'serial' AS batches FROM sales;
SET bloomfilter.enable_bloomagg = off;
EXPLAIN (COSTS OFF) SELECT cbf_agg(customer) FROM sales;
SELECT md5(cbf_agg(customer)::bytea) = :'serial' AS partial_states FROM sales;

-- A given shape is kept.  If many of its counters stick, one warning says so.
SELECT (cbf_info(cbf_agg(customer, 5000))).counter_bits FROM sales;
RESET ALL;
\set VERBOSITY terse
SELECT count(f) AS groups FROM (SELECT cbf_agg(customer % 100, 1e5) AS f FROM sales GROUP BY n % 5) AS g;
SELECT cbf_agg_like(customer % 10, cbf_empty(10, counter_bits => 8)) @> 1 AS shaped FROM sales;
SELECT cbf_agg_distributed(customer, 5000) @> 1 AS distributed FROM sales;
SELECT cbf_union_agg(cbf_add(cbf_empty(10), 1)) @> 1 AS unions FROM generate_series(1, 20);
\set VERBOSITY default
SELECT cbf_agg(1) @> 1 AS too_often_for_any FROM generate_series(1, 70000);

-- These don't warn.
SELECT cbf_agg_like(customer, cbf_empty(5000, counter_bits => 8)) @> 1 AS wide_enough,
       cbf_agg(n / 3, 17000) @> 1 AS three_rows_a_key,
       (cbf_info(cbf_agg(greatest(n, 1000), 50000))).saturated AS one_hot_key
FROM sales;

-- Filters that differ only in width combine into the wider, whether sparse or dense.
CREATE FUNCTION pg_temp.keys(bits int, first int, last int) RETURNS cbf LANGUAGE sql
  AS $$ SELECT cbf_agg_like(k, cbf_empty(2000, counter_bits => bits)) FROM generate_series(first, last) k $$;
SELECT a_bits, b_bits, bool_and(a || b = total AND cbf_union(a, b) = total) AS united,
       bool_and((SELECT cbf_union_agg(f) FROM (VALUES (a), (b)) AS t(f)) = total) AS aggregated,
       bool_and(cbf_subtract(ab, b) = pg_temp.keys(bits, 1, m)) AS subtracted,
       bool_and(cbf_intersect(ab, b) = pg_temp.keys(bits, -n, -1)) AS intersected
FROM (VALUES (4, 8), (8, 4), (16, 4), (8, 16)) AS widths(a_bits, b_bits), int4larger(a_bits, b_bits) bits,
     unnest('{5,950}'::int[]) m, unnest('{5,950}'::int[]) n,
     pg_temp.keys(a_bits, 1, m) a, pg_temp.keys(b_bits, -n, -1) b,
     cbf_union(a, pg_temp.keys(a_bits, -n, -1)) ab,
     cbf_union(pg_temp.keys(bits, 1, m), pg_temp.keys(bits, -n, -1)) total
GROUP BY 1, 2 ORDER BY 1, 2;

-- So small self-sized filters still merge, whichever of them has widened.
SELECT (cbf_info(f)).counter_bits, cbf_count(f, 1) AS ones, cbf_count(f, 2) AS twos
FROM (SELECT cbf_union_agg(f) AS f
      FROM (SELECT cbf_agg(k) AS f FROM unnest(1 || array_fill(2, '{40}')) k GROUP BY k) AS parts) AS whole;

-- A counter that has lost count stays full in the wider filter.
SELECT n AS others, cbf_count(cbf_remove_all(narrow || pg_temp.keys(8, 1, n), array_fill(0, '{20}')), 0)
FROM unnest('{5,950}'::int[]) n, cbf_add_all(pg_temp.keys(4, -n, -1), array_fill(0, '{20}')) narrow;

-- A narrower part takes away only what it surely has.
SELECT n AS others, cbf_count(cbf_subtract(wide, narrow), 0) AS left_of_40, cbf_count(cbf_subtract(wide || narrow, narrow), 0) AS stuck
FROM unnest('{5,950}'::int[]) n, cbf_add_all(pg_temp.keys(4, -n, -1), array_fill(0, '{20}')) narrow,
     cbf_add_all(pg_temp.keys(8, -n, -1), array_fill(0, '{40}')) wide;

-- A named filter takes a value of any width, and keeps its own.
SELECT count(cbf_reserve('width_' || bits, 2000, counter_bits => bits)) FROM unnest('{4,8}'::int[]) bits;
SELECT count(bloom_merge('width_' || bits, pg_temp.keys(value_bits, first, last)))
FROM unnest('{4,8}'::int[]) bits,
     (VALUES (4, 1, 5), (4, 6, 1000), (16, 1001, 1005), (16, 1006, 2000)) AS t(value_bits, first, last);
SELECT bits, cbf_snapshot('width_' || bits) = pg_temp.keys(bits, 1, 2000) AS same FROM unnest('{4,8}'::int[]) bits;
SELECT bloom_merge('width_8', cbf_add_all(cbf_empty(2000), array_fill(0, '{20}')));
SELECT bloom_merge('width_4', cbf_add_all(cbf_empty(2000, counter_bits => 8), array_fill(0, '{20}')));
SELECT bloom_count('width_4', 0) AS narrowed, bloom_count('width_8', 0) AS widened;

DROP TABLE sales, width_4, width_8;
