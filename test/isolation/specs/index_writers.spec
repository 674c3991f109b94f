# Writers of a filter index never wait for each other's transactions.

setup
{
	CREATE TABLE items (key int) WITH (autovacuum_enabled = off);
	CREATE INDEX known ON items USING bloomfilter (key);
}
teardown { DROP TABLE items; }

session a
setup { BEGIN; }
step a_one { INSERT INTO items VALUES (1); }
step a_many { INSERT INTO items SELECT generate_series(1, 5000); }
step a_more { INSERT INTO items SELECT generate_series(20001, 50000); }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
step b_one { INSERT INTO items VALUES (1); }
step b_many { INSERT INTO items SELECT generate_series(1, 20000); }
step b_check
{
	SELECT count(*), bool_and(bloom_contains('known', key)) AS present,
		(SELECT layers > 1 FROM bloom_info('known')) AS grown
	FROM items;
}

# b finds its bits set by a transaction that then rolls back.
permutation a_one b_one a_abort b_check

# Each writes to layers that the other has added.
permutation a_many b_many a_more a_commit b_check
permutation a_many b_many a_more a_abort b_check
