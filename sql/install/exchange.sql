
-- Other libraries' formats

CREATE FUNCTION bf_export(f bf) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blf_export' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION bf_export(bf) IS 'the bytes that Guava, the Go library or Parquet reads';

CREATE FUNCTION bf_export_json(f bf) RETURNS text
	AS 'MODULE_PATHNAME', 'blf_export_json' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION bf_export_json(bf) IS 'the JSON that the Go library reads';

CREATE FUNCTION bf_import(data bytea, format text, key_encoding text) RETURNS bf
	AS 'MODULE_PATHNAME', 'blf_import_bytes' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION bf_import(bytea, text, text)
	IS 'a filter that Guava, the Go library or Parquet wrote';

CREATE FUNCTION bf_scandump(f bf) RETURNS TABLE (iterator bigint, data bytea)
	AS 'MODULE_PATHNAME', 'blf_scandump' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200 ROWS 3;
COMMENT ON FUNCTION bf_scandump(bf) IS 'the arguments of BF.LOADCHUNK, in order';

CREATE FUNCTION bf_loadchunks(iterators bigint[], chunks bytea[], key_encoding text) RETURNS bf
	AS 'MODULE_PATHNAME', 'blf_loadchunks' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION bf_loadchunks(bigint[], bytea[], text)
	IS 'a filter from the replies of BF.SCANDUMP';
