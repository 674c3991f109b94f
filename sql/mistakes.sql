-- Input that was meant to be something else gets a message that names the likely causes.

\pset format unaligned
\pset tuples_only on

CREATE FUNCTION pg_temp.try(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE result text; detail text; hint text;
BEGIN
  EXECUTE format('SELECT (%s)::text', expression) INTO result;
  RETURN result;
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
  RETURN concat_ws(' ', SQLSTATE, detail, hint);
END $$;

-- What was passed in place of a filter.
CREATE TEMP TABLE given AS
WITH made AS (
  SELECT bf_export(bf_empty(10, format => 'guava', key_encoding => 'utf8')) AS guava,
         bf_empty(10, format => 'go', key_encoding => 'utf8') AS go)
SELECT input.* FROM made, LATERAL (VALUES
  ('guava', guava), ('go', bf_export(go)), ('go-json', bf_export_json(go)::bytea), ('native', bf_empty(10)::bytea),
  ('parquet', bf_export(bf_empty(10, format => 'parquet', key_encoding => 'utf8'))),
  ('redisbloom', (SELECT data FROM bf_scandump(bf_empty(10, format => 'redisbloom', key_encoding => 'utf8')) LIMIT 1)),
  ('base64', encode(guava, 'base64')::bytea), ('hex', encode(guava, 'hex')::bytea),
  ('bytea text', convert_to('\x' || encode(guava, 'hex'), 'UTF8')), ('java', '\xaced000573720000'),
  ('marked', '\xefbbbf' || bf_export_json(go)::bytea), ('gzip', '\x1f8b0800'), ('file', 'PAR1' || guava)) AS input(form, bytes);

-- Every reader but the right one refuses it.
SELECT reader, string_agg(form, ' ' ORDER BY form), regexp_replace(pg_temp.try(format(call, bytes, reader)), '(?<= )\d+', 'N', 'g') AS outcome
FROM given, (SELECT unnest('{go,go-json,guava,guava-old,parquet}'::text[]), $$bf_import(%L, %L, 'utf8')$$
             UNION VALUES ('redisbloom', $$bf_loadchunks('{1}', ARRAY[%L::bytea], 'utf8')$$), ('native', '%L::bytea::bf')
            ) AS readers(reader, call)
WHERE form <> replace(reader, '-old', '') GROUP BY reader, outcome ORDER BY reader, min(form);

-- The same mistakes in text, and names in place of values.
SELECT pg_temp.try(format('%L::bf', input))
FROM bf_empty(10) f, unnest(ARRAY[encode(f::bytea, 'hex'), encode(f::bytea, 'base64'), '{"m":1}', 'seen_in_the_last_hour']) input;
SELECT bf_add('seen', 1);
SELECT bf_add('{user1}:seen', 1);
SELECT pg_temp.try($$' { "m": 1}'::bf$$);
SELECT pg_temp.try($$cbf_remove('seen', 1)$$), pg_temp.try($$cf_contains('user:seen', 1)$$);
PREPARE untyped AS SELECT bf_contains($1, 1);
SELECT bf_agg(1) AS f \gset
EXECUTE untyped(:'f');

-- A capacity below 1 gets one warning in a statement.
SELECT (bf_info(bf_empty(0.001))).capacity, cbf_empty(0.001) IS NULL, cf_empty(0.001) IS NULL;
\set VERBOSITY terse
SELECT (bf_info(bf_empty(1))).capacity, (bf_info(bf_empty(1.5))).capacity;
SELECT count(cf_empty(i / 10.0)) FROM generate_series(1, 9) i;
SELECT count(*) FROM (SELECT cbf_agg(i, 0.5) FROM generate_series(1, 9) i GROUP BY i HAVING cbf_agg(i, 0.5) @> i) t;
SELECT bf_agg(1, 0.5) IS NULL WHERE false;
SELECT bf_agg_distributed(1, 0.5) @> 1 FROM generate_series(1, 9);

CREATE SCHEMA regress_mistakes;
SET search_path = regress_mistakes, public;
SELECT bf_reserve('a', 0.1);
SELECT cbf_reserve('b', 0.2);
SELECT bloom_reserve('c', 0.3);
SELECT bloom_reset('c', 0.4);

-- That holds even if only parallel workers see the capacity.
CREATE TABLE ones WITH (parallel_workers = 2) AS SELECT 1 AS id FROM generate_series(1, 5000);
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT bf_agg(id, 0.5) @> 1 FROM ones;
SELECT bf_agg(id, 0.5) @> 1 FROM ones;
SET bloomfilter.enable_bloomagg = off;
EXPLAIN (COSTS OFF) SELECT bf_agg(id, 0.5) @> 1 FROM ones;
SELECT bf_agg(id, 0.5) @> 1 FROM ones;
RESET parallel_leader_participation;
SELECT bf_agg(id, 0.5) @> 1 FROM ones;
\set VERBOSITY default

-- Redis keys as names.  Reserving folds only an SQL identifier, and the hint keeps two others apart.
SELECT bloom_reserve('seen:aB3', if_not_exists => true);
SELECT bf_reserve('regress_mistakes.user-A', 10);
SELECT name, left(pg_temp.try(format('cbf_reserve(%L, 10)', name)), 5)
FROM unnest(ARRAY['9Lives', '$A', '{A}', ' a/B ', '_Tab$9', 'Größe']) name;
SELECT cbf_reserve('regress_mistakes.Counts', 10);
SELECT bloom_reserve('"seen:aB3"'), bloom_reserve('"seen:Ab3"'), bloom_reserve('REGRESS_MISTAKES.quiet:1');
SELECT bloom_add('"seen:aB3"', 1);
SELECT bloom_contains('"seen:aB3"', 1), bloom_contains('"seen:Ab3"', 1);

-- A filter that has the folded name is still found, but is not handed to whoever reserves another.
SELECT bloom_reserve('seen:ab3');
SELECT bloom_add('seen:aB3', 2);
SELECT bloom_contains('seen:aB3', 2), bloom_contains('seen:ab3', 2);
SELECT bloom_reserve('seen:Ab3', if_not_exists => true);
SELECT bloom_reserve('"It''s"');
SELECT bloom_contains('It''s', 1);

-- That hint is only for a filter that exists, in a schema that the user may use.
SELECT bloom_add('Seen', 1);
SELECT pg_temp.try($$bloom_add('regress_mistakes.It''s', 1)$$), pg_temp.try($$bloom_add('public.It''s', 1)$$);
CREATE ROLE regress_outsider;
SET ROLE regress_outsider;
SELECT bloom_add('It''s', 1);
SELECT bloom_add('regress_mistakes.It''s', 1);
RESET ROLE;
DROP ROLE regress_outsider;

SELECT name, pg_temp.try(format('bloom_reserve(%L)', name)), pg_temp.try(format('bloom_add(%L, 1)', name))
FROM unnest('{bf.users,example.com.seen,www.example.com.seen,two words}'::text[]) name;
SELECT bloom_reserve('example.com.seen');
SELECT bloom_reserve('"public.users"'), bloom_reserve(quote_ident(current_database()) || '.regress_mistakes.full');
SELECT bloom_add('public.users', 1);
SELECT bloom_add('public.others', 1);

-- Names that need no folding or unquoting are held to the same rules as the others.
SELECT left(name, 20), left(pg_temp.try(format('bloom_contains(%L, 1)', name)), 5)
FROM unnest(ARRAY['regress_mistakes.quiet:1', 'quiet:1 ', '.quiet:1', 'regress_mistakes.', 'regress_mistakes..quiet:1',
                  'regress_mistakes.' || repeat('n', 64), repeat('n', 64) || '.quiet:1']) name;

SET client_min_messages = warning;
DROP SCHEMA regress_mistakes CASCADE;
