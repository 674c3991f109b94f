-- Prints foreign.json.

SELECT E'[\n' || string_agg(
  format('{"name": "%s", "filter": "%s"}', format,
         encode(bf_add(bf_empty(10, format => format, key_encoding => encoding), 1)::bytea, 'hex')),
  E',\n' ORDER BY format) || E'\n]'
FROM (VALUES ('go', 'int64be'), ('guava', 'int64le'), ('parquet', 'int64le'), ('redisbloom', 'decimal'))
  AS formats(format, encoding);
