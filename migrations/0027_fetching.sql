-- Files are read in a process of their own, so none can stop a server.
DROP TABLE loadgate.attempts;

-- What an SFTP server has handed out and may not hand out again, until it has made an arrival.
CREATE TABLE loadgate.downloads (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed   text NOT NULL,
    source text NOT NULL,
    name   text NOT NULL,
    sha256 text NOT NULL,
    -- As it was listed.
    entry  jsonb NOT NULL,
    UNIQUE (feed, source, name, sha256)
);
CREATE TABLE loadgate.download_chunks (
    download_id bigint NOT NULL REFERENCES loadgate.downloads ON DELETE CASCADE,
    position    integer NOT NULL,
    bytes       bytea NOT NULL,
    PRIMARY KEY (download_id, position)
);

-- While it has a row, inboxes, channels and publishing stand still.
CREATE TABLE loadgate.pause (since timestamptz NOT NULL);
