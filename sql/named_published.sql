-- Without a replica identity, a published filter refuses what the same statements would.
\set VERBOSITY terse
SET client_min_messages = error;
SELECT cbf_reserve('published', 10, key_type => 'int');
ALTER TABLE published REPLICA IDENTITY NOTHING;
CREATE PUBLICATION of_filter FOR TABLE published WITH (publish = 'insert, update');

-- A call can't know whether its commit will insert a row or update one.
SELECT bloom_add('published', 1);

ALTER PUBLICATION of_filter SET (publish = 'insert, delete');
SELECT bloom_add('published', 2);
SELECT bloom_clear('published');

ALTER TABLE published REPLICA IDENTITY DEFAULT;
SELECT bloom_clear('published');
DROP PUBLICATION of_filter;
DROP TABLE published;
