# Transactions with different keys neither wait for each other nor fail.
# Each filter starts with a single row, so all of its keys meet there.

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
step a_add { SELECT array_agg(bloom_add(filter, 1)) FROM filters; }
step a_more { SELECT array_agg(bloom_add(filter, 3) ORDER BY filter DESC) FROM filters; }
step a_again { SELECT array_agg(bloom_add(filter, 5)) FROM filters; }
step a_remove { SELECT bloom_remove('counting', 5), bloom_remove('list', 5); }
step a_commit { COMMIT; }

session b
step seed { DO $$ BEGIN PERFORM bloom_add_all(filter, ARRAY[5, 6]) FROM filters; END $$; }
step b_begin { BEGIN; }
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_add { SELECT array_agg(bloom_add(filter, 2)) FROM filters; }
step b_more { SELECT array_agg(bloom_add(filter, 4)) FROM filters; }
step b_present { SELECT array_agg(bloom_add_new(filter, 5)) FROM filters; }
step b_again { SELECT array_agg(bloom_add(filter, 5)) FROM filters; }
step b_remove { SELECT bloom_remove('counting', 6), bloom_remove('list', 6); }
step b_commit { COMMIT; }
step probe { SELECT filter, bloom_contains_each(filter, ARRAY[1, 2, 3, 4, 5, 6]) FROM filters; }
step count { SELECT bloom_count('counting', 5), bloom_count('list', 5); }

# These are the first adds, so there is not even a header yet.
permutation a_add b_begin b_add a_more b_more b_commit a_commit probe
permutation a_add b_repeatable b_add a_commit b_more probe b_commit probe

# The row that b will write is changed after its snapshot.
permutation seed a_add b_begin b_add a_remove b_remove a_commit b_more b_commit probe
permutation seed a_add b_repeatable b_add a_remove a_commit b_remove b_more probe b_commit probe

# A key that is present answers at once, and each of its adds counts.
permutation seed a_again b_present b_again a_commit count
permutation seed a_again b_repeatable b_present a_commit b_again b_commit count

# A removal takes no other add with it.
permutation seed a_remove b_again a_commit count

# Readers neither wait for a writer nor see its work early.
permutation a_add probe a_commit probe
