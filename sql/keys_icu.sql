-- A nondeterministic collation calls keys equal whose bytes differ, so it is refused.

\set collations `echo "${REGRESS_SOURCE:-.}/sql/include/collations.sql"`
\i :collations
SELECT pg_temp.respelled('Ann', 'aNN') AS ann \gset

CREATE TEMP TABLE users (name text COLLATE no_case);
INSERT INTO users VALUES ('Ann');
CREATE TEMP TABLE known AS SELECT cbf_agg('ann'::text) AS words, cbf_agg((1, 'ann'::text)) AS pairs;

SELECT cbf_agg(name) FROM users;
\echo :SQLSTATE
\set VERBOSITY terse
SELECT cbf_agg(name) OVER (ROWS 1 PRECEDING) FROM users;
SELECT words @> name FROM users, known;
SELECT name <@ words FROM users, known;
SELECT cbf_add(words, name) FROM users, known;
SELECT cbf_remove(words, name) FROM users, known;
SELECT cbf_contains_any(words, ARRAY[name]) FROM users, known;
SELECT pairs @> (1, name) FROM users, known;
SELECT cbf_agg(users) FROM users;
SELECT cbf_agg_distributed(name, 10) FROM users;

-- The hints hold for a collation that ignores more than letter case.
\set follow `echo "${REGRESS_SOURCE:-.}/sql/include/follow_hints.sql"`
\i :follow
SELECT type, result.*
FROM (VALUES ('text', '%s'), ('char(9)', '%s'), ('name', '%s'), ('text[]', '{%s}')) cases(type, form),
     pg_temp.follow_hints(type || ' COLLATE no_accents', format(form, U&'Ren\00e9'),
                          format(form, pg_temp.respelled(U&'Ren\00e9', 'RENE')), format(form, 'Bob')) result
WHERE place NOT LIKE 'key_type%';

-- Text in a deterministic collation is a key.
SELECT words @> (lower(name) COLLATE "C") AS lowered, words @> ('ann' COLLATE exact) AS deterministic
FROM users, known;
SELECT cbf_agg_distributed(bloom_to_key(lower(name) COLLATE "C")) @> 'ann' AS distributed FROM users;

-- The collation of a stored filter's name must not hide the key's.
SELECT bf_reserve('pg_temp.names', 10) IS NOT NULL AS reserved;
SELECT bloom_contains(relname::text, name) FROM users, pg_class WHERE oid = 'names'::regclass;
DROP TABLE names;

-- A skip index hashes by the collation, and so can serve it.
ALTER TABLE users ADD short name COLLATE no_case DEFAULT 'Ann';
CREATE INDEX users_skip ON users USING bloomskip (name, short);
SET enable_seqscan = off;
EXPLAIN (COSTS OFF) SELECT * FROM users WHERE name = 'ANN' AND short = 'aNN'::text;
SELECT * FROM users WHERE name = :'ann' AND short = :'ann'::text;
RESET enable_seqscan;

DROP TABLE users;
DROP COLLATION no_case, no_accents, exact;
