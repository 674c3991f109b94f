
-- The filter index

CREATE FUNCTION bloom_index_handler(internal) RETURNS index_am_handler
	AS 'MODULE_PATHNAME', 'blf_index_handler' LANGUAGE C;
COMMENT ON FUNCTION bloom_index_handler(internal) IS 'bloomfilter index access method handler';

CREATE ACCESS METHOD bloomfilter TYPE INDEX HANDLER bloom_index_handler;
COMMENT ON ACCESS METHOD bloomfilter IS 'a Bloom filter that follows its table; see bloom_contains';

-- Which types can be keys is checked when an index is built.
CREATE OPERATOR CLASS bloom_key_ops DEFAULT FOR TYPE anyelement USING bloomfilter AS
	STORAGE anyelement;
COMMENT ON OPERATOR CLASS bloom_key_ops USING bloomfilter IS 'any type that can be a filter key';
COMMENT ON OPERATOR FAMILY bloom_key_ops USING bloomfilter IS 'any type that can be a filter key';

CREATE FUNCTION bloom_verify(filter text) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blf_index_verify' LANGUAGE C STABLE STRICT COST 100000;
COMMENT ON FUNCTION bloom_verify(text)
	IS 'how many visible rows a filter index misses: 0 unless it is damaged';
