
-- Adding keys to a @X@, and probing it
--
-- The anycompatible types take a quoted literal or an untyped parameter as
-- text, and everything else as it is.

CREATE FUNCTION @X@_add(f @X@, key anycompatiblenonarray) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_value_add' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100
	SUPPORT bloom_modify_support;
COMMENT ON FUNCTION @X@_add(@X@, anycompatiblenonarray) IS 'the filter with a key added';

CREATE FUNCTION @X@_add_all(f @X@, keys anycompatible) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_value_add_all' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION @X@_add_all(@X@, anycompatible) IS 'the filter with an array of keys added';

CREATE FUNCTION @X@_contains(f @X@, key anycompatiblenonarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_contains' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2
	SUPPORT bloom_contains_support;
COMMENT ON FUNCTION @X@_contains(@X@, anycompatiblenonarray)
	IS 'false if the key is absent, true if it may be present';

CREATE FUNCTION @X@_contained(key anycompatiblenonarray, f @X@) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_contained' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2
	SUPPORT bloom_contains_support;
COMMENT ON FUNCTION @X@_contained(anycompatiblenonarray, @X@) IS 'implementation of <@ operator';

CREATE OPERATOR @> (
	LEFTARG = @X@, RIGHTARG = anycompatiblenonarray, FUNCTION = @X@_contains,
	COMMUTATOR = <@, RESTRICT = bloom_contains_sel, JOIN = bloom_join_sel
);
COMMENT ON OPERATOR @> (@X@, anycompatiblenonarray) IS 'may contain';

CREATE OPERATOR <@ (
	LEFTARG = anycompatiblenonarray, RIGHTARG = @X@, FUNCTION = @X@_contained,
	COMMUTATOR = @>, RESTRICT = bloom_contains_sel, JOIN = bloom_join_sel
);
COMMENT ON OPERATOR <@ (anycompatiblenonarray, @X@) IS 'may be contained by';

CREATE FUNCTION @X@_contains_each(f @X@, keys anycompatible) RETURNS boolean[]
	AS 'MODULE_PATHNAME', 'blf_value_contains_each' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION @X@_contains_each(@X@, anycompatible)
	IS 'for each key of an array, whether it may be present';

CREATE FUNCTION @X@_contains_any(f @X@, keys anycompatible) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_contains_any' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION @X@_contains_any(@X@, anycompatible)
	IS 'whether any key of an array may be present';

CREATE FUNCTION @X@_contains_all(f @X@, keys anycompatible) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_contains_all' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION @X@_contains_all(@X@, anycompatible)
	IS 'whether all keys of an array may be present';
