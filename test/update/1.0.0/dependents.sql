-- Objects that hold the extension's functions, operators, types and view by OID, and their results
-- by position. An update can neither drop nor reshape what they use.

CREATE SCHEMA dependent;
SET search_path = dependent, public;

SELECT cbf_reserve('seen', 1000), bloom_add_all('seen', ARRAY[1, 2, 2]);

CREATE TABLE visits (
  id bigint,
  c cbf DEFAULT cbf_add(cbf_empty(100), 1),
  b bf DEFAULT bf_add_all(bf_empty(100, expansion => 2), ARRAY[1, 2]),
  k cf DEFAULT cf_add(cf_empty(100, 0.001), 3),
  is_first boolean DEFAULT bloom_add('dependent.seen', 3)
);
CREATE INDEX visited ON visits USING bloomfilter (id);
INSERT INTO visits (id, is_first) VALUES (1, false), (2, false), (3, false);

CREATE VIEW filters AS SELECT * FROM bloom_filters WHERE name LIKE 'dependent.%';
CREATE VIEW stored_info AS SELECT * FROM bloom_info('dependent.seen');
CREATE VIEW value_info AS
SELECT id, to_json(cbf_info(c)) AS c, to_json(bf_info(b)) AS b, to_json(cf_info(k)) AS k FROM visits;
CREATE VIEW probes AS
SELECT id, c @> id AS c, id <@ b AS b, cf_contains(k, id) AS k, cbf_count(c || c, id), c::bf::bytea AS plain,
       bloom_contains('dependent.visited', id), bloom_count('dependent.seen', id)
FROM visits;
CREATE VIEW totals AS
SELECT cbf_agg(id), bf_agg(id, 100), cf_agg_like(id, cf_empty(100)), bf_union_agg(b) FROM visits;

CREATE FUNCTION visit(who bigint) RETURNS boolean
BEGIN ATOMIC
  INSERT INTO visits (id) VALUES (who);
  UPDATE visits SET c = cbf_remove(cbf_add(c, who), 1) WHERE id = who;
  SELECT bloom_merge('dependent.seen', cbf_agg(who, 1000));
  SELECT bloom_remove('dependent.seen', 2);
END;

CREATE FUNCTION listed() RETURNS SETOF bloom_filters
BEGIN ATOMIC
  SELECT * FROM bloom_filters WHERE name LIKE 'dependent.%' ORDER BY name;
END;

CREATE FUNCTION snapshots(OUT named cbf, OUT index bf, OUT missed bigint)
BEGIN ATOMIC
  SELECT cbf_snapshot('dependent.seen'), bf_snapshot('dependent.visited'), bloom_verify('dependent.visited');
END;
