-- What a file leaves in doubt, and what people have said of it.

ALTER TABLE loadgate.readings
    -- Of the reader's rules, so that `verify` reads the bytes as they were read.
    ADD edition smallint NOT NULL DEFAULT 1,
    ADD doubts  jsonb NOT NULL DEFAULT '[]',
    ADD skipped jsonb NOT NULL DEFAULT '{}';

ALTER TABLE loadgate.loads
    -- The markers and doubts that its feed takes as known while it counts.
    ADD lessons   text[] NOT NULL DEFAULT '{}',
    -- For a batch that spans days. Loads of 0.1.0 have only their first and last.
    ADD row_dates date[];
CREATE INDEX teaching_loads ON loadgate.loads (feed_id) WHERE lessons <> '{}';

CREATE FUNCTION loadgate.dates_of(first_day date, last_day date, dates date[]) RETURNS date[] IMMUTABLE PARALLEL SAFE
    RETURN coalesce(dates, array(SELECT first_day + step FROM generate_series(0, last_day - first_day) step));

-- Markers of files that counted before their column was watched. Only a cache.
CREATE TABLE loadgate.markers (
    feed_id bigint NOT NULL REFERENCES loadgate.feeds,
    lesson  text NOT NULL,
    PRIMARY KEY (feed_id, lesson)
);

-- The vendors and days that a quarantined file has rows for. The vendor is null where it cannot be read.
CREATE TABLE loadgate.quarantined_days (
    load_id    bigint NOT NULL REFERENCES loadgate.quarantines,
    feed_id    bigint NOT NULL,
    vendor     text,
    vendor_key text,
    day        date NOT NULL,
    -- Null for a file of 0.1.0, of which only the first and last day are known.
    position   integer
);
CREATE INDEX ON loadgate.quarantined_days (feed_id, day);
CREATE INDEX ON loadgate.quarantined_days (load_id);
INSERT INTO loadgate.quarantined_days
SELECT id, feed_id, vendor, vendor_key, unnest(loadgate.dates_of(first_row_date, business_date, NULL))
FROM loadgate.loads WHERE loadgate.is_quarantined(status) AND business_date IS NOT NULL;
CALL loadgate.make_append_only('loadgate.quarantined_days');
ALTER TABLE loadgate.quarantines ADD has_no_other_days boolean NOT NULL DEFAULT false;

-- A counted load that a later edition of its file leaves out.
CREATE TABLE loadgate.gaps (
    load_id    bigint NOT NULL REFERENCES loadgate.loads,
    arrival_id bigint NOT NULL REFERENCES loadgate.arrivals,
    reading_id bigint NOT NULL REFERENCES loadgate.readings,
    at         timestamptz NOT NULL DEFAULT loadgate.clock(),
    PRIMARY KEY (load_id, reading_id)
);
CALL loadgate.make_append_only('loadgate.gaps');

-- A person's word that such a load is right all the same.
CREATE TABLE loadgate.confirmations (
    load_id bigint PRIMARY KEY REFERENCES loadgate.loads,
    user_id bigint NOT NULL REFERENCES loadgate.users,
    comment text NOT NULL,
    at      timestamptz NOT NULL DEFAULT loadgate.clock()
);
CALL loadgate.make_append_only('loadgate.confirmations');

-- A gap closes when its load is confirmed or ceases to count, the vendor sends that day again, or the file is rejected.
CREATE FUNCTION loadgate.open_gaps(moment timestamptz) RETURNS SETOF loadgate.gaps LANGUAGE sql STABLE AS $$
    SELECT gap.* FROM loadgate.gaps gap JOIN loadgate.loads load ON load.id = gap.load_id
    WHERE (moment IS NULL OR gap.at <= moment) AND loadgate.counts(loadgate.status_at(load.id, load.status, moment))
      AND NOT EXISTS (SELECT FROM loadgate.confirmations WHERE load_id = load.id AND (moment IS NULL OR at <= moment))
      AND NOT EXISTS (SELECT FROM loadgate.loads WHERE slot_id = load.slot_id AND reading_id > gap.reading_id
                                                   AND loadgate.is_retry(loadgate.status_at(id, status, moment))
                                                   AND load.id = ANY (same_as || same_as_together))
      AND NOT EXISTS (SELECT FROM loadgate.loads WHERE reading_id = gap.reading_id
                                                   AND loadgate.status_at(id, status, moment) = 'REJECTED')
$$;

-- A spreadsheet's ="0042" is vendor 0042 too.
ALTER TABLE loadgate.slots DROP loose_key, ADD loose_key text GENERATED ALWAYS AS (regexp_replace(
    regexp_replace(key, '[ \t\n\u00AD\u2000-\u200F\u202A-\u202F\u2060\u3000\uFEFF]|=?"', '', 'g'),
    '(^|\|)0+(?=[0-9]+(\||$))', '\1', 'g')) STORED;
CREATE INDEX ON loadgate.slots (loose_key, feed_id);

-- The loads that a load takes the place of, if they count when it is approved. Those of a slot that is spelled almost
-- like its own may have begun to count after it arrived.
CREATE VIEW loadgate.rivals AS
SELECT new.id AS new_id, old.id AS old_id, old.status AS old_status, old.slot_id <> new.slot_id AS is_elsewhere
FROM loadgate.loads new, LATERAL (
    SELECT id, status, slot_id FROM loadgate.loads WHERE slot_id = new.slot_id AND id <> new.id
    UNION
    SELECT id, status, slot_id FROM loadgate.loads WHERE id = ANY (new.supersedes)
    UNION
    SELECT other.id, other.status, other.slot_id FROM loadgate.slots own
    JOIN loadgate.slots alike ON (alike.loose_key, alike.feed_id) = (own.loose_key, own.feed_id) AND alike.id <> own.id
    JOIN loadgate.loads other ON other.slot_id = alike.id
    WHERE own.id = new.slot_id
      AND NOT EXISTS (SELECT FROM loadgate.loads WHERE slot_id = alike.id AND reading_id = new.reading_id)
) old;
CREATE OR REPLACE VIEW loadgate.displacements AS
SELECT new_id, old_id, is_elsewhere FROM loadgate.rivals WHERE loadgate.counts(old_status);

-- Files that a server has begun to read. One that is still here when its server is gone may have stopped it.
CREATE TABLE loadgate.attempts (
    file_sha256 text NOT NULL,
    server      text NOT NULL,
    PRIMARY KEY (file_sha256, server)
);

-- Forms that have been sent, so that a double click acts once. `location` is null until the act is done.
CREATE TABLE loadgate.sent_forms (
    key      text PRIMARY KEY,
    location text,
    at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON loadgate.sent_forms (at);

-- A load has digests of its instants too.
ALTER TABLE loadgate.key_digests DROP CONSTRAINT key_digests_pkey, ADD PRIMARY KEY (load_id, rule, position);
