-- Guards don't lose rows to a collation, nor fail on a key that has no form in UTF-8.

\set collations `echo "${REGRESS_SOURCE:-.}/sql/include/collations.sql"`
\i :collations
SELECT pg_temp.respelled('Ann', 'aNN') AS ann \gset

CREATE TEMP TABLE users AS SELECT 'Ann' AS name;
CREATE INDEX ON users USING bloomfilter (name);
SELECT * FROM users WHERE name = :'ann' COLLATE no_case;
SELECT * FROM users WHERE name COLLATE no_case IN (:'ann', 'bob');
EXPLAIN (COSTS OFF) SELECT * FROM users WHERE name = 'ann' COLLATE no_case;
EXPLAIN (COSTS OFF) SELECT * FROM users WHERE name = 'ann' COLLATE exact;
DROP COLLATION no_case, no_accents, exact;

\set original :DBNAME
CREATE DATABASE regress_bloomfilter_guards ENCODING 'WIN1252' LOCALE 'C' TEMPLATE template0;
\connect regress_bloomfilter_guards
CREATE EXTENSION bloomfilter;
CREATE TABLE words AS SELECT chr(128) AS word;
CREATE INDEX ON words USING bloomfilter (word);

-- The first statement of a session is guarded too.
\connect
EXPLAIN (COSTS OFF) SELECT * FROM words WHERE word = 'a';
SELECT count(*) FROM words WHERE word = chr(128);
SELECT count(*) FROM words WHERE word = chr(129);
CREATE TABLE documents AS SELECT jsonb_build_object('a', ARRAY[chr(128)]) AS document;
CREATE INDEX ON documents USING bloomfilter (document);
SELECT n, (SELECT count(*) FROM documents WHERE document = sought OFFSET 0)
FROM generate_series(128, 129) n, jsonb_build_object('a', ARRAY[chr(n)]) sought;
\connect :original
DROP DATABASE regress_bloomfilter_guards;
