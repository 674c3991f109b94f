-- Every function gives the same result however its argument is stored, and leaves it unchanged.

-- How a table's only value is stored.
CREATE FUNCTION pg_temp.storage() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT concat_ws(' ',
            CASE WHEN pg_relation_size(reltoastrelid) > 0 THEN 'external' ELSE 'inline' END,
            CASE WHEN pg_column_compression(f) IS NOT NULL THEN 'compressed'
                 WHEN pg_column_size(f) = length(f::bytea) - 8 + 1 THEN 'short' END)
          FROM stored, pg_class WHERE pg_class.oid = stored.tableoid);
END $$;

-- Names the calls whose results differ between the stored value and a plain copy in memory.
CREATE FUNCTION pg_temp.check(type text, storage text, capacity int, rate float8, keys int,
                              OUT stored_as text, OUT calls int, OUT wrong text, OUT unchanged boolean)
LANGUAGE plpgsql AS $$
DECLARE
  expressions text[] := ARRAY[
    'X_contains(f, k)', 'k <@ f', 'X_contains_each(f, ARRAY[k, -k])', 'X_contains_any(f, ARRAY[k, -k])',
    'X_contains_all(f, ARRAY[k, -k])', 'X_cardinality(f)', 'X_info(f)', 'X_clear(f)', 'X_add(f, k)',
    'X_add(f, NULL)', 'X_add_all(f, ARRAY[k, -k])', 'f || f', 'f = copy', 'copy <> f', 'X_hash(f)', 'f::bytea',
    'f::text', '(SELECT X_union_agg(g) FROM (VALUES (f), (f)) AS t(g))',
    '(SELECT X_agg_like(i, X_clear(f)) FROM generate_series(1, 3) i)'];
  expression text;
  same boolean;
  original bytea;
BEGIN
  IF type <> 'bf' THEN
    expressions := expressions || '{"X_count(f, k)", "X_remove(f, k)", "X_remove_all(f, ARRAY[k, 2])"}'::text[];
  END IF;
  IF type <> 'cf' THEN
    expressions := expressions || '{"X_intersect(f, f)", "X_shrink(f)", "f::bf"}'::text[];
  END IF;
  IF type = 'cbf' THEN
    expressions := expressions || 'X_subtract(f, f)'::text;
  END IF;

  EXECUTE format('CREATE TEMP TABLE stored (f %s)', type);
  EXECUTE format('ALTER TABLE stored ALTER f SET STORAGE %s, ALTER f SET COMPRESSION pglz', storage);
  EXECUTE format('INSERT INTO stored SELECT %1$s_agg_like(i %% $2, %1$s_empty($1, $3, seed => 5))
                  FROM generate_series(1, $2 + $2 / 10) i', type) USING capacity, keys, rate;
  stored_as := pg_temp.storage();
  SELECT f INTO original FROM stored;

  FOREACH expression IN ARRAY replace(expressions::text, 'X', type)::text[] LOOP
    EXECUTE format('SELECT (SELECT array_agg(md5((%1$s)::text)) FROM stored, unnest($2) k)
                         = (SELECT array_agg(md5((%1$s)::text)) FROM (SELECT copy) AS t(f), unnest($2) k)
                    FROM CAST($1 AS %2$s) copy', expression, type)
    INTO same USING original, ARRAY[1, -7];
    IF same IS NOT TRUE THEN
      wrong := concat_ws(', ', wrong, expression);
    END IF;
  END LOOP;

  calls := cardinality(expressions);
  SELECT f::bytea = original INTO unchanged FROM stored;
  DROP TABLE stored;
END $$;

-- Only a table that is mostly zeros compresses.  A high error rate makes a small one so.
SELECT type, capacity, keys, c.*
FROM (VALUES ('cbf', 'external', 1000, 2), ('cbf', 'external', 200, 150), ('cbf', 'external', 1e5, 1000),
             ('cbf', 'external', 2e4, 1e4), ('cbf', 'main', 4000, 500), ('cbf', 'extended', 3e4, 4200),
             ('bf', 'external', 1000, 2), ('bf', 'external', 1000, 500), ('bf', 'external', 1e5, 1000),
             ('bf', 'external', 5e4, 1e4), ('bf', 'main', 16000, 700), ('bf', 'extended', 2e5, 4200),
             ('cf', 'external', 1000, 2), ('cf', 'external', 500, 400), ('cf', 'external', 1e5, 1000),
             ('cf', 'external', 5e4, 1e4), ('cf', 'main', 5000, 700), ('cf', 'extended', 1e5, 4200)
     ) AS cases(type, storage, capacity, keys),
     pg_temp.check(type, storage, capacity::int, CASE storage WHEN 'main' THEN 0.3 ELSE 0.01 END, keys::int) c;

-- Values in memory are left unchanged too: the same one is used again after each call.
WITH one AS MATERIALIZED (SELECT cbf_agg(i, 200) AS f FROM generate_series(1, 150) i)
SELECT count(DISTINCT f::bytea) AS versions, count(DISTINCT changed::bytea) AS results
FROM one, generate_series(1, 3),
     LATERAL (VALUES (cbf_add(f, 0)), (cbf_add_all(f, '{-1}')), (cbf_remove(f, 1)), (cbf_remove_all(f, '{2}')),
                     (f || f), (cbf_intersect(f, cbf_remove(f, 3))), (cbf_subtract(f, f))) AS t(changed);
