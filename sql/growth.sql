-- A bf that adds layers as it fills.

CREATE TEMP TABLE keys AS SELECT ARRAY(SELECT generate_series(1, 20000)) AS present,
                                 ARRAY(SELECT generate_series(-50000, -1)) AS absent;

-- Of the 50000 absent keys, 1% and some noise.
CREATE FUNCTION pg_temp.within_rate(f bf) RETURNS boolean LANGUAGE sql AS $$
  SELECT cardinality(array_positions(bf_contains_each(f, absent), true)) < 590 FROM keys
$$;

-- Grown a thousandfold, or twentyfold in layers of one size, with no warning.
CREATE TEMP TABLE grown AS
SELECT expansion, bf_add_all(bf_empty(capacity, expansion => expansion), present) AS f
FROM keys, (VALUES (1, 1000), (2, 20), (8, 20)) AS shapes(expansion, capacity);
SELECT grown.expansion, capacity, layers > 2 AS grew, bf_contains_all(f, present) AS found,
       pg_temp.within_rate(f), estimated_error_rate <= 0.01 AS estimate_too,
       abs(estimated_keys - 20000) < 600 AS cardinality, f::text::bf = f AS round_trip
FROM grown, keys, bf_info(f) ORDER BY 1;

-- Repeats take no room, and clearing goes back to one layer.
SELECT bf_add_all(f, present)::bytea = f::bytea AS repeats, f || f = f AS union_with_itself,
       bf_clear(f) = bf_empty(20, expansion => 2) AS cleared
FROM grown, keys WHERE expansion = 2;

SELECT (bf_info(bf_agg_like(i, bf_empty(5000, expansion => 2)) FILTER (WHERE i <= 4800))).layers AS under_capacity,
       pg_temp.within_rate(bf_agg_like(i, bf_empty(20, expansion => 2))),
       bf_contains_all(bf_agg_like(i, bf_empty(20, expansion => 2)), array_agg(i)) AS found
FROM generate_series(1, 20000) i;

-- One key at a time, through the stored form.
CREATE TEMP TABLE stored AS SELECT bf_empty(1, expansion => 2) AS f;
DO $$ BEGIN FOR i IN 1..500 LOOP UPDATE stored SET f = bf_add(f, i); END LOOP; END $$;
SELECT (bf_info(f)).layers > 1 AS grew, bf_contains_all(f, present[:500]) AS found, pg_temp.within_rate(f)
FROM stored, keys;

-- A union keeps every key, however many layers each side has.  It may pass the rate.
SET client_min_messages = error;
SELECT n, bf_contains_all(f || other, present || absent[:n]) AS on_left,
       bf_contains_all(other || f, present || absent[:n]) AS on_right
FROM grown, keys, unnest('{0,3,500,50000}'::int[]) n, bf_add_all(bf_clear(f), absent[:n]) other
WHERE expansion = 2 ORDER BY n;
RESET client_min_messages;

\set VERBOSITY terse
SELECT bf_shrink(f) FROM grown WHERE expansion = 2;
\echo :SQLSTATE
SELECT bf_intersect(f, bf_clear(f)) FROM grown WHERE expansion = 2;
SELECT bf_intersect(bf_clear(f), f) FROM grown WHERE expansion = 2;

-- With one layer it can shrink, and then grow again.
SELECT bf_contains_all(f, present) AS found, pg_temp.within_rate(f)
FROM keys, bf_add_all(bf_shrink(bf_add_all(bf_empty(1e4, expansion => 2), present[:2000])), present[2001:]) f;
