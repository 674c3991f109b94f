# Merges into a growing filter take turns, so each sees what room the last one left.

setup
{
	DO $$ BEGIN
		PERFORM bf_reserve('fed', 1000, key_type => 'int'), cbf_reserve('wide', 1e4), bloom_add('wide', 0);
	END $$;
}
teardown { DROP TABLE fed, wide; }

session one
step begin1 { BEGIN; }
step merge1 { SELECT bloom_merge('fed', bf_agg_like(i, bf_empty(1000, expansion => 2))) FROM generate_series(1, 800) i; }
step merge3 { SELECT bloom_merge('fed', bf_agg_like(i, bf_empty(1000, expansion => 2))) FROM generate_series(1601, 2400) i; }
step add1 { SELECT bloom_add('fed', 0); }
step merge_one { SELECT bloom_merge('wide', cbf_agg(1, 1e4)); }
step merge_many { SELECT bloom_merge('wide', cbf_agg(i, 1e4)) FROM generate_series(1, 500) i; }
step commit1 { COMMIT; }
step abort1 { ROLLBACK; }

session two
step merge2 { SELECT bloom_merge('fed', bf_agg_like(i, bf_empty(1000, expansion => 2))) FROM generate_series(801, 1600) i; }
step begin2 { BEGIN; }
step add2 { SELECT true = ANY (bloom_add_all('fed', ARRAY(SELECT generate_series(801, 1600)))) AS added; }
step add_many { SELECT cardinality(bloom_add_all('wide', ARRAY(SELECT generate_series(1, 500)))); }
step count { SELECT bloom_count('wide', 1), bloom_count('wide', 500); }
step commit2 { COMMIT; }
step check
{
	SELECT layers, array_agg(batch ORDER BY batch) AS held FROM bloom_info('fed'), generate_series(1, 3) batch
	WHERE true = ALL (bloom_contains_each('fed', ARRAY(SELECT generate_series(800 * batch - 799, 800 * batch))))
	GROUP BY layers;
}

permutation begin1 merge1 merge3 merge2 commit1 check
permutation begin1 merge1 merge3 merge2 abort1 check

# A merge holds up the commit of an add, but not its call. Pending adds don't hold up a merge.
permutation begin1 merge1 begin2 add2 commit2 merge3 commit1 check
permutation begin2 add2 begin1 merge1 add1 commit2 commit1 check
permutation begin2 add2 begin1 merge1 commit2 abort1 check

# The commit waits before it takes any row, since the merging transaction may yet want that.
permutation begin1 merge_one add_many merge_many commit1 count
