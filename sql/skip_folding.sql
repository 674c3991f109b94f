-- Whatever character ILIKE lets stand for another, in any collation, a skip index does too.
SET jit = off;
SET enable_seqscan = off;

-- These are the ones with rules of their own. Each server has some of them.
CREATE TEMP TABLE collations AS
SELECT DISTINCT collname AS name FROM pg_collation
WHERE collname IN ('und-x-icu', 'tr-x-icu', 'lt-x-icu', 'C.utf8', 'C.UTF-8', 'pg_c_utf8', 'pg_unicode_fast');

CREATE TEMP TABLE tried (one text, other text, PRIMARY KEY (one, other));

-- Each character lies between letters that no other row has, so a gram across it is its row's alone.
CREATE FUNCTION pg_temp.missed(name text) RETURNS SETOF text LANGUAGE plpgsql AS $body$
BEGIN
    EXECUTE format($$
        CREATE TEMP TABLE pairs WITH (fillfactor = 10) AS
        WITH characters AS (
            SELECT chr(n) COLLATE %1$I AS c FROM generate_series(65, x'1E943'::int) n
            WHERE n NOT BETWEEN x'3400'::int AND x'9FFF'::int AND n NOT BETWEEN x'AC00'::int AND x'FAFF'::int
            UNION ALL VALUES (U&'I\0307'), (U&'I\0300'), (U&'J\0301'), (U&'\012E\0303'), (U&'A\03A3-')),
        unseen AS (
            INSERT INTO tried
            SELECT one, other FROM characters, LATERAL (VALUES (lower(c)), (upper(c))) cases(twin),
                                   LATERAL (VALUES (c, twin), (twin, c)) ways(one, other)
            WHERE (lower(c) <> c OR upper(c) <> c) AND twin <> c AND one ILIKE other
            ON CONFLICT DO NOTHING RETURNING *)
        SELECT one, other, concat(before, one, after) COLLATE %1$I AS stored, concat('%%', before, other, after) AS pattern
        FROM unseen, translate(md5(one || other), '0123456789', 'ghjlmnopqr') letters,
             left(letters, 4) before, right(letters, 4) after$$, name);
    CREATE INDEX ON pairs USING bloomskip (stored text_pattern_ops);
    RETURN QUERY
    SELECT format('%s: %s for %s', name, one, other) FROM pairs wanted
    WHERE stored ILIKE pattern AND NOT EXISTS (SELECT FROM pairs WHERE stored ILIKE wanted.pattern OFFSET 0);
    DROP TABLE pairs;
END $body$;

SELECT pg_temp.missed(name) FROM collations;
SELECT count(*) > 2500 AS many FROM tried;

-- Letters of other scripts narrow a search as those of ASCII do.
CREATE TEMP TABLE nothing AS SELECT 'nothing' AS body;
CREATE INDEX ON nothing USING bloomskip (body text_pattern_ops);
\set try `echo "${REGRESS_SOURCE:-.}/sql/include/skip_try.sql"`
\i :try
SELECT word, ranges FROM unnest('{ÉCHEC,Größe,BŁĘDY,İPTAL,THẤT,ΣΦΆΛΜΑ,ЗБІЙ,ՍԽԱԼ,שגיאה,خطأ,त्रुटि,エラー,오류,ⲀⲂⲄⲆⲈ}'::text[]) word,
     pg_temp.try(format('nothing t WHERE body ILIKE %L', '%' || word || '%'));
