-- An index's expressions are its owner's code. They never run as a reader, nor does a reader's
-- code run as the owner.
CREATE ROLE regress_expression_owner;
CREATE ROLE regress_expression_reader;
CREATE SCHEMA of_owner AUTHORIZATION regress_expression_owner;
CREATE SCHEMA of_reader AUTHORIZATION regress_expression_reader;
GRANT USAGE ON SCHEMA of_owner, of_reader TO PUBLIC;

SET ROLE regress_expression_owner;
CREATE FUNCTION of_owner.tell(key int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  IF current_user <> 'regress_expression_owner' THEN RAISE NOTICE 'owner''s code run by %', current_user; END IF;
  RETURN key;
END $$;
CREATE TABLE of_owner.folded AS SELECT 1 AS id;
CREATE INDEX folding ON of_owner.folded USING bloomfilter ((id + of_owner.tell(1))) WHERE id > of_owner.tell(0);
GRANT SELECT (id) ON of_owner.folded TO regress_expression_reader;

-- Neither body names the schema of abs(). The planner inlines the first.
CREATE FUNCTION of_owner.inlined(key int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT abs(key)';
CREATE FUNCTION of_owner.called(key int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN abs(key); END';
CREATE TABLE of_owner.t AS SELECT -1 AS id;
CREATE INDEX inlining ON of_owner.t USING bloomfilter (of_owner.inlined(id)) WHERE of_owner.inlined(id) > 0;
CREATE INDEX calling ON of_owner.t USING bloomfilter (of_owner.called(id));
GRANT SELECT ON of_owner.t TO regress_expression_reader;

-- A new session has not yet simplified the expressions, which would call tell().
\connect -
SET ROLE regress_expression_reader;
SELECT name, ready FROM bloom_filters WHERE name LIKE 'of\_owner.%' ORDER BY name;
SELECT bloom_contains('of_owner.folding', 2), bloom_verify('of_owner.folding');

CREATE FUNCTION of_reader.abs(key int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'reader''s code run by %', current_user;
  RETURN 7;
END $$;
SET search_path = of_reader, pg_catalog, public;
SELECT bloom_verify('of_owner.calling');

-- Planning a query leaves the expressions in the session's cache, inlined under its search_path.
\connect -
SET ROLE regress_expression_reader;
SET search_path = of_reader, pg_catalog, public;
SELECT id FROM of_owner.t;
SELECT bloom_verify('of_owner.inlining');
SHOW search_path;

RESET ROLE;
SET client_min_messages = warning;
DROP SCHEMA of_owner, of_reader CASCADE;
DROP ROLE regress_expression_owner, regress_expression_reader;
