
-- Stored filters

CREATE FUNCTION cbf_reserve(
	name text, capacity float8, error_rate float8 = 0.01, key_type regtype = NULL, seed bigint = 0,
	counter_bits integer = 4, unlogged boolean = false, if_not_exists boolean = false
) RETURNS regclass
	AS 'MODULE_PATHNAME', 'blf_cbf_reserve' LANGUAGE C VOLATILE COST 1000;
COMMENT ON FUNCTION cbf_reserve(text, float8, float8, regtype, bigint, integer, boolean, boolean)
	IS 'make a named filter that can remove and count keys';

CREATE FUNCTION bf_reserve(
	name text, capacity float8, error_rate float8 = 0.01, key_type regtype = NULL, seed bigint = 0,
	expansion integer = 2, unlogged boolean = false, if_not_exists boolean = false
) RETURNS regclass
	AS 'MODULE_PATHNAME', 'blf_bf_reserve' LANGUAGE C VOLATILE COST 1000;
COMMENT ON FUNCTION bf_reserve(text, float8, float8, regtype, bigint, integer, boolean, boolean)
	IS 'make a named filter that grows';

CREATE FUNCTION bloom_add(filter text, key anycompatiblenonarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_named_add_key' LANGUAGE C VOLATILE COST 200;
COMMENT ON FUNCTION bloom_add(text, anycompatiblenonarray)
	IS 'add a key to a named filter; true if it is certainly new';

CREATE FUNCTION bloom_add_all(filter text, keys anycompatible) RETURNS boolean[]
	AS 'MODULE_PATHNAME', 'blf_named_add_keys' LANGUAGE C VOLATILE COST 2000;
COMMENT ON FUNCTION bloom_add_all(text, anycompatible)
	IS 'add keys to a named filter; true for each that is certainly new';

CREATE FUNCTION bloom_remove(filter text, key anycompatiblenonarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_named_remove_key' LANGUAGE C VOLATILE COST 200;
COMMENT ON FUNCTION bloom_remove(text, anycompatiblenonarray)
	IS 'undo one add of a key to a named filter; true if it was found';

CREATE FUNCTION bloom_remove_all(filter text, keys anycompatible) RETURNS boolean[]
	AS 'MODULE_PATHNAME', 'blf_named_remove_keys' LANGUAGE C VOLATILE COST 2000;
COMMENT ON FUNCTION bloom_remove_all(text, anycompatible)
	IS 'undo one add of each key; true for each that was found';

CREATE FUNCTION bloom_merge(filter text, value cbf) RETURNS void
	AS 'MODULE_PATHNAME', 'blf_named_merge_value' LANGUAGE C VOLATILE COST 10000;
COMMENT ON FUNCTION bloom_merge(text, cbf) IS 'add the keys of a value to a named filter';

CREATE FUNCTION bloom_merge(filter text, value bf) RETURNS void
	AS 'MODULE_PATHNAME', 'blf_named_merge_value' LANGUAGE C VOLATILE COST 10000;
COMMENT ON FUNCTION bloom_merge(text, bf) IS 'add the keys of a value to a named filter';

CREATE FUNCTION bloom_clear(filter text) RETURNS void
	AS 'MODULE_PATHNAME', 'blf_named_clear_keys' LANGUAGE C VOLATILE COST 10000;
COMMENT ON FUNCTION bloom_clear(text)
	IS 'empty a named filter, holding other writers off until commit';

CREATE FUNCTION bloom_contains(filter text, key anycompatiblenonarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_stored_contains' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_contains(text, anycompatiblenonarray)
	IS 'false if the key is absent, true if it may be present';

CREATE FUNCTION bloom_contains_each(filter text, keys anycompatible) RETURNS boolean[]
	AS 'MODULE_PATHNAME', 'blf_stored_contains_each' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION bloom_contains_each(text, anycompatible)
	IS 'for each key of an array, whether it may be present';

CREATE FUNCTION bloom_count(filter text, key anycompatiblenonarray) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blf_stored_count' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bloom_count(text, anycompatiblenonarray)
	IS 'how often a key was added; too low only if a counter is full';

CREATE FUNCTION cbf_snapshot(filter text) RETURNS cbf
	AS 'MODULE_PATHNAME', 'blf_cbf_snapshot' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION cbf_snapshot(text) IS 'a counting named filter as a value';

CREATE FUNCTION bf_snapshot(filter text) RETURNS bf
	AS 'MODULE_PATHNAME', 'blf_bf_snapshot' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION bf_snapshot(text) IS 'a stored filter as a value';

CREATE FUNCTION bloom_info(
	filter text,
	OUT capacity bigint, OUT error_rate float8, OUT key_type regtype, OUT bytes bigint,
	OUT layers integer, OUT fill float8, OUT estimated_keys bigint, OUT estimated_error_rate float8,
	OUT key_family text, OUT seed bigint, OUT hashes integer, OUT counter_bits integer,
	OUT saturated bigint, OUT expansion integer, OUT kind text, OUT ready boolean, OUT stale float8
)
	AS 'MODULE_PATHNAME', 'blf_stored_info' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION bloom_info(text) IS 'the shape of a stored filter, and how full it is';

-- One filter that the user may not read, or that is broken, must not hide the others.
CREATE FUNCTION bloom_try_info(
	filter regclass,
	OUT capacity bigint, OUT error_rate float8, OUT key_type regtype, OUT bytes bigint,
	OUT layers integer, OUT fill float8, OUT estimated_keys bigint, OUT estimated_error_rate float8,
	OUT key_family text, OUT seed bigint, OUT hashes integer, OUT counter_bits integer,
	OUT saturated bigint, OUT expansion integer, OUT kind text, OUT ready boolean, OUT stale float8,
	OUT problem text
)
	AS 'MODULE_PATHNAME', 'blf_stored_try_info' LANGUAGE C STABLE STRICT COST 10000;
COMMENT ON FUNCTION bloom_try_info(regclass) IS 'implementation of the view bloom_filters';

CREATE VIEW bloom_filters AS
	WITH filters AS MATERIALIZED (
		SELECT c.oid::pg_catalog.regclass AS filter
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_am am ON am.oid OPERATOR(pg_catalog.=) c.relam
		WHERE NOT pg_catalog.pg_is_other_temp_schema(c.relnamespace)
			AND (am.amname OPERATOR(pg_catalog.=) 'bloomfilter'
				OR c.relkind OPERATOR(pg_catalog.=) 'r' AND EXISTS (
					SELECT FROM pg_catalog.pg_attribute a
					WHERE a.attrelid OPERATOR(pg_catalog.=) c.oid
						AND a.attname OPERATOR(pg_catalog.=) 'bloom_data'))
	)
	SELECT filter::pg_catalog.text AS name, info.* FROM filters, bloom_try_info(filter) info;
COMMENT ON VIEW bloom_filters IS 'the stored filters of this database';
COMMENT ON TYPE bloom_filters IS 'a row of the view bloom_filters';
GRANT SELECT ON bloom_filters TO PUBLIC;
