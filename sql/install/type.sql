
-- The type @X@

CREATE TYPE @X@;

CREATE FUNCTION @X@_in(cstring) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_@X@_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_in(cstring) IS 'I/O';

CREATE FUNCTION @X@_out(@X@) RETURNS cstring
	AS 'MODULE_PATHNAME', 'blf_value_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_out(@X@) IS 'I/O';

CREATE FUNCTION @X@_recv(internal) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_@X@_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_recv(internal) IS 'I/O';

CREATE FUNCTION @X@_send(@X@) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blf_value_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_send(@X@) IS 'I/O';

-- Only a value that is not compressed can be read in slices.
CREATE TYPE @X@ (
	INPUT = @X@_in, OUTPUT = @X@_out, RECEIVE = @X@_recv, SEND = @X@_send,
	INTERNALLENGTH = VARIABLE, STORAGE = external
);

CREATE FUNCTION @X@_from_bytea(bytea) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_@X@_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_from_bytea(bytea) IS 'convert bytea to @X@';

CREATE CAST (bytea AS @X@) WITH FUNCTION @X@_from_bytea(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS @X@) IS 'check and read the portable form of a filter';

CREATE CAST (@X@ AS bytea) WITH FUNCTION @X@_send(@X@) AS ASSIGNMENT;
COMMENT ON CAST (@X@ AS bytea) IS 'the portable form of a filter';

CREATE FUNCTION @X@_clear(f @X@) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_value_clear' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @X@_clear(@X@) IS 'an empty filter of the same shape';

CREATE FUNCTION @X@_cardinality(f @X@) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blf_value_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @X@_cardinality(@X@) IS 'estimated number of distinct keys';

CREATE FUNCTION @X@_agg_final(internal) RETURNS @X@
	AS 'MODULE_PATHNAME', 'blf_@X@_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @X@_agg_final(internal) IS 'aggregate final function';
