
-- What only a bf has

COMMENT ON TYPE bf IS 'plain Bloom filter: a small set that can grow';

CREATE FUNCTION bf_empty(
	capacity float8, error_rate float8 = 0.01, key_type regtype = NULL, seed bigint = 0,
	expansion integer = 0, format text = 'native', key_encoding text = NULL
) RETURNS bf
	AS 'MODULE_PATHNAME', 'blf_bf_empty' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bf_empty(float8, float8, regtype, bigint, integer, text, text)
	IS 'an empty filter for this many distinct keys';

CREATE FUNCTION bf_info(
	f bf,
	OUT capacity bigint, OUT error_rate float8, OUT key_type regtype, OUT bytes bigint,
	OUT layers integer, OUT fill float8, OUT estimated_keys bigint, OUT estimated_error_rate float8,
	OUT key_family text, OUT seed bigint, OUT dense_bytes bigint,
	OUT hashes integer, OUT expansion integer, OUT format text, OUT key_encoding text
)
	AS 'MODULE_PATHNAME', 'blf_value_info' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION bf_info(bf) IS 'the shape of a filter, and how full it is';
