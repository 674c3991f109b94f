-- Objects that hold by OID what 1.1.0 added to the extension.

SET search_path = dependent, public;

SELECT bloom_reserve('greeted', 1000, removable => true), bloom_add_new_all('greeted', ARRAY[1, 2, 2]);

CREATE TABLE guests (
  id bigint,
  key bloom_key,
  is_new boolean DEFAULT bloom_add_new('dependent.greeted', 3)
);
CREATE INDEX invited ON guests USING bloomfilter (id) WITH (recent_keys = 100);
CREATE INDEX seated ON guests USING bloomskip (id int8_ops);
INSERT INTO guests SELECT id, id, false FROM generate_series(1, 3) id;

CREATE VIEW batches AS
SELECT bloom_contains_any('dependent.greeted', ARRAY[2, 9]), bloom_contains_all('dependent.invited', ARRAY[2, 9]);
CREATE VIEW synced AS SELECT * FROM bloom_sync('dependent.invited');
CREATE VIEW hashed AS SELECT id::bloom_key AS by_cast, bloom_to_key(to_jsonb(id)) AS by_call FROM guests;
CREATE VIEW distributed_totals AS
SELECT cbf_agg_distributed(id), bf_agg_distributed(key, 100), cf_agg_distributed(make_interval(id::int), 100, 0.001)
FROM guests;

CREATE FUNCTION open_list(name text) RETURNS boolean[]
BEGIN ATOMIC
  SELECT bloom_reserve(name, 100, ttl => '100 years', expansion => 0, if_not_exists => true);
  SELECT bloom_reset(name, 200);
  SELECT bloom_add_new_all(name, ARRAY[1, 2, 1]);
END;

CREATE FUNCTION news(since bytea, OUT snapshot bf, OUT added bigint[])
BEGIN ATOMIC
  SELECT snapshot, added FROM bloom_sync('dependent.invited', since);
END;
