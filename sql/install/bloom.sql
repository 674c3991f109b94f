
-- What a @X@ can do because it is a Bloom filter

CREATE FUNCTION @X@_intersect(a @X@, b @X@) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_value_intersect' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION @X@_intersect(@X@, @X@) IS 'a filter with the keys that are in both';

CREATE FUNCTION @X@_shrink(f @X@) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_value_shrink' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION @X@_shrink(@X@) IS 'the filter folded as small as its error rate allows';
