-- What arrived, and the contracts under which it is read.

CREATE TABLE loadgate.feeds (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name    text NOT NULL UNIQUE,
    -- Every change to a feed's loads locks this row.
    version integer NOT NULL
);

CREATE TABLE loadgate.feed_versions (
    feed_id    bigint NOT NULL REFERENCES loadgate.feeds,
    version    integer NOT NULL,
    toml       text NOT NULL,
    applied_by bigint NOT NULL REFERENCES loadgate.users,
    applied_at timestamptz NOT NULL DEFAULT loadgate.clock(),
    PRIMARY KEY (feed_id, version)
);
CALL loadgate.make_append_only('loadgate.feed_versions');

-- Each feed gets a typed table of rows here.
CREATE SCHEMA loadgate_rows;

-- Original bytes, once per SHA-256.
CREATE TABLE loadgate.blobs (
    sha256     text PRIMARY KEY,
    byte_count bigint NOT NULL
);
CALL loadgate.make_append_only('loadgate.blobs');

CREATE TABLE loadgate.blob_chunks (
    sha256   text NOT NULL REFERENCES loadgate.blobs,
    position integer NOT NULL,
    zstd     bytea NOT NULL,
    PRIMARY KEY (sha256, position)
);
-- Already compressed.
ALTER TABLE loadgate.blob_chunks ALTER zstd SET STORAGE EXTERNAL;
CALL loadgate.make_append_only('loadgate.blob_chunks');

CREATE TABLE loadgate.arrivals (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed_id        bigint NOT NULL REFERENCES loadgate.feeds,
    filename       text NOT NULL,
    -- Checked at commit, which a dry run never reaches, so it need store no bytes.
    file_sha256    text NOT NULL REFERENCES loadgate.blobs DEFERRABLE INITIALLY DEFERRED,
    byte_count     bigint NOT NULL,
    sender_id      bigint NOT NULL REFERENCES loadgate.users,
    origin         text NOT NULL CHECK (origin IN ('upload', 'api', 'inbox', 'backfill')),
    received_at    timestamptz NOT NULL DEFAULT loadgate.clock(),
    execution_date date,
    run_id         text,
    -- The vendor that the sender named, which an empty file cannot.
    stated_vendor  text
);
CREATE INDEX ON loadgate.arrivals (feed_id, id);
CREATE INDEX ON loadgate.arrivals (received_at);
CALL loadgate.make_append_only('loadgate.arrivals');

-- With a plain equality, Postgres may walk back through every other feed's arrivals to find a quiet feed's last.
CREATE FUNCTION loadgate.last_arrival_at(feed bigint) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT received_at FROM loadgate.arrivals WHERE feed_id BETWEEN feed AND feed ORDER BY feed_id DESC, id DESC LIMIT 1);

-- An arrival's bytes under one feed version. An arrival that is reopened gets another.
CREATE TABLE loadgate.readings (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    arrival_id        bigint NOT NULL REFERENCES loadgate.arrivals,
    read_by           bigint NOT NULL REFERENCES loadgate.users,
    read_at           timestamptz NOT NULL DEFAULT loadgate.clock(),
    -- Null for the first reading.
    reopening_comment text,
    headers           text[] NOT NULL,
    skipped_rows      bigint NOT NULL,
    notices           text[] NOT NULL,
    -- The first hundred.
    problems          jsonb NOT NULL,
    problem_count     bigint NOT NULL,
    -- The keys of the vendors whose rows lack the feed's key, waived or not.
    keyless_vendors   text[] NOT NULL
);
CREATE INDEX ON loadgate.readings (arrival_id, id);
CREATE INDEX reopenings ON loadgate.readings (arrival_id, id) WHERE reopening_comment IS NOT NULL;
CALL loadgate.make_append_only('loadgate.readings');

-- A sender's name for one delivery. Inboxes and backfills use them too, to take each delivery once.
CREATE TABLE loadgate.idempotency_keys (
    user_id        bigint NOT NULL REFERENCES loadgate.users,
    key            text NOT NULL,
    request_sha256 text NOT NULL,
    arrival_id     bigint NOT NULL REFERENCES loadgate.arrivals,
    PRIMARY KEY (user_id, key)
);
CALL loadgate.make_append_only('loadgate.idempotency_keys');

CREATE FUNCTION loadgate.today() RETURNS date LANGUAGE sql AS $$ SELECT (loadgate.clock() AT TIME ZONE 'UTC')::date $$;

-- Leave for a vendor's files to lack their key, through the UTC date `until`.
CREATE TABLE loadgate.waivers (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed_id    bigint NOT NULL REFERENCES loadgate.feeds,
    vendor     text NOT NULL,
    vendor_key text NOT NULL,
    until      date NOT NULL,
    comment    text NOT NULL,
    granted_by bigint NOT NULL REFERENCES loadgate.users,
    granted_at timestamptz NOT NULL DEFAULT loadgate.clock(),
    ended_at   timestamptz
);
CALL loadgate.forbid_deletion('loadgate.waivers');

-- The file from which a user is making a feed. It is not an arrival, and goes when the feed is saved.
CREATE TABLE loadgate.samples (
    user_id  bigint PRIMARY KEY REFERENCES loadgate.users,
    filename text NOT NULL,
    bytes    bytea NOT NULL
);
