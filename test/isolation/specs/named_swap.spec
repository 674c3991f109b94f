# A name is resolved as of now, and rows are read as of the snapshot. A filter
# that took the name since then must not deny a key that the snapshot can see.

setup
{
	DO $$ BEGIN
		PERFORM bf_reserve('known', 100);
		PERFORM bloom_add('known', 1);
	END $$;
}
teardown { DROP TABLE known; }

session swapper
step reserve { SELECT bf_reserve('larger', 1000, key_type => 'int'); }
step load { SELECT bloom_add('larger', 1); }
step s_begin { BEGIN; }
step swap { DROP TABLE known; ALTER TABLE larger RENAME TO known; }
step s_commit { COMMIT; }

session client
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT true AS taken; }
step probe { SELECT bloom_contains('known', 1), bloom_contains_each('known', ARRAY[1, 2]); }
step copy { SELECT bf_contains(bf_snapshot('known'), 1); }
step add { SELECT bloom_add('known', 2); }
step c_end { COMMIT; }

# To the snapshot, the new filter is missing or still empty.
permutation snapshot reserve load swap probe c_end probe
permutation reserve snapshot load swap probe copy c_end probe
permutation snapshot reserve load swap add c_end probe

# At READ COMMITTED too, a statement's snapshot is older than a lock that it waits for.
permutation reserve s_begin load swap probe s_commit probe

# A writer that waited writes to the new filter.
permutation reserve s_begin load swap add s_commit probe
