-- Damaged pages of a skip index whose keys wait in its inbox.  The input is for damage_pages().
--
-- libFuzzer: -runs=600 -max_len=32 -len_control=0 -use_cmp=0

-- The keys fill three of its pages, and the next row's make it due for a drain.
CREATE UNLOGGED TABLE items (doc jsonb);
CREATE INDEX subject ON items USING bloomskip (doc);
INSERT INTO items SELECT jsonb_agg(n) FROM generate_series(0, 7799) n GROUP BY n / 300;
CALL save_pages();
DO $$ BEGIN ASSERT (bloom_info('subject')).layers = 0; END $$;

CREATE VIEW seeds AS TABLE page_seeds;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
DECLARE
  is_exact constant boolean := damage_pages(input) <@ '{0}';
  rows int;
BEGIN
  rows := count(*) FROM items WHERE doc @> '[7799]';
  ASSERT rows = 1 OR NOT is_exact;

  INSERT INTO items SELECT jsonb_agg(-n) FROM generate_series(1, 400) n;
  ASSERT (SELECT count(*) = 1 FROM items WHERE doc @> '[-1, -400]') OR NOT is_exact;
  PERFORM bloom_info('subject');
  RETURN true;
EXCEPTION WHEN index_corrupted OR feature_not_supported THEN
  RETURN false;
END $$;
