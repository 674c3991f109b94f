# A key is new only once, even if the writers disagree on which layer takes it.

setup
{
	CREATE TABLE told_new (who text, key int);
	CREATE FUNCTION add_range(who text, low int, high int) RETURNS void LANGUAGE sql AS $$
		INSERT INTO told_new
		SELECT who, low + n - 1
		FROM unnest(bloom_add_all('growing', ARRAY(SELECT generate_series(low, high))))
			WITH ORDINALITY answer(is_new, n)
		WHERE is_new
	$$;
	DO $$ BEGIN PERFORM bf_reserve('growing', 10, 1e-6, key_type => 'int'); END $$;
}
teardown { DROP TABLE growing, told_new; DROP FUNCTION add_range; }

session a
setup { BEGIN; }
step a_few { SELECT add_range('a', 1, 2); }
step a_many { SELECT add_range('a', 1, 500); }
step a_more { SELECT add_range('a', 501, 2000); }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
step b_last { SELECT add_range('b', 500, 500); }
step b_many { SELECT add_range('b', 1, 500); }
step b_more { SELECT add_range('b', 501, 2000); }
step b_check
{
	SELECT who, count(*), bool_and(bloom_contains('growing', key)) AS present,
		(SELECT layers > 1 FROM bloom_info('growing')) AS grown
	FROM told_new GROUP BY who ORDER BY who;
}

# b would put its key in the first layer, but a has put it in a later one.
permutation a_many b_last a_commit b_check
permutation a_many b_last a_abort b_check

# b would close the run into which a has just put two of b's keys.
permutation a_few b_many a_commit b_check

# Both would start the same layers.
permutation a_many b_many a_commit b_check
permutation a_many b_many a_abort b_check
permutation b_many a_more b_more a_commit b_check

# The runs in which a found its keys absent are closed before it commits.
permutation a_few b_more a_commit b_many b_check
permutation a_more b_many a_commit b_more b_check
