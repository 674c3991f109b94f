-- Size follows the number of keys, even if they were chosen by their hashes.
CREATE SCHEMA chosen;
SET search_path = chosen, public;

-- Runs follow hash order, so keys with the lowest hashes crowd into the first ones of every layer.
CREATE UNLOGGED TABLE hashed AS
SELECT id, ('x' || substr(split_part(id::bloom_key::text, ':', 3), 1, 6))::bit(24)::int / 2 ^ 24 AS place
FROM generate_series(1, 640000) id;

-- Each round of 10000 keys is from half as wide a range as the last.
CREATE VIEW crowded AS
SELECT id FROM hashed WHERE place < 0.5 ^ floor(ln(id / 10000.0::float8) / ln(2)) ORDER BY id;

CREATE TABLE plain (id int);
CREATE TABLE picked (id int);
CREATE INDEX plain_known ON plain USING bloomfilter (id);
CREATE INDEX picked_known ON picked USING bloomfilter (id);
INSERT INTO picked TABLE crowded;
INSERT INTO plain SELECT generate_series(1, count(*)) FROM picked;
SELECT count(*) FROM picked;
SELECT pg_relation_size('picked_known') <= 2 * pg_relation_size('plain_known') AS in_proportion, bloom_verify('picked_known');
REINDEX TABLE picked;
SELECT pg_relation_size('picked_known') <= 2 * pg_relation_size('plain_known') AS in_proportion, bloom_verify('picked_known');

-- It still grows for other keys, and finds those that a full page took.
INSERT INTO picked SELECT -generate_series(1, 200000);
SELECT layers > 2 AS grew, bloom_verify('picked_known') FROM bloom_info('picked_known');
SELECT bf_contains_all(bf_snapshot('picked_known'), array_agg(id)) AS in_snapshot FROM picked;

-- A skip index seeds the hash with its column's number. A sparse filter ends in its one hash and a checksum.
CREATE TABLE narrow AS
SELECT row_number() OVER () - 1 AS n, id
FROM generate_series(1, 400000) id, CAST(bf_add((SELECT bf_empty(1000, seed => 1)), id) AS bytea) AS bytes
WHERE get_byte(bytes, length(bytes) - 9) = 0;
TRUNCATE plain, picked;
DROP INDEX plain_known, picked_known;
CREATE INDEX plain_skip ON plain USING bloomskip (id);
CREATE INDEX picked_skip ON picked USING bloomskip (id);
INSERT INTO plain SELECT n FROM generate_series(1, 80) round, narrow ORDER BY round, n;
INSERT INTO picked SELECT id FROM generate_series(1, 80) round, narrow ORDER BY round, n;
SELECT pg_relation_size('picked_skip') <= 2 * pg_relation_size('plain_skip') AS in_proportion, bloom_verify('picked_skip');
SELECT layers AS before FROM bloom_info('picked_skip') \gset
INSERT INTO picked SELECT -generate_series(1, 300000);
SELECT layers > :before AS grew, bloom_verify('picked_skip') FROM bloom_info('picked_skip');

-- A named filter measures a layer by its first rows, which small batches can fill alone.
SELECT bf_reserve('lasting', 100000), bloom_reserve('expiring', 400000, ttl => '1 year'),
       bloom_reserve('removable', 100000, removable => true);
CREATE TABLE batches AS
SELECT f, array_agg(id) AS keys
FROM (VALUES ('lasting', 0.13), ('expiring', 0.07), ('removable', 0.07)) AS filters(f, share)
JOIN hashed ON place < share AND id <= 200000 GROUP BY f, id / 20000;
SELECT count(bloom_add_all(f, keys)) FROM batches;
SELECT f, layers, kept
FROM (SELECT f, bool_and(bloom_contains_all(f, keys)) AS kept FROM batches GROUP BY f) AS probed, bloom_info(f) ORDER BY f;

SET client_min_messages = warning;
DROP SCHEMA chosen CASCADE;
