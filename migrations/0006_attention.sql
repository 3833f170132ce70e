-- Loads that want a person: under review, or quarantined.

-- Other content that has reached an open review's slots. Each moves its version once, so retries cannot starve it.
CREATE TABLE loadgate.review_rivals (
    review_id bigint NOT NULL REFERENCES loadgate.reviews,
    -- The load that stores the content, and the one that brought it, which may be a retry.
    load_id   bigint NOT NULL REFERENCES loadgate.loads,
    bearer_id bigint NOT NULL REFERENCES loadgate.loads,
    PRIMARY KEY (review_id, load_id)
);
CALL loadgate.make_append_only('loadgate.review_rivals');

-- The loads that open reviews are about.
CREATE VIEW loadgate.under_review AS
SELECT review_id, id AS load_id, slot_id, supersedes FROM loadgate.loads WHERE status = 'CORRECTION_PENDING'
UNION ALL
SELECT review.id, load.id, load.slot_id, '{}'
FROM loadgate.reviews review JOIN loadgate.loads load ON load.id = review.load_id WHERE review.state = 'OPEN';

-- Whose day a quarantined file stands under, as far as is known: its run's date goes before its data's.
CREATE TABLE loadgate.quarantines (
    load_id       bigint PRIMARY KEY REFERENCES loadgate.loads,
    feed_id       bigint NOT NULL REFERENCES loadgate.feeds,
    vendor        text,
    vendor_key    text,
    business_date date,
    received_on   date NOT NULL,
    -- Copies, so that thousands can be grouped without a join.
    arrival_id    bigint NOT NULL,
    reading_id    bigint NOT NULL,
    reason        text NOT NULL,
    file_sha256   text NOT NULL,
    received_at   timestamptz NOT NULL
);
CREATE INDEX ON loadgate.quarantines (feed_id, coalesce(business_date, received_on));
CALL loadgate.make_append_only('loadgate.quarantines');

-- Every load under exactly one day, so that periods neither share one nor miss one.
CREATE VIEW loadgate.filed_loads AS
SELECT id, feed_id, business_date AS day FROM loadgate.loads WHERE status <> 'QUARANTINED'
UNION ALL
SELECT load_id, feed_id, coalesce(business_date, received_on) FROM loadgate.quarantines;

-- Someone has seen a quarantine or an unusual volume, and says why it needs no more attention.
CREATE TABLE loadgate.acknowledgements (
    load_id bigint PRIMARY KEY REFERENCES loadgate.loads,
    user_id bigint NOT NULL REFERENCES loadgate.users,
    comment text NOT NULL,
    at      timestamptz NOT NULL DEFAULT loadgate.clock()
);
CALL loadgate.make_append_only('loadgate.acknowledgements');

-- Quarantines that still want attention: neither acknowledged nor read again.
CREATE VIEW loadgate.open_quarantines AS
SELECT load_id AS id, arrival_id, feed_id, reason, file_sha256, received_at, vendor FROM loadgate.quarantines held
WHERE NOT EXISTS (SELECT FROM loadgate.acknowledgements WHERE load_id = held.load_id)
  AND NOT EXISTS (SELECT FROM loadgate.readings
                  WHERE arrival_id = held.arrival_id AND id > held.reading_id AND reopening_comment IS NOT NULL);
