-- Whether this runs within `loadgate.erase`.
CREATE OR REPLACE FUNCTION loadgate.is_erasing() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    callers text;
BEGIN
    GET DIAGNOSTICS callers = PG_CONTEXT;
    RETURN strpos(callers, ' loadgate.erase(bigint,jsonb)') > 0;
END $$;
