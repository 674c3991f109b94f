-- What the extension declares.

CREATE TEMP VIEW members AS
SELECT classid, objid, pg_describe_object(classid, objid, 0) AS name
FROM pg_depend
WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
  AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bloomfilter');

-- The functions of filter values: those that take or return one, or serve an aggregate.
CREATE TEMP VIEW value_functions AS
SELECT pg_proc.* FROM members JOIN pg_proc ON classid = 'pg_proc'::regclass AND objid = pg_proc.oid
WHERE proname ~ '^(cbf|bf|cf|bloom_agg)_' AND proname !~ '_(reserve|snapshot)$';
SELECT count(*) > 100 AS found FROM value_functions;

-- None of these may find anything.
SELECT name AS without_comment FROM members
WHERE NOT EXISTS (SELECT FROM pg_description WHERE (classoid, objoid) = (classid, objid)) AND name !~ '^type .*\[\]$';
SELECT oid::regprocedure AS not_immutable_and_parallel_safe FROM value_functions
WHERE provolatile <> 'i' OR proparallel <> 's' OR prosecdef OR proleakproof;
SELECT aggfnoid::regprocedure AS cannot_split FROM pg_aggregate JOIN value_functions ON oid = aggfnoid
WHERE aggcombinefn = 0 OR aggtransspace = 0
   OR (aggtranstype = 'internal'::regtype AND (aggserialfn = 0 OR aggdeserialfn = 0));
SELECT name AS incomplete_operator FROM members JOIN pg_operator ON classid = 'pg_operator'::regclass AND objid = oid
WHERE oprcode = 0 OR (oprresult = 'boolean'::regtype AND (oprcom = 0 OR oprrest = 0 OR oprjoin = 0));

SELECT opcname, amvalidate(oid) FROM pg_opclass WHERE opcintype::regtype::text IN ('cbf', 'bf', 'cf') ORDER BY 1;
SELECT typname, typstorage FROM pg_type WHERE typname IN ('cbf', 'bf', 'cf') ORDER BY 1;
SELECT name, castcontext FROM members JOIN pg_cast ON classid = 'pg_cast'::regclass AND objid = oid ORDER BY 1;

-- The calls that users write, with their argument names and defaults.
\pset format unaligned
SELECT regexp_replace(format('%s(%s)', proname, pg_get_function_arguments(oid)), '\m(cbf|bf|cf)(?![a-z])', 'X', 'g')
         AS call,
       string_agg(split_part(proname, '_', 1), ' ' ORDER BY proname) AS types
FROM value_functions WHERE proargnames IS NOT NULL AND NOT 'internal'::regtype = ANY (proargtypes)
GROUP BY 1 ORDER BY 1;
SELECT format('%s(%s)', proname, pg_get_function_identity_arguments(oid)) AS call, provolatile, proparallel
FROM members JOIN pg_proc ON classid = 'pg_proc'::regclass AND objid = oid
WHERE proargnames[1] IN ('name', 'filter') ORDER BY 1;
\pset format aligned

-- The view gives a filter's ttl, and whether it removes keys, to those who may read it.
BEGIN;
SELECT bloom_reserve('listed_plain'), bloom_reserve('listed_both', removable => true, ttl => '1 month'),
       bloom_reserve('listed_brief', ttl => 0.25), cbf_reserve('listed_counting', 10);
CREATE TABLE listed (id int);
CREATE INDEX listed_index ON listed USING bloomfilter (id);
CREATE INDEX listed_skip ON listed USING bloomskip (id);
SELECT name, ttl, removable FROM bloom_filters WHERE name ~ '^listed' ORDER BY 1;
SET LOCAL ROLE pg_signal_backend;
SELECT name, ttl, removable FROM bloom_filters WHERE name = 'listed_both';
ROLLBACK;

-- It can live in a schema that is not on the search path.
BEGIN;
CREATE SCHEMA regress_bloomfilter;
ALTER EXTENSION bloomfilter SET SCHEMA regress_bloomfilter;
SELECT regress_bloomfilter.cbf_agg(1) OPERATOR(regress_bloomfilter.@>) 1 AS found;
ROLLBACK;
