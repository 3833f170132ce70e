ALTER TABLE loadgate.feeds ADD is_restricted boolean NOT NULL DEFAULT false;

ALTER TABLE loadgate.reviews
    DROP CONSTRAINT known_kind,
    ADD CONSTRAINT known_kind CHECK (kind IN (
        'CORRECTION', 'WITHDRAWAL', 'PERIOD_REOPENING', 'ADJUSTMENT', 'FEED_CHANGE', 'ANSWER', 'ARCHIVING', 'ERASURE'));
ALTER TABLE loadgate.review_decisions
    DROP CONSTRAINT known_action,
    ADD CONSTRAINT known_action CHECK (action IN (
        'replacement', 'addition', 'update', 'withdrawal', 'reopening', 'adjustment', 'change', 'answer', 'archiving',
        'erasure', 'rejection'));

CREATE TABLE loadgate.erasures (
    review_id bigint PRIMARY KEY REFERENCES loadgate.reviews,
    what      text NOT NULL CHECK (what IN ('file', 'text', 'cards')),
    feeds     text[] NOT NULL,
    -- The text, or the card numbers, while its review is open.
    sought    text,
    found     jsonb NOT NULL,
    -- How far the search has got: the last arrival of each feed, and the last attachment.
    searched  jsonb NOT NULL,
    erased_at timestamptz
);

-- Their row in `blobs` stays, so that the same bytes are never stored again.
CREATE TABLE loadgate.erased_files (
    sha256    text PRIMARY KEY REFERENCES loadgate.blobs,
    review_id bigint NOT NULL REFERENCES loadgate.erasures
);
CALL loadgate.make_append_only('loadgate.erased_files');

-- Those whose stored rows an erasure has changed or removed.
CREATE TABLE loadgate.erased_loads (
    load_id   bigint REFERENCES loadgate.loads,
    review_id bigint REFERENCES loadgate.erasures,
    has_rows  boolean NOT NULL,
    PRIMARY KEY (load_id, review_id)
);
CALL loadgate.make_append_only('loadgate.erased_loads');

-- Rows that have gone with their file keep their standing by their hashes over these columns.
CREATE TABLE loadgate.erased_rows (
    load_id bigint REFERENCES loadgate.loads,
    columns text[],
    hashes  bytea NOT NULL,
    PRIMARY KEY (load_id, columns)
);
CALL loadgate.make_append_only('loadgate.erased_rows');

CREATE TABLE loadgate.erased_cells (
    feed_id    bigint REFERENCES loadgate.feeds,
    sha256     text,
    byte_count integer NOT NULL,
    erased     text NOT NULL,
    for_ties   text,
    review_id  bigint NOT NULL REFERENCES loadgate.erasures,
    PRIMARY KEY (feed_id, sha256)
);
CALL loadgate.make_append_only('loadgate.erased_cells');

-- An answer names a tie's row by the hash of its text.
CREATE TABLE loadgate.erased_tie_texts (
    other_feed text,
    was        text,
    sha256     text NOT NULL,
    PRIMARY KEY (other_feed, was)
);

-- How many erasures had been made when it was published.
ALTER TABLE loadgate.publications ADD erasures bigint NOT NULL DEFAULT 0;

CREATE INDEX refused_for_cards ON loadgate.quarantines (feed_id) WHERE reason = 'CARD_NUMBERS';
