-- Every three characters in a row, so that an index finds any part of a name. pg_trgm is not on every server.
CREATE OR REPLACE FUNCTION loadgate.trigrams(name text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array(SELECT substr(lower(name), place, 3) FROM generate_series(1, length(name) - 2) place);
