-- The text form.  What lies behind its checksum is for fuzz_portable.c to explore.
--
-- libFuzzer: -runs=10000

CREATE VIEW seeds(seed) AS
SELECT convert_to(form, 'UTF8')
FROM (SELECT bf_agg(i, 20)::text, cbf_agg(i, 20)::text, cf_agg(i, 20)::text
      FROM unnest('{2,20}'::int[]) n, generate_series(1, n) i GROUP BY n) AS filters(bf, cbf, cf),
     unnest(ARRAY[bf, cbf, cf, E' \n' || upper(bf) || E'\t', regexp_replace(cf, '(.{60})', E'\\1\n', 'g')]) form;

CREATE FUNCTION fuzz(input bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  type text;
  given text;
  output text;
BEGIN
  FOREACH type IN ARRAY '{bf,cbf,cf}'::text[] LOOP
    BEGIN
      given := convert_from(input, 'UTF8');
      output := CASE type WHEN 'bf' THEN given::bf::text WHEN 'cbf' THEN given::cbf::text
                          ELSE given::cf::text END;
    EXCEPTION WHEN invalid_text_representation OR character_not_in_repertoire THEN
      CONTINUE;
    END;
    ASSERT output = lower(translate(given, E' \t\n\r\f\x0b', ''));
    CASE type
      WHEN 'bf' THEN CALL exercise(given::bf);
      WHEN 'cbf' THEN CALL exercise((given::cbf || given::cbf)::bf);
      ELSE ASSERT (given::cf || given::cf) @> 1 = given::cf @> 1;
    END CASE;
    RETURN true;
  END LOOP;
  RETURN false;
END $$;
