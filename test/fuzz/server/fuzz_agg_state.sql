-- bloom_agg_state, which Citus moves as text.  The input is the bytes behind its base64, or
-- if it starts with "A", as version 1 does in base64, the text itself.
--
-- libFuzzer: -runs=15000 -max_len=256

CREATE AGGREGATE state_of(bloom_key) (STYPE = bloom_agg_state, SFUNC = bloom_agg_distributed_step);
CREATE AGGREGATE state_of(bloom_key, float8) (STYPE = bloom_agg_state, SFUNC = bloom_agg_distributed_step);

CREATE VIEW seeds(seed) AS
SELECT form
FROM (SELECT state_of(i % keys)::text, state_of(i % keys, 20)::text, state_of(NULL::text)::text
      FROM unnest('{1,3,12}'::int[]) keys, generate_series(1, 200) i GROUP BY keys) AS states(a, b, c),
     unnest(ARRAY[a, b, c]) state, unnest(ARRAY[decode(state, 'base64'), convert_to(state, 'UTF8')]) form;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  state bloom_agg_state;
  twice bloom_agg_state;
  flat bytea;
BEGIN
  BEGIN
    state := CASE WHEN substr(input, 1, 1) = 'A' THEN convert_from(input, 'UTF8')
                  ELSE translate(encode(input, 'base64'), E'\n', '') END;
  EXCEPTION WHEN invalid_text_representation OR character_not_in_repertoire THEN
    RETURN false;
  END;
  flat := decode(state::text, 'base64');
  ASSERT flat = input OR substr(input, 1, 1) = 'A';
  BEGIN
    PERFORM translate(encode(flat || '\x01'::bytea, 'base64'), E'\n', '')::bloom_agg_state;
    RAISE 'a byte after the last key was accepted';
  EXCEPTION WHEN invalid_text_representation THEN
    NULL;
  END;
  twice := bloom_agg_distributed_combine(state, state)::text;

  -- A capacity from 2^16 to 2^32 would only take time.
  IF number_at(flat, 4) > 0 AND substr(flat, 7, 4) = '\x00000000' THEN
    RETURN true;
  END IF;
  ASSERT bf_agg_distributed_final(twice) = bf_agg_distributed_final(state);
  PERFORM cbf_agg_distributed_final(twice)::bytea::cbf, cf_agg_distributed_final(twice)::bytea::cf;
  RETURN true;
EXCEPTION WHEN program_limit_exceeded OR out_of_memory THEN
  RETURN false;
WHEN invalid_parameter_value THEN
  -- A state can ask for a size that no filter can have, as a call can.
  ASSERT SQLERRM = 'error_rate cannot be reached at this capacity', SQLERRM;
  RETURN false;
END $$;
