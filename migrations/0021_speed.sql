-- For the replay check: a load's fingerprint without the columns that name its slot. `rule` lists those that it has.
-- It follows from the rows, and is worked out when first needed.
CREATE TABLE loadgate.replay_fingerprints (
    load_id     bigint NOT NULL,
    rule        text NOT NULL,
    fingerprint text NOT NULL,
    PRIMARY KEY (load_id, rule)
);
CREATE INDEX ON loadgate.replay_fingerprints (fingerprint);

-- Every three characters in a row, so that an index finds any part of a name. pg_trgm is not on every server.
CREATE FUNCTION loadgate.trigrams(name text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array(SELECT substr(lower(name), place, 3) FROM generate_series(1, length(name) - 2) place);

CREATE INDEX arrivals_by_name ON loadgate.arrivals USING gin ((loadgate.trigrams(filename) COLLATE "C"))
    WITH (gin_pending_list_limit = 256);
CREATE INDEX arrivals_by_hash ON loadgate.arrivals ((left(file_sha256, 6) COLLATE "C"));
CREATE INDEX loads_by_fingerprint ON loadgate.loads ((left(content_fingerprint, 6) COLLATE "C"));
