
-- Comparing @X@ values

CREATE FUNCTION @X@_eq(@X@, @X@) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_eq' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_eq(@X@, @X@) IS 'implementation of = operator';

CREATE FUNCTION @X@_ne(@X@, @X@) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_ne' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_ne(@X@, @X@) IS 'implementation of <> operator';

CREATE FUNCTION @X@_hash(@X@) RETURNS integer
	AS 'MODULE_PATHNAME', 'blf_value_hash' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_hash(@X@) IS 'hash';

CREATE OPERATOR = (
	LEFTARG = @X@, RIGHTARG = @X@, FUNCTION = @X@_eq,
	COMMUTATOR = =, NEGATOR = <>,
	RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (@X@, @X@) IS 'same shape and contents';

CREATE OPERATOR <> (
	LEFTARG = @X@, RIGHTARG = @X@, FUNCTION = @X@_ne,
	COMMUTATOR = <>, NEGATOR = =,
	RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (@X@, @X@) IS 'different shape or contents';

CREATE OPERATOR CLASS @X@_ops DEFAULT FOR TYPE @X@ USING hash AS
	OPERATOR 1 =, FUNCTION 1 @X@_hash(@X@);
COMMENT ON OPERATOR CLASS @X@_ops USING hash IS 'grouping and joining by filter';
COMMENT ON OPERATOR FAMILY @X@_ops USING hash IS 'grouping and joining by filter';

-- The order means nothing, but DISTINCT inside an aggregate sorts all its arguments.

CREATE FUNCTION @X@_cmp(@X@, @X@) RETURNS integer
	AS 'MODULE_PATHNAME', 'blf_value_cmp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_cmp(@X@, @X@) IS 'less-equal-greater';

CREATE FUNCTION @X@_lt(@X@, @X@) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_lt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_lt(@X@, @X@) IS 'implementation of < operator';

CREATE OPERATOR < (
	LEFTARG = @X@, RIGHTARG = @X@, FUNCTION = @X@_lt,
	COMMUTATOR = >, NEGATOR = >=,
	RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (@X@, @X@) IS 'an arbitrary order, for sorting';

CREATE FUNCTION @X@_le(@X@, @X@) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_le' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_le(@X@, @X@) IS 'implementation of <= operator';

CREATE OPERATOR <= (
	LEFTARG = @X@, RIGHTARG = @X@, FUNCTION = @X@_le,
	COMMUTATOR = >=, NEGATOR = >,
	RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (@X@, @X@) IS 'an arbitrary order, for sorting';

CREATE FUNCTION @X@_ge(@X@, @X@) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_ge' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_ge(@X@, @X@) IS 'implementation of >= operator';

CREATE OPERATOR >= (
	LEFTARG = @X@, RIGHTARG = @X@, FUNCTION = @X@_ge,
	COMMUTATOR = <=, NEGATOR = <,
	RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (@X@, @X@) IS 'an arbitrary order, for sorting';

CREATE FUNCTION @X@_gt(@X@, @X@) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blf_value_gt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_gt(@X@, @X@) IS 'implementation of > operator';

CREATE OPERATOR > (
	LEFTARG = @X@, RIGHTARG = @X@, FUNCTION = @X@_gt,
	COMMUTATOR = <, NEGATOR = <=,
	RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (@X@, @X@) IS 'an arbitrary order, for sorting';

CREATE OPERATOR CLASS @X@_ops DEFAULT FOR TYPE @X@ USING btree AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 @X@_cmp(@X@, @X@);
COMMENT ON OPERATOR CLASS @X@_ops USING btree IS 'sorting filters';
COMMENT ON OPERATOR FAMILY @X@_ops USING btree IS 'sorting filters';
