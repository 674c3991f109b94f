\echo Use "CREATE EXTENSION bloomfilter" to load this file. \quit

-- The extension is trusted: this runs as a superuser, in a schema that someone else
-- may have filled. So create and never replace, write function bodies only in C, and
-- give exact argument types wherever a function is named. Built-in types are safe,
-- since pg_catalog is searched first.

-- Support functions that serve all the filter types

CREATE FUNCTION bloom_contains_sel(internal, oid, internal, integer) RETURNS float8
	AS 'MODULE_PATHNAME', 'blf_contains_selectivity' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_contains_sel(internal, oid, internal, integer)
	IS 'restriction selectivity of filter @> key and key <@ filter';

CREATE FUNCTION bloom_join_sel(internal, oid, internal, smallint, internal) RETURNS float8
	AS 'MODULE_PATHNAME', 'blf_join_selectivity' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_join_sel(internal, oid, internal, smallint, internal)
	IS 'join selectivity of filter @> key and key <@ filter';

CREATE FUNCTION bloom_contains_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blf_contains_support' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_contains_support(internal) IS 'planner support for probing a filter';

CREATE FUNCTION bloom_modify_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blf_modify_support' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_modify_support(internal)
	IS 'PL/pgSQL support for changing a filter in place';

CREATE FUNCTION bloom_agg_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blf_agg_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_agg_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION bloom_agg_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blf_agg_serialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_agg_serialize(internal) IS 'aggregate serial function';

CREATE FUNCTION bloom_agg_deserialize(bytea, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blf_agg_deserialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_deserialize(bytea, internal) IS 'aggregate deserial function';
