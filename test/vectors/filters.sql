-- Prints filters.json. The error rates are high, so that a reader's mistake shows in its false positives.

CREATE TEMP TABLE forms (id serial, name text, type text, shape text, added int, f bytea, found boolean[]);

INSERT INTO forms (name, type, shape, added)
SELECT format('%s, %s', type, form), type, format(shape, type), added
FROM unnest('{bf,cbf,cf}'::text[]) type, (VALUES
  ('empty and unsized', '(SELECT %s_union_agg(NULL))', 0),
  ('unsized', '(SELECT %s_union_agg(NULL))', 10),
  ('empty', '%s_empty(500)', 0),
  ('sparse and vast', '%s_empty(4e7)', 10),
  ('dense', '%s_empty(300, 0.05)', 300),
  ('dense with a seed', '%s_empty(300, 0.1, seed => -1234567890123)', 300)) AS common(form, shape, added)
ORDER BY type;

INSERT INTO forms (name, type, shape, added) VALUES
  ('bf, sparse with false positives', 'bf', 'bf_empty(2000, 0.5)', 30),
  ('bf, blocks of 1024', 'bf', 'bf_empty(100, 1e-3)', 250),
  ('bf, blocks of 2048', 'bf', 'bf_empty(100, 1e-4)', 400),
  ('bf, blocks of 4096', 'bf', 'bf_empty(400, 1e-6)', 1500),
  ('bf, sparse and able to grow', 'bf', 'bf_empty(15, expansion => 2)', 5),
  ('bf, grown', 'bf', 'bf_empty(50, 0.3, expansion => 2, seed => 7)', 1000),
  ('cbf, sparse with false positives', 'cbf', 'cbf_empty(1000, 0.5)', 40),
  ('cbf, sparse with 8 bits', 'cbf', 'cbf_empty(500, 0.5, counter_bits => 8)', 30),
  ('cbf, sparse with 16 bits', 'cbf', 'cbf_empty(500, 0.5, counter_bits => 16)', 30),
  ('cbf, dense with 8 bits', 'cbf', 'cbf_empty(200, 0.1, counter_bits => 8)', 200),
  ('cbf, dense with 16 bits', 'cbf', 'cbf_empty(200, 0.1, counter_bits => 16)', 250),
  -- Key 1 is added once more below, which leaves its counters with no low bits set.
  ('cbf, a count of 16 in 8 bits', 'cbf', $$cbf_add_all(cbf_empty(100, counter_bits => 8), array_fill(1, '{15}'))$$, 120),
  ('cbf, a count of 256 in 16 bits', 'cbf', $$cbf_add_all(cbf_empty(100, counter_bits => 16), array_fill(1, '{255}'))$$, 120),
  ('cf, sparse with false positives', 'cf', 'cf_empty(2000, 0.1)', 150),
  ('cf, dense with repeated keys', 'cf', 'cf_add_all(cf_empty(300, 0.005), ARRAY[1, 1, 2])', 300),
  ('cf, wide fingerprints', 'cf', 'cf_empty(200, 1e-7)', 200),
  ('cf, the widest fingerprints', 'cf', 'cf_empty(200, 1e-12, seed => 9)', 200);

\set last 3000

-- Some are overfilled on purpose.
SET client_min_messages = error;

SELECT format($$
  UPDATE forms SET (f, found) = (
    SELECT made::bytea, %1$s_contains_each(made, ARRAY(SELECT generate_series(1, %4$s)))
    FROM %1$s_add_all(%2$s, ARRAY(SELECT generate_series(1, added))) made)
  WHERE id = %3$s $$, type, shape, id, :last)
FROM forms \gexec

SELECT E'[\n' || string_agg(
  format(E'{"name": "%s", "type": "%s", "added": %s, "last": %s,\n "filter": "%s",\n "false_positives": %s}',
         name, type, added, :last, encode(f, 'hex'),
         to_json(ARRAY(SELECT n FROM generate_series(added + 1, :last) n WHERE found[n]))),
  E',\n' ORDER BY id) || E'\n]'
FROM forms;
