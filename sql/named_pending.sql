-- Named filters: what a transaction sees of its own changes, which are written only as it commits.
CREATE SCHEMA named_pending;
SET search_path = named_pending, public;
SET synchronous_commit = off;
CREATE FUNCTION keys(low int, high int) RETURNS int[] LANGUAGE sql
  AS 'SELECT ARRAY(SELECT generate_series(low, high))';
CREATE FUNCTION trues(boolean[]) RETURNS int LANGUAGE sql AS 'SELECT cardinality(array_positions($1, true))';

-- Which of the keys 1 to 9 a filter has, as of the calling query.
CREATE FUNCTION held(f text) RETURNS int[] LANGUAGE sql STABLE
  AS 'SELECT ARRAY(SELECT k FROM generate_series(1, 9) k WHERE bloom_contains(f, k))';

CREATE TABLE filters (f text, removes boolean);
INSERT INTO filters VALUES ('bits', false), ('counters', true), ('list', true), ('expiring', false), ('pg_temp.scratch', true);
SELECT count(bloom_reserve(f, 1000, 1e-6, removable => removes, expansion => 2 * (f <> 'counters')::int,
                           ttl => CASE f WHEN 'expiring' THEN interval '100 years' END))
FROM filters;
CREATE VIEW state AS SELECT held(f), string_agg(f, ' ' ORDER BY f) AS filters FROM filters GROUP BY 1 ORDER BY 1;
CREATE PROCEDURE add(VARIADIC keys int[]) LANGUAGE sql AS 'SELECT bloom_add_all(f, keys) FROM filters';
CREATE PROCEDURE remove(VARIADIC keys int[]) LANGUAGE sql AS 'SELECT bloom_remove_all(f, keys) FROM filters WHERE removes';
CREATE PROCEDURE clear() LANGUAGE sql AS 'SELECT bloom_clear(f) FROM filters';

-- A statement finds what it has added.
SELECT f, bloom_add(f, 1), bloom_contains(f, 1),
       (SELECT count(bloom_add(f, 2 + n % 3)) FROM generate_series(1, 300) n WHERE NOT bloom_contains(f, 2 + n % 3)) AS adds
FROM filters;
TABLE state;

-- Savepoints undo adds, removals and clears, also those of released ones within them.
BEGIN;
CALL add(5);
SAVEPOINT outer_one;
CALL remove(1, 5);
SAVEPOINT inner_one;
CALL add(6);
RELEASE inner_one;
TABLE state;
SAVEPOINT inner_one;
CALL clear();
CALL add(7);
TABLE state;
ROLLBACK TO inner_one;
TABLE state;
ROLLBACK TO outer_one;
CALL add(8);
ROLLBACK TO outer_one;
SELECT bool_and(bloom_add_new(f, 6)) AS new_again FROM filters;
COMMIT;
TABLE state;

-- So do exception blocks, and a procedure's rollbacks.
CALL clear();
DO $$
BEGIN
  FOR k IN 1 .. 9 LOOP
    CALL add(k);
    BEGIN
      CALL add(k, k + 1);
      CALL remove(1);
      RAISE division_by_zero;
    EXCEPTION WHEN division_by_zero THEN NULL;
    END;
    IF k % 2 = 1 THEN COMMIT; ELSE ROLLBACK; END IF;
  END LOOP;
END $$;
TABLE state;
SELECT f, bloom_count(f, 1) AS ones, bloom_count(f, 9) AS nines FROM filters WHERE removes;

-- A cursor keeps the keys that later commands remove or clear, whether those were written or pending.
BEGIN;
CALL add(2);
DECLARE before_removal CURSOR FOR TABLE state;
DECLARE past_commit CURSOR WITH HOLD FOR TABLE state;
CALL remove(1, 2);
DECLARE before_clear CURSOR FOR TABLE state;
CALL clear();
TABLE state;
FETCH ALL before_removal;
FETCH ALL before_clear;
COMMIT;
FETCH ALL past_commit;
CLOSE past_commit;
TABLE state;

-- A deferred trigger's changes are still in time.
CREATE TABLE source (k int);
CREATE FUNCTION follow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN CALL add(NEW.k); RETURN NULL; END';
CREATE CONSTRAINT TRIGGER follow AFTER INSERT ON source INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION follow();
INSERT INTO source VALUES (1), (2);
TABLE state;

-- TRUNCATE and bloom_reset take pending changes with them, unless they are rolled back.
BEGIN;
CALL add(3);
CALL remove(1);
SAVEPOINT s;
TRUNCATE bits, counters, list, expiring, scratch;
TABLE state;
ROLLBACK TO s;
SELECT count(bloom_reset(f, 5000)) FROM filters;
TABLE state;
ROLLBACK TO s;
COMMIT;
TABLE state;
BEGIN;
CALL add(4);
CALL remove(2);
TRUNCATE bits, counters, list, expiring, scratch;
CALL add(2);
COMMIT;
TABLE state;
BEGIN;
CALL add(5);
CALL remove(2);
SELECT count(bloom_reset(f, 2000)) FROM filters;
CALL add(2, 6);
COMMIT;
TABLE state;

-- They follow a table through a rename or a rewrite, and end with it.
BEGIN;
SELECT bloom_add('list', 7), bloom_add('bits', 7), bloom_add('counters', 7);
ALTER TABLE list RENAME TO renamed;
CLUSTER counters USING counters_pkey;
SAVEPOINT s;
DROP TABLE bits;
ROLLBACK TO s;
SELECT bloom_add(bloom_reserve('list', removable => true)::text, 8);
SELECT bloom_add(bloom_reserve('dropped')::text, 8);
DROP TABLE dropped;
SELECT bloom_reserve('dropped');
COMMIT;
SELECT f, held(f) FROM unnest('{renamed,list,bits,counters,dropped}'::text[]) f;

-- The first key decides the type, even if it is cleared before the commit.
SELECT bloom_reserve('typed');
BEGIN;
SELECT bloom_add('typed', current_date);
SELECT bloom_clear('typed');
SELECT key_type FROM bloom_info('typed');
COMMIT;
SELECT key_type FROM bloom_info('typed');

-- Snapshots and figures include what is pending.  A bf made from counters keeps keys that are being removed.
CALL clear();
CALL add(1, 2, 2);
BEGIN;
CALL add(3, 3, 4);
CALL remove(1, 2, 4);
SELECT f, ARRAY(SELECT k FROM generate_series(1, 9) k WHERE k <@ bf_snapshot(f)) AS in_snapshot, round(estimated_keys) AS keys
FROM filters, bloom_info(f);
SELECT cbf_snapshot('counters') = cbf_add_all(cbf_empty(2000, 1e-6), '{2,3,3}'::int[]) AS same;
SELECT count(bloom_add_all(f, keys(10, 20000))) FROM filters WHERE f <> 'counters';
SELECT f, bf_contains_all(copy, keys(10, 20000)) AS kept, trues(bf_contains_each(copy, keys(-20000, -1))) AS wrong,
       round(estimated_keys::numeric, -2) AS keys
FROM filters, LATERAL (SELECT bf_snapshot(f)::bytea::bf OFFSET 0) AS snapshot(copy), bloom_info(f) WHERE f <> 'counters';
ROLLBACK;
BEGIN;
SELECT bloom_reserve('strictest', 10, 1e-12, ttl => '100 years', expansion => 0);
SELECT bloom_add('strictest', 1);
SELECT bf_contains_each(bf_snapshot('strictest')::bytea::bf, '{1,2}'::int[]);
ROLLBACK;

-- A merge writes at once, and adds up with changes before and after it.
BEGIN;
CALL add(3);
CALL remove(1, 2);
SELECT bloom_merge('counters', cbf_add_all(cbf_empty(2000, 1e-6), '{1,3,4}'::int[])),
       bloom_merge('bits', bf_add_all(bf_empty(2000, 1e-6, expansion => 2), 4 || keys(10, 9000)));
SELECT bloom_remove_all('counters', '{3,4,4}'::int[]), bloom_add_new_all('bits', '{3,4,5}'::int[]);
COMMIT;
SELECT cbf_snapshot('counters') = cbf_add_all(cbf_empty(2000, 1e-6), '{1,2,3}'::int[]) AS same, held('bits'),
       bloom_contains_all('bits', keys(10, 9000)) AS merged;

-- Workers can't see what is pending, so plans that were made for them do without.
CREATE TABLE probes WITH (parallel_workers = 2) AS SELECT generate_series(-2000, -1) AS k;
CREATE FUNCTION wrapped(k int) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE
  AS $$BEGIN RETURN bloom_contains('list', k); END$$;
CREATE FUNCTION inlined(k int) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE AS $$SELECT bloom_contains('list', k)$$;
CREATE FUNCTION add_and_count() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  PERFORM bloom_add('list', -2000);
  RETURN (SELECT count(*) FROM probes WHERE bloom_contains('list', k));
END $$;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
PREPARE cached AS SELECT count(*) FROM probes WHERE bloom_contains('list', k);
EXPLAIN (COSTS OFF) EXECUTE cached;
BEGIN;
EXECUTE cached;
SELECT trues(bloom_add_all('list', keys(-1000, -1))) AS new;
EXECUTE cached;
SELECT count(*) FROM probes WHERE wrapped(k);
SELECT count(*) FROM probes WHERE inlined(k);
SELECT count(*) BETWEEN 1000 AND 1020 AS in_snapshot FROM probes WHERE k <@ bf_snapshot('list');
CREATE TABLE hits AS SELECT k FROM probes WHERE bloom_contains('list', k);
SELECT count(*) FROM hits;
COMMIT;
SELECT add_and_count();
EXECUTE cached;
RESET parallel_setup_cost;
RESET parallel_tuple_cost;
RESET parallel_leader_participation;

-- A temporary filter may be emptied or dropped by the commit itself.
BEGIN;
CREATE TEMP TABLE emptied (LIKE list INCLUDING ALL) ON COMMIT DELETE ROWS;
CREATE TEMP TABLE fleeting (LIKE list INCLUDING ALL) ON COMMIT DROP;
SELECT bloom_add('emptied', 1), bloom_add('fleeting', 1);
COMMIT;
SELECT held('emptied'), to_regclass('fleeting');
DROP TABLE emptied;

-- The commit keeps up an index that the owner has added, and runs its code as the owner.
CREATE ROLE regress_pending_owner;
GRANT ALL ON SCHEMA named_pending TO regress_pending_owner;
SET ROLE regress_pending_owner;
CREATE FUNCTION size(data bytea) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RAISE NOTICE 'run as %', current_user;
  RETURN length(data);
END $$;
SELECT bloom_reserve('owned', removable => true), bloom_add('owned', 1);
CREATE INDEX ON owned (size(bloom_data)) WHERE bloom_row >= 0;
RESET ROLE;
SELECT bloom_add('owned', 2);
SET enable_seqscan = off;
SELECT bloom_row, held('owned') FROM owned WHERE size(bloom_data) = 27 AND bloom_row >= 0;
RESET enable_seqscan;

-- Single adds in one statement store what a batch does, and read a few pages each.
CREATE FUNCTION buffers(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) ' || query INTO plan;
  RETURN (plan #>> '{0,Plan,Shared Hit Blocks}')::int + (plan #>> '{0,Plan,Shared Read Blocks}')::int;
END $$;
SELECT count(bloom_add(bloom_reserve(way || removes, 10000, removable => removes)::text, 0))
FROM unnest('{singles_,batch_}'::text[]) way, unnest('{f,t}'::boolean[]) removes;
SELECT removes, trues(bloom_add_new_all('batch_' || removes, keys(1, 20000))) > 19800 AS new,
       buffers(format('SELECT count(*) FROM generate_series(1, 20000) k WHERE bloom_add_new(%L, k)', 'singles_' || removes))
         < 6 * 20000 AS few_pages
FROM unnest('{f,t}'::boolean[]) removes;
SELECT removes, pg_total_relation_size('singles_' || removes) = pg_total_relation_size('batch_' || removes) AS same_size
FROM unnest('{f,t}'::boolean[]) removes;

SET client_min_messages = warning;
DROP TABLE scratch;
DROP SCHEMA named_pending CASCADE;
DROP ROLE regress_pending_owner;
