# Services that start together may all reserve the same filter.

teardown { DROP TABLE shared; }

session a
setup { BEGIN; }
step a_reserve { SELECT cbf_reserve('shared', 100, if_not_exists => true); }
step a_add { SELECT bloom_add('shared', 1); }
step a_commit { COMMIT; }
step a_abort { ROLLBACK; }

session b
step b_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT true AS taken; }
step b_reserve { SELECT cbf_reserve('shared', 100, if_not_exists => true); }
step b_insist { SELECT cbf_reserve('shared', 100); }
step b_commit { COMMIT; }
step b_add { SELECT bloom_add('shared', 1); }

permutation a_reserve b_reserve a_add a_commit b_add
permutation a_reserve b_reserve a_add a_abort b_add
permutation a_reserve b_insist a_add a_commit b_add
permutation b_snapshot a_reserve b_reserve a_add a_commit b_commit b_add
