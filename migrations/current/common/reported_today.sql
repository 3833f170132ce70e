-- A reader of reports may not look into the schema that the clock is in.
CREATE OR REPLACE FUNCTION loadgate.reported_today() RETURNS date
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp RETURN loadgate.today();
