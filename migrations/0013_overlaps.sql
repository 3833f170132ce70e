-- Files that overlap, and files that do not come daily.

ALTER TABLE loadgate.loads
    -- Null where its feed's files are final.
    ADD pattern      text CHECK (pattern IN ('growing', 'increments')),
    -- It holds only some of its file's rows for its slot.
    ADD is_partial   boolean NOT NULL DEFAULT false,
    -- For a load of a file's new rows: the fingerprints of all, and the loads that held the others.
    ADD whole        jsonb,
    -- The other loads that had one of its new keys.
    ADD key_sharers  bigint[],
    ADD carried_from bigint REFERENCES loadgate.loads,
    ADD CONSTRAINT carried_loads_name_their_source CHECK ((reason = 'CARRIED') = (carried_from IS NOT NULL)),
    DROP CONSTRAINT people_decide_through_a_review,
    ADD CONSTRAINT people_decide_through_a_review CHECK (review_id IS NOT NULL OR NOT (
        is_addition AND reason NOT IN ('ADDS', 'CARRIED') OR status IN ('CORRECTION_PENDING', 'REJECTED')));
CREATE INDEX key_sharing_loads ON loadgate.loads (feed_id, vendor_key) WHERE key_sharers IS NOT NULL;

ALTER TABLE loadgate.readings ADD summary text;

ALTER TABLE loadgate.review_decisions DROP CONSTRAINT review_decisions_action_check, ADD CONSTRAINT known_action
    CHECK (action IN ('replacement', 'addition', 'update', 'withdrawal', 'reopening', 'rejection'));

-- A day that came in pieces is known to be too small only once a later one has begun. It is said of its last load.
CREATE TABLE loadgate.volume_notes (
    load_id bigint PRIMARY KEY REFERENCES loadgate.loads,
    message text NOT NULL,
    at      timestamptz NOT NULL DEFAULT loadgate.clock()
);
CALL loadgate.make_append_only('loadgate.volume_notes');

-- `is_seen` if a reviewer had it before them.
CREATE VIEW loadgate.unusual_volumes AS
SELECT id AS load_id, unusual_volume AS message, review_id IS NOT NULL AS is_seen, '-infinity'::timestamptz AS at
FROM loadgate.loads WHERE unusual_volume IS NOT NULL
UNION ALL
SELECT load_id, message, false, at FROM loadgate.volume_notes;

ALTER TABLE loadgate.calendars
    ADD schedule     text NOT NULL DEFAULT 'daily' CHECK (schedule IN ('daily', 'weekly', 'monthly', 'none', 'gap')),
    ADD max_gap_days integer CHECK ((schedule = 'gap') = (max_gap_days IS NOT NULL)),
    -- Null where files are final.
    ADD open_days    integer;

-- The trail of 0.1.0 has none of the later settings, so they stand only where they are set.
CREATE OR REPLACE FUNCTION loadgate.expectations(feed bigint, number integer) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('weekdays', weekdays, 'holidays', holidays, 'due_by', due_by, 'time_zone', time_zone,
               'lag_days', lag_days, 'vendors', (SELECT jsonb_object_agg(vendor_key, since) FROM loadgate.listed_vendors
                                                 WHERE (feed_id, version) = (feed, number)))
        || jsonb_strip_nulls(jsonb_build_object('schedule', nullif(schedule, 'daily'), 'max_gap_days', max_gap_days,
                                                'open_days', open_days))
    FROM loadgate.calendars WHERE (feed_id, version) = (feed, number)
$$;

-- Whether a file can fall due on that day. Under `weekly` and `monthly`, it is the last of its period.
CREATE FUNCTION loadgate.may_owe(calendar loadgate.calendars, day date) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN CASE calendar.schedule WHEN 'daily' THEN loadgate.expects(calendar, day)
                                  WHEN 'weekly' THEN date_part('isodow', day) = 7
                                  WHEN 'monthly' THEN date_part('day', day + 1) = 1
                                  ELSE calendar.schedule = 'gap' END;

CREATE FUNCTION loadgate.latest_counted_date(feed bigint, vendor text, moment timestamptz) RETURNS date
LANGUAGE sql STABLE AS $$
    SELECT business_date FROM loadgate.loads
    WHERE feed_id = feed AND vendor_key = $2 AND loadgate.counts(loadgate.status_at(id, status, moment))
    ORDER BY business_date DESC LIMIT 1
$$;

-- Whether a day may still gain rows without a review.
CREATE FUNCTION loadgate.is_open_day(day date, latest_counted date, open_days integer) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN open_days IS NOT NULL AND coalesce(day >= latest_counted - open_days, true);

CREATE OR REPLACE VIEW reporting.manifest AS
SELECT load.id AS load_id,
       load.arrival_id,
       feed.name AS feed,
       load.feed_version,
       load.vendor,
       load.business_date,
       load.batch,
       arrival.filename AS load_file_name,
       arrival.file_sha256,
       arrival.received_at,
       arrival.execution_date,
       arrival.run_id,
       CASE WHEN load.row_count > 0 THEN load.first_row_date END AS first_row_date,
       CASE WHEN load.row_count > 0 THEN load.business_date END AS last_row_date,
       load.row_count,
       single.amount_total,
       single.currency,
       load.totals,
       load.key_status,
       load.content_fingerprint,
       load.status,
       load.reason,
       load.duplicate_of,
       load.superseded_by,
       began.at AS counted_from,
       ceased.at AS counted_until,
       load.carried_from
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
LEFT JOIN loadgate.count_changes began ON began.load_id = load.id AND began.counts
LEFT JOIN loadgate.count_changes ceased ON ceased.load_id = load.id AND NOT ceased.counts
-- Money is never summed across currencies.
LEFT JOIN LATERAL (
    SELECT min(key) AS currency, min(value::numeric) AS amount_total
    FROM jsonb_each_text(load.totals)
    HAVING count(*) = 1
) single ON true;
