-- The main job, for a database owner who is no superuser. Prints the installed version.
CREATE ROLE shop LOGIN;
CREATE DATABASE shop OWNER shop;
\connect shop shop

CREATE EXTENSION bloomfilter;
CREATE TABLE orders AS SELECT id FROM generate_series(1, 100000) id;
CREATE TABLE known AS SELECT cbf_agg(id) AS ids FROM orders;

DO $$
BEGIN
  ASSERT (SELECT count(*) = 100000 FROM orders, known WHERE cbf_contains(ids, id)), 'keys are missing';
  ASSERT (SELECT count(*) < 1200 FROM generate_series(-100000, -1) id, known WHERE cbf_contains(ids, id)),
         'too many absent keys test true';
  UPDATE known SET ids = cbf_remove_all(cbf_add(ids, 0), ARRAY(TABLE orders));
  ASSERT (SELECT cbf_contains_each(ids, '{0,17}') = '{t,f}' FROM known), 'adding or removing failed';
END $$;

SELECT extversion FROM pg_extension WHERE extname = 'bloomfilter';
