-- Aggregates as window functions.

\set each `echo "${REGRESS_SOURCE:-.}/sql/include/each.sql"`
\i :each

-- Runs of distinct keys, of NULLs, and of one key that fills its counters.
CREATE TEMP TABLE t AS
SELECT n, CASE WHEN n BETWEEN 150 AND 190 THEN 7 WHEN n BETWEEN 250 AND 260 OR n % 17 = 0 THEN NULL
               ELSE n % 130 END AS id
FROM generate_series(1, 400) n;

-- Each frame gives the filter that its rows would give as a group.
SELECT type, result, count(*) AS cases
FROM unnest(ARRAY['agg(id)', 'agg(id, 130)', 'agg(id, 130, 0.1)', 'agg_like(id, X_empty(130, seed => 5))']) call,
     unnest(ARRAY['UNBOUNDED PRECEDING', 'CURRENT ROW', '5 PRECEDING', '100 PRECEDING',
                  'BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING']) frame,
     pg_temp.each(format($$
       SELECT count(*) FILTER (WHERE f <> (SELECT X_%1$s FROM unnest(ids) id)) AS wrong
       FROM (SELECT n, X_%1$s OVER w AS f, array_agg(id) OVER w AS ids FROM t
             WINDOW w AS (ORDER BY n ROWS %2$s)) AS frames WHERE n %% 3 = 0 $$, call, frame))
GROUP BY 1, 2 ORDER BY 1, 2;

-- A cbf removes departing rows, and even its bytes are those of a fresh build.
SELECT width, count(*) FILTER (WHERE f::bytea <> (SELECT cbf_agg(id, 130)::bytea FROM unnest(ids) id)) AS wrong,
       bool_or((cbf_info(f)).saturated > 0) AS had_full_counter
FROM unnest('{5,30,100}'::int[]) width,
     LATERAL (SELECT cbf_agg(id, 130) OVER w AS f, array_agg(id) OVER w AS ids FROM t
              WINDOW w AS (ORDER BY n ROWS width PRECEDING)) AS frames
GROUP BY width ORDER BY width;

-- A full counter doesn't outlive the rows that filled it.
SELECT n, count FROM (SELECT n, cbf_count(cbf_agg(id, 130) OVER (ORDER BY n ROWS 19 PRECEDING), 7) AS count FROM t) s
WHERE n IN (149, 150, 190, 195, 196, 209, 210);

-- An empty frame gives an empty filter: "has this key come before?"
SELECT * FROM pg_temp.each($$
  SELECT array_agg(seen) AS seen FROM (
    SELECT X_agg(k, 100) OVER (ORDER BY n ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) @> k AS seen
    FROM unnest('{a,b,a,c,b,b}'::text[]) WITH ORDINALITY AS t(k, n)) AS s $$);

SELECT * FROM pg_temp.each($$
  SELECT bool_and(f = X_add_all(X_empty(200 + part), ids)) AS partitions_and_filter FROM (
    SELECT part, X_agg(id, 200 + part) FILTER (WHERE n % 5 > 0) OVER w AS f,
           array_agg(id) FILTER (WHERE n % 5 > 0) OVER w AS ids
    FROM t, mod(n, 3) part WINDOW w AS (PARTITION BY part ORDER BY n ROWS 9 PRECEDING)) AS s
  WHERE ids IS NOT NULL $$);

SELECT * FROM pg_temp.each($$
  SELECT bool_and(running = running_keys AND moving = moving_keys) AS union_agg FROM (
    SELECT X_union_agg(f) OVER running, X_agg(id, 130) OVER running,
           X_union_agg(f) OVER moving, X_agg(id, 130) OVER moving
    FROM t, X_add(X_empty(130), id) f
    WINDOW running AS (ORDER BY n), moving AS (ORDER BY n ROWS 9 PRECEDING)
  ) AS s(running, running_keys, moving, moving_keys) $$);

SELECT cbf_agg(id, 200 + n) OVER (ORDER BY n ROWS 1 PRECEDING) FROM t;
