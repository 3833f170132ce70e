-- How far each feed has been published to each place.

CREATE TABLE loadgate.publications (
    -- From the configuration. For `loadgate publish`, which promises nothing later, it is the location.
    name         text NOT NULL,
    feed         text NOT NULL REFERENCES loadgate.feeds (name),
    location     text NOT NULL,
    scale        smallint,
    generation   bigint,
    -- In `count_changes`.
    position     bigint NOT NULL DEFAULT 0,
    -- Of the names of the manifest's parts.
    digest       text,
    published_at timestamptz,
    error        text,
    seen_at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (name, feed)
);

CREATE INDEX restores ON loadgate.audit_events (seq) WHERE action = 'database_restored';

-- A restore uses ids and positions again, so what is published after it must outrank all that was before.
CREATE FUNCTION loadgate.generation() RETURNS bigint LANGUAGE sql STABLE
RETURN coalesce((SELECT (extract(epoch FROM at) * 1000000)::bigint FROM loadgate.audit_events
                 WHERE action = 'database_restored' ORDER BY seq DESC LIMIT 1), 0);

-- The changes that a copy lacks. This is the one definition of being behind.
CREATE FUNCTION loadgate.unpublished(copy loadgate.publications)
RETURNS TABLE (at timestamptz, first_day date, last_day date) LANGUAGE sql STABLE AS $$
    SELECT change.at, least(first_row_date, business_date), loadgate.last_day_of(business_date, row_dates)
    FROM loadgate.count_changes change JOIN loadgate.loads load ON load.id = load_id
    WHERE change.position > copy.position AND feed_id = (SELECT id FROM loadgate.feeds WHERE name = copy.feed)
    UNION ALL
    SELECT copy.seen_at, '-infinity', 'infinity' WHERE copy.generation IS DISTINCT FROM loadgate.generation()
$$;

-- The hash covers all that decides a load's rows, so an id that is used again gets another name.
CREATE VIEW loadgate.published_loads AS
SELECT manifest.*, load_id || '-' || left(encode(sha256(convert_to(jsonb_build_array(
           file_sha256, load_file_name, extract(epoch FROM received_at), manifest.content_fingerprint, key_fingerprint,
           md5(toml))::text, 'UTF8')), 'hex'), 16) AS _part
FROM reporting.manifest
JOIN loadgate.loads load ON load.id = load_id
JOIN loadgate.feed_versions text ON (text.feed_id, version) = (load.feed_id, load.feed_version)
WHERE loadgate.counts(manifest.status);
