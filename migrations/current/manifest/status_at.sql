-- Here and wherever else a function takes a moment, null means now.
CREATE OR REPLACE FUNCTION loadgate.status_at(load bigint, status text, moment timestamptz) RETURNS text LANGUAGE sql STABLE
    RETURN CASE WHEN moment IS NULL THEN status ELSE loadgate.past_status(load, moment) END;
