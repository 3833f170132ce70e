-- The bytes that an arrival's rows are read from.
CREATE OR REPLACE FUNCTION loadgate.content_of(arrival loadgate.arrivals) RETURNS text LANGUAGE sql STABLE
RETURN coalesce((SELECT sha256 FROM loadgate.decryptions WHERE arrival_id = arrival.id), arrival.file_sha256);
