\set ECHO none
-- Runs a query for each type, with X standing for the type's name.
CREATE FUNCTION pg_temp.each(query text, types text[] = '{cbf,bf,cf}')
RETURNS TABLE (type text, result text) LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
  FOREACH type IN ARRAY types LOOP
    BEGIN
      FOR r IN EXECUTE regexp_replace(query, '\mX(?![A-Z])', type, 'g') LOOP
        result := to_json(r); RETURN NEXT;
      END LOOP;
    EXCEPTION WHEN OTHERS THEN result := SQLSTATE || ' ' || SQLERRM; RETURN NEXT;
    END;
  END LOOP;
END $$;
\set ECHO all
