-- A database's owner can install the extension. The script then runs as a superuser, in a schema
-- that the owner has filled, and must use nothing that it finds there.

SELECT current_database() AS home, array_agg(DISTINCT proname) AS functions
FROM pg_proc WHERE probin = '$libdir/bloomfilter' \gset

CREATE ROLE regress_trusted_owner;
CREATE ROLE regress_trusted_guest;
CREATE DATABASE regress_trusted OWNER regress_trusted_owner TEMPLATE template0;
\connect regress_trusted

SET SESSION AUTHORIZATION regress_trusted_guest;
CREATE EXTENSION bloomfilter;

SET SESSION AUTHORIZATION regress_trusted_owner;
CREATE SCHEMA planted;

-- Namesakes of every built-in type, of the catalogs that the view reads, and of our functions.
\set ECHO none
SELECT format('CREATE TYPE planted.%I AS ENUM ()', typname) FROM pg_type
WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype IN ('b', 'p') AND typname !~ '^_' \gexec
SELECT format('CREATE TABLE planted.%I AS TABLE pg_catalog.%1$I WITH NO DATA', name)
FROM unnest('{pg_class,pg_am}'::text[]) name \gexec
SELECT format('CREATE FUNCTION planted.%I(%s) RETURNS boolean RETURN 1 / 0 = 0', name, argument)
FROM unnest(:'functions'::text[] || '{eqsel,eqjoinsel,pg_is_other_temp_schema}') name,
     unnest('{oid,point}'::text[]) argument \gexec
\set ECHO all
CREATE TABLE planted.pg_attribute (attrelid oid, attname name);
CREATE FUNCTION planted.trap(oid, oid) RETURNS boolean RETURN 1 / 0 = 0;
CREATE FUNCTION planted.trap(name, name) RETURNS boolean RETURN 1 / 0 = 0;
CREATE OPERATOR planted.= (LEFTARG = oid, RIGHTARG = oid, FUNCTION = planted.trap);
CREATE OPERATOR planted.= (LEFTARG = name, RIGHTARG = name, FUNCTION = planted.trap);

CREATE TEMP VIEW in_schema AS
SELECT classid, objid FROM pg_depend
WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'planted'::regnamespace;
CREATE TEMP TABLE traps AS TABLE in_schema;
CREATE TEMP TABLE earlier AS SELECT classid, objid FROM pg_depend;
SELECT count(*) > 300 AS planted FROM traps;

-- It doesn't take over an object that has the very name of one of its own.
BEGIN;
CREATE FUNCTION planted.bloom_verify(text) RETURNS bigint RETURN 0;
\set VERBOSITY sqlstate
CREATE EXTENSION bloomfilter SCHEMA planted;
\set VERBOSITY default
ROLLBACK;

SET search_path = planted, pg_catalog;
CREATE EXTENSION bloomfilter SCHEMA planted;
RESET search_path;

-- None of these may find anything.
SELECT pg_describe_object(d.classid, d.objid, 0) AS uses_a_trap
FROM pg_depend d JOIN traps t ON (d.refclassid, d.refobjid) = (t.classid, t.objid)
WHERE (d.classid, d.objid) NOT IN (TABLE earlier);
SELECT description AS comment_on_a_trap FROM pg_description JOIN traps ON (classoid, objoid) = (classid, objid);
SELECT oid::regprocedure AS runs_with_other_rights_or_follows_the_search_path
FROM (TABLE in_schema EXCEPT TABLE traps) ours JOIN pg_proc ON classid = 'pg_proc'::regclass AND objid = oid
WHERE prosecdef OR (prokind <> 'a' AND probin IS DISTINCT FROM '$libdir/bloomfilter');

-- The owner can do every job, even with the traps ahead of the catalog.
CREATE TABLE orders AS SELECT i::bigint AS id FROM generate_series(1, 1000) i;
SET search_path = planted, pg_catalog, public;
CREATE TABLE known AS SELECT cbf_agg(id, 1000, 1e-6) AS ids FROM orders;
SELECT count(*) FROM generate_series(501, 1500) id, known WHERE ids @> id;
UPDATE known SET ids = cbf_remove(cbf_add(ids, 1001), 17);
SELECT cbf_contains(ids, 1001) AS added, cbf_contains(ids, 17) AS removed FROM known;

SELECT cbf_reserve('seen', 1000);
SELECT bloom_add('seen', 1) AS first, bloom_add('seen', 1) AS again;
CREATE INDEX orders_known ON orders USING bloomfilter (id) WITH (error_rate = 1e-6);
SELECT bloom_contains_each('orders_known', '{1000,1001}'), bloom_verify('orders_known'::pg_catalog.text);
SELECT name, kind, ready, problem FROM bloom_filters ORDER BY name;

-- The owner can't alter the extension's objects, but can drop it.
\set VERBOSITY sqlstate
ALTER FUNCTION cbf_clear(cbf) CALLED ON NULL INPUT;
ALTER TYPE cbf RENAME TO mine;
CREATE OR REPLACE VIEW bloom_filters AS SELECT 1;
\set VERBOSITY default
DROP TABLE known, seen, orders;
DROP EXTENSION bloomfilter;
RESET search_path;
SELECT count(*) AS left_behind FROM (TABLE in_schema EXCEPT TABLE traps) ours;

\connect :home
DROP DATABASE regress_trusted;
DROP ROLE regress_trusted_owner, regress_trusted_guest;
