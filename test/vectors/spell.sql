-- Hands the server a key in the form that keys.json has.

CREATE FUNCTION pg_temp.as_sql(key jsonb, types text[]) RETURNS text LANGUAGE sql AS $$
  SELECT CASE jsonb_typeof(key)
    WHEN 'string' THEN format('%L::%s', key #>> '{}', types[1])
    ELSE (SELECT 'ROW(' || string_agg(format('%L::%s', field, types[n]), ', ' ORDER BY n) || ')'
          FROM jsonb_array_elements_text(key) WITH ORDINALITY AS fields(field, n)) END $$;

CREATE FUNCTION pg_temp.as_text(key jsonb) RETURNS text LANGUAGE sql AS $$
  SELECT CASE jsonb_typeof(key)
    WHEN 'string' THEN key #>> '{}'
    ELSE (SELECT '(' || string_agg(coalesce(to_json(field)::text, ''), ',' ORDER BY n) || ')'
          FROM jsonb_array_elements_text(key) WITH ORDINALITY AS fields(field, n)) END $$;

-- With f NULL, it starts an unsized filter.
CREATE FUNCTION pg_temp.with_key(INOUT f bf, key jsonb, types text[]) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT bf_add(coalesce($1, (SELECT bf_union_agg(NULL))), %s)', pg_temp.as_sql(key, types))
  INTO f USING f;
END $$;

CREATE FUNCTION pg_temp.has_key(f bf, key jsonb, types text[], OUT answer boolean) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT $1 @> %s', pg_temp.as_sql(key, types)) INTO answer USING f;
END $$;

-- An unsized filter of one key ends with its hash and then the checksum, lowest byte first.
CREATE FUNCTION pg_temp.hash(key jsonb, types text[]) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(encode(substr(raw, length(raw) - 7 - n, 1), 'hex'), '' ORDER BY n)
  FROM CAST(pg_temp.with_key(NULL, key, types) AS bytea) raw, generate_series(1, 8) n $$;
