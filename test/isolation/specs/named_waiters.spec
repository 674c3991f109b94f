# Waiting for a key, and holding a filter, last no longer and no shorter than they must.

setup { DO $$ BEGIN PERFORM bloom_reserve('known', key_type => 'int', removable => true); END $$; }
teardown { DROP TABLE known; }

session a
step a_begin { BEGIN; }
step a_add { SELECT bloom_add_new('known', 7); }
step a_remove { SELECT bloom_remove('known', 7); }
step a_commit { COMMIT; }
step a_fetch
{
	DECLARE adds CURSOR FOR SELECT bloom_add('known', 7 / k) FROM unnest(ARRAY[1, 0]) k;
	FETCH adds;
}
step a_savepoint { SAVEPOINT s; }
step a_fail { FETCH adds; }
step a_recover { ROLLBACK TO s; }

session b
step b_begin { BEGIN; }
step b_add { SELECT bloom_add_new('known', 7); }
step b_remove { SELECT bloom_remove('known', 7); }
step b_commit { COMMIT; }

session c
step c_begin { BEGIN; }
step c_add { SELECT bloom_add_new('known', 7); }
step c_remove { SELECT bloom_remove('known', 7); }
step c_clear { SELECT bloom_clear('known'); }
step c_commit { COMMIT; }

# Those who wait for one add, or for the removal of the last, don't then wait for each other.
permutation a_begin b_begin c_begin a_add b_add c_add(b_add) a_commit b_commit c_commit
permutation a_add a_begin b_begin c_begin a_remove b_remove c_remove(b_remove) a_commit b_commit c_commit

# An add keeps a clear waiting even after the cursor that made it has failed.
permutation a_begin a_fetch a_savepoint a_fail a_recover c_clear a_commit
