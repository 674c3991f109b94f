-- Our nodes keep away from tables that another extension manages, whichever library is loaded first.
CREATE TABLE plain AS SELECT n AS id, n::text AS body FROM generate_series(1, 12000) n;
CREATE TABLE wrapped AS TABLE plain;
CREATE TABLE written AS TABLE plain;
CREATE TABLE marked (LIKE plain) PARTITION BY RANGE (id);
CREATE TABLE part PARTITION OF marked DEFAULT;
INSERT INTO marked TABLE plain;
CREATE INDEX ON plain USING bloomfilter (id);
CREATE INDEX ON wrapped USING bloomfilter (id);
CREATE INDEX ON written USING bloomfilter (id);
CREATE INDEX ON marked USING bloomfilter (id);
ANALYZE plain, wrapped, written, marked;

CREATE FUNCTION nodes(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN (SELECT string_agg(coalesce(n ->> 'Custom Plan Provider', n ->> 'Node Type'), ', ')
            FROM jsonb_path_query(plan, 'strict $.** ? (@."Node Type" like_regex "Scan")') n);
END $$;
CREATE VIEW plans AS
SELECT query, nodes(format(query, 'plain')) AS plain, nodes(format(query, 'marked')) AS marked,
       nodes(format(query, 'wrapped')) AS wrapped, nodes(format(query, 'written')) AS written
FROM unnest(ARRAY[
    'SELECT * FROM %s WHERE id = 7',
    'SELECT * FROM %s WHERE id <@ bf_empty(10)',
    'SELECT bf_agg(id) FROM %s',
    'DELETE FROM %s WHERE id = 7',
    'WITH w AS (UPDATE %s SET id = 0 WHERE id = 7) SELECT',
    'INSERT INTO %s SELECT * FROM plain WHERE id <@ bf_empty(10)'
]) query;

LOAD 'manager';
CREATE TABLE ours_first AS TABLE plans;
TABLE ours_first;

-- Here, the statement that loads our library is planned already when it does.
\connect
LOAD 'manager';
EXPLAIN (COSTS OFF) DELETE FROM written WHERE id = 7;
TABLE plans EXCEPT TABLE ours_first;

-- A bitmap scan that would need its conditions reordered gives way to a sequential one.
INSERT INTO marked VALUES (0, 'word');
CREATE INDEX ON marked USING bloomskip ((body::int)) WHERE id > 0;
ANALYZE marked;
SELECT nodes('SELECT * FROM part WHERE id > 0 AND body::int = 1') AS by_itself,
       nodes('SELECT * FROM marked WHERE id > 0 AND body::int = 1') AS marked;
SELECT * FROM marked WHERE id > 0 AND body::int = 1;
