
CREATE FUNCTION @X@_agg_step(internal, key anycompatiblenonarray@REQUEST@) RETURNS internal
	AS 'MODULE_PATHNAME', 'blf_@X@_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2;
COMMENT ON FUNCTION @X@_agg_step(internal, anycompatiblenonarray@REQUEST@)
	IS 'aggregate transition function';

-- Where there are groups enough for SSPACE to matter, their filters are sparse.
CREATE AGGREGATE @X@_@NAME@(key anycompatiblenonarray@REQUEST@) (
	STYPE = internal, SSPACE = 1024, SFUNC = @X@_agg_step, FINALFUNC = @X@_agg_final,
	COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
	DESERIALFUNC = bloom_agg_deserialize, PARALLEL = SAFE@MOVING@
);
COMMENT ON AGGREGATE @X@_@NAME@(anycompatiblenonarray@REQUEST@)
	IS '@COMMENT@';
