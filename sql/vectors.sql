-- The vectors that the clients' tests read say what this server says.

\set dir `echo "${REGRESS_SOURCE:-.}/test/vectors"`
\set keys `cat :'dir'/keys.json`
\set filters `cat :'dir'/filters.json`
\set foreign `cat :'dir'/foreign.json`
\set ECHO none
\i :dir/spell.sql
\set ECHO all

CREATE TEMP VIEW sets AS
SELECT *, decode(filter, 'hex')::bf AS f
FROM jsonb_to_recordset(:'keys') AS s(name text, family text, types text[], filter text, keys jsonb, texts jsonb);

-- Every family is there, with keys that are found and keys that are not.
SELECT get_byte(f::bytea, 6) AS number, family,
       count(*) FILTER (WHERE found) AS found, count(*) FILTER (WHERE NOT found) AS denied,
       count(*) FILTER (WHERE found IS DISTINCT FROM pg_temp.has_key(f, key, types)) AS wrong_answers,
       count(*) FILTER (WHERE hash IS DISTINCT FROM pg_temp.hash(key, types)) AS wrong_hashes
FROM sets, jsonb_to_recordset(keys) AS k(key jsonb, hash text, found boolean)
GROUP BY 1, 2 ORDER BY 1;

SELECT count(*) AS texts, count(*) FILTER (WHERE found IS DISTINCT FROM f @> pg_temp.as_text(key)) AS wrong
FROM sets, jsonb_to_recordset(texts) AS k(key jsonb, found boolean);

SELECT name, get_byte(raw, 4) AS counter_bits, get_byte(raw, 5) AS dense, get_byte(raw, 36) AS layers,
       cardinality(false_positives) AS false_positives,
       array_positions(CASE type WHEN 'bf' THEN bf_contains_each(raw::bf, probes)
                                 WHEN 'cbf' THEN cbf_contains_each(raw::cbf, probes)
                                 WHEN 'cf' THEN cf_contains_each(raw::cf, probes) END, true)
         = probes[1:added] || false_positives AS agrees
FROM jsonb_to_recordset(:'filters') AS v(name text, type text, filter text, added int, last int, false_positives int[]),
     decode(filter, 'hex') raw, LATERAL (SELECT array_agg(n) FROM generate_series(1, last) n) AS p(probes);

SELECT name, get_byte(raw, 3) AS format, raw::bf @> 1 AS found
FROM jsonb_to_recordset(:'foreign') AS v(name text, filter text), decode(filter, 'hex') raw;
