
-- Removing keys from a @X@, and counting them

CREATE FUNCTION @X@_remove(f @X@, key anycompatiblenonarray) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_value_remove' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100
	SUPPORT bloom_modify_support;
COMMENT ON FUNCTION @X@_remove(@X@, anycompatiblenonarray)
	IS 'the filter with one add of a key undone';

CREATE FUNCTION @X@_remove_all(f @X@, keys anycompatible) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_value_remove_all' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION @X@_remove_all(@X@, anycompatible)
	IS 'the filter with one add of each key of an array undone';

CREATE FUNCTION @X@_count(f @X@, key anycompatiblenonarray) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blf_value_count' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2;
COMMENT ON FUNCTION @X@_count(@X@, anycompatiblenonarray)
	IS 'how often a key was added; too low only if a counter is full';
