\echo Use "ALTER EXTENSION bloomfilter UPDATE" to load this file. \quit

-- The step from 1.1.0 to 1.2.0. CREATE EXTENSION runs it too, after the earlier scripts.
--
-- The head of bloomfilter--1.0.0--1.1.0.sql says what is safe here.

-- A ttl in seconds, and bf_import of text and JSON.
--
-- An overload for a built-in type would make an untyped argument ambiguous, or change
-- the type that a driver is told to send. So each overload takes a type of its own, in
-- the category of the original's, and the wanted types have implicit casts to that.
-- Wherever both functions fit, the original wins, because text is a better match than
-- a domain over it for a string of any type.

CREATE DOMAIN bloom_text AS text;
COMMENT ON DOMAIN bloom_text IS 'text, in an overload that yields to one for text itself';

CREATE TYPE bloom_ttl;

CREATE FUNCTION bloom_ttl_in(cstring, oid, integer) RETURNS bloom_ttl
	AS 'MODULE_PATHNAME', 'blf_ttl_in' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_ttl_in(cstring, oid, integer) IS 'I/O';

CREATE FUNCTION bloom_ttl_out(bloom_ttl) RETURNS cstring
	AS 'MODULE_PATHNAME', 'blf_ttl_out' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_ttl_out(bloom_ttl) IS 'I/O';

CREATE TYPE bloom_ttl (INPUT = bloom_ttl_in, OUTPUT = bloom_ttl_out, LIKE = interval, CATEGORY = 'T');
COMMENT ON TYPE bloom_ttl IS 'a ttl that is given as a number of seconds, or as text';

CREATE CAST (smallint AS bloom_ttl) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (smallint AS bloom_ttl) IS 'for bloom_reserve';
CREATE CAST (integer AS bloom_ttl) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (integer AS bloom_ttl) IS 'for bloom_reserve';
CREATE CAST (bigint AS bloom_ttl) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (bigint AS bloom_ttl) IS 'for bloom_reserve';
CREATE CAST (numeric AS bloom_ttl) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (numeric AS bloom_ttl) IS 'for bloom_reserve';
CREATE CAST (real AS bloom_ttl) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (real AS bloom_ttl) IS 'for bloom_reserve';
CREATE CAST (float8 AS bloom_ttl) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (float8 AS bloom_ttl) IS 'for bloom_reserve';
CREATE CAST (text AS bloom_ttl) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS bloom_ttl) IS 'for bloom_reserve';
CREATE CAST (varchar AS bloom_ttl) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS bloom_ttl) IS 'for bloom_reserve';

CREATE FUNCTION bloom_reserve(
	name bloom_text, capacity float8 = 100000, error_rate float8 = 0.01, key_type regtype = NULL,
	removable boolean = false, ttl bloom_ttl = NULL, expansion integer = 2, seed bigint = 0,
	counter_bits integer = 4, unlogged boolean = false, if_not_exists boolean = false
) RETURNS regclass
	AS 'MODULE_PATHNAME', 'blf_bloom_reserve' LANGUAGE C VOLATILE COST 1000;
COMMENT ON FUNCTION bloom_reserve(
	bloom_text, float8, float8, regtype, boolean, bloom_ttl, integer, bigint, integer, boolean, boolean
) IS 'make a named filter whose keys expire after a number of seconds';

CREATE TYPE bloom_json;

CREATE FUNCTION bloom_json_in(cstring) RETURNS bloom_json
	AS 'MODULE_PATHNAME', 'blf_json_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_json_in(cstring) IS 'I/O';

CREATE FUNCTION bloom_json_out(bloom_json) RETURNS cstring
	AS 'MODULE_PATHNAME', 'blf_json_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_json_out(bloom_json) IS 'I/O';

CREATE TYPE bloom_json (INPUT = bloom_json_in, OUTPUT = bloom_json_out, LIKE = text, CATEGORY = 'U');
COMMENT ON TYPE bloom_json IS 'a filter to import that is given as JSON, or as text';

CREATE CAST (json AS bloom_json) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (json AS bloom_json) IS 'for bf_import';
CREATE CAST (jsonb AS bloom_json) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (jsonb AS bloom_json) IS 'for bf_import';
CREATE CAST (text AS bloom_json) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS bloom_json) IS 'for bf_import';
CREATE CAST (varchar AS bloom_json) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS bloom_json) IS 'for bf_import';

CREATE FUNCTION bf_import(data bloom_json, format bloom_text, key_encoding text) RETURNS bf
	AS 'MODULE_PATHNAME', 'blf_import_bytes' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION bf_import(bloom_json, bloom_text, text)
	IS 'a filter that the Go library wrote as JSON';

-- bloom_filters gains ttl and removable. A function's result can't be widened in place.

CREATE FUNCTION bloom_filters_row(
	filter regclass,
	OUT capacity bigint, OUT error_rate float8, OUT key_type regtype, OUT bytes bigint,
	OUT layers integer, OUT fill float8, OUT estimated_keys bigint, OUT estimated_error_rate float8,
	OUT key_family text, OUT seed bigint, OUT hashes integer, OUT counter_bits integer,
	OUT saturated bigint, OUT expansion integer, OUT kind text, OUT ready boolean, OUT stale float8,
	OUT problem text, OUT ttl interval, OUT removable boolean
)
	AS 'MODULE_PATHNAME', 'blf_filters_row' LANGUAGE C STABLE STRICT COST 10000;
COMMENT ON FUNCTION bloom_filters_row(regclass) IS 'implementation of the view bloom_filters';

CREATE OR REPLACE VIEW bloom_filters AS
	WITH filters AS MATERIALIZED (
		SELECT c.oid::pg_catalog.regclass AS filter
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_am am ON am.oid OPERATOR(pg_catalog.=) c.relam
		WHERE NOT pg_catalog.pg_is_other_temp_schema(c.relnamespace)
			AND (am.amname OPERATOR(pg_catalog.=) 'bloomfilter'
				OR am.amname OPERATOR(pg_catalog.=) 'bloomskip'
				OR c.relkind OPERATOR(pg_catalog.=) 'r' AND EXISTS (
					SELECT FROM pg_catalog.pg_attribute a
					WHERE a.attrelid OPERATOR(pg_catalog.=) c.oid
						AND a.attname OPERATOR(pg_catalog.=) 'bloom_data'))
	)
	SELECT filter::pg_catalog.text AS name, info.* FROM filters, bloom_filters_row(filter) info;

-- Commands that could leave a named filter ready without its keys. No other command calls the
-- function, except one that rewrites a table. Migrations often set session_replication_role, so
-- the triggers fire whatever that is.

CREATE FUNCTION bloom_follow_command() RETURNS event_trigger
	AS 'MODULE_PATHNAME', 'blf_follow_command' LANGUAGE C;
COMMENT ON FUNCTION bloom_follow_command() IS 'implementation of the event triggers';

CREATE EVENT TRIGGER bloom_before_replication_change ON ddl_command_start
	WHEN TAG IN ('CREATE SUBSCRIPTION', 'ALTER SUBSCRIPTION', 'DROP SUBSCRIPTION', 'ALTER PUBLICATION')
	EXECUTE FUNCTION bloom_follow_command();
ALTER EVENT TRIGGER bloom_before_replication_change ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER bloom_before_replication_change IS 'notes which replicated filters are whole';

CREATE EVENT TRIGGER bloom_after_replication_change ON ddl_command_end
	WHEN TAG IN ('CREATE SUBSCRIPTION', 'ALTER SUBSCRIPTION', 'DROP SUBSCRIPTION', 'ALTER PUBLICATION')
	EXECUTE FUNCTION bloom_follow_command();
ALTER EVENT TRIGGER bloom_after_replication_change ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER bloom_after_replication_change
	IS 'keeps a replicated filter that lacks keys from being ready';

CREATE EVENT TRIGGER bloom_before_rewrite ON table_rewrite EXECUTE FUNCTION bloom_follow_command();
ALTER EVENT TRIGGER bloom_before_rewrite ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER bloom_before_rewrite
	IS 'keeps a filter that a crash has emptied from being ready after SET LOGGED';

-- The skip index searches within text and documents. Each index records whether it has the keys
-- for that, so one that was built without them reads every page for the new operators.

CREATE OPERATOR FAMILY text_pattern_ops USING bloomskip;
COMMENT ON OPERATOR FAMILY text_pattern_ops USING bloomskip IS 'text, with LIKE and ILIKE';
CREATE OPERATOR CLASS text_pattern_ops FOR TYPE text USING bloomskip FAMILY text_pattern_ops AS
	OPERATOR 1 =, OPERATOR 4 ~~, OPERATOR 5 ~~*;
COMMENT ON OPERATOR CLASS text_pattern_ops USING bloomskip IS 'text, with LIKE and ILIKE';
CREATE OPERATOR CLASS varchar_pattern_ops FOR TYPE text USING bloomskip FAMILY text_pattern_ops AS
	STORAGE text;
COMMENT ON OPERATOR CLASS varchar_pattern_ops USING bloomskip IS 'the same as text_pattern_ops';

ALTER OPERATOR FAMILY jsonb_ops USING bloomskip ADD
	OPERATOR 2 @> (jsonb, jsonb), OPERATOR 6 ? (jsonb, text),
	OPERATOR 7 ?| (jsonb, text[]), OPERATOR 8 ?& (jsonb, text[]);

CREATE OPERATOR CLASS jsonb_whole_ops FOR TYPE jsonb USING bloomskip AS OPERATOR 1 =;
COMMENT ON OPERATOR CLASS jsonb_whole_ops USING bloomskip IS 'jsonb, with = alone';
COMMENT ON OPERATOR FAMILY jsonb_whole_ops USING bloomskip IS 'jsonb, with = alone';
