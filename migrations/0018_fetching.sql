-- Files that came encrypted, and what inboxes have taken and left.

CREATE TABLE loadgate.decryptions (
    arrival_id bigint PRIMARY KEY REFERENCES loadgate.arrivals,
    sha256     text NOT NULL REFERENCES loadgate.blobs DEFERRABLE INITIALLY DEFERRED,
    -- The fingerprints of the keys whose signatures were checked.
    signed_by  text[] NOT NULL
);
CALL loadgate.make_append_only('loadgate.decryptions');

-- The bytes that an arrival's rows are read from.
CREATE FUNCTION loadgate.content_of(arrival loadgate.arrivals) RETURNS text LANGUAGE sql STABLE
RETURN coalesce((SELECT sha256 FROM loadgate.decryptions WHERE arrival_id = arrival.id), arrival.file_sha256);

-- Each version of a file that an inbox is done with. One that was only a copy of an earlier arrival made no new one.
CREATE TABLE loadgate.inbox_files (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key        text NOT NULL UNIQUE,
    feed       text NOT NULL,
    source     text NOT NULL,
    -- Differs for a folder that was copied to the same path.
    place      text NOT NULL,
    name       text NOT NULL,
    sha256     text NOT NULL,
    modified   timestamptz NOT NULL,
    marked     timestamptz,
    arrival_id bigint NOT NULL REFERENCES loadgate.arrivals
);
CREATE INDEX ON loadgate.inbox_files (feed, source, id);
CREATE INDEX fetched_arrivals ON loadgate.arrivals (file_sha256) WHERE origin = 'inbox';

CREATE TABLE loadgate.inbox_looks (
    feed       text NOT NULL,
    source     text NOT NULL,
    machine    text NOT NULL,
    looked_at  timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    error      text,
    error_at   timestamptz,
    -- The first of the files that it left, each with its reason.
    left_files jsonb NOT NULL,
    left_count bigint NOT NULL,
    PRIMARY KEY (feed, source, machine)
);
