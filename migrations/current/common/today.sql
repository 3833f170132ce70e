CREATE OR REPLACE FUNCTION loadgate.today() RETURNS date LANGUAGE sql AS $$ SELECT (loadgate.clock() AT TIME ZONE 'UTC')::date $$;
