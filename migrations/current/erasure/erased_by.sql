-- The review by which an arrival's bytes are gone, if they are.
CREATE OR REPLACE FUNCTION loadgate.erased_by(arrival loadgate.arrivals) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT min(review_id) FROM loadgate.erased_files WHERE sha256 IN (arrival.file_sha256, loadgate.content_of(arrival)));
