-- The main job: build a filter, store it, probe it, add and remove keys.

\set each `echo "${REGRESS_SOURCE:-.}/sql/include/each.sql"`
\i :each

CREATE TEMP TABLE orders AS SELECT i::bigint AS id FROM generate_series(1, 20000) i;
CREATE TEMP TABLE events AS SELECT i AS order_id FROM generate_series(19001, 119000) i;
CREATE TEMP TABLE known AS SELECT cbf_agg(id) AS cbf, bf_agg(id) AS bf, cf_agg(id) AS cf FROM orders;

SELECT * FROM pg_temp.each($$
  SELECT count(*) FILTER (WHERE NOT X_contains(X, id)) AS missed FROM orders, known $$);
SELECT * FROM pg_temp.each($$
  SELECT count(*) FILTER (WHERE order_id <= 20000) AS hits,
         count(*) FILTER (WHERE order_id > 20000) < 99000 * 0.0115 AS within_rate
  FROM events, known WHERE X_contains(X, order_id) $$);

-- The operators and named arguments are the same call.
SELECT * FROM pg_temp.each($$
  SELECT bool_and((X @> order_id) = X_contains(X, order_id)
                  AND (order_id <@ X) = X_contains(key => order_id, f => X)) AS agree
  FROM events, known WHERE order_id < 25000 $$);

SELECT * FROM pg_temp.each($$
  UPDATE known SET X = X_add(X, -1) RETURNING X @> -1 AS added $$);
SELECT * FROM pg_temp.each($$
  UPDATE known SET X = X_remove(X_add(X, -2), 17)
  RETURNING X @> -2 AS added, X @> 17 AS still_there $$, '{cbf,cf}');

-- Removing half of the keys loses none of the others.
SELECT * FROM pg_temp.each($$
  WITH half AS MATERIALIZED (
    SELECT X_remove_all(X, ARRAY(SELECT id FROM orders WHERE id > 10000)) AS f FROM known)
  SELECT count(*) FILTER (WHERE id <= 10000 AND NOT f @> id) AS missed,
         count(*) FILTER (WHERE id > 10000 AND f @> id) < 100 AS removed
  FROM orders, half WHERE id <> 17 $$, '{cbf,cf}');

-- Filled to capacity, a filter keeps its rate, and knows its size and its keys.
SELECT * FROM pg_temp.each($$
  WITH filled AS MATERIALIZED (
    SELECT rate, X_agg(id, 20000, rate) AS f
    FROM orders, unnest('{0.1,0.01,0.001}'::float8[]) rate GROUP BY rate)
  SELECT rate,
         (SELECT count(*) FROM events WHERE order_id > 20000 AND f @> order_id)
           < 99000 * rate * 1.05 + 4 * sqrt(99000 * rate) AS within_rate,
         estimated_error_rate < rate * 1.1 AS estimate_too,
         abs(X_cardinality(f) - 20000) < 400 AND estimated_keys = X_cardinality(f) AS cardinality,
         bytes = length(f::bytea) AND bytes = dense_bytes AS bytes
  FROM filled, X_info(f) ORDER BY rate $$);
SELECT length(cbf_agg(id, 20000)::bytea) * 8 / 20000.0 <= 42 AS cbf_bits_per_key,
       length(bf_agg(id, 20000)::bytea) * 8 / 20000.0 <= 10.5 AS bf_bits_per_key,
       length(cf_agg(id, 20000)::bytea) * 8 / 20000.0 <= 11.5 AS cf_bits_per_key
FROM orders;

-- A few keys take a few bytes, whatever the capacity.
SELECT * FROM pg_temp.each($$
  SELECT bytes < 200 AS small, dense_bytes > 1e6 AS large_later, estimated_keys
  FROM X_info(X_add_all(X_empty(1e6), ARRAY[1, 2, 3])) $$);

SELECT * FROM pg_temp.each($$
  SELECT X_cardinality(X_clear(X)) AS keys, X_clear(X) @> 1 AS found,
         (X_info(X_clear(X))).capacity = (X_info(X)).capacity AS same_capacity,
         (X_info(X_clear(X))).key_type
  FROM known $$);
