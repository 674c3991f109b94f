-- The planner takes a skip index where it reads little of the table, and not where it reads it all.
CREATE SCHEMA skip_plans;
SET search_path = skip_plans, public;

-- Workers are as cheap beside this table as they are by default beside a large one.
SET parallel_setup_cost = 10;
SET min_parallel_table_scan_size = '1MB';

-- A job's rows arrive together, and each shop has rows everywhere.
CREATE TABLE events WITH (autovacuum_enabled = off) AS
SELECT n AS id, md5((n / 2000)::text)::uuid AS job, n % 50 AS shop,
       CASE n % 2 WHEN 0 THEN n % 20 ELSE n END AS skewed, ARRAY['order:' || n] AS labels,
       ARRAY[n * 7919 % 20011] AS groups, jsonb_build_object('request', 'r' || n, 'level', 'info') AS extra,
       'served ' || left(md5(n::text), 12) AS message
FROM generate_series(1, 50000) n;
CREATE INDEX ON events USING bloomskip (id, job, shop, skewed, labels, groups, extra, message text_pattern_ops);

CREATE FUNCTION plan_of(query text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN plan -> 0 -> 'Plan';
END $$;
CREATE FUNCTION uses_index(query text) RETURNS bool RETURN plan_of(query)::text LIKE '%Bitmap Index Scan%';

CREATE FUNCTION first_ids() RETURNS int[] IMMUTABLE RETURN ARRAY(SELECT generate_series(1, 500));
CREATE FUNCTION spread_ids() RETURNS int[] IMMUTABLE RETURN ARRAY(SELECT generate_series(1, 50000, 100));

CREATE VIEW choices AS
SELECT condition, uses_index('SELECT * FROM events WHERE ' || condition) AS chosen FROM unnest(ARRAY[
    'id = 42', 'id = (SELECT 42)', $$id = ANY ('{}')$$, 'id = ANY (NULL::int[])', 'id = ANY (ARRAY(SELECT 42))',
    'id = ANY (first_ids())', 'skewed = (SELECT 43)',
    $$job = md5('7')::uuid$$, $$job = (SELECT md5('7')::uuid)$$, $$job IN (md5('7')::uuid, md5('9')::uuid)$$,
    $$labels @> '{order:42}'$$, $$labels && '{order:42,order:43}'$$, 'groups @> ARRAY[(SELECT 77)]',
    $$labels @> '{order:42}' LIMIT 1$$, $$groups @> ARRAY[(SELECT 77)] LIMIT 1$$,
    $$extra @> '{"request": "r77"}'$$, $$extra @> (SELECT jsonb '{"request": "r77"}')$$, $$extra ? 'error'$$,
    $$message LIKE '%8f14e45fceea%'$$, $$message ILIKE (SELECT '%8F14E45FCEEA%')$$,
    -- These read the whole table.
    'id = ANY (spread_ids())', 'shop = 5', 'shop = (SELECT 5)', 'shop = 5 LIMIT 1', $$labels @> '{}'$$, $$extra @> '{"level": "info"}'$$,
    $$extra @> '{}'$$, $$message LIKE '%served%'$$, $$message LIKE '%8f14%'$$]) condition;

CREATE TABLE shops AS SELECT generate_series(0, 18, 2) AS shop;
ANALYZE shops;
SELECT uses_index('SELECT * FROM shops JOIN events USING (shop)') AS common,
       uses_index('SELECT * FROM shops JOIN events ON id = shops.shop') AS rare;

-- Statistics make no difference.
CREATE TABLE unanalyzed AS TABLE choices;
ANALYZE events;
SELECT condition, unanalyzed.chosen AS unanalyzed, choices.chosen AS analyzed
FROM (SELECT *, row_number() OVER () FROM choices) choices JOIN unanalyzed USING (condition) ORDER BY row_number;

-- Joins, and an expression that has no statistics yet
CREATE INDEX ON events USING bloomskip ((extra ->> 'request'), (extra ->> 'level'));
SELECT query, uses_index(query) FROM unnest(ARRAY[
    'SELECT * FROM events, (VALUES (77), (78)) v(g) WHERE groups @> ARRAY[g]',
    'SELECT * FROM (VALUES (77), (78)) v(g) WHERE EXISTS (SELECT FROM events WHERE groups @> ARRAY[g])',
    'SELECT EXISTS (SELECT FROM events WHERE groups @> ARRAY[g]) FROM (VALUES (77), (78)) v(g)',
    $$SELECT * FROM events JOIN (VALUES ('7'), ('9')) v(j) ON job = md5(j)::uuid$$,
    $$SELECT * FROM events JOIN (VALUES ('8f14e4'), ('45c48c')) v(p) ON message LIKE '%' || p || '%'$$,
    $$SELECT * FROM events WHERE extra ->> 'request' = 'r77'$$,
    $$SELECT * FROM events JOIN (VALUES ('r77'), ('r78')) v(r) ON extra ->> 'request' = r$$,
    -- One scan of the table serves these better.
    'SELECT * FROM events JOIN (VALUES (5), (6)) v(shop) USING (shop)',
    'SELECT * FROM shops JOIN events ON skewed = shops.shop',
    $$SELECT * FROM shops JOIN events ON extra ->> 'level' = shops.shop::text$$,
    'SELECT * FROM events a JOIN events b USING (id)']) query;

-- A generic plan
SET plan_cache_mode = force_generic_plan;
PREPARE labelled AS SELECT id FROM events WHERE labels @> $1;
EXPLAIN (COSTS OFF) EXECUTE labelled('{order:42}');
RESET plan_cache_mode;

-- A scan that reads a good part of the table can have workers.
SELECT plan_of(format('SELECT count(*) FROM events WHERE job = ANY (%L)', array_agg(md5(n::text))))
       #>> '{Plans,0,Plans,0,Plans,0,Node Type}' AS under_gather
FROM generate_series(0, 7) n;

-- A cost tells nothing of rows that a policy or a view hides.
CREATE ROLE regress_bloomfilter_planner;
GRANT USAGE ON SCHEMA skip_plans TO regress_bloomfilter_planner;
GRANT SELECT ON events TO regress_bloomfilter_planner;
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
CREATE POLICY first ON events USING (id + 0 < 10);
DELETE FROM pg_statistic WHERE starelid = 'events'::regclass;
CREATE VIEW first_events WITH (security_barrier) AS SELECT * FROM events WHERE id + 0 < 10;
CREATE TABLE open_events AS SELECT job FROM events;
CREATE INDEX ON open_events USING bloomskip (job);
CREATE FUNCTION tells_of_keys(source text) RETURNS bool
RETURN plan_of(format('SELECT FROM %s WHERE job = %L', source, md5('7'))) ->> 'Total Cost'
    <> plan_of(format('SELECT FROM %s WHERE job = %L', source, md5('none'))) ->> 'Total Cost';
GRANT SELECT ON first_events, open_events TO regress_bloomfilter_planner;
SELECT tells_of_keys('events') AS to_owner;
SET ROLE regress_bloomfilter_planner;
SELECT tells_of_keys('events') AS under_policy, tells_of_keys('first_events') AS through_view,
       tells_of_keys('open_events, (SELECT id FROM events) hidden') AS beside_policy;
RESET ROLE;

-- An operator for the very type is preferred to the one for all arrays, as with intarray.
CREATE FUNCTION has_all(int[], int[]) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN true; END';
CREATE OPERATOR @> (FUNCTION = has_all, LEFTARG = int[], RIGHTARG = int[]);
CREATE TABLE people (login varchar, teams int[]);
CREATE INDEX people_skip ON people USING bloomskip (login, teams);
SELECT problem FROM bloom_filters WHERE name = 'people_skip';
DROP OPERATOR @> (int[], int[]);
SELECT problem FROM bloom_filters WHERE name = 'people_skip';

SET client_min_messages = warning;
DROP SCHEMA skip_plans CASCADE;
DROP ROLE regress_bloomfilter_planner;
