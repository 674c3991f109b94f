-- One warning, from the call that takes a filter past twice its error rate.

CREATE TEMP TABLE keys AS SELECT generate_series(1, 3000) AS id;
CREATE TEMP TABLE overfilled AS SELECT cbf_agg(id, 1000) AS f FROM keys;
SELECT cbf_contains_all(f, ARRAY(TABLE keys)) AS found FROM overfilled;

-- From here on a warning shows as its SQLSTATE.
\set VERBOSITY sqlstate

-- These warn once each.
SELECT bf_agg(id, 1000) @> 1 AS found FROM keys;
SELECT bf_add_all(bf_empty(1000), array_agg(id)) @> 1 AS found FROM keys;
SELECT (bf_agg(id, 3000) || bf_agg(-id, 3000)) @> 1 AS found FROM keys;
SELECT cbf_union_agg(cbf_add(cbf_empty(1000), id)) @> 1 AS found FROM keys;
SELECT count(f) AS groups FROM (SELECT cbf_agg(id, 100) AS f FROM keys GROUP BY id % 3) AS s;
SELECT count(f) AS frames FROM (SELECT cbf_agg(id, 100) OVER (ORDER BY id ROWS 500 PRECEDING) AS f FROM keys) AS s;

-- Key by key, it comes from the add that takes the estimate past twice the rate.
CREATE FUNCTION pg_temp.add_each(f cbf, low int, high int) RETURNS cbf LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN low..high LOOP
    f := cbf_add(f, i);
  END LOOP;
  RETURN f;
END $$;
SET client_min_messages = error;
SELECT min(id) AS crossing FROM (SELECT id, cbf_agg(id, 1000) OVER (ORDER BY id) AS f FROM keys) AS s
WHERE (cbf_info(f)).estimated_error_rate > 0.02 \gset
RESET client_min_messages;
CREATE TEMP TABLE filling AS SELECT pg_temp.add_each(cbf_empty(1000), 1, :crossing - 1) AS f;
UPDATE filling SET f = cbf_add(f, :crossing);
UPDATE filling SET f = pg_temp.add_each(f, :crossing + 1, 3000);

-- These don't: the filter is within twice its rate, or was past it already.
SELECT cbf_agg(id, 2900) @> 1 AS found, cbf_agg(id) @> 1 AS found FROM keys;
SELECT cbf_add(f, -1) @> 1 AS add, cbf_add_all(f, '{-1}') @> 1 AS add_all, (f || f) @> 1 AS union,
       (cbf_clear(f) || f) @> 1 AS into_empty, cbf_remove(f, 2) @> 1 AS remove, f::bf @> 1 AS cast,
       f::text::cbf @> 1 AS input
FROM overfilled;

-- A filter with every cell set still has a finite cardinality, and warns at any rate.
SELECT fill, estimated_keys BETWEEN 100 AND 1e6 AS finite, estimated_error_rate > 0.99 AS useless
FROM bf_info((SELECT bf_agg(i, 10, 0.5) FROM generate_series(1, 20000) i));
