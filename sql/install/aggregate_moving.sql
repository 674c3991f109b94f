
CREATE FUNCTION cbf_agg_moving_step(internal, key anycompatiblenonarray@REQUEST@) RETURNS internal
	AS 'MODULE_PATHNAME', 'blf_cbf_agg_moving_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2;
COMMENT ON FUNCTION cbf_agg_moving_step(internal, anycompatiblenonarray@REQUEST@)
	IS 'aggregate transition function for moving frames';

CREATE FUNCTION cbf_agg_inverse(internal, key anycompatiblenonarray@REQUEST@) RETURNS internal
	AS 'MODULE_PATHNAME', 'blf_cbf_agg_inverse' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2;
COMMENT ON FUNCTION cbf_agg_inverse(internal, anycompatiblenonarray@REQUEST@)
	IS 'aggregate inverse transition function';
