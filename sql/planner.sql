-- Row estimates, and living beside the built-in operators.

\set each `echo "${REGRESS_SOURCE:-.}/sql/include/each.sql"`
\i :each

CREATE TEMP TABLE events AS SELECT i % 10000 AS id FROM generate_series(1, 20000) i;
CREATE TEMP TABLE known AS SELECT cbf_agg(i) AS cbf, bf_agg(i) AS bf, cf_agg(i) AS cf FROM generate_series(1, 3000) i;
ANALYZE events, known;

CREATE FUNCTION pg_temp.estimate(query text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  RETURN plan -> 0 -> 'Plan' ->> 'Plan Rows';
END $$;

-- A constant filter is asked how many keys it has: 30% of the rows match.
SELECT * FROM pg_temp.each($$
  SELECT bool_and(pg_temp.estimate(format('SELECT FROM events WHERE ' || condition, X)) / expected
                  BETWEEN 0.9 AND 1.1) AS close
  FROM known, (VALUES ('X_contains(%L, id)', 6000), ('%L::X @> id', 6000), ('id <@ %L::X', 6000),
                      ('NOT %L::X @> id', 14000), ('X_contains(key => id, f => %L)', 6000))
                AS t(condition, expected) $$);
SELECT pg_temp.estimate('SELECT FROM events WHERE cbf_empty(10) @> id') AS empty,
       pg_temp.estimate(format('SELECT FROM events WHERE %L::bf @> id', bf_agg(i))) AS superset
FROM generate_series(1, 30000) i;

-- Any other filter is taken to pass a tenth.
SELECT condition, pg_temp.estimate('SELECT FROM events, known WHERE ' || condition)
FROM unnest(ARRAY['cbf @> id', 'id <@ bf', 'cf_contains(cf, id)', '(SELECT cbf FROM known) @> id']) condition;

-- Our operators leave untyped literals beside the built-in ones unambiguous.
SELECT ARRAY[1] <@ '{1,2}' AS arrays, '{1,2}' @> ARRAY[1] AS arrays,
       int4range(2, 3) <@ '[1,5)' AS ranges, '[1,5)' @> int4range(2, 3) AS ranges,
       '{[1,5)}' @> int4multirange(int4range(2, 3)) AS multiranges,
       '{"a": 1}' @> '{}'::jsonb AS jsonb, 'a' || 'b' AS text, 'a' || 1 AS text;
