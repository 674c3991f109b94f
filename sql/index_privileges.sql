-- A probe of a filter index needs the right to read what it reveals.
CREATE ROLE regress_index_owner;
CREATE ROLE regress_index_user;
CREATE SCHEMA index_privileges AUTHORIZATION regress_index_owner;
GRANT USAGE ON SCHEMA index_privileges TO regress_index_user;
SET search_path = index_privileges, public;

SET ROLE regress_index_owner;
CREATE TABLE t (id int, secret int) PARTITION BY LIST (id);
CREATE TABLE part (secret int, id int);
ALTER TABLE t ATTACH PARTITION part DEFAULT;
CREATE INDEX plain ON t USING bloomfilter (id);
CREATE INDEX pair ON t USING bloomfilter (id, secret);
CREATE INDEX expression ON t USING bloomfilter ((id + secret));
CREATE INDEX partial ON t USING bloomfilter (id) WHERE secret > 0;
CREATE INDEX constant ON t USING bloomfilter ((1));
INSERT INTO t VALUES (1, 2);
CREATE VIEW readable AS
  SELECT string_agg(name, ' ' ORDER BY name) AS filters FROM bloom_filters WHERE problem IS NULL;
GRANT SELECT ON readable TO regress_index_user;

-- Writers need nothing more than they did.
GRANT INSERT ON t TO regress_index_user;
SET ROLE regress_index_user;
INSERT INTO t VALUES (3, 4);
SELECT bloom_contains('plain', 1);
\set VERBOSITY sqlstate
SELECT bloom_contains_each('plain', '{1}');
SELECT bf_snapshot('plain');
SELECT bloom_info('plain');
SELECT bloom_verify('plain');
\set VERBOSITY default
TABLE readable;

-- Every column that the index uses counts. A grant on the parent opens only the parent's indexes.
SET ROLE regress_index_owner;
GRANT SELECT (id) ON t TO regress_index_user;
SET ROLE regress_index_user;
TABLE readable;
SELECT bloom_contains_each('plain', '{1,2,3}');
SET ROLE regress_index_owner;
GRANT SELECT (secret) ON t TO regress_index_user;
SET ROLE regress_index_user;
TABLE readable;

-- A call site that has been let in must not let another role in.
SET ROLE regress_index_owner;
CREATE FUNCTION probe() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RETURN bloom_contains('part_id_idx', 1); END $$;
BEGIN;
SELECT probe();
SET ROLE regress_index_user;
SELECT probe();
ROLLBACK;

-- Row security
GRANT SELECT ON t TO regress_index_user;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
SELECT bloom_contains('plain', 1);
SET ROLE regress_index_user;
SELECT bloom_contains('plain', 1);
SET row_security = off;
TABLE readable;
RESET row_security;
SET ROLE regress_index_owner;
ALTER TABLE t FORCE ROW LEVEL SECURITY;
SELECT bloom_contains('plain', 1);

-- bloom_verify runs the owner's code as the owner, and undoes its settings.
CREATE FUNCTION tell(key int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'run by %', current_user;
  PERFORM set_config('work_mem', '77kB', false);
  RETURN key;
END $$;
CREATE TABLE told AS SELECT 1 AS id;
CREATE INDEX telling ON told USING bloomfilter (tell(id));
RESET ROLE;
SELECT bloom_verify('telling');
SELECT current_user = session_user AS same_user, current_setting('work_mem') <> '77kB' AS same_settings;

SET client_min_messages = warning;
DROP SCHEMA index_privileges CASCADE;
DROP ROLE regress_index_owner, regress_index_user;
