-- The filter index sizes itself, grows, and forgets deleted keys.
-- Other sessions' snapshots don't hold back VACUUM on a temporary table.
CREATE TEMP TABLE t (id int);
CREATE FUNCTION pg_temp.maybe(first int, last int) RETURNS numeric LANGUAGE sql AS $$
  SELECT avg(answer::int) FROM unnest(bloom_contains_each('known', ARRAY(SELECT generate_series(first, last)))) answer
$$;

-- Repeats take no room.
INSERT INTO t SELECT i % 2000 + 1 FROM generate_series(1, 50000) i;
CREATE INDEX known ON t USING bloomfilter (id);
INSERT INTO t SELECT * FROM t;
SELECT capacity BETWEEN 2000 AND 4000 AS sized, layers FROM bloom_info('known');

-- A hundred times the keys
INSERT INTO t SELECT generate_series(2001, 200000);
SELECT pg_temp.maybe(1, 200000) = 1 AS found, pg_temp.maybe(-200000, -1) <= 0.01 AS within_rate,
       layers > 1 AS grew, estimated_error_rate <= 0.01 AS estimate, round(estimated_keys, -4) AS keys
FROM bloom_info('known');
SELECT count(*) FROM generate_series(1, 200000) i WHERE i <@ (SELECT bf_snapshot('known'));

-- A build that needs several passes makes one layer of them.
SET maintenance_work_mem = '1MB';
REINDEX INDEX known;
SELECT pg_temp.maybe(1, 200000) = 1 AS found, pg_temp.maybe(-200000, -1) <= 0.01 AS within_rate, layers
FROM bloom_info('known');

-- A few deleted keys are only counted.
DELETE FROM t WHERE id > 180000;
VACUUM t;
SELECT round(stale::numeric, 1) AS stale, pg_temp.maybe(180001, 200000) = 1 AS remembered FROM bloom_info('known');

-- Most are forgotten, but not by ANALYZE or without index cleanup.
DELETE FROM t WHERE id > 20000;
ANALYZE t;
VACUUM (INDEX_CLEANUP OFF) t;
SELECT pg_temp.maybe(20001, 200000) = 1 AS remembered;
VACUUM t;
SELECT stale, pg_temp.maybe(1, 20000) = 1 AS found, pg_temp.maybe(20001, 200000) <= 0.01 AS forgotten,
       round(estimated_keys, -3) AS keys
FROM bloom_info('known');

-- Rounds of new keys reuse the pages.
TRUNCATE t;
INSERT INTO t SELECT generate_series(1, 20000);
REINDEX INDEX known;
SELECT 'UPDATE t SET id = id + 20000', 'VACUUM t' FROM generate_series(1, 3) \gexec
SELECT pg_relation_size('known') AS size \gset
SELECT 'UPDATE t SET id = id + 20000', 'VACUUM t' FROM generate_series(1, 6) \gexec
SELECT pg_relation_size('known') <= :size AS reused, pg_temp.maybe(180001, 200000) = 1 AS found,
       pg_temp.maybe(1, 180000) <= 0.01 AS forgotten;

-- A rebuild honours expressions, predicates and NULLs.
CREATE INDEX partial ON t USING bloomfilter ((-id), nullif(id % 4, 0)) WHERE id % 2 = 0;
DELETE FROM t WHERE id > 181000;
VACUUM t;
SELECT id % 2 = 0 AS indexed, round(avg(bloom_contains('partial', (-id, nullif(id % 4, 0)))::int), 1) AS maybe
FROM t GROUP BY 1 ORDER BY 1;
SELECT bloom_verify('partial'), round(estimated_keys, -2) AS keys FROM bloom_info('partial');

DELETE FROM t;
VACUUM t;
SELECT estimated_keys, pg_temp.maybe(180001, 200000) = 0 AS empty FROM bloom_info('known');
DROP TABLE t;
