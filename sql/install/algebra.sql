
-- Union of @X@ values

CREATE FUNCTION @X@_union(a @X@, b @X@) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_value_union' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION @X@_union(@X@, @X@) IS 'a filter with the keys of both';

CREATE OPERATOR || (LEFTARG = @X@, RIGHTARG = @X@, FUNCTION = @X@_union);
COMMENT ON OPERATOR || (@X@, @X@) IS 'union';

CREATE FUNCTION @X@_union_agg_step(@X@, @X@) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_union_agg_step' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION @X@_union_agg_step(@X@, @X@) IS 'aggregate transition and combine function';

CREATE FUNCTION @X@_union_agg_final(@X@) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_@X@_union_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_union_agg_final(@X@) IS 'aggregate final function';

CREATE AGGREGATE @X@_union_agg(f @X@) (
	STYPE = @X@, SSPACE = 16384, SFUNC = @X@_union_agg_step, COMBINEFUNC = @X@_union_agg_step,
	FINALFUNC = @X@_union_agg_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @X@_union_agg(@X@) IS 'a filter with the keys of all the filters';
