# Of two connections that add the same new key, only one is told that it is new.
# Each filter starts with a single run, so all of its keys meet in one row.

setup
{
	DO $$ BEGIN
		PERFORM cbf_reserve('counting', 10, key_type => 'int');
		PERFORM bf_reserve('growing', 10, key_type => 'int');
		PERFORM cbf_reserve('untyped', 10);
	END $$;
}
teardown { DROP TABLE counting, growing, untyped; }

session a
setup { BEGIN; }
step a_add { SELECT bloom_add('counting', 1); }
step a_remove { SELECT bloom_remove('counting', 1); }
step a_add_plain { SELECT bloom_add('growing', 1); }
step a_add_integer { SELECT bloom_add('untyped', 1); }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
step b_seed { SELECT bloom_add('counting', 2), bloom_add('growing', 2); }
step b_add { SELECT bloom_add('counting', 1); }
step b_add_other { SELECT bloom_add('counting', 3); }
step b_remove { SELECT bloom_remove('counting', 1); }
step b_add_plain { SELECT bloom_add('growing', 1); }
step b_add_integer { SELECT bloom_add('untyped', 1::bigint); }
step b_add_text { SELECT bloom_add('untyped', 'x'::text); }
step b_counts { SELECT key, bloom_count('counting', key) FROM generate_series(1, 3) key; }
step b_has_plain { SELECT bloom_contains('growing', 1); }
step b_family { SELECT key_family FROM bloom_info('untyped'); }

# The row is missing, so both insert it.
permutation a_add b_add a_commit b_counts
permutation a_add b_add a_abort b_counts
permutation a_add b_add_other a_commit b_counts
permutation a_add_plain b_add_plain a_commit b_has_plain
permutation a_add_plain b_add_plain a_abort b_has_plain

# The row exists, so both update it.
permutation b_seed a_add b_add a_commit b_counts
permutation b_seed a_add b_add a_abort b_counts
permutation b_seed a_add b_add_other a_commit b_counts
permutation b_seed a_add_plain b_add_plain a_commit b_has_plain
permutation b_seed a_add_plain b_add_plain a_abort b_has_plain

# One add can be undone only once, and a removal takes no other add with it.
permutation b_add a_remove b_remove a_commit b_counts
permutation b_add a_remove b_add a_commit b_counts
permutation b_add a_add b_remove a_commit b_counts

# Readers neither wait for a writer nor see its work early.
permutation a_add b_counts a_commit b_counts

# The first key to commit decides the family.
permutation a_add_integer b_add_text a_commit b_family
permutation a_add_integer b_add_text a_abort b_family
permutation a_add_integer b_add_integer a_commit b_family
