-- Damaged pages of a skip index.  The input is for damage_pages().
--
-- libFuzzer: -runs=2000 -max_len=32 -len_control=0 -use_cmp=0

-- A few rows have enough keys for a second layer.
CREATE UNLOGGED TABLE items (id int, tags int[]);
CREATE INDEX subject ON items USING bloomskip (id, tags);
INSERT INTO items SELECT i, ARRAY(SELECT generate_series(i * 100, i * 100 + 99)) FROM generate_series(1, 60) i;
CALL save_pages();
DO $$ BEGIN ASSERT (bloom_info('subject')).layers > 1; END $$;

CREATE VIEW seeds AS TABLE page_seeds;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
DECLARE
  -- The metapage and the directory have checksums, so damage there can't lose a row.
  is_exact constant boolean := damage_pages(input) <@ '{0,1}';
  rows int;
BEGIN
  rows := count(*) FROM items WHERE id IN (1, 60, -2);
  ASSERT rows = 2 OR NOT is_exact;
  rows := count(*) FROM items WHERE tags @> '{6000,6099}';
  ASSERT rows = 1 OR NOT is_exact;

  INSERT INTO items VALUES (-1, '{-1,-2,-3}');
  ASSERT (SELECT count(*) = 1 FROM items WHERE id = -1 AND tags @> '{-1,-2,-3}');
  PERFORM bloom_info('subject');
  RETURN true;
EXCEPTION WHEN index_corrupted OR feature_not_supported THEN
  RETURN false;
END $$;
