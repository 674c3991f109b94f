-- Options as people usually write them.

\pset format unaligned

SELECT given, bf_empty(100, format => 'parquet', key_encoding => given) =
              bf_empty(100, format => 'parquet', key_encoding => meant) AS same
FROM (VALUES ('UTF-8', 'utf8'), ('utf_8', 'utf8'), (' UTF-16LE', 'utf16le'), ('utf-16-le', 'utf16le'),
             ('INT64_LE', 'int64le'), ('int32 le scale 2', 'int32le scale 2')) cases(given, meant);
SELECT given, bf_empty(100, format => given, key_encoding => 'utf8') =
              bf_empty(100, format => meant, key_encoding => 'utf8') AS same
FROM (VALUES ('Go_JSON', 'go'), ('gojson', 'go'), ('guava old', 'guava-old'), ('Redis-Bloom', 'redisbloom'))
     cases(given, meant);

-- These leave the byte order open, or are no name at all.
SELECT bf_empty(100, format => 'guava', key_encoding => 'UTF-16');
SELECT bf_empty(100, format => 'guava', key_encoding => 'utf-');
SELECT bf_empty(100, format => 'go-', key_encoding => 'utf8');

-- A ttl can be a number of seconds.
CREATE FUNCTION pg_temp.ttl(filter regclass) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  definition text := (SELECT string_agg(pg_get_constraintdef(oid), ' ') FROM pg_constraint WHERE conrelid = filter);
BEGIN
  EXECUTE format('DROP TABLE %s', filter);
  RETURN substring(definition FROM 'ttl=(\S+)');
END $$;
SELECT ttl, pg_temp.ttl(filter) FROM (VALUES
  ('integer', bloom_reserve('a', ttl => 3600)),
  ('smallint', bloom_reserve('b', 1000, ttl => 60::smallint)),
  ('bigint', bloom_reserve('c'::text, ttl => 86400::bigint, key_type => 'bigint')),
  ('numeric', bloom_reserve('d'::varchar, ttl => 1.5)),
  ('real', bloom_reserve('e'::name, ttl => 0.25::real)),
  ('double', bloom_reserve(ttl => 1e6::float8, name => 'f')),
  ('text', bloom_reserve('g', ttl => '1 hour'::text)),
  ('varchar', bloom_reserve('h', ttl => '3600'::varchar)),
  ('in place', bloom_reserve('i', 1000, 0.01, NULL, false, 60))) cases(ttl, filter);
SELECT bloom_reserve('a', ttl => 0);
SELECT bloom_reserve('a', ttl => -5);

-- Go's JSON can be json, jsonb or text.
SELECT bf_add(bf_empty(100, format => 'go', key_encoding => 'utf8'), 'a') AS f \gset
SELECT bf_export_json(:'f') AS json, bf_export(:'f') AS bytes \gset
SELECT bf_export(imported) = :'bytes' AS same FROM unnest(ARRAY[
  bf_import(:'json'::text, 'go-json', 'utf8'), bf_import(:'json'::varchar, 'go-json'::varchar, 'utf8'::varchar),
  bf_import(:'json'::json, 'go-json'::text, 'utf8'), bf_import(:'json', 'go-json', 'utf8'),
  bf_import(key_encoding => 'utf8', format => 'go-json', data => :'json'::jsonb)]) imported;
SELECT bf_import(NULL::jsonb, 'go-json', 'utf8') IS NULL AS is_null;
SELECT bf_import(:'json'::jsonb, 'go', 'utf8');
SELECT bf_import(:'bytes'::text, 'go', 'utf8');
SELECT bf_import('[]'::json, 'go-json', 'utf8');

-- What has no type is still an interval or a bytea, whatever the types of the other arguments.
SELECT ttl, pg_temp.ttl(filter) FROM (VALUES
  ('none', bloom_reserve('a')), ('none', bloom_reserve('b'::varchar, '1000')), ('none', bloom_reserve('c'::name, 1e3)),
  ('null', bloom_reserve('d', ttl => NULL)), ('literal', bloom_reserve('e'::char(3), ttl => '1 hour')),
  ('interval', bloom_reserve('f', ttl => interval '1 day'))) cases(ttl, filter);
SELECT bf_import(:'bytes', 'go', 'utf8') @> 'a' AS literal, bf_import(NULL, 'go', 'utf8') IS NULL AS is_null;
PREPARE untyped AS SELECT bloom_reserve($1, $2, ttl => $3), bf_import($4, $5, $6);
PREPARE strings(varchar) AS SELECT bloom_reserve($1, ttl => $2), bf_import($3, $1, $1);
PREPARE padded(char) AS SELECT bloom_reserve($1, ttl => $2), bf_import($3, $1, $1);
SELECT name, parameter_types FROM pg_prepared_statements ORDER BY 1;
