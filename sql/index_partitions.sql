-- By default the index of a partitioned table keeps to 1% as a whole.
-- Other sessions' snapshots don't hold back VACUUM on a temporary table.
CREATE FUNCTION pg_temp.passed(filter text) RETURNS numeric LANGUAGE sql AS $$
  SELECT avg(answer::int) FROM unnest(bloom_contains_each(filter, ARRAY(SELECT -generate_series(1, 10000)))) answer
$$;
CREATE TEMP VIEW report AS
SELECT error_rate, estimated_error_rate <= 0.01 AS estimate, pg_temp.passed(name) <= 0.01 AS measured,
       bloom_verify(name) AS missed, regexp_replace(problem, 'about \S+', 'about N') AS problem
FROM bloom_filters WHERE name ~ '(^|\.)whole$';
CREATE TEMP VIEW bounds AS
SELECT n, format('FOR VALUES FROM (%s) TO (%s)', n * 2000, (n + 1) * 2000) AS bound FROM generate_series(0, 59) n;
\set add_table 'CREATE TEMP TABLE p%1$s PARTITION OF p %2$s'

-- Partitions that were there before the index, that are created or attached later, and their own.
CREATE TEMP TABLE p (id int) PARTITION BY RANGE (id);
\set ECHO none
SELECT format(:'add_table', n, bound) FROM bounds WHERE n < 10 \gexec
CREATE INDEX whole ON p USING bloomfilter (id) WITH (recent_keys = 100);
SELECT format(:'add_table', n, bound) FROM bounds WHERE n BETWEEN 10 AND 19 \gexec
SELECT format('CREATE TEMP TABLE p%s (id int)', n), format('ALTER TABLE p ATTACH PARTITION p%s %s', n, bound)
FROM bounds WHERE n BETWEEN 20 AND 29 \gexec
SELECT format(:'add_table' || ' PARTITION BY HASH (id)', n, bound),
       format('CREATE TEMP TABLE p%1$s_0 PARTITION OF p%1$s FOR VALUES WITH (MODULUS 2, REMAINDER 0)', n),
       format('CREATE TEMP TABLE p%1$s_1 PARTITION OF p%1$s FOR VALUES WITH (MODULUS 2, REMAINDER 1)', n)
FROM bounds WHERE n BETWEEN 30 AND 39 \gexec
\set ECHO all
INSERT INTO p SELECT generate_series(1, 79999);
TABLE report;
SELECT count(*) AS parts, sum(error_rate) <= 0.01 AS shares_fit
FROM pg_partition_tree('whole'), bloom_info(relid::text) WHERE isleaf;

-- A copy keeps to it too, and can be followed. VACUUM has no cause to rebuild these.
SELECT bf_contains_all(copy, ARRAY(SELECT generate_series(1, 79999))) AS kept,
       (SELECT count(*) <= 100 FROM generate_series(-10000, -1) id WHERE id <@ copy) AS within_rate
FROM (SELECT bf_snapshot('whole')::bytea::bf OFFSET 0) AS taken(copy);
SELECT token FROM bloom_sync('whole') \gset
INSERT INTO p VALUES (0);
VACUUM p;
SELECT snapshot IS NULL AS is_delta, cardinality(added) FROM bloom_sync('whole', :'token');

-- A table that brings its own index has too large a share, until it is vacuumed.
\set ECHO none
SELECT format('CREATE TEMP TABLE p%s (LIKE p INCLUDING INDEXES)', n), format('ALTER TABLE p ATTACH PARTITION p%s %s', n, bound)
FROM bounds WHERE n >= 40 \gexec
\set ECHO all
INSERT INTO p SELECT generate_series(80000, 119999);
TABLE report;
VACUUM p;
TABLE report;

-- An index that is attached after its build has its share at once.
DROP INDEX whole;
CREATE INDEX early ON p1 USING bloomfilter (id);
SELECT error_rate < 0.01 / 70 AS has_share FROM bloom_info('early');
DROP INDEX early;

-- A given rate applies to each partition, even if it is the default's number.
CREATE INDEX whole ON p USING bloomfilter (id) WITH (error_rate = 0.01);
VACUUM p;
TABLE report;
SELECT DISTINCT error_rate FROM pg_partition_tree('whole'), bloom_info(relid::text) WHERE isleaf;
DROP TABLE p;

-- It also applies to a table that brings an index without one, and is the rate that is reported.
CREATE TEMP TABLE p (id bigint) PARTITION BY RANGE (id);
CREATE INDEX whole ON p USING bloomfilter (id) WITH (error_rate = 0.0001);
CREATE TEMP TABLE late AS SELECT generate_series(1, 100)::bigint AS id;
CREATE INDEX brought ON late USING bloomfilter (id);
ALTER TABLE p ATTACH PARTITION late DEFAULT;
SELECT error_rate FROM bloom_info('whole');
VACUUM p;
SELECT error_rate FROM bloom_info('brought');
DROP TABLE p;
