-- NULL keys and NULL filters.

\set each `echo "${REGRESS_SOURCE:-.}/sql/include/each.sql"`
\i :each

CREATE TEMP TABLE known AS SELECT cbf_agg(1) AS cbf, bf_agg(1) AS bf, cf_agg(1) AS cf;

-- A NULL key tests as NULL, and is otherwise skipped.
SELECT * FROM pg_temp.each($$
  SELECT X @> NULL::int AS typed, X_contains(X, NULL) AS untyped, NULL::int <@ X AS commuted,
         X_contains_each(X, NULL) AS each, X_contains_any(X, NULL) AS any, X_contains_all(X, NULL) AS all
  FROM known $$);
SELECT * FROM pg_temp.each($$
  SELECT X_add(X, NULL) = X AS add, X_add_all(X, NULL) = X AS no_array,
         X_add_all(X, ARRAY[NULL, 2]) = X_add(X, 2) AS add_all,
         (SELECT X_agg(k) FROM unnest(ARRAY[NULL, 1, NULL]) k) = X AS agg
  FROM known $$);
SELECT * FROM pg_temp.each($$
  SELECT X_remove(X, NULL) = X AS remove, X_remove_all(X, NULL) = X AS no_array,
         X_remove_all(X, ARRAY[NULL, 1]) = X_clear(X) AS remove_all, X_count(X, NULL) AS count
  FROM known $$, '{cbf,cf}');

-- An untyped NULL doesn't make it a filter of text.
SELECT * FROM pg_temp.each($$
  SELECT X_add(X_add_all(X_add(X_empty(10), NULL), '{NULL}'), 1) @> 1 AS found $$);

-- Adding a key to a NULL filter would lose the key.
SELECT cf_add(NULL, 1);
SELECT * FROM pg_temp.each('SELECT X_add(NULL, 1)');
SELECT * FROM pg_temp.each('SELECT X_add_all(NULL, ARRAY[NULL, 1])');

-- Otherwise a NULL filter gives NULL.
SELECT * FROM pg_temp.each($$
  SELECT num_nonnulls(X_add(NULL, NULL), X_add_all(NULL, '{}'), X_contains(NULL, 1),
                      X_contains_each(NULL, '{1}'), X_contains_any(NULL, '{1}'), X_contains_all(NULL, '{1}'),
                      X_cardinality(NULL), X_info(NULL), X_clear(NULL), X || NULL, NULL || X, X = NULL,
                      NULL::X::bytea, NULL::bytea::X) AS not_null
  FROM known $$);
SELECT num_nonnulls(cbf_remove(NULL, 1), cbf_remove_all(NULL, '{1}'), cbf_count(NULL, 1),
                    cf_remove(NULL, 1), cf_remove_all(NULL, '{1}'), cf_count(NULL, 1),
                    cbf_intersect(cbf, NULL), bf_intersect(NULL, bf), cbf_subtract(cbf, NULL),
                    cbf_shrink(NULL), bf_shrink(NULL), NULL::cbf::bf) AS not_null
FROM known;

SELECT * FROM pg_temp.each($$
  SELECT (SELECT X_union_agg(f) FROM unnest(ARRAY[NULL, X, NULL]) f) = X AS skips_nulls,
         (SELECT X_union_agg(NULL)) @> 1 AS only_nulls
  FROM known $$);
