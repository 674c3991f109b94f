-- The extension in an oddly named schema, used with no search path.

\set original :DBNAME
CREATE DATABASE regress_bloomfilter_schema TEMPLATE template0;
\connect regress_bloomfilter_schema
\set s '"Odd ""one"", $x; %s"'
SET search_path = '';
CREATE SCHEMA :s;
CREATE EXTENSION bloomfilter SCHEMA :s;
CREATE TABLE :s.items AS SELECT generate_series(1, 20000) AS id;
ANALYZE :s.items;

-- Values
CREATE TABLE :s.known AS
SELECT :s.cbf_agg(id) AS c, :s.bf_agg(id, 1000, 1e-6) AS b, :s.cf_agg_like(id, :s.cf_empty(1000)) AS k
FROM :s.items WHERE id <= 100;
SELECT c OPERATOR(:s.@>) 1 AS c, '1' OPERATOR(:s.<@) b AS b, :s.cf_contains_each(k, '{1,0}') AS k,
       :s.cbf_count(c OPERATOR(:s.||) c, 1) AS twice, CAST(c AS :s.bf) OPERATOR(:s.@>) 1 AS cast,
       CAST(k::text AS :s.cf) OPERATOR(:s.=) CAST(k::bytea AS :s.cf) AS io, (:s.bf_info(b)).key_type
FROM :s.known;
SELECT count(DISTINCT c), :s.cf_count(:s.cf_union_agg(k), 1) FROM :s.known, generate_series(1, 3);
SELECT id, :s.cbf_contains_each(:s.cbf_agg(id, 100) OVER (ORDER BY id ROWS 1 PRECEDING), '{1,2,3}')
FROM :s.items WHERE id <= 3;
SELECT :s.bf_import(:s.bf_export(:s.bf_add(:s.bf_empty(10, format => 'go', key_encoding => 'utf8'), 'a')),
                    'go', 'utf8') OPERATOR(:s.@>) 'a' AS exchanged;

-- The planner knows our calls there too, and workers find them.
CREATE FUNCTION pg_temp.plan(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE plan text;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT yaml) ' || query INTO plan;
  RETURN plan;
END $$;
SELECT pg_temp.plan(format('SELECT FROM %1$s.items WHERE id OPERATOR(%1$s.<@) (SELECT b FROM %1$s.known)', :'s'))
       ~ 'Custom Scan' AS batched;
SELECT count(*) FROM :s.items WHERE id OPERATOR(:s.<@) (SELECT b FROM :s.known);
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 1;
EXPLAIN (COSTS OFF) SELECT :s.bf_agg(id) FROM :s.items;
SELECT :s.bf_contains_all(:s.bf_agg(id), ARRAY(SELECT generate_series(1, 20000))) FROM :s.items;
SET max_parallel_workers_per_gather = 0;

-- Named filters and indexes, in that schema too.
\set named :s '.named'
\set index :s '.index'
SELECT :s.cbf_reserve(:'named', 1000), :s.bloom_add_all(:'named', ARRAY[1, 0]), :s.bloom_remove(:'named', 0);
SELECT :s.bloom_merge(:'named', :s.cbf_agg(1, 1000));
SELECT :s.bloom_count(:'named', 1), :s.cbf_count(:s.cbf_snapshot(:'named'), 1);
CREATE INDEX index ON :s.items USING bloomfilter (id);
INSERT INTO :s.items VALUES (-1);
SELECT :s.bloom_verify(:'index');
SELECT name, kind, :s.bloom_contains_each(name, '{1,0,-1}'), problem FROM :s.bloom_filters ORDER BY name;

-- They follow a move of the extension, and go on working in the same session.
ALTER EXTENSION bloomfilter SET SCHEMA public;
SELECT name, public.bloom_contains_each(name, '{1,0,-1}') FROM public.bloom_filters ORDER BY name;
SELECT count(*) FROM :s.items WHERE id OPERATOR(public.<@) (SELECT b FROM :s.known);

\connect :original
DROP DATABASE regress_bloomfilter_schema;
