-- What only a cuckoo filter does: it fills up.

-- It takes as many keys as its capacity.
SELECT count(*) AS sizes, bool_and(found) AS found FROM (
  SELECT cf_contains_all(cf_agg(i::bigint << 32 | n, n), array_agg(i::bigint << 32 | n))
         AND cf_contains_all(cf_agg(n || '/' || i, n, 1e-4), array_agg(n || '/' || i)) AS found
  FROM (SELECT generate_series(1, 200) UNION ALL VALUES (1000), (4096), (4097), (20000)) AS sizes(n),
       generate_series(1, n) i
  GROUP BY n) AS s;

-- Filled until it refuses, it holds every earlier key, and removing makes room.
CREATE FUNCTION pg_temp.fill(capacity int, OUT took_capacity boolean, OUT unchanged boolean,
                             OUT kept_all boolean, OUT takes_repeat boolean, OUT has_room boolean)
LANGUAGE plpgsql AS $$
DECLARE f cf := cf_empty(capacity); before bytea; n int := 0;
BEGIN
  LOOP
    before := f;
    BEGIN
      f := cf_add(f, n + 1);
    EXCEPTION WHEN program_limit_exceeded THEN EXIT;
    END;
    n := n + 1;
  END LOOP;
  took_capacity := n >= capacity;
  unchanged := f::bytea = before;
  kept_all := cf_contains_all(f, ARRAY(SELECT generate_series(1, n)));
  takes_repeat := cf_count(cf_add(f, 1), 1) >= 2;
  has_room := cf_add(cf_remove_all(f, ARRAY(SELECT generate_series(1, n / 2))), n + 1) @> (n + 1);
END $$;
SELECT capacity, fill.* FROM unnest('{1,10,100,3000}'::int[]) capacity, pg_temp.fill(capacity);

-- Every way in reports it.
\set VERBOSITY terse
SELECT cf_agg(i, 100) FROM generate_series(1, 1000) i;
\echo :SQLSTATE
SELECT cf_add_all(cf_empty(100), array_agg(i)) FROM generate_series(1, 1000) i;
SELECT cf_agg(i, 1000) || cf_agg(-i, 1000) FROM generate_series(1, 1000) i;
SELECT cf_union_agg(cf_add(cf_empty(100), i)) FROM generate_series(1, 1000) i;

-- Repeats are counted without filling the table.
SELECT cf_count(f, 7), cf_count(cf_remove_all(f, array_fill(7, ARRAY[499])), 7) AS after_removing,
       abs(cf_cardinality(f) - 100) <= 2 AS cardinality, length(f::bytea) < 2000 AS small
FROM (SELECT cf_agg(i % 100, 100, 1e-4) AS f FROM generate_series(1, 50000) i) AS s;

-- A count too large to hold sticks.
WITH RECURSIVE doubled(n, f) AS (SELECT 0, cf_agg(7, 100) UNION ALL SELECT n + 1, f || f FROM doubled WHERE n < 33)
SELECT n, cf_count(f, 7), cf_count(cf_remove(f, 7), 7) AS less_one FROM doubled WHERE n > 30 ORDER BY n;

-- Fingerprints of every width.
SELECT bool_and(cf_contains_all(f, keys)) AS found, bool_and(cf_remove_all(f, keys) = cf_clear(f)) AS emptied,
       count(DISTINCT (cf_info(f)).fingerprint_bits) > 30 AS many_widths
FROM generate_series(1, 39) halvings, (SELECT ARRAY(SELECT generate_series(1, 500))) AS k(keys),
     cf_add_all(cf_empty(500, 0.5 ^ halvings::float8), keys) f;
