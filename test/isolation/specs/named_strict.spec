# Above READ COMMITTED, an answer that would rest on an outdated snapshot is refused.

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
	CREATE TABLE filters AS
	SELECT bloom_reserve('plain', 10, 1e-6, 'int')::text AS filter UNION ALL
	SELECT cbf_reserve('counting', 10, 1e-6, key_type => 'int')::text UNION ALL
	SELECT bloom_reserve('list', 10, 1e-6, 'int', removable => true)::text UNION ALL
	SELECT bloom_reserve('expiring', 10, 1e-6, 'int', ttl => interval '1 day')::text;
	DO $$ BEGIN PERFORM bloom_add(filter, 0) FROM filters; END $$;
	DO $$ BEGIN PERFORM bloom_reserve('other'), bloom_add('other', 0); END $$;
}
teardown { DROP TABLE filters, plain, counting, list, expiring, other; DROP FUNCTION attempt; }

session a
step a_begin { BEGIN; }
step a_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step a_add { SELECT array_agg(bloom_add(filter, 1)) FROM filters; }
step a_remove { SELECT bloom_remove('counting', 0), bloom_remove('list', 0); }
step a_clear { SELECT bloom_clear('plain'); }
step a_skew { SELECT bloom_contains(filter, 2), bloom_add('other', 1) FROM filters; }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
step plain { DELETE FROM filters WHERE filter <> 'plain'; }
step counting { DELETE FROM filters WHERE filter <> 'counting'; }
step list { DELETE FROM filters WHERE filter <> 'list'; }
step expiring { DELETE FROM filters WHERE filter <> 'expiring'; }
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; DO $$ BEGIN END $$; }
step b_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; DO $$ BEGIN END $$; }
step b_add { SELECT filter, attempt(format('SELECT bloom_add(%L, 1)', filter)) FROM filters; }
step b_remove
{
	SELECT attempt($$SELECT bloom_remove('counting', 0)$$), attempt($$SELECT bloom_remove('list', 0)$$);
}
step b_add_present { SELECT attempt($$SELECT bloom_add('plain', 0)$$); }
step b_probe { SELECT bloom_contains('plain', 0); }
step b_skew { SELECT bloom_contains('other', 1), bloom_add(filter, 2) FROM filters; }
step b_commit { COMMIT; }
step b_count { SELECT bloom_count('counting', 1), bloom_count('list', 1); }

# The key was added, or removed, after the snapshot.
permutation b_repeatable a_add b_add b_commit b_count
permutation b_serializable a_add b_add b_commit b_count
permutation b_repeatable a_remove b_remove b_commit
permutation b_serializable a_remove b_remove b_commit

# Only a writer that commits is a conflict.
permutation a_begin a_add b_repeatable b_add a_commit b_commit b_count
permutation a_begin a_add b_repeatable b_add a_abort b_commit b_count
permutation a_begin a_remove b_repeatable b_remove a_commit b_commit
permutation a_begin a_remove b_repeatable b_remove a_abort b_commit

# The snapshot shows the key as present, so this add has no row to conflict on.
permutation b_repeatable a_clear b_probe b_add_present b_commit
permutation b_serializable a_clear b_probe b_add_present b_commit
permutation b_repeatable a_begin a_clear b_add_present a_commit b_commit
permutation b_repeatable a_begin a_clear b_add_present a_abort b_commit

# Each adds the key that the other found absent. They write no row in common, so only
# the probes' predicate locks can tell.
permutation plain b_serializable a_serializable a_skew b_skew a_commit b_commit
permutation counting b_serializable a_serializable a_skew b_skew a_commit b_commit
permutation list b_serializable a_serializable a_skew b_skew a_commit b_commit
permutation expiring b_serializable a_serializable a_skew b_skew a_commit b_commit
