-- Damaged pages of a filter index.  The input is for damage_pages().
--
-- libFuzzer: -runs=2000 -max_len=32 -len_control=0 -use_cmp=0

CREATE UNLOGGED TABLE items (id int);
CREATE INDEX subject ON items USING bloomfilter (id);
INSERT INTO items SELECT generate_series(1, 1500);
CALL save_pages();

CREATE VIEW seeds AS TABLE page_seeds;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM damage_pages(input);
  PERFORM bloom_contains_each('subject', '{1,2,1499,1500,-1,-2}'::int[]);
  INSERT INTO items VALUES (-1);
  ASSERT bloom_contains('subject', -1);
  PERFORM bloom_info('subject'), bloom_verify('subject');
  CALL exercise(bf_snapshot('subject'));
  RETURN true;
EXCEPTION WHEN index_corrupted OR feature_not_supported THEN
  RETURN false;
END $$;
