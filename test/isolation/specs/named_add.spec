# Of two connections that add the same new key, the second waits, and only one is told that it is new.

setup
{
	CREATE TABLE filters AS
	SELECT bloom_reserve('plain', 10, 1e-6, 'int')::text AS filter UNION ALL
	SELECT cbf_reserve('counting', 10, 1e-6, key_type => 'int')::text UNION ALL
	SELECT bloom_reserve('list', 10, 1e-6, 'int', removable => true)::text UNION ALL
	SELECT bloom_reserve('expiring', 10, 1e-6, 'int', ttl => interval '1 day')::text;
}
teardown { DROP TABLE filters, plain, counting, list, expiring; }

session a
setup { BEGIN; }
step a_add { SELECT bloom_add(filter, 1) FROM filters; }
step a_remove { SELECT bloom_remove(filter, 1) FROM filters; }
step a_save { SAVEPOINT s; }
step a_release { RELEASE s; }
step a_undo { ROLLBACK TO s; }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
step plain { DELETE FROM filters WHERE filter <> 'plain'; }
step counting { DELETE FROM filters WHERE filter <> 'counting'; }
step list { DELETE FROM filters WHERE filter <> 'list'; }
step expiring { DELETE FROM filters WHERE filter <> 'expiring'; }
step seed { DO $$ BEGIN PERFORM bloom_add(filter, 2) FROM filters; END $$; }
step b_add { SELECT bloom_add(filter, 1) FROM filters; }
step b_add_new { SELECT bloom_add_new_all(filter, ARRAY[1, 3]) FROM filters; }
step b_remove { SELECT bloom_remove(filter, 1) FROM filters; }
step count { SELECT bloom_count(filter, 1) FROM filters; }

# The filter has no rows yet.
permutation plain a_add b_add a_commit
permutation counting a_add b_add a_commit
permutation list a_add b_add a_commit
permutation expiring a_add b_add a_commit
permutation list a_add b_add a_abort count

# It has some.
permutation plain seed a_add b_add_new a_commit
permutation counting seed a_add b_add_new a_commit
permutation list seed a_add b_add_new a_commit
permutation expiring seed a_add b_add_new a_commit
permutation counting seed a_add b_add a_commit count
permutation list seed a_add b_add a_commit count
permutation counting seed a_add b_add a_abort count

# A rollback to a savepoint ends the wait, and the key is then b's.
permutation plain a_save a_add b_add a_undo a_add a_commit
permutation counting a_save a_add b_add a_undo a_add a_commit
permutation list a_save a_add b_add a_undo a_add a_commit
permutation expiring a_save a_add b_add a_undo a_add a_commit

# It gives up no earlier add, and releasing a savepoint gives up nothing.
permutation list a_add a_save a_remove b_add a_undo a_commit count
permutation list a_save a_add a_release b_add a_commit count
permutation list a_save a_add a_undo a_add b_add a_commit count

# One add can be undone only once, and two can be undone twice.
permutation counting b_add a_remove b_remove a_commit b_add count
permutation list b_add a_remove b_remove a_commit b_add count
permutation counting b_add b_add a_remove b_remove a_commit count
permutation list b_add b_add a_remove b_remove a_commit count
permutation list b_add a_remove b_remove a_abort count

# An add that has not committed can't be removed.
permutation list a_add b_remove a_commit count
