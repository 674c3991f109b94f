-- Counting repeats, and counters that stick when full.

\set each `echo "${REGRESS_SOURCE:-.}/sql/include/each.sql"`
\i :each

-- Other keys make the difference between the sparse form and the dense.
CREATE TEMP TABLE forms AS
SELECT form, ARRAY(SELECT generate_series(-n, -1)) AS others
FROM (VALUES ('sparse', 3), ('dense', 900)) AS t(form, n);

SELECT * FROM pg_temp.each($$
  SELECT form, X_count(f, 7) AS added, X_count(X_remove(f, 7), 7) AS less_one,
         X_remove_all(f, '{7,7,7}') = base AS undone, X_count(f, 8) AS absent,
         X_remove(f, 8)::bytea = f::bytea AS absent_changes_nothing,
         X_remove_all(f, '{7,7,7,7,7}') = base AS never_negative
  FROM forms, X_add_all(X_empty(1000), others) base, X_add_all(base, '{7,7,7}') f $$, '{cbf,cf}');

SELECT form, bits, adds, cbf_count(f, 7) AS count, (cbf_info(f)).saturated > 0 AS saturated,
       cbf_count(emptied, 7) AS after_removing_all, cbf_contains_all(emptied, others) AS others_kept
FROM forms, unnest('{4,8,16}'::int[]) bits, unnest(ARRAY[(1 << bits) - 9, (1 << bits) - 1, 1 << bits]) adds,
     cbf_add_all(cbf_add_all(cbf_empty(1000, counter_bits => bits), others), array_fill(7, ARRAY[adds])) f,
     cbf_remove_all(f, array_fill(7, ARRAY[adds])) emptied
ORDER BY form, bits, adds;

-- Union sticks too, and subtracting doesn't unstick.
SELECT form, cbf_count(f || f, 7) AS doubled, cbf_count(cbf_subtract(f || f, f), 7) AS subtracted
FROM forms, cbf_add_all(cbf_empty(2000), others || array_fill(7, ARRAY[9])) f;

-- A count that stuck while sparse stays stuck when dense.
SELECT cbf_count(cbf_remove_all(f, array_fill(7, ARRAY[19])), 7)
FROM forms, cbf_add_all(cbf_add_all(cbf_empty(1000), array_fill(7, ARRAY[20])), others) f
WHERE form = 'dense';

-- Skewed repeats: no count is too low, and valid removes lose no key.
CREATE TEMP TABLE visits AS SELECT k, n FROM generate_series(1, 2000) k, generate_series(1, 1 + 400 / k) n;
SELECT * FROM pg_temp.each($$
  WITH built AS MATERIALIZED (
    SELECT X_agg(k, 2000) AS f, X_remove_all(X_agg(k, 2000), array_agg(k) FILTER (WHERE n > 1)) AS once
    FROM visits)
  SELECT count(*) FILTER (WHERE X_count(f, k) < least(n, 15)) AS too_low,
         count(*) FILTER (WHERE NOT once @> k) AS missed
  FROM visits, built $$, '{cbf,cf}');

-- A bf doesn't count.
SELECT bf_add_all(bf_empty(10), '{7,7,7}')::bytea = bf_add(bf_empty(10), '7')::bytea AS same;
