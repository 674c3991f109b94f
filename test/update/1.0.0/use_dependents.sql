-- Uses each object of dependents.sql. The index keeps the key 3 despite the rollback, so the row
-- with that id is there from the start, and every run prints the same.

BEGIN;
SELECT dependent.visit(3);
SELECT * FROM dependent.visits ORDER BY id, is_first;
SELECT * FROM dependent.filters ORDER BY name;
SELECT * FROM dependent.stored_info;
SELECT * FROM dependent.value_info ORDER BY value_info::text;
SELECT * FROM dependent.probes ORDER BY probes;
SELECT * FROM dependent.totals;

-- The upgrade step for a parsed body that returns rows of the view, which has gained columns.
CREATE OR REPLACE FUNCTION dependent.listed() RETURNS SETOF bloom_filters
BEGIN ATOMIC
  SELECT * FROM bloom_filters WHERE name LIKE 'dependent.%' ORDER BY name;
END;
SELECT name, kind, ready, estimated_keys, problem FROM dependent.listed();
SELECT * FROM dependent.snapshots();
ROLLBACK;
