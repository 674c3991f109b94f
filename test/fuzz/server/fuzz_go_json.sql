-- The Go library's JSON.
--
-- libFuzzer: -runs=10000

CREATE VIEW seeds(seed) AS
SELECT convert_to(bf_export_json(
         bf_agg_like(i, bf_empty(n, format => 'go', key_encoding => 'int64le'))), 'UTF8')
FROM unnest('{1,10,100}'::int[]) n, generate_series(1, n) i GROUP BY n;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  f bf;
BEGIN
  BEGIN
    f := bf_import(input, 'go-json', 'int64le');
  EXCEPTION WHEN data_exception OR statement_too_complex THEN
    RETURN false;
  END;
  ASSERT bf_import(convert_to(bf_export_json(f), 'UTF8'), 'go-json', 'int64le') = f;
  CALL exercise(f);
  RETURN true;
END $$;
