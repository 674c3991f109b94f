-- A skip index searches within text and documents.
CREATE SCHEMA skip_search;
SET search_path = skip_search, public;
SET max_parallel_workers_per_gather = 0;
\set try `echo "${REGRESS_SOURCE:-.}/sql/include/skip_try.sql"`
\i :try

-- Each special row has a range to itself, among 200.
CREATE TABLE logs (id int, message text, attrs jsonb, ballast char(300) DEFAULT '')
    WITH (fillfactor = 10, autovacuum_enabled = off);
CREATE INDEX grown ON logs USING bloomskip (id, message text_pattern_ops, attrs);
INSERT INTO logs
SELECT n, coalesce(message, 'served ' || md5(n::text)), coalesce(attrs::jsonb, jsonb_build_object('n', n, 'level', 'info'))
FROM generate_series(0, 1599) n LEFT JOIN (VALUES
    (1, 'Connection REFUSED by peer', '{"user": {"id": 42, "roles": ["admin", "audit"]}}'),
    (2, '100% of c:\temp\new_file used', '{"user": [{"id": 42.0}], "ok": true, "note": null}'),
    (3, 'ОШИБКА чтения', '["red", ["green"], {"deep": "blue"}, "last"]'),
    (4, '连接被拒绝了', '"red"'),
    (5, 'ΟΔΟΣΑ', '{"empty": {}, "none": []}'),
    (6, 'ab', '{"id": -42}'),
    (7, '', '{}'),
    (8, repeat('on and ', 9000) || 'finally', repeat('[', 500) || '"bottom"' || repeat(']', 500))
) special(place, message, attrs) ON n = place * 160 ORDER BY n;
ANALYZE logs;

CREATE TEMP VIEW searches AS SELECT condition, try.* FROM unnest(ARRAY[
    $$message LIKE '%REFUSED%'$$, $$message LIKE '%refused%'$$, $$message ILIKE '%refused%'$$,
    $$message LIKE 'Conne%'$$, $$message LIKE '%ion R_FUSED%peer'$$, $$message LIKE '%00\% of %'$$,
    $$message LIKE '%c:\\temp\\%'$$, $$message LIKE '%w!_file%' ESCAPE '!'$$, $$message LIKE '%\R\E\F\U\S%'$$,
    $$message LIKE '%ШИБ%'$$, $$message ILIKE '%ОШИБКА%'$$, $$message ILIKE '%拒绝%'$$, $$message LIKE '%ΟΔΟΣ%'$$,
    $$message LIKE '%and finally'$$, $$message LIKE ANY ('{%REFUSED%,%ШИБ%,NULL}')$$, $$message LIKE (SELECT NULL)$$,
    $$message LIKE '%' || (SELECT md5('77')) || '%'$$, $$message = 'ab'$$, $$message = ''$$, $$message LIKE '%absent%'$$,
    $$attrs @> '{"user": {"id": 42.00}}'$$, $$attrs @> '{"user": [{"id": 42}]}'$$, $$attrs @> '{"id": 42}'$$,
    $$'{"user": {"roles": ["audit"]}}' <@ attrs$$, $$attrs @> '{"ok": true, "note": null}'$$, $$attrs @> '{"ok": false}'$$,
    $$attrs @> '"red"'$$, $$attrs @> '[["green"]]'$$, $$attrs @> '{"empty": {}}'$$, $$attrs @> '{"n": 77, "level": "info"}'$$,
    $$attrs @> (repeat('[', 500) || '"bottom"' || repeat(']', 500))::jsonb$$, $$attrs = '{}'$$, $$attrs = '{"id": -42.0}'$$,
    $$attrs ? 'red'$$, $$attrs ? 'last'$$, $$attrs ? 'user'$$, $$attrs ? 'roles'$$, $$attrs ?| '{ok,none,NULL}'$$, $$attrs ?& '{user,ok,NULL}'$$,
    $$attrs ?| '{}'$$, $$id = 160 AND message ILIKE '%refused%' AND attrs ? 'user'$$,
    -- These rule nothing out.
    $$message LIKE '%REFU%'$$, $$message LIKE 'a_'$$, $$attrs @> '{}'$$, $$attrs @> '[[]]'$$, $$attrs ?& '{NULL}'$$
    ]) condition, pg_temp.try('logs t WHERE ' || condition) try;

-- Some keys are still in the inbox. VACUUM moves them, and a build has none there.
CREATE TABLE at_first AS TABLE searches;
TABLE at_first;
CREATE TEMP VIEW changes AS
SELECT condition FROM searches JOIN at_first USING (condition)
WHERE NOT searches.same OR searches.ranges > greatest(at_first.ranges, 20);
SELECT layers, round(estimated_keys, -3) AS keys, bloom_verify('grown') FROM bloom_info('grown');
VACUUM logs;
TABLE changes;
SELECT layers, round(estimated_keys, -3) AS keys, bloom_verify('grown') FROM bloom_info('grown');
DROP INDEX grown;
CREATE INDEX CONCURRENTLY built ON logs USING bloomskip (id, message varchar_pattern_ops, attrs);
TABLE changes;

-- A pattern that is an error for some row is one with the index too.
SET enable_seqscan = off;
SELECT id FROM logs WHERE message LIKE (SELECT 'Connection\');

-- VACUUM forgets deleted rows, also those whose keys were in the inbox.
INSERT INTO logs VALUES (-1, 'fleeting thought', '{"fleeting": 1}');
SELECT ranges, rows FROM pg_temp.try($$logs t WHERE message LIKE '%fleeting thought%' AND attrs ? 'fleeting'$$);
DELETE FROM logs WHERE id < 800;
VACUUM (TRUNCATE false) logs;
SELECT ranges, rows FROM pg_temp.try($$logs t WHERE message LIKE '%fleeting thought%' OR attrs ? 'fleeting'$$);
SELECT stale, bloom_verify('built') FROM bloom_info('built');

-- Verification finds keys in the inbox, and notices those that are nowhere.
CREATE TABLE words (word text);
CREATE TABLE suffixes AS SELECT '' AS suffix;
CREATE FUNCTION fickle(word text) RETURNS text IMMUTABLE LANGUAGE plpgsql
AS 'BEGIN RETURN word || (SELECT suffix FROM skip_search.suffixes); END';
CREATE INDEX fickle_words ON words USING bloomskip (fickle(word) text_pattern_ops);
INSERT INTO words VALUES ('steady');
SELECT bloom_verify('fickle_words');
UPDATE suffixes SET suffix = ' no more';
SELECT bloom_verify('fickle_words');

-- One value can have more keys than the inbox holds, and a build more than its memory does.
CREATE TABLE books (body varchar) PARTITION BY LIST (left(body, 1));
CREATE UNLOGGED TABLE all_books PARTITION OF books DEFAULT;
CREATE INDEX by_body ON books USING bloomskip (body text_pattern_ops);
INSERT INTO books SELECT string_agg(md5(n::text), ' ') FROM generate_series(1, 6000) n;
SELECT count(*) FROM generate_series(1, 6000, 600) n JOIN books ON body LIKE '%' || md5(n::text) || '%';
SELECT bloom_verify('by_body');
TRUNCATE books;
INSERT INTO books SELECT md5(n::text) FROM generate_series(1, 12000) n;
SET maintenance_work_mem = '1MB';
REINDEX INDEX by_body;
RESET maintenance_work_mem;
SELECT layers, fill BETWEEN 0.3 AND 0.45 AS well_sized, bloom_verify('by_body') FROM bloom_info('by_body');

-- VACUUM folds the layers of a segment that the table has grown past.
CREATE TABLE long (message text, ballast char(500) DEFAULT '') WITH (fillfactor = 10, autovacuum_enabled = off);
CREATE INDEX folded ON long USING bloomskip (message text_pattern_ops);
INSERT INTO long SELECT md5(n::text) || md5((-n)::text) FROM generate_series(1, 4000) n;
VACUUM long;
SELECT layers > 2 AS layered FROM bloom_info('folded');
INSERT INTO long SELECT 'filler' FROM generate_series(1, 100);
VACUUM long;
SELECT layers, bloom_verify('folded') FROM bloom_info('folded');

-- A list reads the inbox twice, however long it is.
INSERT INTO long SELECT md5(n::text) FROM generate_series(1, 900) n;
BEGIN;
SELECT pg_stat_get_xact_blocks_fetched('folded'::regclass) AS before \gset
SELECT count(*) FROM long WHERE message = ANY (ARRAY(SELECT md5(n::text) FROM generate_series(801, 1000) n));
SELECT (pg_stat_get_xact_blocks_fetched('folded'::regclass) - :before) / 200 < 6 AS few_buffers_each;
COMMIT;

-- An index has only the keys that its family called for when it was built.
CREATE TABLE whole AS SELECT message, attrs FROM logs, generate_series(1, 10) ORDER BY id;
CREATE INDEX whole_values ON whole USING bloomskip (message, attrs jsonb_whole_ops);
SELECT pg_relation_size('whole_values') / 8192 AS pages;
BEGIN;
ALTER OPERATOR FAMILY text_ops USING bloomskip ADD OPERATOR 4 ~~ (text, text);
ALTER OPERATOR FAMILY jsonb_whole_ops USING bloomskip ADD OPERATOR 2 @> (jsonb, jsonb);
SELECT condition, chosen, ranges > 10 AS reads_all, rows, same FROM unnest(ARRAY[
    $$message LIKE '%and finally%'$$, $$attrs @> '{"n": 900}'$$, $$attrs @> (SELECT jsonb '{"n": 900}')$$,
    $$attrs = '{"id": -42}'$$]) condition, pg_temp.try('whole t WHERE ' || condition) try;
ROLLBACK;

-- Under a nondeterministic collation it has no grams, and still serves =.
\set collations `echo "${REGRESS_SOURCE:-.}/sql/include/collations.sql"`
\i :collations
CREATE TABLE names AS SELECT 'Résumé' COLLATE no_accents AS name;
CREATE INDEX by_name ON names USING bloomskip (name text_pattern_ops);
SELECT round(estimated_keys) AS keys FROM bloom_info('by_name');
SELECT name FROM names WHERE name = pg_temp.respelled('Résumé', 'resume');

-- char(n) shows LIKE its padding.
CREATE INDEX ON logs USING bloomskip (ballast text_pattern_ops);

SET client_min_messages = warning;
DROP SCHEMA skip_search CASCADE;
