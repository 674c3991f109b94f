-- Damaged pages of a filter index.
--
-- The input is a run of changes: a byte for the page, a 2-byte offset, and the bits to flip.
-- The metapage's checksum is left as it was, since no user can write a page.

CREATE FUNCTION swap_page(index regclass, page int, contents bytea) RETURNS bytea
LANGUAGE c AS 'bloomfilter', 'blf_swap_page';

CREATE UNLOGGED TABLE items (id int);
CREATE INDEX subject ON items USING bloomfilter (id);
INSERT INTO items SELECT generate_series(1, 1500);

CREATE TABLE pages AS
SELECT page, swap_page('subject', page, NULL) AS contents
FROM generate_series(0, pg_relation_size('subject')::int / current_setting('block_size')::int - 1) page;

CREATE VIEW seeds(seed) AS
SELECT substr(int4send(page), 4) || int2send(at::int2) || '\x01'::bytea
FROM pages, unnest('{0,4,8,12,14,100,8000}'::int[]) at;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  changed bytea[] := ARRAY(SELECT contents FROM pages ORDER BY page);
  number int;
  at int;
BEGIN
  FOR i IN 0 .. length(input) - 4 BY 4 LOOP
    number := 1 + get_byte(input, i) % cardinality(changed);
    at := number_at(input, i + 1) % length(changed[number]);
    changed[number] := set_byte(changed[number], at,
                                get_byte(changed[number], at) # get_byte(input, i + 3));
  END LOOP;
  PERFORM swap_page('subject', page, changed[page + 1]) FROM pages;

  PERFORM bloom_contains_each('subject', '{1,2,1499,1500,-1,-2}'::int[]);
  INSERT INTO items VALUES (-1);
  ASSERT bloom_contains('subject', -1);
  PERFORM bloom_info('subject'), bloom_verify('subject');
  CALL exercise(bf_snapshot('subject'));
  RETURN true;
EXCEPTION WHEN index_corrupted OR feature_not_supported THEN
  RETURN false;
END $$;
