-- One table for all that people say of open items, in place of seven.

CREATE TABLE loadgate.answers (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Earlier releases numbered each kind by itself. Their trails, and their routes, go by that number.
    old_id       bigint,
    number       bigint NOT NULL GENERATED ALWAYS AS (coalesce(old_id, id)) STORED,
    feed_id      bigint NOT NULL REFERENCES loadgate.feeds,
    kind         text NOT NULL,
    -- Of an answer that is given ahead. Null stands for all vendors.
    vendor       text,
    vendor_key   text,
    first_day    date NOT NULL,
    -- Null for a retirement.
    last_day     date CHECK (last_day >= first_day),
    -- What it answers, for queries. It is empty in an answer that is given ahead.
    marks        text[] NOT NULL DEFAULT '{}',
    -- The same for people, as they saw it.
    items        jsonb NOT NULL DEFAULT '[]',
    money        jsonb,
    -- The latest reading at the time. It does not answer what a later one began.
    seen_reading bigint,
    -- The payouts and rows of a tie.
    members      jsonb,
    is_match     boolean NOT NULL DEFAULT false,
    comment      text NOT NULL,
    given_by     bigint NOT NULL REFERENCES loadgate.users,
    given_at     timestamptz NOT NULL DEFAULT loadgate.clock(),
    -- Null until its review is approved, if it takes one.
    in_force_at  timestamptz,
    revoked_at   timestamptz,
    revoked_by   bigint REFERENCES loadgate.users,
    revocation   text,
    UNIQUE (kind, number)
);
CREATE INDEX ON loadgate.answers (feed_id, kind);
CREATE INDEX ON loadgate.answers USING gin (marks) WITH (fastupdate = off);
CALL loadgate.forbid_deletion('loadgate.answers');

-- Who took an excuse or a waiver back stood only in the trail.
WITH ending AS (
    SELECT action, coalesce(after ->> 'excuse_id', after ->> 'waiver_id')::bigint AS id, users.id AS user_id,
           after ->> 'comment' AS comment
    FROM loadgate.audit_events JOIN loadgate.users ON name = actor, LATERAL (SELECT body::jsonb -> 'after' AS after) told
    WHERE action IN ('excuse_revoked', 'waiver_ended')
), of_load AS (
    SELECT CASE WHEN status = 'QUARANTINED' THEN 'QUARANTINE' ELSE 'VOLUME' END AS kind, load_id AS id, load_id,
           NULL::text[] AS marks, user_id, comment, at
    FROM loadgate.acknowledgements JOIN loadgate.loads ON loads.id = load_id
    UNION ALL
    SELECT 'LEFT_OUT', load_id, load_id, NULL, user_id, comment, at FROM loadgate.confirmations
    UNION ALL
    SELECT 'BREAK', id, load_id,
           array(SELECT concat_ws(' ', 'BREAK', slot_id, key, trim_scale(value::numeric)) FROM jsonb_each_text(differences)),
           user_id, comment, at
    FROM loadgate.break_explanations
), given (old_id, feed_id, kind, vendor, vendor_key, first_day, last_day, marks, money, members, is_match, comment, given_by,
          given_at, revoked_at, revoked_by, revocation) AS (
    SELECT excuse.id, feed_id, 'ABSENT', vendor, vendor_key, first_day, last_day, '{}'::text[], NULL::jsonb, NULL::jsonb,
           false, excuse.comment, given_by, given_at, revoked_at, user_id, ending.comment
    FROM loadgate.excuses excuse LEFT JOIN ending ON (action, ending.id) = ('excuse_revoked', excuse.id)
    UNION ALL
    SELECT waiver.id, feed_id, 'WAIVER', vendor, vendor_key, least((granted_at AT TIME ZONE 'UTC')::date, until), until,
           '{}', NULL, NULL, false, waiver.comment, granted_by, granted_at, ended_at, user_id, ending.comment
    FROM loadgate.waivers waiver LEFT JOIN ending ON (action, ending.id) = ('waiver_ended', waiver.id)
    UNION ALL
    SELECT said.id, load.feed_id, kind, load.vendor, load.vendor_key, day, day,
           coalesce(marks, ARRAY[kind || ' ' || said.load_id]),
           coalesce((SELECT differences FROM loadgate.break_explanations WHERE kind = 'BREAK' AND id = said.id), totals),
           NULL, false, comment, user_id, at, NULL, NULL, NULL
    FROM of_load said JOIN loadgate.loads load ON load.id = said.load_id
    LEFT JOIN loadgate.quarantines held ON held.load_id = load.id,
         coalesce(held.business_date, load.business_date, received_on) day
    UNION ALL
    SELECT said.id, feed.id, 'TIE', NULL, NULL, day, day, '{}', NULL, members, is_match, said.comment, said.user_id, at,
           CASE WHEN undone.user_id IS NOT NULL THEN coalesce((
               SELECT min(at) FROM loadgate.audit_events WHERE action = 'tie_explanation_revoked'
                 AND body::jsonb #> '{after,explanation_id}' = to_jsonb(said.id)), at) END,
           undone.user_id, undone.comment
    FROM loadgate.tie_explanations said JOIN loadgate.feeds feed ON feed.name = said.feed
    LEFT JOIN loadgate.tie_revocations undone ON explanation_id = said.id,
         coalesce((SELECT min(business_date) FROM loadgate.tie_items WHERE explanation_id = said.id),
                  (at AT TIME ZONE 'UTC')::date) day
)
INSERT INTO loadgate.answers (old_id, feed_id, kind, vendor, vendor_key, first_day, last_day, marks, money, members, is_match,
                              comment, given_by, given_at, revoked_at, revoked_by, revocation, in_force_at, seen_reading)
SELECT *, given_at, CASE WHEN kind = 'LEFT_OUT' THEN (SELECT max(reading_id) FROM loadgate.gaps WHERE load_id = old_id) END
FROM given ORDER BY given_at, kind, old_id;
SELECT setval(pg_get_serial_sequence('loadgate.answers', 'id'), greatest(max(id), max(old_id))) FROM loadgate.answers;

DROP FUNCTION loadgate.key_is_back, loadgate.tie_item_json, loadgate.open_gaps, loadgate.settled_by, loadgate.chain,
              loadgate.quarantined_on, loadgate.quarantines_of, loadgate.deliveries;
DROP VIEW loadgate.open_quarantines;
DROP TABLE loadgate.excuses, loadgate.acknowledgements, loadgate.confirmations, loadgate.break_explanations,
           loadgate.tie_revocations, loadgate.tie_explanations, loadgate.waivers;

ALTER TABLE loadgate.reviews
    DROP CONSTRAINT known_kind,
    ADD CONSTRAINT known_kind CHECK (
        kind IN ('CORRECTION', 'WITHDRAWAL', 'PERIOD_REOPENING', 'ADJUSTMENT', 'FEED_CHANGE', 'ANSWER', 'ARCHIVING')),
    ADD answer_id bigint UNIQUE REFERENCES loadgate.answers,
    ADD CONSTRAINT answer_has_its_answer CHECK ((kind = 'ANSWER') = (answer_id IS NOT NULL)),
    -- Of a withdrawal: the money that it takes out.
    ADD stake jsonb,
    -- Of a change to a feed: the open items that it would end, in a sentence.
    ADD ends text;
ALTER TABLE loadgate.review_decisions
    DROP CONSTRAINT known_action,
    ADD CONSTRAINT known_action CHECK (action IN (
        'replacement', 'addition', 'update', 'withdrawal', 'reopening', 'adjustment', 'change', 'answer', 'archiving',
        'rejection'));

-- A day that an item puts in doubt. The vendor is null where it may be any.
CREATE TYPE loadgate.place AS (vendor text, vendor_key text, day date, is_certain boolean);

CREATE TYPE loadgate.item AS (
    kind       text,
    vendor     text,
    -- The first day whose close it hinders. Null if it hinders none.
    since      date,
    first_day  date,
    last_day   date,
    places     loadgate.place[],
    money      jsonb,
    sentence   text,
    -- What an answer to it names.
    marks      text[],
    -- Whatever else makes it another item.
    version    bigint,
    review_id  bigint,
    arrival_id bigint,
    load_ids   bigint[],
    answer_id  bigint,
    -- The arrival that proves that nothing is missing.
    ended_by   bigint
);

-- The first and last date of each growing file, for each of its vendors. It follows from the loads.
CREATE TABLE loadgate.spans (
    reading_id bigint NOT NULL REFERENCES loadgate.readings,
    feed_id    bigint NOT NULL,
    vendor_key text NOT NULL,
    first_day  date NOT NULL,
    last_day   date NOT NULL,
    PRIMARY KEY (reading_id, vendor_key)
);
CREATE INDEX ON loadgate.spans (feed_id, vendor_key, last_day);
CALL loadgate.make_append_only('loadgate.spans');
INSERT INTO loadgate.spans
SELECT DISTINCT reading_id, feed_id, vendor_key, first_day, last_day FROM (
    SELECT reading_id, feed_id, vendor_key, min(business_date) OVER file AS first_day, max(business_date) OVER file AS last_day
    FROM loadgate.loads load JOIN loadgate.arrivals arrival USING (feed_id)
    JOIN loadgate.calendars calendar USING (feed_id)
    WHERE arrival.id = arrival_id AND calendar.version = feed_version AND pattern = 'growing'
      AND business_date <= (received_at AT TIME ZONE time_zone)::date
    WINDOW file AS (PARTITION BY reading_id)) dated;

ALTER TABLE loadgate.calendars ADD covers_month boolean NOT NULL DEFAULT false;

-- What could be read of a refused file, by vendor and day. Null stands for any vendor.
CREATE TABLE loadgate.quarantined_rows (
    load_id    bigint NOT NULL REFERENCES loadgate.quarantines,
    feed_id    bigint NOT NULL,
    vendor_key text,
    day        date NOT NULL,
    currencies text[] NOT NULL,
    amounts    numeric[] NOT NULL,
    -- Further rows, whose amounts are not known.
    blind_rows bigint NOT NULL,
    is_damaged boolean NOT NULL,
    totals     jsonb NOT NULL
);
CREATE INDEX ON loadgate.quarantined_rows (load_id);
CREATE INDEX ON loadgate.quarantined_rows (feed_id, day);
CALL loadgate.make_append_only('loadgate.quarantined_rows');
CREATE INDEX ON loadgate.quarantines (feed_id, file_sha256);

-- The later arrival by which all that could be read of a refused file has come to count.
CREATE TABLE loadgate.settlements (
    load_id    bigint PRIMARY KEY REFERENCES loadgate.quarantines,
    arrival_id bigint NOT NULL REFERENCES loadgate.arrivals,
    at         timestamptz NOT NULL DEFAULT loadgate.clock()
);
CALL loadgate.make_append_only('loadgate.settlements');

-- The open items that a version of a feed ended, in a sentence.
CREATE TABLE loadgate.ended_items (
    feed_id  bigint NOT NULL,
    version  integer NOT NULL,
    sentence text NOT NULL,
    PRIMARY KEY (feed_id, version),
    FOREIGN KEY (feed_id, version) REFERENCES loadgate.feed_versions
);
CALL loadgate.make_append_only('loadgate.ended_items');

CREATE INDEX ON loadgate.loads (carried_from) WHERE carried_from IS NOT NULL;

-- Ties are worked out again, each item with the words for it as an open item.
DELETE FROM loadgate.tie_bases;
DELETE FROM loadgate.tie_items;
DELETE FROM loadgate.tie_days;
ALTER TABLE loadgate.tie_items ADD sentence text NOT NULL;
