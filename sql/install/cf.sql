
-- What only a cf has

COMMENT ON TYPE cf IS 'cuckoo filter: a small set that can remove and count keys';

CREATE FUNCTION cf_empty(
	capacity float8, error_rate float8 = 0.01, key_type regtype = NULL, seed bigint = 0
) RETURNS cf
	AS 'MODULE_PATHNAME', 'blf_cf_empty' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cf_empty(float8, float8, regtype, bigint)
	IS 'an empty filter for this many distinct keys';

CREATE FUNCTION cf_info(
	f cf,
	OUT capacity bigint, OUT error_rate float8, OUT key_type regtype, OUT bytes bigint,
	OUT layers integer, OUT fill float8, OUT estimated_keys bigint, OUT estimated_error_rate float8,
	OUT key_family text, OUT seed bigint, OUT dense_bytes bigint,
	OUT fingerprint_bits integer
)
	AS 'MODULE_PATHNAME', 'blf_value_info' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION cf_info(cf) IS 'the shape of a filter, and how full it is';
