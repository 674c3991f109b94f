-- Guards that the planner adds: when a scan is skipped, and that no row is lost by it.
CREATE SCHEMA guarding;
SET search_path = guarding, public;

-- Tells whether the plan has a guard, how many scans that skipped, and whether the rows were right.
CREATE FUNCTION try(query text, OUT guarded bool, OUT skipped int, OUT rows int, OUT same bool)
LANGUAGE plpgsql AS $$
DECLARE
    listing text := format('SELECT array_agg(q::text ORDER BY q::text) FROM (%s) q', query);
    plan jsonb;
    found text[];
    scanned text[];
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || listing INTO plan;
    SELECT count(*) > 0, sum(n::int) INTO guarded, skipped
    FROM jsonb_path_query(plan, 'strict $.**."Scans Skipped"') n;
    EXECUTE listing INTO found;
    SET LOCAL bloomfilter.enable_guards = off;
    EXECUTE listing INTO scanned;
    SET LOCAL bloomfilter.enable_guards = on;
    rows := coalesce(cardinality(found), 0);
    same := found IS NOT DISTINCT FROM scanned;
END $$;

CREATE TABLE orders (id bigint, customer text, shop int, cancelled bool) WITH (autovacuum_enabled = off);
INSERT INTO orders SELECT i, 'Name' || i, i % 100, i % 2 = 0 FROM generate_series(1, 2000) i;
CREATE INDEX by_id ON orders USING bloomfilter (id) WITH (error_rate = 1e-6);
CREATE INDEX by_name ON orders USING bloomfilter (lower(customer)) WITH (error_rate = 1e-6);
CREATE INDEX by_pair ON orders USING bloomfilter (shop, customer) WITH (error_rate = 1e-6);
CREATE INDEX by_open_shop ON orders USING bloomfilter (shop) WITH (error_rate = 1e-6) WHERE NOT cancelled;
CREATE TABLE nothing (id int);
CREATE INDEX ON nothing USING bloomfilter (id);
CREATE TABLE wanted AS SELECT -1 AS id, 5 AS shop, 'Name6' AS customer;
ANALYZE orders, wanted;

EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE id = 0 AND lower(customer) = 'ann';

SELECT condition, try.* FROM unnest(ARRAY[
    'id = 5', 'id = 0', '0 = id', 'id = 0::int2', 'id <> 0', 'id = 0 OR shop = 1', 'id = shop',
    'id IN (0, -1)', 'id IN (0, 5)', $$id = ANY ('{0,NULL}')$$, $$id = ANY ('{{0},{5}}')$$,
    $$id = ALL ('{}')$$, 'id = ANY (ARRAY(SELECT generate_series(-20000, -1)))',
    'id = (SELECT 5)', 'id = (SELECT 0)', 'id = (SELECT NULL::int)', 'id = (random() * 0)::int',
    $$lower(customer) = 'name5'$$, $$lower(customer) = 'Name5'$$, $$customer = 'Name5'$$,
    $$shop = 5 AND customer = 'Name5'$$, $$shop = 6 AND customer = 'Name5'$$,
    $$shop IN (4, 5) AND customer IN ('Name5', 'Name7')$$, $$shop IN (4, 6) AND customer IN ('Name5', 'Name7')$$,
    'shop = 2', 'shop = 2 AND NOT cancelled', 'shop = 3 AND NOT cancelled'
]) condition, try('SELECT * FROM orders WHERE ' || condition);

-- Each rescan asks again.
SELECT query, try.* FROM unnest(ARRAY[
    'SELECT (SELECT customer FROM orders WHERE id = n) FROM generate_series(-2, 2) n',
    'SELECT * FROM (VALUES (0), (1), (-1), (2)) v(n), LATERAL (SELECT * FROM orders WHERE id = n + 0 OFFSET 0) o',
    'SELECT (SELECT id FROM orders WHERE shop = w.shop AND customer = w.customer) FROM wanted w',
    'SELECT * FROM wanted w WHERE NOT EXISTS (SELECT FROM orders WHERE id = w.shop)',
    'SELECT * FROM orders TABLESAMPLE SYSTEM (100) WHERE id = 0'
]) query, try(query);

-- The server alone chooses how to join. It expects one row of "twins" here, and there are 40.
CREATE TABLE twins AS SELECT i AS id, i % 50 AS a, i % 50 AS b FROM generate_series(1, 2000) i;
ANALYZE twins;
EXPLAIN (COSTS OFF) SELECT * FROM twins JOIN orders USING (id) WHERE a = 1 AND b = 1;

-- A value is computed only if the plain scan would compute it.
SELECT * FROM try('SELECT * FROM nothing WHERE id = 1 / (SELECT 0)');
SELECT * FROM try('SELECT * FROM orders WHERE shop < 0 AND id = 1 / (SELECT 0)');
SELECT * FROM orders WHERE id = 1 / (SELECT 0);

-- So is a variable that PL/pgSQL may be unable to read.
CREATE FUNCTION count_by_record(source text, is_wanted bool) RETURNS bigint LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan AS $$
DECLARE r record;
BEGIN
    IF source IS NOT NULL THEN EXECUTE source INTO r; END IF;
    RETURN (SELECT count(*) FROM orders WHERE (is_wanted OR id IS NULL) AND id = r.a);
END $$;
SELECT count_by_record('SELECT 1 AS a', true) AS assigned;
SELECT count_by_record(NULL, false) AS unassigned;
SELECT count_by_record('SELECT 1 AS b', false) AS no_such_field;
SELECT count_by_record('SELECT 1.5 AS a', false) AS other_type;
\set VERBOSITY terse
SELECT count_by_record(NULL, true);
\set VERBOSITY default
BEGIN;
SELECT pg_stat_get_xact_blocks_fetched('orders'::regclass) AS before \gset
SELECT count_by_record('SELECT 0 AS a', true) AS absent;
SELECT pg_stat_get_xact_blocks_fetched('orders'::regclass) - :before AS pages_read;
COMMIT;

-- The operator must compare what was hashed.
CREATE DOMAIN code AS varchar(5);
CREATE TABLE typed AS
SELECT 'a '::varchar AS v, 'a'::char(3) AS c, 'a'::name AS n, 'a'::code AS dom, 4294967295::oid AS o, -1 AS i,
       1.50 AS num, '-0'::float8 AS f8, 1.5::float4 AS f4, date '2030-01-01' AS d,
       timestamp '2030-01-01' AS ts, cidr '10.0.0.0/8' AS net;
SELECT format('CREATE INDEX ON typed USING bloomfilter (%I)', attname)
FROM pg_attribute WHERE attrelid = 'typed'::regclass AND attnum > 0 ORDER BY attnum \gexec
CREATE FUNCTION same_size(int, int) RETURNS bool LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN abs($1) = abs($2); END';
CREATE OPERATOR guarding.= (LEFTARG = int, RIGHTARG = int, FUNCTION = same_size);
SELECT condition, try.* FROM unnest(ARRAY[
    $$v = 'a '$$, $$v = 'a'$$, $$v = 'a'::char(3)$$, $$c = 'a    '$$, $$c = 'a '::varchar$$, $$c = 'a'::text$$,
    $$n = 'a'::text$$, $$v = 'a '::name$$, $$dom = 'a'$$, $$dom = 'b'$$,
    'o = 4294967295', 'o = -1', 'o::int = -1', 'i = 4294967295::oid', 'i = -1::int8', 'i = -1.0',
    'num = 1.500', 'f8 = 0', $$f4 = '1.5'$$, 'f4 = 1.5::float8', $$f8 = 0::float4$$,
    $$d = '2030-01-01'$$, $$d = timestamp '2030-01-01'$$, $$ts = date '2030-01-01'$$,
    $$ts = timestamptz '2030-01-01'$$, $$net = inet '10.0.0.0/8'$$, 'i OPERATOR(guarding.=) 1'
]) condition, try('SELECT * FROM typed WHERE ' || condition);

-- A cached plan sees new rows, and an index that has stopped being ready.
SET plan_cache_mode = force_generic_plan;
PREPARE find(bigint) AS SELECT customer FROM orders WHERE id = $1;
EXPLAIN (COSTS OFF) EXECUTE find(9001);
EXECUTE find(9001);
BEGIN;
INSERT INTO orders VALUES (9001, 'Own');
EXECUTE find(9001);
UPDATE pg_index SET indisvalid = false, indisready = false WHERE indexrelid = 'by_id'::regclass;
INSERT INTO orders VALUES (9002, 'Unindexed');
EXECUTE find(9002);
ROLLBACK;
RESET plan_cache_mode;

-- Writing, locking and cursors.
BEGIN;
EXPLAIN (COSTS OFF) UPDATE orders SET id = 0 WHERE id = 5;
UPDATE orders SET id = 0 WHERE id = 5 RETURNING *;
SELECT * FROM orders WHERE id = 0 FOR UPDATE;
DELETE FROM orders WHERE id IN (0, -1) RETURNING *;
DECLARE some_orders SCROLL CURSOR FOR SELECT id FROM orders WHERE id IN (1, 2, 3);
FETCH ALL some_orders;
FETCH BACKWARD 2 some_orders;
DELETE FROM orders WHERE CURRENT OF some_orders RETURNING id;
ROLLBACK;

-- A parent's index speaks only for the parent's own rows.
CREATE TABLE later_orders () INHERITS (orders);
INSERT INTO later_orders VALUES (-1);
SELECT * FROM try('SELECT * FROM orders WHERE id = -1');
DROP TABLE later_orders;

-- Under row security, only leakproof conditions are used.
CREATE ROLE regress_guarded;
GRANT USAGE ON SCHEMA guarding TO regress_guarded;
GRANT SELECT (id, customer) ON orders TO regress_guarded;
ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
CREATE POLICY open_only ON orders USING (NOT cancelled);
SET ROLE regress_guarded;
SELECT condition, try.* FROM unnest(ARRAY['id = -1', 'id = 1', 'id = 2', $$lower(customer) = 'ann'$$]) condition,
    try('SELECT id FROM orders WHERE ' || condition);
RESET ROLE;

-- Better indexes keep their place, and the setting turns guards off.
CREATE INDEX by_tree ON orders (id);
EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE id = 0;
DROP INDEX by_tree;
SET bloomfilter.enable_guards = off;
EXPLAIN (COSTS OFF) SELECT * FROM orders WHERE id = 0;
RESET bloomfilter.enable_guards;

-- If a skip index's scan may not test the predicate first, it is not used.
CREATE TABLE mixed AS SELECT n AS id, CASE n WHEN 0 THEN 'word' ELSE n::text END AS body FROM generate_series(0, 11999) n;
CREATE INDEX ON mixed USING bloomskip ((body::int)) WHERE id > 0;
ANALYZE mixed;
EXPLAIN (COSTS OFF) SELECT * FROM mixed WHERE id > 0 AND body::int = 1;
SET bloomfilter.enable_predicate_first = off;
EXPLAIN (COSTS OFF) SELECT * FROM mixed WHERE id > 0 AND body::int = 1;
SELECT * FROM mixed WHERE id > 0 AND body::int = 1;
RESET bloomfilter.enable_predicate_first;

-- Partitions: 80 of 13 pages each.
CREATE TABLE events (day int, k bigint) PARTITION BY LIST (day);
DO $$ BEGIN
    FOR day IN 0..79 LOOP
        EXECUTE format('CREATE TABLE events_%s PARTITION OF events FOR VALUES IN (%1$s)
                        WITH (fillfactor = 10, autovacuum_enabled = off)', day);
    END LOOP;
END $$;
INSERT INTO events SELECT i / 220, i FROM generate_series(0, 80 * 220 - 1) i;
CREATE INDEX by_k ON events USING bloomfilter (k) WITH (error_rate = 1e-6);
ANALYZE events;

-- EXPLAIN would count the catalogs' pages too, and their number depends on what ran before.
CREATE FUNCTION pages_read(root regclass) RETURNS int LANGUAGE sql AS $$
    SELECT sum(pg_stat_get_xact_blocks_fetched(relid)) FROM pg_partition_tree(root)
$$;
CREATE FUNCTION cost(query text, OUT table_pages int, OUT index_pages int,
                     OUT parallel bool, OUT workers bool, OUT jit bool)
LANGUAGE plpgsql AS $$
DECLARE plan jsonb;
BEGIN
    table_pages := pages_read('events');
    index_pages := pages_read('by_k');
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    table_pages := pages_read('events') - table_pages;
    index_pages := pages_read('by_k') - index_pages;
    parallel := plan @? '$.**."Workers Planned"';
    workers := plan @? '$.**."Workers Planned" ? (@ > 0)';
    jit := plan @? '$.**.JIT';
END $$;
SET max_parallel_workers_per_gather = 0;
SELECT query, table_pages, index_pages FROM unnest(ARRAY[
    'SELECT * FROM events WHERE k + 0 = 42',
    'SELECT * FROM events WHERE k = 42',
    'SELECT * FROM events WHERE k = -1',
    $$SELECT * FROM events WHERE k = -1 AND (SELECT bloom_contains('by_k', -1))$$,
    $$SELECT * FROM events WHERE k = 42 AND (SELECT bloom_contains('by_k', 42))$$,
    'SELECT * FROM wanted w, LATERAL (SELECT * FROM events WHERE k = w.shop OFFSET 0) e'
]) query, cost(query);
SELECT n, (SELECT count(*) FROM events WHERE day < 3 AND bloom_contains('by_k', n)) FROM unnest('{-1,17000,-2,1}'::int[]) n;

-- A join by some partitions' B-trees stays one, and scans of the others are guarded at any depth.
CREATE TABLE tiers (day int, k int) PARTITION BY RANGE (day);
CREATE TABLE tier_old PARTITION OF tiers FOR VALUES FROM (0) TO (2) PARTITION BY LIST (day);
CREATE TABLE tier_0 PARTITION OF tier_old FOR VALUES IN (0);
CREATE TABLE tier_1 PARTITION OF tier_old FOR VALUES IN (1);
CREATE TABLE tier_new PARTITION OF tiers DEFAULT;
INSERT INTO tiers SELECT least(i / 10, 2), i FROM generate_series(0, 9999) i;
CREATE INDEX ON tier_new (k);
CREATE INDEX ON tier_old USING bloomfilter (k);
ANALYZE tiers;
SELECT guarded, skipped > 0 AS skips, same FROM try('SELECT * FROM wanted JOIN tiers ON k = shop');

-- A guard that the query spells out is left as it is, and so is a function that shares its name.
CREATE INDEX ON tiers (day);
SELECT max(day) FROM tiers WHERE bloom_contains('by_id', 5);
SELECT max(day) FROM tiers WHERE (SELECT bloom_contains('by_id', 5));
CREATE FUNCTION bloom_contains(int) RETURNS bool LANGUAGE plpgsql STABLE AS 'BEGIN RETURN true; END';
SELECT max(day) FROM tiers WHERE bloom_contains(1);

SET jit_above_cost = 500;
SELECT jit FROM cost('SELECT count(*) FROM events WHERE k = 42');
RESET jit_above_cost;

-- Workers start only if enough is left to read.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT query, parallel, workers, rows, same FROM unnest(ARRAY[
    'SELECT * FROM events WHERE k = 42',
    'SELECT * FROM events WHERE k = -1',
    'SELECT count(*) FROM events WHERE k = (SELECT -1)',
    'SELECT * FROM orders WHERE id = 5',
    'SELECT * FROM orders WHERE id = -1 ORDER BY customer',
    'SELECT count(*) FROM orders JOIN events ON day = shop WHERE k = -1',
    $$SELECT * FROM events WHERE k = -1 AND (SELECT bloom_contains('by_k', -1))$$,
    $$SELECT * FROM events WHERE k = 42 AND (SELECT bloom_contains('by_k', 42))$$
]) query, cost(query), try(query);
SET bloomfilter.enable_worker_saving = off;
SELECT parallel, workers FROM cost('SELECT * FROM events WHERE k = -1');
RESET bloomfilter.enable_worker_saving;

-- A probe does not run ahead of the condition that protects it.
SELECT count(*) FROM (SELECT id, 'by_id' AS filter FROM orders UNION ALL SELECT id, 'missing' FROM orders) u
WHERE to_regclass(filter) IS NOT NULL AND bloom_contains(filter, 1);

SET bloomfilter.enable_join_filters = on;
SELECT parallel, workers FROM cost('SELECT count(*) FROM orders JOIN events ON day = shop WHERE k = -1');
RESET bloomfilter.enable_join_filters;
RESET min_parallel_table_scan_size;
SELECT parallel, workers FROM cost('SELECT * FROM events WHERE k = 42');

SET client_min_messages = warning;
DROP SCHEMA guarding CASCADE;
DROP ROLE regress_guarded;
