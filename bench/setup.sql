-- The tables and helpers that the sections share. Takes :rows and :keys.

CREATE EXTENSION pg_prewarm;

-- The nth of a repeatable sequence of random keys.
CREATE FUNCTION random_key(n bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN hashint8extended(n, 0);

-- Unlike generate_series in FROM, this streams its rows instead of storing them.
CREATE FUNCTION numbers(first bigint, how_many bigint) RETURNS TABLE (n bigint)
LANGUAGE sql IMMUTABLE AS 'SELECT generate_series(first, first + how_many - 1)';

CREATE TABLE all_rows AS SELECT random_key(n) AS id FROM numbers(1, :rows);

-- Drawn at random, so that a scan's hits follow no pattern that the CPU could learn.
CREATE TABLE some_keys AS SELECT id FROM all_rows ORDER BY hashint8extended(id, 1) LIMIT :keys;

VACUUM (FREEZE, ANALYZE) all_rows, some_keys;
SELECT pg_prewarm('all_rows'), pg_prewarm('some_keys');
CHECKPOINT;

-- The shared buffers that a query touches as it runs.
CREATE FUNCTION buffers_used(query text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
    plan := plan -> 0 -> 'Plan';
    RETURN (plan ->> 'Shared Hit Blocks')::bigint + (plan ->> 'Shared Read Blocks')::bigint;
END $$;

-- A figure from Linux's account of this backend's memory, in bytes.
CREATE FUNCTION process_bytes(field text) RETURNS bigint
LANGUAGE sql
RETURN 1024 * substring(pg_read_file('/proc/self/status'), field || ':\s*(\d+) kB')::bigint;

-- The CPU time that this backend has used.
CREATE FUNCTION cpu_milliseconds() RETURNS float8
LANGUAGE sql RETURN split_part(pg_read_file('/proc/self/schedstat'), ' ', 1)::float8 / 1e6;

-- Before PostgreSQL 15, a deadlock would end pgbench's client, so writers catch and count them.
CREATE SEQUENCE deadlocks;

-- How far a query raises the backend's private memory at its peak. The high-water
-- mark cannot be reset, so each call needs a new connection.
CREATE FUNCTION peak_bytes(query text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    before bigint;
BEGIN
    -- Shared pages count once touched. Touch them first, or those that come
    -- after the peak would be subtracted from it.
    PERFORM count(*) FROM all_rows;
    PERFORM count(*) FROM some_keys;

    before := process_bytes('RssAnon');
    EXECUTE query;
    RETURN process_bytes('VmHWM') - process_bytes('RssShmem') - process_bytes('RssFile') - before;
END $$;
