# Above READ COMMITTED, a write that would rest on an outdated row is refused.

setup
{
	CREATE FUNCTION attempt(query text) RETURNS text LANGUAGE plpgsql AS $$
	DECLARE
		answer text;
	BEGIN
		EXECUTE query INTO answer;
		RETURN answer;
	EXCEPTION WHEN serialization_failure THEN
		RETURN 'serialization failure';
	END $$;
	DO $$ BEGIN
		PERFORM cbf_reserve('counting', 10, key_type => 'int');
		PERFORM bf_reserve('growing', 10, key_type => 'int');
		PERFORM bloom_add('growing', 1);
	END $$;
}
teardown { DROP TABLE counting, growing; DROP FUNCTION attempt; }

session a
step a_begin { BEGIN; }
step a_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_add { SELECT bloom_add('counting', 1); }
step a_clear { SELECT bloom_clear('growing'); }
step a_skew { SELECT bloom_contains('growing', 2), bloom_add('counting', 1); }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT bloom_count('counting', 1); }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT bloom_count('counting', 1); }
step b_add { SELECT attempt($$SELECT bloom_add('counting', 1)$$); }
step b_remove { SELECT attempt($$SELECT bloom_remove('counting', 1)$$); }
step b_add_present { SELECT attempt($$SELECT bloom_add('growing', 1)$$); }
step b_add_absent { SELECT bloom_add('growing', 2); }
step b_probe { SELECT bloom_contains('growing', 1); }
step b_commit { COMMIT; }
step b_count { SELECT bloom_count('counting', 1); }

# The row was inserted, or updated, after the snapshot.
permutation b_repeatable a_add b_add b_commit b_count
permutation b_serializable a_add b_add b_commit b_count
permutation a_add b_repeatable a_add b_add b_remove b_commit b_count
permutation a_add b_serializable a_add b_add b_remove b_commit b_count

# Only a writer that commits is a conflict.
permutation a_begin a_add b_repeatable b_add a_commit b_commit b_count
permutation a_begin a_add b_repeatable b_add a_abort b_commit b_count

# The snapshot shows the key as present, so this add has no row to conflict on.
permutation b_repeatable a_clear b_probe b_add_present b_commit
permutation b_serializable a_clear b_probe b_add_present b_commit
permutation b_repeatable a_begin a_clear b_add_present a_commit b_commit
permutation b_repeatable a_begin a_clear b_add_present a_abort b_commit

# Each adds the key that the other found absent: probes take predicate locks.
permutation b_serializable a_serializable a_skew b_add_absent a_commit b_commit
