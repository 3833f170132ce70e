-- The one clock, so that all servers agree on it and tests can set it.
CREATE OR REPLACE FUNCTION loadgate.clock() RETURNS timestamptz LANGUAGE sql RETURN clock_timestamp();
