-- A skip index finds a value by any other that its operator calls equal.
CREATE SCHEMA skip_types;
SET search_path = skip_types, public;
CREATE TYPE mood AS ENUM ('calm', 'cross');
CREATE DOMAIN code AS varchar(9);

CREATE FUNCTION try(stored text, condition text, OUT indexed bool, OUT matches bigint) LANGUAGE plpgsql AS $$
DECLARE
    query text := 'SELECT count(*) FROM one WHERE ' || condition;
    plan json;
    scanned bigint;
BEGIN
    EXECUTE format('CREATE TABLE one AS SELECT %s AS k', stored);
    EXECUTE query INTO scanned;
    CREATE INDEX ON one USING bloomskip (k);
    SET LOCAL enable_seqscan = off;
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    indexed := plan::text LIKE '%Index Cond%';
    EXECUTE query INTO matches;
    ASSERT matches = scanned, condition;
    -- An operator that the index doesn't understand would read every page.
    TRUNCATE one;
    INSERT INTO one VALUES (NULL);
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    ASSERT NOT indexed OR plan::jsonb @? '$.**."Lossy Heap Blocks" ? (@ == 0)', condition;
    DROP TABLE one;
END $$;
SET jit = off;

SELECT stored, condition, try.* FROM (VALUES
    ('-5::int2', 'k = -5::int8'), ('-5::int4', 'k = -5::int2'), ('-5::int8', 'k = -5::int4'),
    ('-5::int4', 'k = 4294967291'), ('1.50', 'k = 1.5'), ('1.0', 'k = 1'),
    ('0.5::real', 'k = 0.5::float8'), ('0::float8', $$k = '-0'::real$$), ($$'NaN'::real$$, $$k = -'NaN'::float8$$),
    ('4294967295::oid', 'k = -1'), ($$'pg_class'::regclass$$, $$k = 'pg_class'::regclass$$),
    ($$'a'::text$$, $$k = 'a'::name COLLATE "default"$$), ($$'a'::name$$, $$k = 'a'::text$$), ($$'a'::code$$, $$k = 'a'$$),
    ($$'a'::char(3)$$, $$k = 'a    '$$), ($$'a'::char(3)$$, $$k = 'a '::varchar$$),
    ($$repeat('long', 9000)$$, $$k = repeat('long', 9000)$$),
    ($$'a'::"char"$$, $$k = 'a'$$), ($$'a'::bytea$$, $$k = '\x61'$$), ('true', $$k = ANY ('{t}')$$),
    ($$'2020-01-01'::date$$, $$k = '2020-01-01'$$), ($$'2020-01-01'::timestamp$$, $$k = '2020-01-01'$$),
    ($$'2020-01-01 01:00+1'::timestamptz$$, $$k = '2020-01-01 00:00+0'$$),
    ($$'1 day'::interval$$, $$k = '24 hours'$$), ($$'10:00'::time$$, $$k = '10:00'$$),
    ($$'10:00+1'::timetz$$, $$k = '10:00+1'$$), ($$'{"a":1}'::jsonb$$, $$k = '{"a":1.0}'$$),
    ($$'cross'::mood$$, $$k = 'cross'$$), ('int4range(1, 3)', $$k = '[1,2]'$$),
    ($$'{[1,2),[2,3)}'::int4multirange$$, $$k = '{[1,3)}'$$), ($$'10.0.0.0/8'::cidr$$, $$k = '10.0.0.0/8'::inet$$),
    ($$'08:00:2b:01:02:03'::macaddr$$, $$k = '08002b010203'$$), ($$'08:00:2b:01:02:03'::macaddr8$$, $$k = '08002b010203'$$),
    ($$'0/1'::pg_lsn$$, $$k = '0/1'$$), ($$'(1,1)'::tid$$, $$k = '(1,1)'$$), ($$'5'::xid$$, $$k = '5'$$),
    ($$'5'::xid8$$, $$k = '5'$$), ($$'5'::cid$$, $$k = '5'$$), ($$'1 2'::oidvector$$, $$k = '1 2'$$),
    ('ARRAY[[1.0], [2.0]]', $$k @> '{2}'$$), ($$'{cross}'::mood[]$$, $$k && '{calm,cross}'$$),
    ($$'{a}'::code[]$$, $$k @> '{a}'$$),
    -- These compare as another type, which the index did not hash.
    ($$'a '::varchar$$, $$k = 'a'::char(3)$$), ($$'a'::char(3)$$, $$k = 'a'::text$$), ('-1', 'k = 4294967295::oid'),
    ('1', 'k = 1.0'), ($$'2020-01-01'::date$$, $$k = '2020-01-01'::timestamp$$)) cases(stored, condition), try(stored, condition);

-- A composite value's hash changes when its type gains a field, however deep it lies.
\set VERBOSITY sqlstate
CREATE TYPE pair AS (a int, b int);
CREATE DOMAIN pairs AS pair[];
CREATE TYPE span AS RANGE (subtype = pair[]);
CREATE TABLE nested (lists pairs[], span span, spans span_multirange);
CREATE INDEX ON nested USING bloomskip (lists);
CREATE INDEX ON nested USING bloomskip (span);
CREATE INDEX ON nested USING bloomskip (spans);
CREATE OPERATOR CLASS record_ops FOR TYPE record USING bloomskip AS OPERATOR 1 =;
CREATE INDEX ON nested USING bloomskip (((lists[1])[1]) record_ops);

-- A superuser's class may have an equality of its own, and operators that no hash can serve.
CREATE FUNCTION same_size(a int, b int) RETURNS bool IMMUTABLE STRICT LANGUAGE plpgsql AS 'BEGIN RETURN abs(a) = abs(b); END';
CREATE FUNCTION hash_size(a int) RETURNS int IMMUTABLE STRICT RETURN abs(a);
CREATE OPERATOR |=| (FUNCTION = same_size, LEFTARG = int, RIGHTARG = int);
CREATE OPERATOR CLASS size_ops FOR TYPE int USING hash AS OPERATOR 1 |=|, FUNCTION 1 hash_size(int);
CREATE OPERATOR CLASS size_ops FOR TYPE int USING bloomskip AS OPERATOR 1 |=|;
CREATE OPERATOR CLASS document_ops FOR TYPE jsonb USING bloomskip AS OPERATOR 1 =, OPERATOR 2 <@;
CREATE TABLE custom AS SELECT -5 AS number, jsonb '[1, 2]' AS document;
CREATE INDEX ON custom USING bloomskip (number size_ops, document document_ops);
SET enable_seqscan = off;
EXPLAIN (COSTS OFF) SELECT number FROM custom WHERE number |=| 5 AND document <@ '[1, 2, 3]';
SELECT number FROM custom WHERE number |=| 5;
SELECT number FROM custom WHERE document <@ '[1, 2, 3]';

-- So may a family, across types or for arrays.
CREATE FUNCTION opposite(a int, b bigint) RETURNS bool IMMUTABLE STRICT LANGUAGE plpgsql AS 'BEGIN RETURN a = -b; END';
CREATE FUNCTION hash_opposite(b bigint) RETURNS int IMMUTABLE STRICT RETURN hashint8(-b);
CREATE OPERATOR =!= (FUNCTION = opposite, LEFTARG = int, RIGHTARG = bigint);
CREATE OPERATOR FAMILY opposite_ops USING hash;
ALTER OPERATOR FAMILY opposite_ops USING hash ADD OPERATOR 1 =!= (int, bigint), FUNCTION 1 hashint4(int), FUNCTION 1 hash_opposite(bigint);
CREATE OPERATOR CLASS loose_ops FOR TYPE int USING bloomskip AS OPERATOR 1 =, OPERATOR 1 =!= (int, bigint), OPERATOR 2 |=|, OPERATOR 3 <;
CREATE OPERATOR CLASS list_ops FOR TYPE anyarray USING bloomskip AS OPERATOR 1 =, OPERATOR 2 &&, OPERATOR 3 <@;
CREATE TABLE loose AS SELECT -5 AS number, '{}'::int[] AS empty, '{1}'::int[] AS list;
CREATE INDEX ON loose USING bloomskip (number loose_ops, empty list_ops, list list_ops);
PREPARE all_kinds AS SELECT number FROM loose
WHERE number =!= 5::bigint AND number |=| 5 AND number < 0 AND empty <@ '{1}' AND list && '{1,2}';
EXPLAIN (COSTS OFF) EXECUTE all_kinds;
EXECUTE all_kinds;

-- A range is compared in an order of its own, which the hash of its bounds knows nothing of.
CREATE FUNCTION compare_sizes(a int, b int) RETURNS int IMMUTABLE STRICT RETURN btint4cmp(abs(a), abs(b));
CREATE OPERATOR CLASS size_ops FOR TYPE int USING btree AS OPERATOR 3 |=|, FUNCTION 1 compare_sizes(int, int);
CREATE TYPE sizes AS RANGE (subtype = int, subtype_opclass = size_ops);
CREATE INDEX ON loose USING bloomskip (sizes(number, NULL));

SET client_min_messages = warning;
DROP SCHEMA skip_types CASCADE;
