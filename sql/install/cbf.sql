
-- What only a cbf has

COMMENT ON TYPE cbf IS 'counting Bloom filter: a set that can remove and count keys';

CREATE FUNCTION cbf_empty(
	capacity float8, error_rate float8 = 0.01, key_type regtype = NULL, seed bigint = 0,
	counter_bits integer = 4
) RETURNS cbf
	AS 'MODULE_PATHNAME', 'blf_cbf_empty' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cbf_empty(float8, float8, regtype, bigint, integer)
	IS 'an empty filter for this many distinct keys';

CREATE FUNCTION cbf_info(
	f cbf,
	OUT capacity bigint, OUT error_rate float8, OUT key_type regtype, OUT bytes bigint,
	OUT layers integer, OUT fill float8, OUT estimated_keys bigint, OUT estimated_error_rate float8,
	OUT key_family text, OUT seed bigint, OUT dense_bytes bigint,
	OUT hashes integer, OUT counter_bits integer, OUT saturated bigint
)
	AS 'MODULE_PATHNAME', 'blf_value_info' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION cbf_info(cbf) IS 'the shape of a filter, and how full it is';

CREATE FUNCTION cbf_subtract(a cbf, b cbf) RETURNS cbf
	AS 'MODULE_PATHNAME', 'blf_value_subtract' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION cbf_subtract(cbf, cbf)
	IS 'the first filter without the second, which was merged into it';

CREATE FUNCTION bf_from_cbf(cbf) RETURNS bf
	AS 'MODULE_PATHNAME', 'blf_value_to_bf' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bf_from_cbf(cbf) IS 'convert cbf to bf';

CREATE CAST (cbf AS bf) WITH FUNCTION bf_from_cbf(cbf) AS ASSIGNMENT;
COMMENT ON CAST (cbf AS bf) IS 'the same keys and error rate, without the counters';
