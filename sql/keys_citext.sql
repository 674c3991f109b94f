-- citext calls keys equal whose bytes differ, so it is refused.

SELECT NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'citext') AS skip \gset
\if :skip
\echo SKIPPED: this server has no citext
\quit
\endif

CREATE EXTENSION citext;
CREATE TEMP TABLE users AS SELECT 'Ann'::citext AS name;

SELECT bf_agg(name) FROM users;
\echo :SQLSTATE
SELECT bf_empty(10, key_type => 'citext');
SELECT bf_add(bf_empty(10), 'Ann'::citext);
SELECT bf_agg('ann'::text) @> 'Ann'::citext;
SELECT bf_contains_any(bf_agg('ann'::text), ARRAY['Ann'::citext]);
SELECT bf_agg((1, name)) FROM users;
\set VERBOSITY sqlstate
SELECT bf_agg_distributed(name) FROM users;
\set VERBOSITY default

\set follow `echo "${REGRESS_SOURCE:-.}/sql/include/follow_hints.sql"`
\i :follow
SELECT * FROM pg_temp.follow_hints('citext', 'Ann', 'aNN', 'Bob');
SELECT * FROM pg_temp.follow_hints('citext[]', '{Ann}', '{aNN}', '{Bob}');

-- A skip index takes citext for text, and says that = can't use it.
CREATE INDEX as_text ON users USING bloomskip (name);
SELECT problem FROM bloom_filters WHERE name = 'as_text';
REINDEX INDEX as_text;
DROP INDEX as_text;

-- It hashes as the type itself does, once that has an operator class.
CREATE OPERATOR CLASS citext_ops DEFAULT FOR TYPE citext USING bloomskip AS OPERATOR 1 =;
CREATE INDEX users_skip ON users USING bloomskip (name, (ARRAY[name]));
SET enable_seqscan = off;
EXPLAIN (COSTS OFF) SELECT * FROM users WHERE name = 'ANN' AND ARRAY[name] @> '{aNN}';
SELECT * FROM users WHERE name = 'ANN' AND ARRAY[name] @> '{aNN}';
RESET enable_seqscan;

DROP TABLE users;
DROP OPERATOR FAMILY citext_ops USING bloomskip;
DROP EXTENSION citext;
