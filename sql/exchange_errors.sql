-- What other libraries' formats refuse, and what they let pass.

\pset format unaligned
\pset tuples_only on

-- Each expression's value or error.  A hint is left out if it repeats the last one.
CREATE FUNCTION pg_temp.try(VARIADIC expressions text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE expression text; result text; detail text; hint text;
BEGIN
  FOREACH expression IN ARRAY expressions LOOP
    BEGIN
      EXECUTE format('SELECT (%s)::text', expression) INTO result;
    EXCEPTION WHEN OTHERS THEN
      GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
      result := concat_ws(' | ', SQLSTATE || ' ' || SQLERRM, nullif(detail, ''),
                          nullif(nullif(hint, ''), current_setting('regress.last_hint', true)));
      PERFORM set_config('regress.last_hint', hint, false);
    END;
    RETURN NEXT coalesce(result, 'NULL');
  END LOOP;
END $$;
CREATE SCHEMA regress_exchange;
SET search_path = regress_exchange, public;
CREATE FUNCTION made(format text, encoding text = 'int64le', capacity float8 = 10, expansion int = 0) RETURNS bf
  LANGUAGE sql AS 'SELECT bf_empty(capacity, expansion => expansion, format => format, key_encoding => encoding)';
CREATE FUNCTION import(hex text, format text) RETURNS bigint
  LANGUAGE sql AS $$ SELECT bf_cardinality(bf_import(decode(hex, 'hex'), format, 'utf8')) $$;
CREATE FUNCTION from_json(document text) RETURNS text
  LANGUAGE sql AS $$ SELECT bf_export_json(bf_import(convert_to(document, 'UTF8'), 'go-json', 'utf8')) $$;

-- Options.
SELECT pg_temp.try($$made(E' GuAvA\n', E'\tINT64le ') = made('guava')$$, $$made('go-json') = made('go')$$,
  $$bf_import(bf_export(made('go')), ' GO ', ' Int64LE') = made('go')$$, $$bf_import(NULL, 'go', 'utf8')$$,
  $$made('java')$$, $$made(NULL)$$, $$made('go', NULL)$$, $$made('go', 'utf-16')$$, $$made('native')$$,
  $$bf_import('', 'go', NULL)$$, $$made('guava', expansion => 2)$$,
  $$bf_empty(10, seed => 1, format => 'go', key_encoding => 'utf8')$$,
  $$bf_empty(10, key_type => 'int', format => 'go', key_encoding => 'utf8')$$,
  $$made('guava', capacity => 5e8)$$, $$made('go', capacity => 1e15)$$, $$made('redisbloom', capacity => 2e9)$$);

-- Operations that a format lacks.
SELECT pg_temp.try($$bf_export(bf_empty(10))$$, $$bf_export(made('redisbloom'))$$, $$bf_export_json(made('guava'))$$,
  $$bf_scandump(made('parquet'))$$, $$bf_import('', 'redisbloom', 'utf8')$$, $$bf_import('', 'native', 'utf8')$$,
  $$bf_shrink(made('go'))$$, $$made('go') || made('guava')$$, $$made('go') || made('go', 'int64be')$$,
  $$made('go') || made('go', capacity => 11)$$, $$made('go') || bf_empty(10)$$,
  $$bf_intersect(bf_add_all(made('redisbloom', 'decimal', 1, 2), '{1,2}'), made('redisbloom', 'decimal', 1, 2))$$,
  $$bf_add_all(made('redisbloom', 'decimal', 2), '{1,2,3}')$$);

-- Each link halves the error rate, so a chain ends where a double does.
SELECT pg_temp.try(format($$(SELECT bf_agg_like(i, made('redisbloom', 'decimal', 1, 1)) @> 1
                             FROM generate_series(1, %s) i)$$, keys))
FROM unnest('{1000,5000}'::int[]) keys;

-- Keys that don't fit are never cut down to other keys.
SELECT pg_temp.try($$bf_add(made('go', 'int32le'), 2147483648)$$, $$bf_add_all(made('go', 'int32be'), '{-2147483649}')$$,
  $$bf_agg_like(9223372036854775808, made('guava'))$$, $$bf_add(made('guava'), 1.5)$$, $$bf_add(made('guava'), 'NaN'::numeric)$$,
  $$bf_contains_each(bf_add(made('go', 'int32le'), 1), ARRAY[1, 1.0, 1.5, 4294967297, 1e30])$$,
  $$bf_add(made('go', 'decimal'), 1.5)$$, $$made('go', 'decimal') @> 1.5$$, $$made('go', 'utf8') @> 1$$,
  $$made('guava') @> 1::float8$$, $$made('go', 'bytes') @> 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'$$);

-- Every spelling of a uuid is ambiguous, and nothing else is. A probe can read bare hex both ways.
SELECT pg_temp.try($$bf_add(made('go', 'bytes'), 'a0eebc999c0b4ef8bb6d6bb9bd380a11')$$);
SELECT key, pg_temp.try(format($$made('go', 'bytes') @> %L$$, key))
FROM unnest(ARRAY['a0eebc999c0b4ef8bb6d6bb9bd380a11', ' {A0EEBC99-9C0B4EF8-BB6D6BB9-BD380A11} ',
                  'a0ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0a11', 'a0eebc999c0b4ef8bb6d6bb9bd380a1',
                  'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11.png', '\xa0eebc999c0b4ef8bb6d6bb9bd380a11']) key;

-- The bytes that each encoding hashes.
SELECT encoding, key, pg_temp.try(format($$bf_export(bf_add(made('go', %L), %s)) = bf_export(bf_add(made('go', 'bytes'), %L::bytea))$$,
                                         encoding, key, bytes))
FROM (VALUES ('int32le', '-2', '\xfeffffff'), ('int32be', '-2', '\xfffffffe'), ('int64be', '258::int2', '\x0000000000000102'),
             ('decimal', '-9223372036854775808', '-9223372036854775808'), ('decimal', '1e20', '100000000000000000000'),
             ('decimal', '12.0', '12'), ('utf8', $$' a '::varchar$$, ' a '), ('utf8', $$'a'::char(3)$$, 'a'),
             ('utf16le', $$U&'a\+01F600'$$, '\x61003dd800de'), ('utf16le', $$''$$, ''),
             ('bytes', $$'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid$$, '\xa0eebc999c0b4ef8bb6d6bb9bd380a11')
     ) AS t(encoding, key, bytes);

-- Imports.  The first case of each format is sound.
SELECT fault, pg_temp.try(format('import(%L, %L)', hex, format))
FROM (VALUES ('guava', 'none', '01 01 00000001 0000000000000001'), ('guava', 'empty', ''),
  ('guava', 'truncated', '01 01 00000001 00000000000000'), ('guava', 'padded', '01 01 00000001 0000000000000001 00'),
  ('guava', 'strategy', '02 01 00000001 0000000000000001'), ('guava', 'no hashes', '01 00 00000001 0000000000000001'),
  ('guava', 'no words', '01 01 00000000'), ('guava', 'negative', '01 01 ffffffff'), ('guava', 'absurd', '01 01 7fffffff'),
  ('go', 'none', '0000000000000008 0000000000000001 0000000000000010 0000000000000001'), ('go', 'truncated', '00'),
  ('go', 'padded', '0000000000000008 0000000000000001 0000000000000008 0000000000000001 00'),
  ('go', 'no bits', '0000000000000000 0000000000000001 0000000000000000'),
  ('go', 'short set', '0000000000000009 0000000000000001 0000000000000008 0000000000000001'),
  ('go', 'hashes', '0000000000000008 0000000100000001 0000000000000008 0000000000000001'),
  ('go', 'spare bits', '0000000000000008 0000000000000001 0000000000000008 0000000000000100'),
  ('go', 'absurd', 'ffffffffffffffff 0000000000000001 ffffffffffffffff'),
  ('parquet', 'none', '1540 1c1c0000 1c1c0000 1c1c0000 00' || repeat('01000000', 8)), ('parquet', 'empty', ''),
  ('parquet', 'truncated', '1540 1c1c0000 1c1c0000 1c1c0000 00' || repeat('00', 31)),
  ('parquet', 'other hash', '1540 1c1c0000 1c2c0000 1c1c0000 00' || repeat('00', 32)),
  ('parquet', 'negative', '1541 1c1c0000 1c1c0000 1c1c0000 00' || repeat('00', 32)),
  ('parquet', 'half a block', '1520 1c1c0000 1c1c0000 1c1c0000 00' || repeat('00', 16)),
  ('parquet', 'long varint', '15ffffffffff01 1c1c0000 1c1c0000 1c1c0000 00'),
  ('parquet', 'absurd', '15c0ffffff7f 1c1c0000 1c1c0000 1c1c0000 00')) AS t(format, fault, hex);

-- JSON.  The first three are sound.
SELECT pg_temp.try(VARIADIC array_agg(format('from_json(%L)', document)))
FROM unnest(ARRAY['{"m":64,"k":1,"b":"AAAAAAAAAED7_wAAAAAAAA=="}',
  E' { "b" : "AAAAAAAAAED7_wAAAAAAAA\\u003d=", "x": [], "k": 1,\n"m": 64 }\n', '{"m":64,"k":1,"b":"AAAAAAAAAED7/wAAAAAAAA=="}',
  '[]', '{"m":64,"k":1,"b":null}', '{"m":64,"b":""}', '{"m":"64","k":1,"b":""}', '{"m":-1,"k":1,"b":""}',
  '{"m":64,"k":1.5,"b":""}', '{"m":99999999999999999999,"k":1,"b":""}', '{"m":64,"k":1,"b":"!"}', '{"m":64,"k":1,"b":""}',
  '{"m":65,"k":1,"b":"AAAAAAAAAED7_wAAAAAAAA=="}', '{"m":64,"k":1,"b":"AAAAAAAAAED7_wAA"}', '{"m":64']) document;

-- RedisBloom's chunks: a header, and two links of 8 bytes.
CREATE TABLE dump AS
SELECT f, d[1] AS header, d[2] AS a, d[3] AS b
FROM bf_add_all(made('redisbloom', 'decimal', 1, 2), '{1,2}') f, LATERAL (SELECT array_agg(data) FROM bf_scandump(f)) AS t(d);
SELECT fault, pg_temp.try(format($$SELECT bf_loadchunks(%L, ARRAY[%s]::bytea[], 'decimal') = f FROM dump$$, iterators, chunks))
FROM (VALUES ('none', '{1,9,17}', 'header, a, b'), ('none: shuffled and closed', '{17,0,1,9}', $$b, '', header, a$$),
  ('none: recut', '{1,4,9,17}', 'header, substr(a, 1, 3), substr(a, 4), b'), ('no chunks', '{}', ''),
  ('no header', '{9,17}', 'a, b'), ('first missing', '{1,17}', 'header, b'), ('last missing', '{1,9}', 'header, a'),
  ('truncated', '{1,9,17}', 'header, substr(a, 2), b'), ('padded', '{1,9,17}', 'header, a, b || b'),
  ('repeated', '{1,9,9,17}', 'header, a, a, b'), ('two headers', '{1,1,9,17}', 'header, header, a, b'),
  ('spans links', '{1,17}', 'header, a || b'), ('extra', '{1,9,17,25}', 'header, a, b, b'),
  ('absurd iterator', '{1,9,9223372036854775807}', 'header, a, b'), ('negative', '{-1,1,9,17}', 'a, header, a, b'),
  ('NULL', '{1,9,17}', 'header, a, NULL'), ('unpaired', '{1,9}', 'header, a, b'),
  ('short header', '{1,9,17}', 'substr(header, 1, 19), a, b'), ('long header', '{1,9,17}', 'header || a, a, b')
     ) AS t(fault, iterators, chunks);
SELECT fault, pg_temp.try(format($$SELECT bf_loadchunks('{1,9,17}', ARRAY[overlay(header PLACING %L FROM %s), a, b], 'decimal') FROM dump$$,
                                 bytes, at + 1))
FROM (VALUES ('total', 0, '\x03'), ('no links', 8, '\x00'), ('absurd links', 8, '\xffffffff'), ('32-bit hash', 12, '\x01'),
  ('unknown option', 13, '\x01'), ('bytes', 20, '\x09'), ('absurd size', 20, '\x00000000000000100000000000000080'),
  ('rate', 44, '\x000000000000f87f'), ('hashes', 60, '\x01'), ('absurd hashes', 60, '\xffffffff'),
  ('capacity', 64, '\x00'), ('modulus', 72, '\x07')) AS t(fault, at, bytes);

SET client_min_messages = warning;
DROP SCHEMA regress_exchange CASCADE;

-- Outside Java an application's integers may be unsigned, so these are not known to be absent.
SELECT bf_empty(10, format => 'go', key_encoding => 'int32be') @> 4294967295;
SELECT bf_empty(10, format => 'go', key_encoding => 'int64be') @> 18446744073709551615;
SELECT bf_empty(10, format => 'go', key_encoding => 'int32be') @> 4294967296 AS past_uint32,
       bf_empty(10, format => 'go', key_encoding => 'int64be') @> 18446744073709551616 AS past_uint64,
       bf_empty(10, format => 'guava', key_encoding => 'int32le') @> 4294967295 AS in_java;

-- Over no rows, a shape that is no constant is unknown. The hint restores it.
CREATE TEMP VIEW nothing AS
SELECT bf_agg_like(1, (SELECT bf_empty(10, format => 'go', key_encoding => 'int64le'))) AS f WHERE false;
SELECT bf_export(f) FROM nothing;
SELECT bf_export(shape || f) = bf_export(shape) AS restored
FROM nothing, bf_empty(10, format => 'go', key_encoding => 'int64le') shape;
DROP VIEW nothing;
