-- Alerts and the messages that carry them. All of it follows from the record, and none of it is part of it.

CREATE TABLE loadgate.alerts (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind       text NOT NULL,
    -- By name: an inbox can fail for want of its feed.
    feed       text NOT NULL,
    -- Tells a feed's alerts of one kind apart: a quarantine's reason, or an inbox's source.
    variant    text NOT NULL,
    count      bigint NOT NULL,
    title      text NOT NULL,
    detail     text NOT NULL,
    -- What it is about, such as vendors or dates. A new one is news; a higher count is not.
    subjects   text[] NOT NULL,
    told       text[] NOT NULL DEFAULT '{}',
    told_times integer NOT NULL DEFAULT 0,
    told_at    timestamptz,
    opened_at  timestamptz NOT NULL DEFAULT loadgate.clock(),
    ended_at   timestamptz
);
CREATE UNIQUE INDEX one_open_alert_per_cause ON loadgate.alerts (kind, feed, variant) WHERE ended_at IS NULL;

-- For each machine, so that one that can read an inbox does not hide another that cannot.
CREATE TABLE loadgate.inbox_faults (
    feed       text NOT NULL,
    source     text NOT NULL,
    machine    text NOT NULL,
    error      text NOT NULL,
    failures   bigint NOT NULL,
    -- In case the inbox is taken out of the configuration.
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (feed, source, machine)
);

-- The channels that servers have in their configuration. Addresses and secrets stay there.
CREATE TABLE loadgate.channels (
    name       text PRIMARY KEY,
    kind       text NOT NULL,
    topics     text[] NOT NULL,
    seen_at    timestamptz NOT NULL,
    sent_at    timestamptz,
    -- Null once a message has gone out again.
    last_error text
);

-- A message is written by the transaction that causes it, and deleted once its channel has taken it.
-- No foreign key: checking it would lock the channel's row in every commit.
CREATE TABLE loadgate.outbox (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id uuid NOT NULL DEFAULT gen_random_uuid(),
    channel    text NOT NULL,
    kind       text NOT NULL,
    data       jsonb NOT NULL,
    at         timestamptz NOT NULL DEFAULT loadgate.clock(),
    attempts   integer NOT NULL DEFAULT 0,
    next_at    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON loadgate.outbox (channel, next_at, id);

CREATE TABLE loadgate.digests (day date PRIMARY KEY);
