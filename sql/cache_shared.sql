-- However many partitions, conditions and rows use a filter, a query reads and holds it once.

CREATE SCHEMA cache_shared;
SET search_path = cache_shared, public;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

CREATE FUNCTION plan_of(query text, options text = 'COSTS OFF') RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE plan jsonb;
BEGIN
  EXECUTE format('EXPLAIN (%s, FORMAT JSON) %s', options, query) INTO plan;
  RETURN plan -> 0 -> 'Plan';
END $$;

-- Counts the second run, which reads no catalogs.
CREATE FUNCTION buffers(query text) RETURNS int LANGUAGE sql AS $$
  SELECT plan_of(query, 'ANALYZE');
  SELECT (p ->> 'Shared Hit Blocks')::int + (p ->> 'Shared Read Blocks')::int FROM plan_of(query, 'ANALYZE, BUFFERS') p
$$;

CREATE TABLE flat AS SELECT generate_series(1, 20000)::bigint AS id;
CREATE TABLE parted (id bigint) PARTITION BY HASH (id);
DO $$ BEGIN
  FOR i IN 0..19 LOOP
    EXECUTE format('CREATE TABLE parted_%s PARTITION OF parted FOR VALUES WITH (modulus 20, remainder %1$s)', i);
  END LOOP;
END $$;
INSERT INTO parted TABLE flat;
CREATE TABLE known AS SELECT cbf_agg(id, 1e5, 1e-9) AS evens, cbf_agg(id * 2, 1e5, 1e-9) AS fourths FROM flat WHERE id % 2 = 0;
VACUUM ANALYZE flat, parted, known;

-- Partitions share a stored filter.
SELECT count(*) FROM parted WHERE id <@ (SELECT evens FROM known);
SELECT buffers('SELECT count(*) FROM parted WHERE id <@ (SELECT evens FROM known)')
       < 1.5 * buffers('SELECT count(*) FROM flat WHERE id <@ (SELECT evens FROM known)') AS read_once;

-- A site that needs counts doesn't get another's one-bit image.
CREATE TABLE twice AS SELECT evens || evens AS f FROM known;
SELECT sum(cbf_count(f, id)) FROM flat, twice WHERE f @> id;

-- Filters that take turns are read about twice each, however many there are.
CREATE TABLE many AS SELECT n, bf_agg(n * 10000 + k, 2000, 1e-9) AS f
FROM generate_series(0, 199) n, generate_series(1, 1500) k GROUP BY n;
ANALYZE many;
\set turns 'SELECT count(*) FILTER (WHERE f @> id % 200 * 10000 + 1) AS own, count(*) FILTER (WHERE f @> 10001) AS second FROM flat LEFT JOIN many ON n = id % 200'
SET enable_mergejoin = off;
:turns;
SELECT buffers(:'turns') < 5000 AS kept;
RESET enable_mergejoin;

-- Past the budget, memory stays bounded and the answers right.  One pass keeps nothing.
CREATE TABLE bulky AS SELECT n, bf_add_all(bf_empty(1e6), ARRAY(SELECT generate_series(n * 10000, n * 10000 + 4199))) AS f
FROM generate_series(1, 70) n;
CREATE FUNCTION pooled_mb(after boolean[]) RETURNS numeric LANGUAGE sql AS
$$ SELECT sum(total_bytes) / 1024 / 1024 FROM pg_backend_memory_contexts WHERE name LIKE 'bloomfilter pool%' $$;
SELECT passes, bool_and(true = ALL (found)) AS found, max(mb) < 3 AS little, max(mb) < 67 AS bounded
FROM unnest('{1,4}'::int[]) passes, generate_series(1, passes) pass,
     LATERAL (SELECT bf_contains_each(f, array_fill(n * 10000 + pass, '{200}')) AS found FROM bulky OFFSET 0) probes,
     pooled_mb(found) mb
GROUP BY passes ORDER BY passes;
SELECT pooled_mb(NULL) IS NULL AS all_freed;

-- A large constant stands in the plan once, and reaches the workers.
SELECT evens, fourths FROM known \gset
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT length(p::text) < 20000 AS short, p @? '$.** ? (@."Node Type" == "Gather")' AS parallel,
       jsonb_array_length(jsonb_path_query_array(p, 'strict $.**."Subplan Name"')) AS copies
FROM unnest('{flat,parted}'::text[]) t, plan_of(format('SELECT count(*) FROM %s WHERE id <@ %L::cbf', t, :'evens')) p;
SET bloomfilter.enable_shared_constants = off;
SELECT p @? '$.**."Subplan Name"' AS shared FROM plan_of(format('SELECT count(*) FROM parted WHERE id <@ %L::cbf', :'evens')) p;
RESET bloomfilter.enable_shared_constants;
SELECT count(*) FROM parted WHERE id <@ :'evens'::cbf AND NOT cbf_contains(:'fourths', id);
SELECT n, (SELECT count(*) FROM parted WHERE id <= n AND cbf_count(:'evens', id) > 0) FROM unnest('{10,100}'::int[]) n;
SELECT count(*) FROM (SELECT id FROM parted WHERE id <@ :'evens'::cbf UNION ALL SELECT id FROM flat WHERE id <@ :'fourths'::cbf) u;
CREATE INDEX ON parted (id);
SELECT min(id), max(id) FROM parted WHERE NOT id <@ :'evens'::cbf;
SELECT max(id) FROM parted WHERE :'evens'::cbf @> (SELECT 2);
SELECT max(id) FROM parted WHERE cbf_contains(:'evens', length(current_user) * 0 + 2);
SELECT n, (SELECT max(id) FROM parted WHERE id < n AND id <@ :'evens'::cbf AND n <@ :'evens'::cbf) FROM unnest('{10,11}'::int[]) n;
WITH m AS MATERIALIZED (SELECT min(id) FROM parted WHERE id <@ :'fourths'::cbf) SELECT * FROM m;
PREPARE bound(cbf) AS SELECT count(*) FROM parted WHERE id <@ $1;
EXECUTE bound(:'evens');
EXECUTE bound(:'fourths');
BEGIN;
WITH gone AS (DELETE FROM parted WHERE id <@ :'fourths'::cbf RETURNING id) SELECT count(*) FROM gone;
ROLLBACK;
SET max_parallel_workers_per_gather = 0;

-- A CTE's filter is read once, even if it is larger than work_mem.
SET work_mem = '64kB';
\set k 'WITH k AS MATERIALIZED (SELECT cbf_agg(id, 1e5, 1e-9) AS f FROM flat WHERE id % 2 = 0)'
\set anti :k ' SELECT count(*) FROM flat WHERE NOT EXISTS (SELECT FROM k WHERE f @> id)'
\set either :k ' SELECT count(*) FROM flat WHERE EXISTS (SELECT FROM k WHERE f @> id) OR EXISTS (SELECT FROM k WHERE f @> id * 2 + 19000)'
:anti;
:either;
SELECT jsonb_path_query_array(p, 'strict $.** ? (@."Node Type" == "CTE Scan")."Actual Loops"') AS scans,
       p @? '$.** ? (@."Node Type" == "Materialize")' AS spills
FROM unnest(ARRAY[:'anti', :'either']) query, plan_of(query, 'ANALYZE, VERBOSE') p;

-- Kept rows follow the CTE's parameters.  A scan may stop early, or find more rows than fit.
CREATE VIEW owners AS
SELECT groups, (WITH k AS MATERIALIZED (SELECT id % groups AS g, bf_agg(id, 2000, 1e-9) AS f FROM flat WHERE id <= 2000 GROUP BY 1 ORDER BY 1)
                SELECT array_agg((SELECT g FROM k WHERE f @> key LIMIT 1)) FROM unnest('{1,3,2,0,49,7,48}'::int[]) key)
FROM unnest('{2,4,50,3}'::int[]) groups;
SELECT plan_of('TABLE owners')::text LIKE '%BloomKeep%' AS keeps;
TABLE owners;
SET bloomfilter.enable_bloomkeep = off;
SELECT plan_of('TABLE owners')::text LIKE '%BloomKeep%' AS keeps;
RESET bloomfilter.enable_bloomkeep;
RESET work_mem;

-- A statement takes one snapshot of a shared filter, for all its partitions.
SELECT FROM cbf_reserve('seen', 20000, 1e-9);
SELECT FROM bloom_add_all('seen', ARRAY(SELECT id FROM flat WHERE id % 2 = 0));
EXPLAIN (COSTS OFF) SELECT count(*) FROM flat WHERE id <@ bf_snapshot('seen');
SELECT count(*) FROM parted WHERE id <@ bf_snapshot('seen') AND cbf_count(cbf_snapshot('seen'), id) = 1;
-- Each of the 20 partitions reads the header row, but only the first reads the others.
BEGIN;
SELECT count(*) - 1 AS other_rows FROM seen \gset
SELECT idx_tup_fetch AS earlier FROM pg_stat_xact_user_tables WHERE relid = 'seen'::regclass \gset
SELECT count(*) FROM parted WHERE id <@ bf_snapshot('seen');
SELECT idx_tup_fetch - :earlier - :other_rows AS headers_read FROM pg_stat_xact_user_tables WHERE relid = 'seen'::regclass;
COMMIT;
SELECT (plan_of($$SELECT FROM flat WHERE id <@ bf_snapshot('seen')$$, 'COSTS') ->> 'Total Cost')::float8 < 1000 AS costed_once;

-- A call site that outlasts its statement sees each change.
CREATE FUNCTION has(name text, key bigint) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RETURN key <@ bf_snapshot(name); END $$;
DO $$
BEGIN
  FOR key IN 30001..30006 LOOP
    ASSERT NOT has('seen', key);
    PERFORM bloom_add('seen', key);
    ASSERT has('seen', key), 'after an add';
    BEGIN
      PERFORM bloom_remove('seen', key);
      ASSERT NOT has('seen', key), 'after a removal';
      RAISE division_by_zero;
    EXCEPTION WHEN division_by_zero THEN NULL;
    END;
    ASSERT has('seen', key), 'after a rollback';
    IF key % 2 = 0 THEN
      COMMIT;
    END IF;
  END LOOP;
END $$;

-- A trigger sees the rows that its statement has inserted so far, although its snapshot stays the same.
CREATE TABLE single (id bigint);
CREATE TABLE split (id bigint) PARTITION BY RANGE (id);
CREATE TABLE split_all PARTITION OF split DEFAULT;
CREATE INDEX single_known ON single USING bloomfilter (id) WITH (error_rate = 1e-6);
CREATE INDEX split_known ON split USING bloomfilter (id) WITH (error_rate = 1e-6);
CREATE FUNCTION skip_known() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RETURN CASE WHEN NOT NEW.id <@ bf_snapshot(TG_ARGV[0]) THEN NEW END; END $$;
CREATE TRIGGER skip_known BEFORE INSERT ON single FOR EACH ROW EXECUTE FUNCTION skip_known('single_known');
CREATE TRIGGER skip_known BEFORE INSERT ON split FOR EACH ROW EXECUTE FUNCTION skip_known('split_known');
INSERT INTO single VALUES (1), (1), (2), (2), (1) RETURNING id;
INSERT INTO split VALUES (1), (1), (2), (2), (1) RETURNING id;
COPY single FROM STDIN;
3
3
\.
SELECT count(*) FROM single WHERE id = 3;

-- The statement itself doesn't see them, and so keeps its one copy.
DROP TRIGGER skip_known ON single;
INSERT INTO single SELECT id FROM unnest('{1,4,4}'::bigint[]) id WHERE NOT id <@ bf_snapshot('single_known') RETURNING id;

-- It also follows the name, the search path and the user.
CREATE SCHEMA cache_other;
SELECT FROM bf_reserve('cache_other.seen', 100);
CREATE ROLE regress_cache_reader;
GRANT USAGE ON SCHEMA cache_shared TO regress_cache_reader;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT name, has(name, 2) FROM unnest('{seen,cache_other.seen,seen}'::text[]) name;
SET LOCAL search_path = cache_other, cache_shared, public;
SELECT has('seen', 2);
SET LOCAL search_path = cache_shared, public;
SELECT has('seen', 2);
SET LOCAL ROLE regress_cache_reader;
\set VERBOSITY terse
SELECT has('seen', 2);
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA cache_shared, cache_other CASCADE;
DROP ROLE regress_cache_reader;
