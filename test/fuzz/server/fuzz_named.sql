-- The rows of a named filter, which its owner can set to anything.
--
-- The input is a run of rows: a byte each for the layer, the run and "closed", a 2-byte size,
-- and the data.  The first is the header, and the value after its prefix gets a correct checksum.
--
-- libFuzzer: -runs=1500 -use_cmp=0

-- An unlogged filter is made with its header.  With no recorded shape, it takes any header's.
SELECT bf_reserve('subject', 10, unlogged => true);
ALTER TABLE subject DROP CONSTRAINT bloom_shape;
CREATE TABLE header AS SELECT bloom_row AS id FROM subject;
TRUNCATE subject;

SELECT bf_reserve('growing', 200), bf_reserve('large', 1e4), cbf_reserve('counting', 100);
SELECT bloom_reserve('list', 100, removable => true), bloom_reserve('narrow', 10, 1e-4, ttl => '100 years'),
       bloom_reserve('expiring_list', 100, removable => true, ttl => '100 years');
SELECT bloom_add(f, i % 7) FROM unnest('{list,narrow,expiring_list}'::text[]) f, generate_series(1, 10) i;
SELECT bloom_add('growing', i) FROM generate_series(1, 600) i;
SELECT bloom_add('large', i), bloom_add('counting', i) FROM generate_series(1, 3) i;

CREATE VIEW seeds(seed) AS
SELECT string_agg(substr(int8send(bloom_row >> 50), 8) || substr(int8send(bloom_row), 8) ||
                  boolsend(bloom_closed) || int2send(length(data)::int2) || data,
                  '' ORDER BY bloom_row <> header.id, bloom_row)
FROM (SELECT tableoid, * FROM growing UNION ALL SELECT tableoid, * FROM large
      UNION ALL SELECT tableoid, * FROM counting UNION ALL SELECT tableoid, * FROM list
      UNION ALL SELECT tableoid, * FROM narrow UNION ALL SELECT tableoid, * FROM expiring_list) AS filters(filter), header,
     substr(bloom_data, 1, length(bloom_data) - 8 * (bloom_row = header.id)::int) data
GROUP BY filter;

-- A filter's send function appends the checksum without looking inside.
CREATE FUNCTION as_bf(bytea) RETURNS bf LANGUAGE internal STRICT AS 'byteasend';

CREATE PROCEDURE load_rows(input bytea) LANGUAGE plpgsql AS $$
DECLARE
  at int := 0;
  data bytea;
  prefix int;
BEGIN
  WHILE at + 5 <= length(input) LOOP
    data := substr(input, at + 6, number_at(input, at + 3));
    prefix := CASE WHEN substr(data, 1, 1) = '\xbe' THEN 16 ELSE 0 END;
    INSERT INTO subject
    SELECT CASE at WHEN 0 THEN id
                   ELSE (get_byte(input, at)::bigint << 50) + get_byte(input, at + 1) END,
           get_byte(input, at + 2) % 2 = 1,
           CASE at WHEN 0 THEN substr(data, 1, prefix) || as_bf(substr(data, prefix + 1))::bytea ELSE data END
    FROM header ON CONFLICT DO NOTHING;
    at := at + 5 + length(data);
  END LOOP;
END $$;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  keys constant int[] := '{1,2,3,1000,1001}';
  counts boolean;
BEGIN
  CALL load_rows(input);
  counts := (bloom_info('subject')).kind = 'cbf';
  PERFORM bloom_contains_each('subject', keys), bloom_add_all('subject', keys);
  ASSERT true = ALL (bloom_contains_each('subject', keys));
  BEGIN
    IF counts THEN
      PERFORM bloom_merge('subject', cbf_snapshot('subject'));
    ELSE
      PERFORM bloom_merge('subject', bf_snapshot('subject'));
      ASSERT true = ALL (bloom_contains_each('subject', keys));
    END IF;
  EXCEPTION WHEN feature_not_supported THEN NULL;
  END;
  IF counts THEN
    PERFORM bloom_count('subject', 1), bloom_remove_all('subject', keys[:2]);
  END IF;
  PERFORM bloom_info('subject');
  ASSERT bf_snapshot('subject')::bytea::bf IS NOT NULL;
  RETURN true;
EXCEPTION WHEN data_corrupted OR object_not_in_prerequisite_state OR datatype_mismatch
            OR invalid_parameter_value OR program_limit_exceeded OR out_of_memory THEN
  RETURN false;
END $$;

-- A seed that is refused would leave its layout untested.
DO $$
DECLARE
  input bytea;
BEGIN
  FOREACH input IN ARRAY ARRAY(TABLE seeds) LOOP
    ASSERT fuzz(input), 'a seed is refused';
    ROLLBACK;
  END LOOP;
END $$;
