-- Reads what stored.sql made, and then writes to it. :restored says whether it came from a dump,
-- whose indexes are new ones.

SET search_path = stored, public;

-- Each check lists what is wrong.
CREATE FUNCTION pg_temp.verdict(name text, faults text[]) RETURNS text
RETURN CASE WHEN cardinality(faults) = 0 THEN 'ok - ' || name ELSE format('not ok - %s: %s', name, faults) END;

CREATE TEMP VIEW unsound_skip_indexes AS
SELECT target || ' WHERE ' || condition FROM lookups WHERE sound IS NOT TRUE
UNION ALL
SELECT name FROM unnest('{skip_added,skip_parted,skip_unlogged,of_all_types}'::text[]) name
WHERE bloom_verify(name) <> 0;

SELECT pg_temp.verdict('filters of the new sorts give the same answers', ARRAY(
  SELECT filter FROM recorded LEFT JOIN report USING (kind, filter)
  WHERE report.sound IS NOT TRUE OR (report.answers <> recorded.answers AND NOT (:restored AND kind = 'index'))));

SELECT pg_temp.verdict('skip indexes find every row, and skip pages', ARRAY(TABLE unsound_skip_indexes));

-- Operators that a later release may serve, which an older index knows nothing of.
SELECT pg_temp.verdict('skip indexes hide no row from other operators', ARRAY(
  SELECT condition
  FROM unnest(ARRAY[$$t.doc @> jsonb_build_object('n', k.id)$$, $$t.word LIKE '%' || k.word$$]) condition,
       look_up('added', 'k.id <= 250 AND ' || condition)
  WHERE matched <> 5));

\if :restored
SELECT pg_temp.verdict('a token of the dumped index gets a whole copy', ARRAY(
  SELECT name FROM followers, bloom_sync(name, followers.token)
  WHERE bf_contains_all(snapshot, ARRAY(SELECT id FROM stored.added)) IS NOT TRUE));
UPDATE followers SET hashes = '{}', token = (SELECT token FROM bloom_sync(name));
\else
SELECT pg_temp.verdict('a token gets the same hashes', ARRAY(
  SELECT name FROM followers, bloom_sync(name, followers.token)
  WHERE snapshot IS NOT NULL OR added IS DISTINCT FROM hashes));
\endif

CALL add_keys(2001, 2100);
SELECT pg_temp.verdict('a token gets the hashes of later rows too', ARRAY(
  SELECT name FROM followers, bloom_sync(name, followers.token)
  WHERE (snapshot IS NULL AND added @> hashes AND cardinality(added) = cardinality(hashes) + 100) IS NOT TRUE));

CREATE TABLE higher PARTITION OF parted DEFAULT WITH (fillfactor = 20);
CALL add_keys(2101, 4000);
SELECT pg_temp.verdict('filters of the new sorts take more keys, also in a new partition', ARRAY(
  SELECT filter FROM report WHERE sound IS NOT TRUE));
SELECT pg_temp.verdict('skip indexes take more rows', ARRAY(TABLE unsound_skip_indexes));

SELECT pg_temp.verdict('bloom_add_new knows an old key', ARRAY(
  SELECT name FROM named WHERE key = 'id' AND bloom_add_new(name, 1::bigint)));

-- A growing filter keeps the few keys that more than one layer may hold.
CREATE TEMP TABLE removed AS
SELECT name, key, CASE key WHEN 'id' THEN bloom_remove_all(name, ids) ELSE bloom_remove_all(name, words) END
FROM named, (SELECT array_agg(id) AS ids, array_agg(word) AS words FROM keys WHERE id <= 1000) AS batch
WHERE removable;
SELECT pg_temp.verdict('removable filters forget old keys, and keep the others', ARRAY(
  SELECT name FROM removed, answers(name, key)
  WHERE cardinality(array_positions(answers[:1000], true)) > 50 OR false = ANY (answers[1001:4000])));

DELETE FROM added WHERE id > 1000;
DELETE FROM parted WHERE id > 1000;
DELETE FROM unlogged WHERE id > 1000;
VACUUM added, parted, unlogged;
SELECT pg_temp.verdict('VACUUM rebuilds skip indexes and followed ones', ARRAY(
  TABLE unsound_skip_indexes
  UNION ALL
  SELECT filter FROM report WHERE kind = 'index' AND sound IS NOT TRUE
  UNION ALL
  SELECT name FROM bloom_filters WHERE name ~ 'skip_|followed' AND stale > 0));

CREATE FUNCTION pg_temp.layout(filter regclass, OUT layout int) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT get_byte(bloom_data, 1) FROM %s WHERE bloom_row = -1', filter) INTO layout;
END $$;
CREATE TEMP VIEW in_old_layout AS
SELECT name FROM named
WHERE CASE WHEN removable THEN name !~ 'fixed' ELSE name ~ 'expiring' END AND pg_temp.layout(name) = 0;
SELECT pg_temp.verdict('writes keep the layout that 1.1.0 can read', ARRAY(
  SELECT count(*)::text FROM in_old_layout HAVING count(*) <> 9));
SELECT count(bloom_clear(name)) AS cleared FROM named WHERE name ~ 'unlogged' \gset
SELECT pg_temp.verdict('bloom_clear gives the present layout', ARRAY(SELECT name FROM in_old_layout WHERE name ~ 'unlogged'));

INSERT INTO named VALUES ('stored.unused', 'id', true);
SELECT count(bloom_reset(name, 5000)) AS reset FROM named WHERE name <> 'stored.unused' \gset
TRUNCATE added, parted, unlogged;
CALL add_keys(1, 500);
SELECT pg_temp.verdict('filters start afresh after bloom_reset, as does one that was never used', ARRAY(
  SELECT filter FROM report WHERE kind = 'named' AND sound IS NOT TRUE));
SELECT pg_temp.verdict('bloom_reset gives the present layout', ARRAY(TABLE in_old_layout));
