-- Common built-in expressions don't keep VACUUM from rebuilding, but their lookalikes do.
CREATE TYPE pg_temp.pair AS (a int, b int);
CREATE FUNCTION pg_temp.own(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN id; END';
CREATE TEMP TABLE t AS
SELECT n, jsonb_build_object('a', n) AS doc, 'w ' || n AS body, ARRAY[n, 1] AS list, date '2000-01-01' + n AS day,
       ARRAY[(n, n)::pg_temp.pair] AS pairs, n::float8 AS measure, point(n, n) AS place
FROM generate_series(1, 400) n;
CREATE TEMP TABLE cases (number serial, method text, key text);
INSERT INTO cases (method, key) VALUES
    ('bloomskip', $$doc['a']$$),
    ('bloomskip', $$string_to_array(body, ' ')$$),
    ('bloomskip', $$regexp_split_to_array(body, '\s+')$$),
    ('bloomskip', 'list[:1] || n'),
    ('bloomfilter', $$doc['a']::text$$),
    ('bloomfilter', $$(string_to_array(body, ' '))[2]$$),
    ('bloomfilter', $$(regexp_match(body, '\d+'))[1]$$),
    ('bloomfilter', 'list[1] + cardinality(list)'),
    ('bloomfilter', $$CASE WHEN list @> '{1}' AND doc ?| '{a}' THEN n END$$),
    ('bloomfilter', 'greatest(n, 0)'),
    ('bloomfilter', 'extract(doy FROM day + 1)'),
    ('bloomfilter', 'round(n / 3.0, 2)'),
    ('bloomfilter', 'list[pg_temp.own(n) * 0 + 1]'),
    ('bloomfilter', '(ARRAY[pg_temp.own(n)])[1]'),
    ('bloomfilter', 'greatest(n, pg_temp.own(n))'),
    ('bloomfilter', 'CASE WHEN pairs @> pairs THEN n END'),
    ('bloomfilter', '(greatest(pairs[1], pairs[2])).a'),
    ('bloomfilter', $$(string_to_array(measure::text, ' '))[1]$$),
    ('bloomfilter', 'place[0]'),
    ('bloomfilter', $$day::timestamp AT TIME ZONE 'EST'$$);
\set ECHO none
SELECT format('CREATE INDEX case_%s ON t USING %s ((%s))', number, method, key) FROM cases \gexec
\set ECHO all
DELETE FROM t WHERE n > 100;
VACUUM t;
SELECT key, stale = 0 AS rebuilt, ready, bloom_verify('case_' || number) AS missed
FROM cases, bloom_info('case_' || number) ORDER BY number;
DROP TABLE t;
