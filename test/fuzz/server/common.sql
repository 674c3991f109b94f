-- What the targets in this directory share.  Each fuzz_*.sql defines the view "seeds", and a
-- function fuzz(bytea) that says whether the input was accepted, and catches only the errors
-- that bad input deserves.

CREATE EXTENSION bloomfilter;

CREATE PROCEDURE run_fuzzer(command_line text) LANGUAGE c AS 'bloomfilter', 'blf_run_fuzzer';

CREATE PROCEDURE write_seeds(directory text) LANGUAGE plpgsql AS $$
DECLARE
  input bytea;
  object oid;
  accepted int := 0;
BEGIN
  FOREACH input IN ARRAY ARRAY(SELECT seed FROM seeds) LOOP
    object := lo_from_bytea(0, input);
    PERFORM lo_export(object, directory || '/' || md5(input));
    accepted := accepted + fuzz(input)::int;
    ROLLBACK;
  END LOOP;
  ASSERT accepted > 0, 'the target refuses every seed';
END $$;

-- The 2-byte number at this offset.
CREATE FUNCTION number_at(bytes bytea, at int) RETURNS int
RETURN get_byte(bytes, at) * 256 + get_byte(bytes, at + 1);

-- Probes and merges a plain filter.
CREATE PROCEDURE exercise(f bf) LANGUAGE plpgsql AS $$
DECLARE
  keys constant bigint[] := '{1,2,3,1000}';
BEGIN
  ASSERT f::bytea::bf = f;
  PERFORM bf_info(f);
  ASSERT bf_contains_each(f || f, keys) = bf_contains_each(f, keys);
  ASSERT true = ALL (bf_contains_each(f || bf_add_all(f, keys), keys));
END $$;
