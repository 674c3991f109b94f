-- Named filters: every combination of growth, removal and expiry.  test/tap/named_expiry.pl moves the clock.
CREATE SCHEMA named_kinds;
SET search_path = named_kinds, public;
CREATE FUNCTION keys(low int, high int) RETURNS int[] LANGUAGE sql
  AS 'SELECT ARRAY(SELECT generate_series(low, high))';
CREATE FUNCTION trues(boolean[]) RETURNS bigint LANGUAGE sql
  AS 'SELECT count(*) FROM unnest($1) answer WHERE answer';

-- A period is a quarter of the ttl, so with this one the next begins in 2045.
CREATE TABLE kinds AS
SELECT concat('f', '_grows' || g, '_removes' || r, '_expires' || e) AS f, g IS NOT NULL AS grows,
       r IS NOT NULL AS removes, CASE e WHEN '' THEN interval '100 years' END AS ttl
FROM unnest('{NULL,""}'::text[]) g, unnest('{NULL,""}'::text[]) r, unnest('{NULL,""}'::text[]) e;
SELECT count(bloom_reserve(f, 400, removable => removes, ttl => ttl, expansion => 2 * grows::int)) FROM kinds;

-- Only a key that tests absent is added, and only once.
SELECT f, bloom_add_new(f, 1) AS first, bloom_add_new(f, 1) AS again, bloom_add_new(f, NULL::int) AS null_key,
       bloom_add_new_all(f, ARRAY[2, 1, NULL, 3, 2]) AS several, bloom_add_new_all(f, '{}'::int[]) AS empty
FROM kinds;
SELECT f, bloom_count(f, 1) AS ones, bloom_count(f, 2) AS twos FROM kinds WHERE removes;
SELECT f, bloom_remove(f, 1) AS removed, bloom_remove(f, 1) AS again, bloom_add_new(f, 1) AS new_again,
       bloom_add(f, 1) AS counted
FROM kinds WHERE removes;
SELECT DISTINCT bloom_count(f, 1) FROM kinds WHERE removes;

-- As for values, and on indexes too.
CREATE TABLE three AS SELECT generate_series(1, 3) AS k;
CREATE INDEX three_known ON three USING bloomfilter (k);
SELECT keys, bool_and(bloom_contains_any(f, keys) IS NOT DISTINCT FROM keys_any) AS any_agrees, keys_any,
       bool_and(bloom_contains_all(f, keys) IS NOT DISTINCT FROM keys_all) AS all_agrees, keys_all
FROM (SELECT f FROM kinds UNION ALL SELECT 'three_known') filters,
     (VALUES ('{}'::int[]), ('{1,2}'), ('{1,9}'), ('{8,9}'), ('{1,NULL}'), ('{9,NULL}'), (NULL)) v (keys),
     (SELECT bf_agg(k) FROM three) value (bf), bf_contains_any(bf, keys) keys_any, bf_contains_all(bf, keys) keys_all
GROUP BY keys, keys_any, keys_all ORDER BY keys;

-- Each keeps its rate: at its capacity, or at 100 times that if it grows.
SELECT count(bloom_clear(f)) FROM kinds;

-- Release 1.1.0 kept all in ordinary cells, and its filters stay so until they are emptied.
CREATE FUNCTION use_old_layout(f text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('DELETE FROM %1$s WHERE bloom_row >= 0; UPDATE %1$s SET bloom_data = set_byte(bloom_data, 1, 0)', f);
END $$;
INSERT INTO kinds SELECT f || '_old', grows, removes, ttl FROM kinds WHERE CASE WHEN removes THEN grows ELSE ttl IS NOT NULL END;
SELECT count(bloom_add(bloom_reserve(f, 400, removable => removes, ttl => ttl, expansion => 2 * grows::int)::text, 1))
FROM kinds WHERE f ~ 'old';
SELECT count(use_old_layout(f)) FROM kinds WHERE f ~ 'old';

ALTER TABLE kinds ADD n int, ADD new int DEFAULT 0;
UPDATE kinds SET n = CASE WHEN grows THEN 40000 ELSE 400 END;
DO $$
BEGIN
  FOR tenth IN 0 .. 9 LOOP
    UPDATE kinds SET new = new + trues(bloom_add_all(f, keys(tenth * n / 10 + 1, (tenth + 1) * n / 10)));
    COMMIT;
  END LOOP;
END $$;
SELECT f, new > 0.98 * n AS new FROM kinds ORDER BY f;
SELECT f, kind, layers > 1 AS grew, bloom_contains_all(f, keys(1, n)) AS kept,
       trues(bloom_contains_each(f, keys(-20000, -1))) <= 200 AS within_rate,
       estimated_keys BETWEEN 0.95 * n AND 1.05 * n AS estimate, problem
FROM kinds JOIN bloom_filters ON name = f ORDER BY f;

-- A snapshot has the filter's own false positives, unless that keeps hashes and has none.
SELECT f, bf_contains_each(copy, keys(-5000, 5000)) = bloom_contains_each(f, keys(-5000, 5000)) AS snapshot_agrees,
       bf_contains_all(copy, keys(1, n)) AS kept, trues(bf_contains_each(copy, keys(-20000, -1))) <= 200 AS within_rate
FROM kinds, LATERAL (SELECT bf_snapshot(f)::bytea::bf OFFSET 0) AS snapshot(copy) ORDER BY f;

-- Removing half the keys loses none of the rest.  Only expiry can leave a key's place in doubt.
SELECT f, CASE WHEN ttl IS NULL THEN removed = n / 2 ELSE removed > 0.98 * n / 2 END AS removed
FROM (SELECT *, trues(bloom_remove_all(f, keys(1, n / 2))) AS removed FROM kinds WHERE removes OFFSET 0) r ORDER BY f;
SELECT f, bloom_contains_all(f, keys(n / 2 + 1, n)) AS kept, trues(bloom_contains_each(f, keys(1, n / 2))) < 0.02 * n / 2 AS gone
FROM kinds WHERE removes ORDER BY f;

-- With as many removals as adds, growing counters stop growing.
SELECT bloom_reserve('churn', 200, removable => true), bloom_add('churn', 1);
SELECT use_old_layout('churn');
DO $$
BEGIN
  PERFORM bloom_add_all('churn', keys(1, 1000));
  FOR k IN 1 .. 20000 BY 100 LOOP
    COMMIT;
    ASSERT true = ALL (bloom_remove_all('churn', keys(k, k + 99)));
    PERFORM bloom_add_all('churn', keys(k + 1000, k + 1099));
  END LOOP;
END $$;
SELECT layers BETWEEN 2 AND 4 AS levels_off, bloom_contains_all('churn', keys(20001, 21000)) AS kept FROM bloom_info('churn');

-- Low rates and wide counters.
SELECT count(bloom_reserve('w' || bits, 501, 1e-12, removable => true, ttl => '100 years', counter_bits => bits, expansion => 0))
FROM unnest('{4,8,16}'::int[]) bits;
SELECT f, trues(bloom_add_all(f, keys(1, 500) || array_fill(0, '{300}'))) AS new FROM unnest('{w4,w8,w16}'::text[]) f;
SELECT f, bloom_count(f, 0), trues(bloom_contains_each(f, keys(-500, 500))) AS found FROM unnest('{w4,w8,w16}'::text[]) f;

-- No value expires, and none both grows and removes.
SELECT cbf_snapshot('f_grows_removes');
SELECT cbf_snapshot('f_removes_expires');
SELECT bf_snapshot('f_grows_expires') || bf_clear(bf_snapshot('f_grows'));
SELECT bloom_merge('f_grows_removes', cbf_empty(1000));
SELECT bloom_merge('f_expires', bf_empty(1000));
SELECT bloom_merge('f_removes', cbf_snapshot('f_removes')), bloom_merge('f_grows', bf_empty(400, expansion => 2));
SELECT bloom_remove('f_grows_expires', 1);
SELECT bloom_reserve('unused', ttl => '1 hour');
SELECT bf_cardinality(bf_snapshot('unused'));

-- Arguments.
SELECT bloom_reserve('defaults');
SELECT capacity, error_rate, kind, expansion, counter_bits, key_type, ready FROM bloom_info('defaults');
SELECT bloom_reserve('defaults', if_not_exists => true);
SELECT bloom_reserve('defaults', ttl => '1 day', if_not_exists => true);
SELECT bloom_reserve('defaults', removable => true, if_not_exists => true);
SELECT bloom_reserve('bad', ttl => '0');
SELECT bloom_reserve('bad', ttl => '-1 hour');
SELECT bloom_reserve('bad', ttl => '101 years');
SELECT bloom_reserve('bad', counter_bits => 8);
SELECT bloom_reserve('bad', removable => NULL);
SELECT bloom_reserve('bad', NULL);
SELECT bloom_reserve('bad', 1e15, 1e-12);

-- Stored filters depend on these rows.  The stamps are those of the years 2020 to 2044.
CREATE FUNCTION digest(filter regclass, OUT digest text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT md5(array_agg(t ORDER BY bloom_row)::text) FROM %s t', filter) INTO digest;
END $$;
SELECT f, digest(f) FROM kinds ORDER BY f;

-- They also depend on these names of key families, which their definitions hold.
CREATE TYPE every_family AS (a int, b text, c char(3), d uuid, e bytea, f boolean, g date, h timestamp,
                             i timestamptz, j inet, k macaddr, l real, m float8);
SELECT bloom_reserve('families', key_type => 'every_family');
SELECT substring(pg_get_constraintdef(oid), 'keys=[^'']*') AS keys, ready
FROM pg_constraint, bloom_info('families') WHERE conrelid = 'families'::regclass AND conname = 'bloom_shape';

SET client_min_messages = warning;
DROP SCHEMA named_kinds CASCADE;
