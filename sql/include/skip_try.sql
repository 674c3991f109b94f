\set ECHO none
-- try() tells whether the planner chose an index for a query, how many ranges of pages the index
-- returns when it is forced, and whether the rows are those of a sequential scan.
CREATE FUNCTION pg_temp.try(source text, OUT chosen bool, OUT ranges int, OUT rows int, OUT same bool)
LANGUAGE plpgsql SET jit = off SET enable_seqscan = on SET enable_bitmapscan = on AS $$
DECLARE
    query text := format('SELECT array_agg(t.ctid ORDER BY t.ctid) FROM %s', source);
    plan jsonb;
    found tid[];
    scanned tid[];
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    chosen := plan::text LIKE '%Bitmap Index Scan%';
    SET LOCAL enable_seqscan = off;
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
    ranges := ceil(jsonb_path_query_first(plan, '$.**."Lossy Heap Blocks"')::numeric / 8);
    EXECUTE query INTO found;
    SET LOCAL enable_seqscan = on;
    SET LOCAL enable_bitmapscan = off;
    EXECUTE query INTO scanned;
    rows := coalesce(cardinality(found), 0);
    same := found IS NOT DISTINCT FROM scanned;
END $$;
\set ECHO all
