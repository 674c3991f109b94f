-- Keys that can be read in two ways: bare hex, text too long for a name, and 12.00 in Parquet.

\pset format unaligned
SELECT sha256('a') AS bytes, encode(sha256('a'), 'hex') AS hex, encode(sha256('b'), 'hex') AS absent \gset

-- Every kind of probe finds bytes by their bare hex.
SELECT bf_agg(k, 10, 1e-9) AS bf, cbf_agg(k, 10, 1e-9) AS cbf, cf_agg(k, 10, 1e-9) AS cf
FROM unnest(ARRAY[:'bytes', :'bytes', 'cafe', '\x12']::bytea[]) k \gset
SELECT key, :'bf'::bf @> key AS bf, key <@ :'cbf'::cbf AS cbf, cf_contains(:'cf', key::varchar) AS cf,
       cbf_count(:'cbf', key) AS count
FROM unnest(ARRAY[:'hex', upper(:'hex'), '0x12', ' 12 ', 'cafe', :'absent', '012', '0x', '', '\x3132', '\xcafe']) key;
SELECT bf_contains_each(:'bf', ARRAY[NULL, :'absent', :'hex', 'cafe', '12']), bf_contains_any(:'bf', '{13,12}'),
       bf_contains_all(:'bf', '{cafe,12}'), :'bf'::bf @> '12'::bytea AS typed_has_one_reading;

CREATE TABLE probes AS SELECT unnest(ARRAY[:'hex', :'absent']) AS key UNION ALL SELECT 'z' || generate_series(1, 1000);
SELECT count(*) FILTER (WHERE key = :'hex') AS found, count(*) FROM probes WHERE :'bf'::bf @> key;
SELECT count(*) FROM probes WHERE NOT :'bf'::bf @> key;

CREATE TABLE digests AS SELECT 1 AS id, :'bytes'::bytea AS digest, 'cafe'::bytea AS word;
CREATE INDEX by_digest ON digests USING bloomfilter (digest) WITH (error_rate = 1e-9);
CREATE INDEX by_all ON digests USING bloomfilter (id, digest, word) WITH (error_rate = 1e-9);
SELECT bloom_contains('by_digest', :'hex'), bloom_contains_each('by_digest', ARRAY[:'absent', NULL, :'hex']),
       bloom_contains_any('by_digest', ARRAY[:'hex']), bloom_contains_all('by_digest', ARRAY[:'hex']);

-- Each field of a row is read both ways, whichever way the others are.
SELECT key, bloom_contains('by_all', key), bf_snapshot('by_all') @> key AS value
FROM (VALUES (1, :'hex', 'cafe'), (1, :'hex', '63616665'), (1, :'absent', 'cafe'), (1, :'hex', NULL)) key;
SELECT bloom_contains('by_all', format('(1,%s,cafe)', :'hex')) AS literal,
       bloom_contains_each('by_all', ARRAY[(2, :'hex', 'cafe'), (1, :'hex', 'cafe')]);
SELECT bf_agg((b, b, b, b, b, b, b, b, b), 10, 1e-9) AS wide FROM CAST('\x12' AS bytea) b \gset
SELECT :'wide'::bf @> '(12,12,12,12,12,12,12,12,"\\x12")';
SELECT :'wide'::bf @> '(12,12,12,12,12,12,12,12,12)';

SELECT format, bf_contains_each(f, ARRAY[:'hex', md5('a'), 'cafe', :'absent', md5('b')])
FROM unnest('{guava,go,redisbloom,parquet}'::text[]) format,
     bf_add_all(bf_empty(1000, 1e-6, format => format, key_encoding => 'bytes'),
                ARRAY[:'bytes', decode(md5('a'), 'hex'), 'cafe']) f;

-- Adding stores the characters, and warns once of 32 digits or more.
\set empty 'cbf_empty(100, 1e-9, ''bytea'')'
SELECT cbf_add(:empty, md5('a')) = cbf_add(:empty, md5('a')::bytea) AS characters;
\set VERBOSITY terse
SELECT cbf_add_all(:empty, ARRAY['z', md5('a'), md5('b')]) @> md5('b');
SELECT cbf_agg_like(md5(i::text), :empty) @> md5('3') FROM generate_series(1, 3) i;
SELECT bf_add(bf_snapshot('by_all'), (2, :'absent', 'z')) @> (2, :'absent', 'z') AS row;
SELECT bf_add(bf_empty(10, format => 'go', key_encoding => 'bytes'), :'hex') @> :'hex' AS foreign;
SELECT cbf_add_all(:empty, ARRAY[left(:'hex', 30), :'bytes', :'hex' || 'z']) IS NOT NULL AS quiet,
       bf_agg(:'hex'::text) IS NOT NULL AS text_filter;

-- A removal undoes an add of the same text, but leaves a key that may be there as bytes.
\set VERBOSITY default
SELECT cbf_remove(:'cbf', 'cafe') @> 'cafe' AS characters, cbf_remove(:'cbf', '12') @> '12' AS bytes;
\set VERBOSITY terse
SELECT cf_contains_each(cf_remove_all(:'cf', '{12,cafe}'), '{12,cafe}');

-- In a full filter, many keys' characters test true by chance. Removing those would lose other keys.
SET client_min_messages = error;
CREATE TABLE many AS SELECT array_agg(decode(md5(i::text), 'hex')) AS bytes, array_agg(md5(i::text)) AS hex
FROM generate_series(1, 1000) i;
SELECT cbf_contains_all(cbf_remove_all(cbf_add_all(cbf_empty(1000, 0.2), bytes), hex), bytes) AS unharmed FROM many;
SELECT cbf_reserve('crowded', 1000, 0.2);
SELECT cardinality(bloom_add_all('crowded', bytes)) FROM many;
SELECT true = ANY (bloom_remove_all('crowded', hex)) AS removed FROM many;
SELECT bloom_contains_all('crowded', bytes) AS unharmed FROM many;
RESET client_min_messages;

SELECT bloom_reserve('seen', 100, 1e-9, 'bytea', removable => true);
SELECT bloom_add_all('seen', '{"\\x12","\\x12","\\x34"}'::bytea[]);
SELECT bloom_contains('seen', '12'), bloom_count('seen', '12');
SELECT bloom_add_new_all('seen', '{12,ab,NULL,34,ab,cd}'), bloom_add_new('seen', '12');
SELECT bloom_contains_each('seen', '{12,ab,34,cd}'::bytea[]) AS characters;
SELECT bloom_add_all('seen', '{34,ef}');
SELECT bloom_remove_all('seen', '{34,ab,12,56,cd}');
SELECT bloom_contains_each('seen', '{34,ab,cd,ef,"\\x12","\\x34"}'::bytea[]);
SELECT bloom_add_new('seen', :'hex');
SELECT bloom_remove('seen', :'hex');
\set VERBOSITY default

-- An index on a name cuts long text as SQL does, between characters. One on text doesn't.
SELECT repeat('a', 70) AS long, repeat('é', 40) AS accents \gset
CREATE DOMAIN label AS name;
CREATE TABLE names (id int, n name, l label, t text) PARTITION BY HASH (id);
CREATE TABLE names_0 PARTITION OF names FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO names VALUES (1, :'long', :'accents', left(:'long', 63));
CREATE INDEX by_name ON names_0 USING bloomfilter (n) WITH (error_rate = 1e-9);
CREATE INDEX by_text ON names USING bloomfilter (t) WITH (error_rate = 1e-9);
CREATE INDEX by_row ON names USING bloomfilter (id, l, t) WITH (error_rate = 1e-9);
SELECT bloom_contains('by_name', :'long') AS name, bloom_contains('by_text', :'long') AS text,
       bloom_contains_each('by_name', ARRAY['b' || :'long', left(:'long', 64), left(:'long', 62)]),
       (SELECT count(*) FROM names WHERE n = :'long');
SELECT bloom_contains_each('by_row', ARRAY[(1, :'accents', left(:'long', 63)), (1, :'accents', :'long'::text),
                                           (1, NULL::text, :'long')]);

-- Only a literal is cut. A value can't follow that, since it has the bytes of a filter of text.
SELECT bool_or(n = :'long'::text) AS equals_text, bf_agg(n)::text = bf_agg(t)::text AS same_bytes FROM names;

-- A char(n) equals a varchar whatever its trailing spaces, so an index on varchar can't answer for one.
CREATE TABLE spaced AS SELECT 1 AS id, 'a '::varchar AS v, 'a '::text AS t;
CREATE INDEX of_varchar ON spaced USING bloomfilter (v);
CREATE INDEX of_bpchar ON spaced USING bloomfilter ((v::bpchar));
CREATE INDEX of_text ON spaced USING bloomfilter (t);
CREATE INDEX of_both ON spaced USING bloomfilter (t, v);
\set padded '''a''::char(3)'
SELECT bloom_contains('of_varchar', :padded);
SELECT bloom_contains_any('of_both', ARRAY[('a '::text, :padded)]);
SELECT v = :padded AS varchar, bloom_contains('of_bpchar', :padded),
       t = :padded AS text, bloom_contains('of_text', :padded), bloom_contains('of_both', (:padded, v))
FROM spaced;

-- SQL doesn't cut what it compares with char(n) or varchar(n), and "char" is no key.
CREATE TABLE short AS SELECT 'abcd'::char(3) AS c, 'abcd'::varchar(3) AS v;
SELECT bool_or(c = 'abcd'), bf_agg(c) @> 'abcd', bool_or(v = 'abcd'), bf_agg(v) @> 'abcd' FROM short;
\set VERBOSITY terse
SELECT bf_agg('a'::"char");

-- Without a scale in the encoding, a Parquet decimal is also read with the scale that it is written with.
SELECT encoding, f @> 12.00 AS decimal, f @> '-7.00' AS text, f @> 1200 AS unscaled, f @> 1200.0 AS whole,
       bf_contains_each(f, ARRAY[13.00, 12.00, 1200.000000000000000000000000])
FROM unnest('{int32le,int64le,fixed(5),shortest}'::text[]) encoding,
     bf_import(bf_export(bf_add_all(bf_empty(100, format => 'parquet', key_encoding => encoding || ' scale 2'),
                                    ARRAY[12, -7])), 'parquet', encoding) f;
SELECT bf_add(bf_empty(100, format => 'guava', key_encoding => 'int32le'), 1200) @> 12.00 AS guava,
       bf_add(bf_empty(100, format => 'parquet', key_encoding => 'int32le scale 1'), 120) @> 12.00 AS scaled;

DROP TABLE probes, digests, many, crowded, seen, names, spaced, short;
DROP DOMAIN label;
