-- Prints keys.json.

\ir spell.sql

CREATE TEMP TABLE sets (id serial, name text, family text, fields text[], types text[],
                        present json, absent json, texts json);
INSERT INTO sets (name, family, fields, types, present, absent, texts) VALUES
  ('integers', 'number', NULL, '{bigint}',
   '["0", "1", "-1", "42", "2147483648", "9007199254740993", "9223372036854775807", "-9223372036854775808"]',
   '["2", "-42", "9007199254740992"]',
   '["42", " +042 ", "42.00", "4.2e1", "-0", "43", "42.5"]'),
  ('decimals', 'number', NULL, '{numeric}',
   '["0.00", "42.00", "1200", "-1.50", "0.00000012", "9223372036854775807.0", "9223372036854775808",
     "-9223372036854775809", "1000000000000000000000000000000", "1.1111111111111111111111111111111111111111",
     "NaN", "Infinity", "-Infinity"]',
   '["12", "1.5", "-9223372036854775808", "1.111111111111111111111111111111111111111"]',
   '["-1.5", "1.2e-7", ".00000012", "1e30", "1e29", "nan", "-inf"]'),
  ('text', 'text', NULL, '{text}',
   json_build_array('', 'plain', 'spaced ', '42', U&'caf\00e9', U&'\+01F600', E'a\t"b"\\\n',
                    repeat('x', 17), repeat('y', 129), repeat('long', 70), repeat('longer', 200)),
   '["spaced", "Plain", "cafe\u0301", " "]', '[]'),
  ('char(n)', 'char(n)', NULL, '{bpchar}',
   '["", "   ", "ab", "ab    ", " ab", "\u00e9 "]', '["a", "abc", "ab\t", "ab\u00a0"]', '["ab  ", "a b"]'),
  ('uuid', 'uuid', NULL, '{uuid}',
   '["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "00000000-0000-0000-0000-000000000000"]',
   '["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12"]',
   '["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11",
     "{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}", "a0eebc999c0b4ef8bb6d6bb9bd380a11",
     "a0eebc999c0b4ef8bb6d6bb9bd380a12"]'),
  ('bytea', 'bytea', NULL, '{bytea}',
   '["\\x", "\\x00", "\\x00ff", "\\x706c61696e"]', '["\\x0000", "\\xff00"]',
   '["", "\\x00Ff", "\\xff00", "plain", "other"]'),
  -- The second key is the characters of "cafe", and the first absent one those of "12ab".
  ('bare hex', 'bytea', NULL, '{bytea}',
   '["\\x12ab", "\\x63616665"]', '["\\x31326162", "\\xcafe"]',
   '["12ab", "12AB", "0x12ab", " 12ab\n", "cafe", "63616665", "CAFE", "12ac", "012ab", "0x", "", "\\x31326162"]'),
  ('boolean', 'boolean', NULL, '{boolean}', '["true"]', '["false"]', '["T", " yes ", "off", "0"]'),
  ('date', 'date', NULL, '{date}',
   '["2000-01-01", "1999-12-31", "2024-02-29", "infinity", "-infinity"]', '["2000-01-02"]', '[]'),
  ('timestamp', 'timestamp', NULL, '{timestamp}',
   '["1970-01-01 00:00", "2024-02-29 12:00:00.000001", "infinity", "-infinity"]', '["2024-02-29 12:00"]', '[]'),
  ('timestamptz', 'timestamptz', NULL, '{timestamptz}',
   '["1970-01-01 00:00+00", "2024-02-29 12:00+02", "infinity", "-infinity"]', '["2024-02-29 12:00+00"]', '[]'),
  ('time', 'time', NULL, '{time}', '["00:00", "12:00:00.000001", "24:00"]', '["12:00"]', '[]'),
  ('timetz', 'timetz', NULL, '{timetz}',
   '["12:00+02", "00:00:00.5-03:30:01", "24:00+00"]', '["10:00+00", "12:00-02"]', '[]'),
  ('interval', 'interval', NULL, '{interval}',
   '["0", "1 mon -2 days 03:00:00.5", "-25:00", "36:00", "170000000 years"]', '["1 day", "25:00"]', '[]'),
  ('inet', 'inet', NULL, '{inet}',
   '["10.1.2.3", "10.1.2.3/8", "2001:db8::1", "::/0"]', '["10.1.2.3/9", "0.0.0.0/0"]',
   '["10.1.2.3/32", "2001:DB8:0::1", "10.1.2.4"]'),
  ('macaddr', 'macaddr', NULL, '{macaddr}', '["08:00:2b:01:02:03"]', '["03:02:01:2b:00:08"]',
   '["08-00-2B-01-02-03", "0800.2b01.0203", "08002b010204"]'),
  ('macaddr8', 'macaddr8', NULL, '{macaddr8}',
   '["08:00:2b:01:02:03:04:05", "08:00:2b:01:02:03"]', '["05:04:03:02:01:2b:00:08"]', '["0800.2bff.fe01.0203"]'),
  ('real', 'real', NULL, '{real}', '["-0", "0.1", "NaN", "Infinity"]', '["-0.1", "-Infinity"]', '["0", "0.1", "0.2"]'),
  ('double precision', 'double precision', NULL, '{float8}',
   '["-0", "0.1", "5e-324", "NaN", "Infinity"]', '["-0.1", "-Infinity"]', '["0", "1e-1", "0.2"]'),
  ('jsonb', 'jsonb', NULL, '{jsonb}',
   json_build_array('null', '"text"', 'true', '0.0', '-1.50', '1200', '[]', '{}', '[7, [false, null, ""], 1e-7]',
                    U&'{"b": 1, "aa": {"\00e9": "\+01F600", "z": []}, "": 2}'),
   json_build_array('false', '[true]', '1.5', '[[]]', '{"b": 1}'), '[]'),
  ('row', 'row', '{number,text}', '{bigint,text}',
   '[["1", "a"], ["1", ""], [null, "a"], ["-7", "caf\u00e9 "], [null, null]]',
   '[["1", null], ["2", "a"], ["-7", "caf\u00e9"]]', '[["1.0", "a"], ["3", "a"]]'),
  ('row of five families', 'row', '{number,text,char(n),uuid,bytea}', '{numeric,text,bpchar,uuid,bytea}',
   '[["-1.50", "a ", "b ", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "\\x00ff"], ["0", "", "", null, "\\x"]]',
   '[["-1.5", "a", "b", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "\\x00ff"], ["0", "", "", null, null]]',
   '[["-1.5", "a ", "b", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "00ff"]]'),
  ('row with bare hex', 'row', '{number,bytea,bytea,bytea}', '{bigint,bytea,bytea,bytea}',
   '[["1", "\\x12", "\\x63616665", null]]', '[["1", "\\x3132", "\\x63616665", null]]',
   '[["1", "12", "cafe", null], ["1", "12", "63616665", null], ["1", "13", "cafe", null], ["1", "12", "cafe", ""]]'),
  ('row with a date', 'row', '{number,text,date}', '{bigint,text,date}',
   '[["1", "a", "2024-02-29"], [null, null, "2000-01-01"]]', '[["1", "a", null]]', '[]');

CREATE FUNCTION pg_temp.describe(s sets) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  f bf;
  key jsonb;
BEGIN
  FOR key IN SELECT json_array_elements(s.present) LOOP
    f := pg_temp.with_key(f, key, s.types);
  END LOOP;
  RETURN format(E'{"name": %s, "family": %s, "fields": %s, "types": %s,\n "filter": "%s",\n "keys": [%s],\n "texts": [%s]}',
    to_json(s.name), to_json(s.family), coalesce(to_jsonb(s.fields), 'null'), to_jsonb(s.types), encode(f::bytea, 'hex'),
    (SELECT string_agg(format(E'\n  {"key": %s, "hash": "%s", "found": %s}',
                              k, pg_temp.hash(k, s.types), to_json(pg_temp.has_key(f, k, s.types))), ',')
     FROM jsonb_array_elements(s.present::jsonb || s.absent::jsonb) k),
    (SELECT string_agg(format(E'\n  {"key": %s, "found": %s}', k, to_json(f @> pg_temp.as_text(k))), ',')
     FROM jsonb_array_elements(s.texts::jsonb) k));
END $$;

SELECT E'[\n' || string_agg(pg_temp.describe(sets), E',\n' ORDER BY id) || E'\n]' FROM sets;
