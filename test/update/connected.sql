-- An index that two connections share, one with an old release's module and one with the present one.

CREATE TABLE items (id bigint);
CREATE INDEX known ON items USING bloomfilter (id);

CREATE PROCEDURE add_keys(low int, high int)
BEGIN ATOMIC
  INSERT INTO items SELECT generate_series(low, high);
END;

-- The keys from 1001 to 4000 are deleted early on.
CREATE VIEW report AS
SELECT count(*) AS keys, count(*) FILTER (WHERE NOT bloom_contains('known', id)) AS missed,
       (SELECT avg(bloom_contains('known', id)::int) < 0.05 FROM generate_series(1001, 4000) id) AS forgot,
       (SELECT layers > 1 FROM bloom_info('known')) AS grown
FROM items;
