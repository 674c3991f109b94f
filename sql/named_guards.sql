-- Named filters: names, privileges, and tables that are damaged or no filter.
CREATE SCHEMA named_guards;
SET search_path = named_guards, public;

-- Makes every call on a filter, undoing each, and groups the calls by outcome.
CREATE FUNCTION outcome(call text, filter text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE 'SELECT ' || call USING filter;
  RAISE 'ok';
EXCEPTION WHEN OTHERS THEN RETURN concat_ws(' ', nullif(SQLSTATE, 'P0001'), SQLERRM);
END $$;
CREATE FUNCTION calls(filter text) RETURNS TABLE (outcome text, calls text) LANGUAGE sql AS $$
  SELECT outcome(call, filter), CASE count(*) WHEN 8 THEN 'all' ELSE string_agg(label, ' ' ORDER BY label) END
  FROM (VALUES ('add', 'bloom_add($1, 1)'), ('remove', 'bloom_remove($1, 1)'), ('clear', 'bloom_clear($1)'),
               ('merge', 'bloom_merge($1, cbf_add(cbf_empty(10), 1))'), ('contains', 'bloom_contains($1, 1)'),
               ('count', 'bloom_count($1, 1)'), ('snapshot', 'cbf_snapshot($1)'), ('info', 'bloom_info($1)')
       ) t(label, call)
  GROUP BY 1 ORDER BY 1 $$;

SELECT cbf_reserve('f', 10), bloom_add('f', 1);

-- Names are read as SQL reads them.
SELECT name, outcome('bf_reserve($1, 10)', name)
FROM unnest(ARRAY['', ' ', 'a b', 'a.', '""', '"a', 'x; DROP TABLE f', 'a.b.c.d', 'nowhere.x', 'F']) name;
SELECT bytes, outcome('bf_reserve($1, 10), bloom_add($1, 1)', repeat('n', bytes)) FROM unnest('{63,64}'::int[]) bytes;
SELECT outcome('bf_reserve($1, 10)', repeat('é', 32));
SELECT quote_ident($$a"b'; DROP TABLE f; --.%s\$$) AS odd \gset
SELECT cbf_reserve(:'odd', 10);
SELECT * FROM calls(:'odd');
SELECT * FROM calls('missing');
SET search_path = '';
SELECT public.bf_reserve('named_guards.bare', 10), public.bloom_add('named_guards.bare', 1);
SELECT public.bloom_contains('Named_Guards . "bare"', 1);
SELECT name, ready FROM public.bloom_filters WHERE name LIKE 'named\_guards.%' ORDER BY name;
SELECT public.bf_reserve('bare', 10);
SET search_path = named_guards, public;

-- Relations that are no filter.
CREATE TABLE plain (id int PRIMARY KEY);
CREATE VIEW a_view AS TABLE f;
CREATE SEQUENCE a_sequence;
CREATE TABLE keyless AS TABLE f;
CREATE TABLE parted (LIKE f INCLUDING ALL) PARTITION BY RANGE (bloom_row);
SELECT f, calls.* FROM unnest('{plain,a_view,a_sequence,keyless,parted}'::text[]) f, calls(f);

-- Damage is an error.  These filters are so small that every key is in row 0.
CREATE FUNCTION after(change text, original regclass = 'f') RETURNS TABLE (outcome text, calls text)
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE d (LIKE %1$s INCLUDING ALL); INSERT INTO d TABLE %1$s', original);
  EXECUTE change;
  RETURN QUERY SELECT * FROM calls('d');
  DROP TABLE d;
END $$;
SELECT * FROM after('ALTER TABLE d DROP CONSTRAINT bloom_shape; TRUNCATE d');
SELECT * FROM after('DELETE FROM d WHERE bloom_row = -1');
SELECT * FROM after($$UPDATE d SET bloom_data = '' WHERE bloom_row = -1$$);
SELECT * FROM after('UPDATE d SET bloom_data = set_byte(bloom_data, 8, 1) WHERE bloom_row = -1');
SELECT * FROM after('UPDATE d SET bloom_data = cf_empty(10)::bytea WHERE bloom_row = -1');
SELECT * FROM after('UPDATE d SET bloom_data = substr(bloom_data, 2) WHERE bloom_row = 0');
SELECT * FROM after($$UPDATE d SET bloom_data = repeat('x', 100000)::bytea WHERE bloom_row = 0$$);
SELECT * FROM after('UPDATE d SET bloom_closed = true WHERE bloom_row = 0');
SELECT * FROM after('ALTER TABLE d ALTER bloom_data DROP NOT NULL; UPDATE d SET bloom_data = NULL WHERE bloom_row = 0');
SELECT * FROM after('UPDATE d SET bloom_row = 99 WHERE bloom_row = 0');
SELECT * FROM after('ALTER TABLE d ADD extra int');
SELECT * FROM after('ALTER TABLE d ADD extra int; ALTER TABLE d DROP extra');
SELECT * FROM after('CREATE INDEX ON d (md5(bloom_data)); CLUSTER d USING d_pkey');

-- A list of hashes notices a missing row too.  It can't merge, or become a cbf.
SELECT bloom_reserve('list', removable => true), bloom_add('list', 1);
SELECT * FROM after('DELETE FROM d WHERE bloom_row = 0', 'list') WHERE calls !~ 'merge|snapshot';
SELECT change, outcome, calls
FROM unnest(ARRAY[$$bloom_data = ''$$, 'bloom_data = substr(bloom_data, 1, 18)', $$bloom_data = bloom_data || '\x00'$$,
                  'bloom_data = set_byte(bloom_data, 0, 0)', 'bloom_data = set_byte(bloom_data, 9, 0)',
                  'bloom_data = set_byte(bloom_data, 10, 2)']) change,
     after(format('UPDATE d SET %s WHERE bloom_row = 0', change), 'list')
WHERE calls !~ 'merge|snapshot';
SELECT * FROM after('UPDATE d SET bloom_data = set_byte(bloom_data, 1, 1) WHERE bloom_row = -1', 'list');
SELECT * FROM after('UPDATE d SET bloom_data = set_byte(bloom_data, 1, 3) WHERE bloom_row = -1', 'list');

-- So does the commit, which then fails.
BEGIN;
SELECT bloom_add('list', 2);
DELETE FROM list WHERE bloom_row = 0;
COMMIT;
SELECT bloom_contains_each('list', '{1,2}'::int[]);

-- The table's privileges decide.
CREATE ROLE regress_bloom_owner;
CREATE ROLE regress_bloom_user;
GRANT USAGE ON SCHEMA named_guards TO PUBLIC;
GRANT CREATE ON SCHEMA named_guards TO regress_bloom_owner;
SET ROLE regress_bloom_owner;
SELECT cbf_reserve('owned', 10), bloom_add('owned', 1);
CREATE FUNCTION grant_only(privileges text) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  REVOKE ALL ON owned FROM regress_bloom_user;
  EXECUTE format('GRANT %s ON owned TO regress_bloom_user', privileges);
END $$;
SET ROLE regress_bloom_user;
SELECT bf_reserve('mine', 10);
SELECT name, ready, problem FROM bloom_filters WHERE name IN ('owned', 'keyless') ORDER BY name;
SELECT privileges, calls.*
FROM unnest(ARRAY['INSERT, UPDATE, DELETE', 'SELECT (bloom_row)', 'SELECT', 'SELECT, INSERT', 'SELECT, UPDATE',
                  'SELECT, INSERT, UPDATE', 'SELECT, DELETE', 'ALL']) privileges,
     calls('owned' || grant_only(privileges)::text);

-- A policy could hide rows, and so keys.
SET ROLE regress_bloom_owner;
ALTER TABLE owned ENABLE ROW LEVEL SECURITY;
CREATE POLICY header_only ON owned USING (bloom_row < 0);
SELECT * FROM calls('owned');
SET ROLE regress_bloom_user;
SELECT * FROM calls('owned');
SET row_security = off;
SELECT * FROM calls('owned');
RESET row_security;
SET ROLE regress_bloom_owner;
ALTER TABLE owned FORCE ROW LEVEL SECURITY;
SELECT * FROM calls('owned');
RESET ROLE;

ALTER TABLE bare DROP CONSTRAINT bloom_shape;
TRUNCATE bare;
SELECT name, ready, problem FROM bloom_filters WHERE name IN ('bare', 'f', 'keyless') ORDER BY name;

SET client_min_messages = warning;
DROP SCHEMA named_guards CASCADE;
DROP ROLE regress_bloom_owner, regress_bloom_user;
