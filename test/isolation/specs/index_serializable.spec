# A false answer skips the scan, so the probe itself must catch write skew.

setup
{
	CREATE TABLE items (key int);
	CREATE INDEX known ON items USING bloomfilter (key);
}
teardown { DROP TABLE items; }

session a
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_read { SELECT count(*) FROM items WHERE key = 2 AND bloom_contains('known', 2); }
step a_write { INSERT INTO items VALUES (1); }
step a_commit { COMMIT; }

session b
setup { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step b_read { SELECT count(*) FROM items WHERE key = 1 AND bloom_contains('known', 1); }
step b_write { INSERT INTO items VALUES (2); }
step b_commit { COMMIT; }

permutation a_read b_read a_write b_write a_commit b_commit

# b's probe finds a's uncommitted key, and it is the scan that sees the conflict.
permutation a_read a_write b_read b_write a_commit b_commit

# With one writer there is no cycle.
permutation a_read b_read a_write a_commit b_commit
