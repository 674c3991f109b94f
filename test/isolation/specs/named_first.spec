# A filter has no rows until its first writer commits. That one decides the type of its keys.

setup { DO $$ BEGIN PERFORM bloom_reserve('known', 1e6); END $$; }
teardown { DROP TABLE known; }

session a
setup { BEGIN; }
step a_add { SELECT bloom_add('known', 1); }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
step b_begin { BEGIN; }
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT true AS taken; }
step b_add { SELECT bloom_add_new_all('known', ARRAY[1, 2]::bigint[]); }
step b_add_text { SELECT bloom_add('known', 'x'::text); }
step b_clear { SELECT bloom_clear('known'); }
step b_end { COMMIT; }
step probe { SELECT bloom_contains_each('known', ARRAY[1, 2]); }
step family { SELECT key_family FROM bloom_info('known'); }

permutation a_add probe b_add a_commit probe
permutation a_add b_add a_abort probe
permutation a_add b_clear a_commit probe
permutation a_add b_repeatable b_add a_commit b_end probe
permutation a_add b_repeatable b_add a_abort b_end probe

# The loser fails at its commit, or at its next call.
permutation a_add b_add_text a_commit family
permutation a_add b_begin b_add_text a_commit b_end family probe
permutation a_add b_begin b_add_text a_commit b_add_text b_end family
permutation a_add b_begin b_add_text a_abort b_end family

# The type holds even for a snapshot that can't see it.
permutation b_repeatable a_add a_commit b_add_text b_end family
