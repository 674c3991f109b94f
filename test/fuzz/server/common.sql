-- What the targets in this directory share.  Each fuzz_*.sql defines the view "seeds", and a
-- function fuzz(bytea) that says whether the input was accepted, and catches only the errors
-- that bad input deserves.  Its line "-- libFuzzer:" has options, with as many runs as take a few
-- seconds.  -use_cmp=0 is for code that compares ids that differ from one server to the next.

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

-- Damage to the pages of the index "subject".

CREATE FUNCTION swap_page(index regclass, page int, contents bytea) RETURNS bytea
LANGUAGE c AS 'bloomfilter', 'blf_swap_page';

CREATE TABLE pages (page int, contents bytea);

CREATE PROCEDURE save_pages() LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO pages SELECT page, swap_page('subject', page, NULL)
  FROM generate_series(0, pg_relation_size('subject')::int / current_setting('block_size')::int - 1) page;
END $$;

CREATE VIEW page_seeds(seed) AS
SELECT substr(int4send(page), 4) || int2send(at::int2) || '\x01'::bytea
FROM pages, unnest('{0,4,8,12,14,100,8000}'::int[]) at;

-- Puts the saved pages back with a run of changes: a byte for the page, a 2-byte offset, and the
-- bits to flip.  Most offsets fall near the start, where the fields are.  Checksums are left as
-- they were, since no user can write a page.  Returns the pages that differ.
CREATE FUNCTION damage_pages(input bytea) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE
  changed bytea[] := ARRAY(SELECT contents || '' FROM pages ORDER BY page);
  number int;
  at int;
BEGIN
  FOR i IN 0 .. length(input) - 4 BY 4 LOOP
    number := 1 + get_byte(input, i) % cardinality(changed);
    at := number_at(input, i + 1);
    at := at % CASE WHEN at < 16384 THEN length(changed[number]) WHEN at < 32768 THEN 512 ELSE 16 END;
    changed[number] := set_byte(changed[number], at,
                                get_byte(changed[number], at) # get_byte(input, i + 3));
  END LOOP;
  PERFORM swap_page('subject', page, changed[page + 1]) FROM pages;
  RETURN ARRAY(SELECT page FROM pages WHERE contents <> changed[page + 1]);
END $$;
