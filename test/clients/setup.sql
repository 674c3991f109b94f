-- The keys that the drivers look for, in every kind of filter.

CREATE EXTENSION bloomfilter;

CREATE TABLE integers (key) AS
  VALUES (42), (-7), (70000), (5000000000), (9007199254740993), (-9223372036854775808);
CREATE TABLE decimals (key) AS VALUES (42), (0.1), (1e-7), (1e30);
CREATE TABLE floats (key) AS VALUES (0.1::float8), (0), (1e300), ('NaN'), ('-Infinity');
CREATE TABLE strings (key) AS VALUES (''), ('42'), ('NULL'), (' é語😀 '), ('{"a\b'',}');
CREATE TABLE uuids (key) AS VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid);
CREATE TABLE blobs (key) AS VALUES (''::bytea), ('\x00ff'), ('\x615c5c62');
CREATE TABLE dates (key) AS VALUES ('2024-02-29'::date);

-- Queries that take one key, or an array of keys, in place of the question mark.
CREATE TABLE probes (keys text, one text, many text);

-- At this error rate, the tests can expect false for every absent key.
DO $do$
DECLARE
    keys text;
    type text;
    filter text;
BEGIN
    FOREACH keys IN ARRAY '{integers,decimals,floats,strings,uuids,blobs,dates}'::text[] LOOP
        EXECUTE format($$
            CREATE TABLE %1$s_values AS
              SELECT cbf_agg(key, 100, 1e-9) AS cbf, bf_agg(key, 100, 1e-9) AS bf,
                     cf_agg(key, 100, 1e-6) AS cf
              FROM %1$s;
            SELECT cbf_reserve('%1$s_named', 100, 1e-9);
            SELECT bloom_add('%1$s_named', key) FROM %1$s;
            CREATE INDEX %1$s_index ON %1$s USING bloomfilter (key) WITH (error_rate = 1e-9)$$,
            keys);

        FOREACH type IN ARRAY '{cbf,bf,cf}'::text[] LOOP
            INSERT INTO probes VALUES (keys,
                format('SELECT %2$s_contains(%2$s, ?) FROM %1$s_values', keys, type),
                format('SELECT %2$s_contains_each(%2$s, ?) FROM %1$s_values', keys, type));
        END LOOP;
        FOREACH filter IN ARRAY ARRAY[keys || '_named', keys || '_index'] LOOP
            INSERT INTO probes VALUES (keys,
                format('SELECT bloom_contains(%L, ?)', filter),
                format('SELECT bloom_contains_each(%L, ?)', filter));
        END LOOP;
        INSERT INTO probes VALUES
            (keys, format('SELECT bf @> ? FROM %s_values', keys), NULL),
            (keys, format('SELECT ? <@ bf FROM %s_values', keys), NULL);
    END LOOP;
END $do$;

-- For the drivers to write to; each leaves them empty.
SELECT cbf_reserve('scratch', 100, 1e-9, key_type => 'bigint');
CREATE TABLE saved (cbf cbf, bf bf, cf cf);
