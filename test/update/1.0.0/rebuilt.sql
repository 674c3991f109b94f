-- Indexes that 1.0.0's VACUUM rebuilds, running their expressions again.
--
-- It can have lost keys wherever that runs a user's function or reads a setting, so such an
-- index is suspect. The others are not, nor is one that it never rebuilt.

CREATE FUNCTION shout(word text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN upper(word); END';
CREATE FUNCTION inlined(word text) RETURNS text IMMUTABLE RETURN lower(word);

CREATE VIEW candidates AS
SELECT id, 'User' || id AS email, int4send(id) AS token, false AS cancelled FROM generate_series(1, 4000) id;

CREATE TABLE vacuumed AS TABLE candidates;
CREATE INDEX by_column ON vacuumed USING bloomfilter (email);
CREATE INDEX by_lower ON vacuumed USING bloomfilter (lower(email));
CREATE INDEX by_flag ON vacuumed USING bloomfilter (email) WHERE NOT cancelled;
CREATE INDEX suspect_function ON vacuumed USING bloomfilter (shout(email));
CREATE INDEX suspect_inlined ON vacuumed USING bloomfilter (inlined(email));
CREATE INDEX suspect_predicate ON vacuumed USING bloomfilter (email) WHERE shout(email) <> '';
CREATE INDEX suspect_setting ON vacuumed USING bloomfilter (md5(token::text));

-- Only one of its partitions is rebuilt.
CREATE TABLE parted (LIKE vacuumed) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (1) TO (501);
CREATE TABLE high PARTITION OF parted DEFAULT;
CREATE INDEX suspect_partition ON parted USING bloomfilter (shout(email));
INSERT INTO parted TABLE candidates;

-- This one grows, and loses too few rows for a rebuild.
CREATE TABLE steady (LIKE vacuumed);
CREATE INDEX never_rebuilt ON steady USING bloomfilter (shout(email));
INSERT INTO steady SELECT * FROM candidates WHERE id <= 2010;

DELETE FROM vacuumed WHERE id > 2000;
DELETE FROM parted WHERE id > 2000;
DELETE FROM steady WHERE id > 2000;
SET bytea_output = escape;
VACUUM vacuumed, parted, steady;
RESET bytea_output;

CREATE VIEW report AS
WITH answers AS (
  SELECT name, count(*) FILTER (WHERE id <= 2000 AND NOT maybe) AS missed,
         avg(maybe::int) FILTER (WHERE id > 2000) AS false_positives
  FROM candidates, LATERAL (VALUES
    ('by_column', email), ('by_lower', lower(email)), ('by_flag', email), ('never_rebuilt', shout(email)),
    ('suspect_function', shout(email)), ('suspect_inlined', lower(email)), ('suspect_predicate', email),
    ('suspect_setting', md5(token::text)), ('suspect_partition', shout(email))) AS keys(name, key),
    bloom_contains(name, key) AS maybe
  GROUP BY name
)
SELECT name,
       CASE WHEN missed > 0 THEN 'damaged'
            WHEN ready AND problem IS NULL AND false_positives < 0.05 THEN 'working'
            WHEN NOT ready AND problem LIKE '%REINDEX%' AND false_positives = 1 THEN 'distrusted'
            ELSE format('ready: %s, problem: %s, false positives: %s', ready, problem, false_positives)
       END AS state
FROM answers LEFT JOIN bloom_filters USING (name);
