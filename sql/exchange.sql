-- Every call on a filter in another library's format.

CREATE TABLE exchange_shapes AS
SELECT name, bf_empty(capacity, 0.01, expansion => expansion, format => format, key_encoding => encoding) AS shape
FROM (VALUES ('go', 'go', 'int64be', 3000, 0), ('guava', 'guava', 'int64le', 3000, 0),
             ('guava-old', 'guava-old', 'int32le', 3000, 0), ('parquet', 'parquet', 'int32le', 3000, 0),
             ('redis', 'redisbloom', 'decimal', 3000, 0), ('redis-scaling', 'redisbloom', 'decimal', 200, 2)
     ) AS t(name, format, encoding, capacity, expansion);
CREATE TABLE exchange_keys WITH (parallel_workers = 2) AS SELECT i % 2000 AS id FROM generate_series(1, 20000) i;
ANALYZE exchange_keys;

-- Exports a filter and imports it again.
CREATE FUNCTION pg_temp.reimport(f bf) RETURNS bf LANGUAGE plpgsql AS $$
DECLARE info record := bf_info(f);
BEGIN
  IF info.format = 'redisbloom' THEN
    RETURN (SELECT bf_loadchunks(array_agg(iterator), array_agg(data), info.key_encoding) FROM bf_scandump(f));
  END IF;
  RETURN bf_import(bf_export(f), info.format, info.key_encoding);
END $$;
CREATE FUNCTION pg_temp.span(int, int) RETURNS int[] LANGUAGE sql AS 'SELECT ARRAY(SELECT generate_series($1, $2))';
CREATE FUNCTION pg_temp.rate(f bf) RETURNS float8 LANGUAGE sql
  AS 'SELECT avg(found::int) FROM unnest(bf_contains_each(f, pg_temp.span(-50000, -1))) found';

CREATE TEMP TABLE filters AS
SELECT name, shape, keys, bf_add_all(shape, keys) AS f FROM exchange_shapes, pg_temp.span(0, 1999) keys;

SELECT name, i.format, i.key_encoding, i.key_type, i.capacity, i.layers, i.hashes, i.bytes, i.estimated_keys,
       abs(i.estimated_error_rate / pg_temp.rate(f) - 1) < 0.35 AS rate_known, pg_temp.rate(f) < 0.0125 AS rate_kept,
       (bf_info(pg_temp.reimport(f))).capacity AS imported_capacity
FROM filters, bf_info(f) i;

-- Adding and probing.
SELECT name, bf_contains_all(f, keys) AS all_found, (SELECT bool_and(f @> k AND k::numeric <@ f) FROM unnest(keys) k) AS each_found,
       bf_contains_each(f, '{1,NULL,-1}'::bigint[]) AS each, bf_contains_any(shape, keys) AS in_empty,
       bf_add(bf_add(shape, 1), '2') = bf_add_all(shape, '{1,NULL,2}'::int[]) AS add,
       bf_add(f, 5)::bytea = f::bytea AS repeat, bf_add(pg_temp.reimport(f), -1) = bf_add(f, -1) AS add_to_import
FROM filters;

-- Equality and I/O.
SELECT name, f::text::bf::bytea = f::bytea AND f::bytea::bf = f AND shape::text::bf = shape AS round_trip,
       g = f AND bf_hash(g) = bf_hash(f) AS import, g::text::bf = f AS import_round_trip,
       e = shape AND bf_hash(e) = bf_hash(shape) AS empty_import, bf_clear(g) = shape AS cleared,
       f <> shape AND f <> e AND f <> bf_add(f, -1) AS differ, bf_cardinality(e) AS none
FROM filters, pg_temp.reimport(f) g, pg_temp.reimport(shape) e;

-- Unions and intersections, of which one side was imported.  Uniting two chains overfills their first links.
SET client_min_messages = error;
SELECT name, bf_contains_all(a || b, keys) AS united, a || b = b || a AS commutes, a || b = f AS same,
       (a || a)::bytea = a::bytea AND (f || f)::bytea = f::bytea AS idempotent, shape || b = b AND b || shape = b AS with_empty,
       blank || b = b AND b || blank = b AS with_unsized,
       (SELECT bf_union_agg(x) FROM (VALUES (shape), (a), (b)) AS t(x)) = a || b AS aggregated
FROM filters, bf_add_all(shape, keys[:1200]) a, pg_temp.reimport(bf_add_all(shape, keys[800:])) b,
     (SELECT bf_agg(1) FILTER (WHERE false)) AS t(blank);
RESET client_min_messages;
SELECT name, bf_contains_all(bf_intersect(a, b), keys[50:100]) AS common, bf_intersect(a, b) @> 1 AS one_sided,
       bf_intersect(a, shape) = shape AND bf_intersect(shape, b) = shape AS with_empty
FROM filters, bf_add_all(shape, keys[:100]) a, pg_temp.reimport(bf_add_all(shape, keys[50:150])) b;

-- Aggregates.
SELECT name, (SELECT bf_agg_like(k, shape) FROM unnest(keys) k)::bytea = f::bytea AS serial,
       (SELECT bool_and(w = bf_add_all(shape, pg_temp.span(1, k)))
        FROM (SELECT k, bf_agg_like(k, shape) OVER (ORDER BY k) FROM generate_series(1, 40) k) AS t(k, w)) AS running,
       (SELECT bool_and(w = bf_add_all(shape, pg_temp.span(greatest(k - 2, 1), k)))
        FROM (SELECT k, bf_agg_like(k, shape) OVER (ORDER BY k ROWS 2 PRECEDING) FROM generate_series(1, 40) k) AS t(k, w)) AS moving
FROM filters;

CREATE FUNCTION pg_temp.in_parallel(shape bf, workers int, OUT was_split boolean, OUT built bf) LANGUAGE plpgsql
SET parallel_setup_cost = 0 SET parallel_tuple_cost = 0 SET min_parallel_table_scan_size = 0 AS $$
DECLARE
  query text := format('SELECT bf_agg_like(id, %L::bf) AS f FROM exchange_keys', shape);
  plan json;
BEGIN
  EXECUTE 'SET LOCAL max_parallel_workers = ' || workers;
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  was_split := plan::text LIKE '%Partial%';
  EXECUTE 'CREATE TEMP TABLE split AS ' || query;
  SELECT f::bytea::bf INTO built FROM split;
  DROP TABLE split;
END $$;

-- A chain's bits depend on the order of adds, but not on how the workers shared the rows.
SELECT name, p.was_split, bf_contains_all(p.built, keys) AS found, p.built = f AS as_serial,
       p.built = alone.built AS repeatable, pg_temp.rate(p.built) < 0.0125 AS rate_kept
FROM filters, pg_temp.in_parallel(shape, 2) p, pg_temp.in_parallel(pg_temp.reimport(shape), 0) alone;
CREATE TEMP TABLE forward AS SELECT (pg_temp.in_parallel(shape, 0)).built FROM filters WHERE name = 'redis-scaling';
UPDATE exchange_keys SET id = 1999 - id;
SELECT (pg_temp.in_parallel(shape, 0)).built = built AS any_order FROM filters, forward WHERE name = 'redis-scaling';

-- A stored filter is read in slices for one probe, and at most once for many.
CREATE TABLE exchange_stored (name text, f bf);
ALTER TABLE exchange_stored ALTER f SET STORAGE EXTERNAL;
INSERT INTO exchange_stored
SELECT format, bf_add_all(bf_empty(4e6, format => format, key_encoding => 'int64le'), pg_temp.span(1, 1000))
FROM unnest('{go,guava,parquet,redisbloom}'::text[]) format;
CREATE FUNCTION pg_temp.blocks(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
  RETURN (plan #>> '{0,Plan,Shared Hit Blocks}')::bigint + (plan #>> '{0,Plan,Shared Read Blocks}')::bigint;
END $$;
SELECT name, f @> 1 AS found, f @> 0 AS absent, (SELECT count(*) FROM generate_series(1, 2000) i WHERE f @> i) AS many,
       pg_temp.blocks(format('SELECT f @> 1 FROM exchange_stored WHERE name = %L', name)) < pages / 4 AS sliced,
       pg_temp.blocks(format('SELECT f @> i FROM exchange_stored, generate_series(1, 5000) i WHERE name = %L', name))
         < 5 * pages AS read_once,
       pg_temp.reimport(f) = f AS exported
FROM exchange_stored, LATERAL (SELECT pg_column_size(f) / 8192) AS t(pages);

DROP TABLE exchange_shapes, exchange_keys, exchange_stored;
