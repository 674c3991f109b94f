-- max_stale says when VACUUM rebuilds either kind of index.
-- Other sessions' snapshots don't hold back VACUUM on a temporary table.
CREATE TEMP TABLE t AS SELECT generate_series(1, 10000) AS id;
CREATE FUNCTION pg_temp.own(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN id; END';
CREATE INDEX stale_default ON t USING bloomfilter (id);
CREATE INDEX stale_eager ON t USING bloomfilter (id) WITH (max_stale = 0.02);
CREATE INDEX stale_lazy ON t USING bloomfilter (id) WITH (max_stale = 0.9);
CREATE INDEX stale_own ON t USING bloomfilter (pg_temp.own(id)) WITH (max_stale = 0.02);
CREATE INDEX stale_skip_default ON t USING bloomskip (id);
CREATE INDEX stale_skip_eager ON t USING bloomskip (id) WITH (max_stale = 0.02);
CREATE INDEX stale_skip_lazy ON t USING bloomskip (id) WITH (max_stale = 0.9);
CREATE TEMP VIEW report AS
SELECT substring(name FROM 'stale_(.*)') AS name, round(stale::numeric, 1) AS stale, problem IS NOT NULL AS has_problem,
       bloom_verify(name) AS missed
FROM bloom_filters WHERE name ~ '(^|\.)stale_' ORDER BY 1;

DELETE FROM t WHERE id > 9000;
VACUUM t;
TABLE report;
DELETE FROM t WHERE id > 5000;
VACUUM t;
TABLE report;

-- A change needs no REINDEX, and no more deletes.
ALTER INDEX stale_lazy SET (max_stale = 0);
ALTER INDEX stale_skip_lazy SET (max_stale = 0);
ALTER INDEX stale_own SET (max_stale = 1);
VACUUM t;
TABLE report;

-- Even at 0, an index with nothing to forget is left alone. A rebuild would need more pages.
REINDEX TABLE t;
SELECT pg_indexes_size('t') AS size \gset
VACUUM t;
SELECT pg_indexes_size('t') = :size AS left_alone;

ALTER INDEX stale_lazy SET (max_stale = 25);
ALTER INDEX stale_skip_lazy SET (max_stale = -1);
DROP TABLE t CASCADE;
