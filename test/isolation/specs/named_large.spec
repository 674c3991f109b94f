# A writer with too many keys to claim one by one claims the whole filter.

setup
{
	DO $$ BEGIN PERFORM bloom_reserve('known', 1e6, 1e-6, 'int'), bloom_reserve('other'); END $$;
	CREATE FUNCTION add_range(low int, high int) RETURNS bigint LANGUAGE sql AS $$
		SELECT cardinality(array_positions(
			bloom_add_all('known', ARRAY(SELECT generate_series(low, high))), true))
	$$;
}
teardown { DROP TABLE known, other; DROP FUNCTION add_range; }

session a
setup { BEGIN; }
step a_large { SELECT add_range(1, 250001); }
step a_much { SELECT add_range(1, 240000) + add_range(240001, 480000) AS new; }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
setup { BEGIN; }
step b_shared { SELECT bloom_add('known', 7); }
step b_own { SELECT bloom_add('known', -1); }
step b_large { SELECT add_range(250001, 500001); }
step b_abort { ROLLBACK; }
step b_elsewhere { SELECT bloom_add('other', 7); }
step b_commit { COMMIT; }

session c
step c_own { SELECT bloom_add('known', -2); }

# It waits for nobody with other keys, and then holds off the writers of that filter alone.
permutation b_own a_large b_elsewhere b_shared a_commit b_commit

# The writer that it waits for can go on, even with a large call of its own. A newcomer can't.
permutation b_shared a_large c_own b_own b_large b_abort a_abort

# Smaller calls that use up the claims come to the same.
permutation b_own a_much c_own a_abort b_commit
