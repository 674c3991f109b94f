-- Our functions in aggregates and operators that users declare, and called by themselves.
CREATE ROLE regress_wiring;
CREATE SCHEMA wiring AUTHORIZATION regress_wiring;
SET search_path = wiring, public;
SET ROLE regress_wiring;

CREATE TABLE t AS SELECT i FROM generate_series(1, 1000) i;
ANALYZE t;

-- What takes a filter works anywhere.
CREATE AGGREGATE gather(cbf) (STYPE = cbf, SFUNC = cbf_union_agg_step, FINALFUNC = cbf_cardinality);
SELECT i, gather(cbf_add(cbf_empty(10), i)) OVER (ORDER BY i ROWS 1 PRECEDING) FROM t WHERE i <= 3;
SELECT cbf_union_agg_final(cbf_union_agg_step(f, f)) = f || f AS same, cbf_count(f, 1) AS unchanged
FROM cbf_add(cbf_empty(10), 1) f;

-- What takes "internal" is out of reach: no other aggregate's state can be passed to it.
\set VERBOSITY sqlstate
CREATE AGGREGATE mixed(numeric) (STYPE = internal, SFUNC = numeric_avg_accum, FINALFUNC = cbf_agg_final);
CREATE AGGREGATE mixed(bytea) (STYPE = bytea, SFUNC = byteacat, FINALFUNC = bloom_agg_deserialize, FINALFUNC_EXTRA);
CREATE AGGREGATE mixed(int) (STYPE = int, SFUNC = int4pl,
  MSTYPE = internal, MSFUNC = int4_avg_accum, MINVFUNC = cbf_agg_inverse);
\set VERBOSITY default

-- Some servers let SQL pass NULL for it. The call may fail, but must not yield a state.
CREATE FUNCTION yields_state(call text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE result boolean;
BEGIN
  EXECUTE format('SELECT %s IS NOT NULL', call) INTO result;
  RETURN result;
EXCEPTION WHEN internal_error OR undefined_function OR feature_not_supported THEN RETURN false;
END $$;
SELECT count(*) > 20 AS found, count(*) FILTER (WHERE yields_state(call)) AS states
FROM pg_proc, LATERAL (
  SELECT format('%s(%s)', proname, string_agg(
           CASE type::regtype::text WHEN 'internal' THEN 'NULL' WHEN 'bytea' THEN '''x''::bytea'
             WHEN 'anycompatiblenonarray' THEN '1' ELSE 'NULL::' || type::regtype END, ', ' ORDER BY n))
  FROM unnest(proargtypes::oid[]) WITH ORDINALITY a (type, n)) c (call)
WHERE probin = '$libdir/bloomfilter' AND prorettype = 'internal'::regtype;

-- Older minor releases let anyone give an operator our estimators, whatever its operands are.
RESET ROLE;
CREATE FUNCTION rows_expected(condition text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) SELECT FROM t WHERE ' || condition INTO plan;
  RETURN plan -> 0 -> 'Plan' ->> 'Plan Rows';
END $$;
CREATE OPERATOR @@> (LEFTARG = int, RIGHTARG = int, FUNCTION = int4eq, RESTRICT = bloom_contains_sel);
CREATE OPERATOR @@> (LEFTARG = cbf, RIGHTARG = anycompatiblenonarray, FUNCTION = cbf_contains,
  RESTRICT = bloom_contains_sel);
SELECT rows_expected('1 @@> i') AS no_filter, rows_expected('i @@> 1') AS nor_here,
       rows_expected('cbf_add(cbf_empty(10), 1) @@> i') AS fitting;

SET client_min_messages = warning;
DROP SCHEMA wiring CASCADE;
DROP ROLE regress_wiring;
