-- What 1.1.0 was the first to store. stored.add_keys() adds to all of it, and the views probe it.

CREATE SCHEMA stored;
SET search_path = stored, public;

\ir ../../fixtures/skip.sql

CREATE VIEW keys AS
SELECT n::bigint AS id, 'word ' || n AS word, ARRAY['a' || n, 'b' || n] AS tags,
       jsonb_build_object('n', n, 'list', ARRAY[n / 4.0]) AS doc, make_interval(days => n, secs => n) AS span,
       time '00:00' + make_interval(secs => n) AS clock, timetz '00:00+02' + make_interval(secs => n) AS zoned,
       left(md5(n::text), 16)::macaddr8 AS address
FROM generate_series(1, 5000) n;

-- Indexes. They come before the rows, so that they grow. Rows lie far apart, to leave pages to skip.

CREATE TABLE added (LIKE keys) WITH (fillfactor = 20);
CREATE TABLE parted (LIKE keys) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (MINVALUE) TO (1001) WITH (fillfactor = 20);
CREATE TABLE high PARTITION OF parted FOR VALUES FROM (1001) TO (3001) WITH (fillfactor = 20);
CREATE UNLOGGED TABLE unlogged (LIKE keys) WITH (fillfactor = 20);

CREATE INDEX skip_added ON added USING bloomskip (id, word, tags, doc);
CREATE INDEX skip_parted ON parted USING bloomskip (word, tags, doc);
CREATE INDEX skip_unlogged ON unlogged USING bloomskip (lower(word)) WHERE id > 0;

CREATE INDEX followed ON added USING bloomfilter (id) WITH (recent_keys = 1100, capacity = 20000);
CREATE INDEX followed_parted ON parted USING bloomfilter (id) WITH (recent_keys = 1100, capacity = 20000);
CREATE INDEX by_doc ON added USING bloomfilter (doc);
CREATE INDEX by_times ON parted USING bloomfilter (span, clock, zoned, address);

-- Named filters: every combination of options, and every new type of key.

CREATE TABLE named (name text, key text, removable boolean, arguments text);
INSERT INTO named
SELECT concat_ws('_', 'stored.named', growth, removal, expiry, logging), 'id', removal IS NOT NULL,
       format('%s, removable => %L, ttl => %L, unlogged => %L', size, removal IS NOT NULL, ttl, logging IS NOT NULL)
FROM (VALUES ('fixed', '5000, expansion => 0'), ('growing', '300')) AS sizes(growth, size),
     (VALUES (NULL), ('removable')) AS removals(removal),
     (VALUES (NULL, NULL), ('expiring', '100 years')) AS expiries(expiry, ttl),
     (VALUES (NULL), ('unlogged')) AS loggings(logging);
INSERT INTO named VALUES ('stored.named_seeded', 'word', true, '300, removable => true, seed => 7, counter_bits => 8');
INSERT INTO named
SELECT 'stored.named_' || attname, attname, false, format('5000, key_type => %L', atttypid::regtype)
FROM pg_attribute WHERE attrelid = 'keys'::regclass AND attname IN ('doc', 'span', 'clock', 'zoned', 'address');

SELECT format('SELECT bloom_reserve(%L, %s)', name, arguments) FROM named \gexec
SELECT bloom_reserve('stored.unused', removable => true);

-- Values with the new types of key, and with one of the new encodings.

CREATE TABLE filters (docs cbf, spans bf, addresses cf, prices bf);
INSERT INTO filters VALUES (cbf_empty(5000), bf_empty(300, expansion => 2), cf_empty(5000),
                            bf_empty(5000, format => 'parquet', key_encoding => 'fixed(5) scale 2'));

CREATE PROCEDURE add_keys(first int, last int) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE filter named;
BEGIN
  INSERT INTO added SELECT * FROM keys WHERE id BETWEEN first AND last;
  INSERT INTO parted SELECT * FROM added WHERE id >= first;
  INSERT INTO unlogged SELECT * FROM added WHERE id >= first;
  FOR filter IN TABLE named LOOP
    EXECUTE format('SELECT bloom_add_all($1, array_agg(%I)) FROM added WHERE id >= $2', filter.key)
    USING filter.name, first;
  END LOOP;
  UPDATE filters SET (docs, spans, addresses, prices) = (
    SELECT cbf_add_all(docs, array_agg(doc)), bf_add_all(spans, array_agg(span)),
           cf_add_all(addresses, array_agg(address)), bf_add_all(prices, array_agg(id / 100.0))
    FROM added WHERE id >= first);
END $$;

-- Leave the indexes rebuilt by VACUUM, and grown since. The lists of recent keys have come round.
INSERT INTO added (id) SELECT generate_series(-500, -1);
DELETE FROM added;
VACUUM added;
CALL add_keys(1, 1900);

-- Followers that are 100 keys behind, and the hashes that this release would give them.
CREATE TABLE followers AS
SELECT name, token, NULL::bigint[] AS hashes
FROM unnest('{stored.followed,stored.followed_parted}'::text[]) name, bloom_sync(name);
CALL add_keys(1901, 2000);
UPDATE followers SET hashes = (SELECT added FROM bloom_sync(name, followers.token));

-- The answers of a named filter or a filter index, in the order of the ids.
CREATE FUNCTION answers(filter text, key text) RETURNS boolean[] LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE result boolean[];
BEGIN
  EXECUTE format('SELECT bloom_contains_each($1, array_agg(%s ORDER BY id)) FROM keys', key) INTO result USING filter;
  RETURN result;
END $$;

CREATE VIEW report AS
WITH probes(kind, filter, answers) AS (
  SELECT 'named', name, answers(name, key) FROM named
  UNION ALL
  SELECT 'index', name, answers(name, key)
  FROM (VALUES ('followed', 'id'), ('followed_parted', 'id'), ('by_doc', 'doc'),
               ('by_times', '(span, clock, zoned, address)')) AS indexes(name, key)
  UNION ALL
  SELECT 'value', each.*
  FROM (SELECT array_agg(doc) AS doc, array_agg(span) AS span, array_agg(address) AS address,
               array_agg(id / 100.0) AS price FROM keys) AS batch, filters,
       LATERAL (VALUES ('docs', cbf_contains_each(docs, doc)), ('spans', bf_contains_each(spans, span)),
                       ('addresses', cf_contains_each(addresses, address)),
                       ('prices', bf_contains_each(prices, price))) AS each
)
SELECT kind, filter, md5(answers::text) AS answers,
       true = ALL (answers[:present]) AND cardinality(array_positions(answers[present + 1:], true)) < 0.05 * (5000 - present)
         AS sound
FROM probes, (SELECT count(*)::int FROM added) AS truth(present);

-- Looks up every 50th key in a table, and counts the rows that skip indexes made it read in vain.
CREATE FUNCTION look_up(target text, condition text, OUT matched numeric, OUT in_vain numeric)
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off AS $$
DECLARE plan jsonb;
BEGIN
  EXECUTE format('EXPLAIN (ANALYZE, FORMAT JSON) SELECT FROM keys k, LATERAL (SELECT FROM %I t WHERE %s OFFSET 0) AS rows
                  WHERE k.id %% 50 = 0', target, condition) INTO plan;
  matched := plan #> '{0,Plan,Actual Rows}';
  in_vain := (SELECT sum(removed::numeric)
              FROM jsonb_path_query(plan, 'strict $.**."Rows Removed by Index Recheck"', silent => true) removed);
END $$;

-- in_vain is an average for each key, and NULL if no index was used.
CREATE VIEW lookups AS
SELECT target, condition, matched = present / 50 AND in_vain < present / 10 AS sound
FROM (VALUES ('added', 't.id = k.id'), ('added', 't.word = k.word'), ('added', 't.tags && k.tags'),
             ('added', 't.doc = k.doc'), ('parted', 't.word = k.word'), ('parted', 't.tags @> k.tags'),
             ('parted', 't.doc = k.doc'), ('unlogged', 'lower(t.word) = k.word AND t.id > 0')) AS queries(target, condition),
     look_up(target, condition), (SELECT count(*) FROM added) AS truth(present);

CREATE TABLE recorded AS TABLE report;

-- A cluster that has lost the forms it was made for would go on passing.
DO $$
BEGIN
  ASSERT (SELECT count(*) = 30 AND bool_and(sound) FROM recorded), 'a filter is unsound';
  ASSERT (SELECT bool_and(sound IS TRUE) FROM lookups), 'a skip index is unsound';
  ASSERT (SELECT bool_and(cardinality(hashes) IS NOT DISTINCT FROM 100) FROM followers), 'a follower got no hashes';
  ASSERT (SELECT bool_and((bloom_info(name)).layers > 1) FROM named WHERE name ~ 'growing'), 'a filter did not grow';
  ASSERT (bloom_info('skip_added')).layers > 1, 'the skip index did not grow';
END $$;
