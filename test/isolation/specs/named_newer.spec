# An add can find a key that is newer than its statement's snapshot. It has nothing to
# write then, but the statement's probes must find the key too.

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
step a_add { DO $$ BEGIN PERFORM bloom_add(filter, 1) FROM filters; END $$; }
step a_commit { COMMIT; }

session b
step b_add
{
	SELECT filter, bloom_contains(filter, 1) AS before, bloom_add_new(filter, 1),
		bloom_contains(filter, 1) AS after
	FROM filters;
}
step count { SELECT bloom_count('counting', 1), bloom_count('list', 1); }

# It waits in the first filter, and finds the key at once in the others.
permutation a_add b_add a_commit count
