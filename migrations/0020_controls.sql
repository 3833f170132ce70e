-- Controls that one person cannot lift, and feeds that not everyone sees.

ALTER TABLE loadgate.reviews
    DROP CONSTRAINT known_kind,
    ADD CONSTRAINT known_kind CHECK (
        kind IN ('CORRECTION', 'WITHDRAWAL', 'PERIOD_REOPENING', 'ADJUSTMENT', 'FEED_CHANGE')),
    -- The proposed text, and the version whose place it would take.
    ADD toml text CHECK ((kind = 'FEED_CHANGE') = (toml IS NOT NULL)),
    ADD feed_version integer CHECK ((toml IS NULL) = (feed_version IS NULL));
CREATE INDEX feed_changes ON loadgate.reviews (feed_id, feed_version) WHERE toml IS NOT NULL;

ALTER TABLE loadgate.review_decisions
    DROP CONSTRAINT known_action,
    ADD CONSTRAINT known_action CHECK (action IN (
        'replacement', 'addition', 'update', 'withdrawal', 'reopening', 'adjustment', 'change', 'rejection'));

-- Empty for all feeds.
ALTER TABLE loadgate.users ADD feeds text[] NOT NULL DEFAULT '{}';
CREATE OR REPLACE VIEW loadgate.people AS SELECT * FROM loadgate.users WHERE name <> '(inbox)';

-- An empty list stands for all feeds.
CREATE FUNCTION loadgate.is_among(feed text, feeds text[]) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN cardinality(feeds) = 0 OR feed = ANY (feeds);

ALTER TABLE loadgate.tokens
    ADD expires_at timestamptz,
    -- For a token that someone else made: the role beyond which it never goes.
    ADD role_limit text;

-- In the browser, an admin could make another user's token only while that user was a pipeline.
UPDATE loadgate.tokens token
SET role_limit = CASE WHEN made.actor = '(command line)' THEN owner.role ELSE 'pipeline' END
FROM loadgate.users owner, loadgate.audit_events made
WHERE owner.id = token.user_id AND made.action = 'token_created' AND made.actor <> owner.name
  AND made.body::jsonb #> '{after,token_id}' = to_jsonb(token.id);

-- Apart from the tokens, because it is no matter of record.
CREATE TABLE loadgate.token_uses (
    token_id bigint PRIMARY KEY REFERENCES loadgate.tokens,
    at       timestamptz NOT NULL
);

CREATE FUNCTION loadgate.alerts_within(feeds text[], hidden_ties text[]) RETURNS SETOF loadgate.alerts
LANGUAGE sql STABLE AS $$
    SELECT * FROM loadgate.alerts
    WHERE loadgate.is_among(feed, feeds) AND (kind <> 'TIE_BROKEN' OR feed <> ALL (hidden_ties))
$$;
