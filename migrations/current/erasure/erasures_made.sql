CREATE OR REPLACE FUNCTION loadgate.erasures_made() RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT count(erased_at) FROM loadgate.erasures);
