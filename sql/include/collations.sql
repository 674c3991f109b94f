\set ECHO none
-- Makes the collations no_case and no_accents, which are nondeterministic, and exact, which is not.
--
-- A server that was built without ICU can have no such collation.  There they are copies of "C" that
-- the catalog calls nondeterministic, which is all that the extension looks at.  respelled() gives
-- a spelling that the collations call equal to the first: the second, if they can.
DO $$
BEGIN
  CREATE COLLATION no_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
  CREATE COLLATION no_accents (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
  CREATE COLLATION exact (provider = icu, locale = 'und');
  CREATE FUNCTION pg_temp.respelled(text, text) RETURNS text IMMUTABLE RETURN $2;
EXCEPTION WHEN feature_not_supported THEN
  CREATE COLLATION no_case FROM "C";
  CREATE COLLATION no_accents FROM "C";
  CREATE COLLATION exact FROM "C";
  UPDATE pg_collation SET collisdeterministic = false
  WHERE collname IN ('no_case', 'no_accents');
  CREATE FUNCTION pg_temp.respelled(text, text) RETURNS text IMMUTABLE RETURN $1;
END $$;
\set ECHO all
