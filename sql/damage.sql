-- A stored value has no checksum of its own.  Whatever its bytes, reading it is safe.

-- These take bytes as a stored value, unchecked, as a faulty disk would hand them over.
SELECT format('CREATE FUNCTION pg_temp.as_%1$s(bytea) RETURNS %1$s LANGUAGE internal STRICT AS ''byteasend''', type)
FROM unnest('{cbf,bf,cf}'::text[]) type \gexec

CREATE TEMP TABLE stored AS
SELECT type, substr(bytes, 1, length(bytes) - 8) AS bytes
FROM (SELECT cbf_agg(i % 38, 40), bf_agg_like(i, bf_empty(4, expansion => 2)), cf_agg(i % 38, 40)
      FROM unnest('{2,100}'::int[]) n, generate_series(1, n) i GROUP BY n) AS filters(cbf, bf, cf),
     LATERAL (VALUES ('cbf', cbf::bytea), ('bf', bf::bytea), ('cf', cf::bytea)) AS t(type, bytes);

CREATE FUNCTION pg_temp.outcome(type text, bytes bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$ SELECT %1$s_contains_each(f, '{1,2,3}'), %1$s_info(f), %1$s_hash(f), f = f,
                            %1$s_add(f, '1')::text, (f || f)::text FROM pg_temp.as_%1$s($1) f $q$, type)
  USING bytes;
  RETURN 'answered';
EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE;
END $$;

SET client_min_messages = error;
SELECT type, pg_temp.outcome(type, bytes) AS intact FROM stored GROUP BY 1, 2 ORDER BY 1, 2;
SELECT type, pg_temp.outcome(type, substr(bytes, 1, i)) AS truncated
FROM stored, generate_series(0, length(bytes) - 1) i GROUP BY 1, 2 ORDER BY 1, 2;
SELECT type, bool_and(outcome <> 'XX000') AS no_internal_error, bool_or(outcome = 'XX001') AS some_noticed
FROM stored, generate_series(0, length(bytes) - 1) i, unnest('{1,128}'::int[]) flipped,
     pg_temp.outcome(type, set_byte(bytes, i, get_byte(bytes, i) # flipped)) outcome
GROUP BY type ORDER BY type;

SELECT pg_temp.as_cbf('\xbf01') @> 1;

-- It can still be dumped.
SELECT length(pg_temp.as_cbf('\xbf01')::text);
