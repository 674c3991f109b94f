-- Uses each object of dependents.sql. The new guest has an id that the indexes hold already.

BEGIN;
SELECT token AS earlier, bf_contains_each(snapshot, ARRAY[1, 3, 9]) AS copied FROM dependent.synced \gset
INSERT INTO dependent.guests (id, key) VALUES (3, 3);
SELECT :'copied', * FROM dependent.news(:'earlier');
SELECT * FROM dependent.guests ORDER BY id, is_new;
SELECT * FROM dependent.batches;
SELECT * FROM dependent.hashed ORDER BY hashed::text;
SELECT * FROM dependent.distributed_totals;
SELECT dependent.open_list('dependent.waiting');
ROLLBACK;
