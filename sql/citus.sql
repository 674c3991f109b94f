-- What Citus asks of an aggregate that it splits between workers.  Citus itself is not run.

-- It passes arguments and states on without resolving their types.
SELECT aggfnoid::regprocedure,
       aggcombinefn <> 0 AS combines,
       pronargs = 1 AND argument.typtype <> 'p' AS one_exact_argument,
       state.typtype <> 'p' AS concrete_state
FROM pg_aggregate
  JOIN pg_proc ON pg_proc.oid = aggfnoid
  JOIN pg_type argument ON argument.oid = proargtypes[0]
  JOIN pg_type state ON state.oid = aggtranstype
WHERE proname ~ '^(cbf|bf|cf)_union_agg$'
ORDER BY proname;

-- It looks the support functions up anew for each row, so fn_extra is lost, and a
-- worker's state travels as text.  Here too, each call below has its own FmgrInfo.
CREATE TEMP TABLE parts AS
SELECT n % 4 AS part, cbf_agg(n, 1000) AS cbf, bf_agg(n, 1000) AS bf, cf_agg(n, 1000) AS cf
FROM generate_series(1, 800) n GROUP BY 1;

\pset tuples_only on
SELECT format($$
    SELECT '%1$s', %4$s(%3$s(%2$s(f[1], f[2])::text::%1$s, %2$s(f[3], f[4])::text::%1$s)) = whole
    FROM (SELECT array_agg(%1$s) AS f, %5$s(%1$s) AS whole FROM parts) merged$$,
    aggtranstype::regtype, aggtransfn, aggcombinefn, aggfinalfn, aggfnoid)
FROM pg_aggregate WHERE aggfnoid::text ~ '^(cbf|bf|cf)_union_agg$'
ORDER BY aggfnoid::text COLLATE "C" \gexec
