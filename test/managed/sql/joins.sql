-- Join filters leave alone the scans of tables that another extension manages.
LOAD 'bloomfilter';
LOAD 'manager';
CREATE SCHEMA joins;
SET search_path = joins;
SET bloomfilter.enable_join_filters = on;

CREATE TABLE few AS SELECT generate_series(1, 10) AS id;
CREATE TABLE plain AS SELECT generate_series(1, 5000) AS id;
CREATE TABLE wrapped AS TABLE plain;
CREATE TABLE written AS TABLE plain;
CREATE TABLE marked (LIKE plain) PARTITION BY RANGE (id);
CREATE TABLE part PARTITION OF marked DEFAULT;
INSERT INTO marked TABLE plain;
ANALYZE few, plain, wrapped, written, marked;

CREATE FUNCTION probes(query text, name text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE plan text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || format(query, name) INTO plan;
    RETURN plan LIKE '%BloomProbe%';
END $$;
SELECT query, probes(query, 'plain') AS plain, probes(query, 'marked') AS marked,
       probes(query, 'wrapped') AS wrapped, probes(query, 'written') AS written
FROM unnest(ARRAY[
    'SELECT FROM %s JOIN few USING (id)',
    'SELECT FROM (TABLE %s OFFSET 0) t JOIN few USING (id)',
    'DELETE FROM %s t USING few WHERE t.id = few.id'
]) query;
