-- The tokens of bloom_sync.
--
-- The input is a byte that picks a real token, a byte that says how to spoil it, and a run of
-- changes: a byte for the offset, and the bits to flip.
--
-- libFuzzer: -runs=5000 -max_len=16 -len_control=0 -use_cmp=0

CREATE FUNCTION checksum(bytes bytea, index regclass) RETURNS bytea
LANGUAGE c STRICT AS 'bloomfilter', 'blf_checksum';

CREATE TABLE items (id int) PARTITION BY LIST ((id % 2));
CREATE TABLE even PARTITION OF items FOR VALUES IN (0);
CREATE TABLE odd PARTITION OF items FOR VALUES IN (1);
CREATE INDEX subject ON items USING bloomfilter (id) WITH (recent_keys = 1500);

-- The first is too old to follow, the next needs pages behind the head, and the last is current.
CREATE TABLE tokens (number int, token bytea, added bigint[]);
DO $$
DECLARE
  ends constant int[] := '{0,4000,6000,6200,6202}';
BEGIN
  FOR i IN 1 .. cardinality(ends) LOOP
    INSERT INTO items SELECT generate_series(ends[i - 1] + 1, ends[i]);
    INSERT INTO tokens SELECT i - 1, token FROM bloom_sync('subject');
  END LOOP;
  UPDATE tokens SET added = (bloom_sync('subject', token)).added;
  ASSERT ARRAY(SELECT cardinality(added) FROM tokens ORDER BY number) = '{NULL,2202,202,2,0}';
END $$;

CREATE VIEW seeds(seed) AS
SELECT substr(int4send(number), 4) || '\x00'::bytea || substr(int4send(at), 4) || '\x01'::bytea
FROM tokens, generate_series(0, length(token) - 1, 8) at;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  original tokens;
  forged bytea;
  answer record;
  at int;
BEGIN
  IF length(input) < 2 THEN
    RETURN false;
  END IF;
  SELECT * INTO STRICT original FROM tokens WHERE number = get_byte(input, 0) % 5;
  forged := original.token;
  FOR i IN 2 .. length(input) - 2 BY 2 LOOP
    at := get_byte(input, i) % length(forged);
    forged := set_byte(forged, at, get_byte(forged, at) # get_byte(input, i + 1));
  END LOOP;

  -- Most get a correct checksum, so that what lies behind it is read.
  forged := CASE get_byte(input, 1) % 8
              WHEN 7 THEN forged
              WHEN 6 THEN substr(forged || forged, 1, get_byte(input, 1))
              ELSE checksum(substr(forged, 9), 'subject') || substr(forged, 9) END;

  SELECT * INTO answer FROM bloom_sync('subject', forged);
  ASSERT answer.added = original.added OR bf_contains_all(answer.snapshot, '{1,4001,6201,6202}'::int[]);
  ASSERT (bloom_sync('subject', answer.token)).added = '{}';
  RETURN answer.added IS NOT NULL AND forged <> original.token;
END $$;
