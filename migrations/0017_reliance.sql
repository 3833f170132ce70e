-- Whether a day can be relied on. Home, the calendar, `check`, `reporting` and the evidence pack all ask `deliveries`.

-- While a feed is archived it takes no files, and owes none.
CREATE TABLE loadgate.archivings (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed_id     bigint NOT NULL REFERENCES loadgate.feeds,
    archived_at timestamptz NOT NULL DEFAULT loadgate.clock(),
    restored_at timestamptz
);
CREATE UNIQUE INDEX one_archiving_in_force ON loadgate.archivings (feed_id) WHERE restored_at IS NULL;
CALL loadgate.forbid_deletion('loadgate.archivings');

-- The day on which it was added, or its earliest business date.
CREATE FUNCTION loadgate.first_day_of(feed bigint, moment timestamptz) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT least((SELECT (applied_at AT TIME ZONE 'UTC')::date FROM loadgate.feed_versions
                  WHERE feed_id = feed AND version = 1),
                 (SELECT business_date FROM loadgate.loads
                  WHERE feed_id = feed AND (loadgate.status_at(id, status, moment)
                                                NOT IN ('QUARANTINED', 'REJECTED', 'DUPLICATE_RETRY')
                                            OR reason = 'KEY_MISSING')
                  ORDER BY business_date LIMIT 1))
$$;

-- Who owes files, and for which days. A change of the feed's list holds from its own day on, and leaves the past alone.
CREATE FUNCTION loadgate.owing_vendors(feed bigint, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, first_day date, last_day date) LANGUAGE sql STABLE AS $$
    WITH lists AS (
        SELECT version, applied_at, array(SELECT vendor_key FROM loadgate.listed_vendors listed
                                          WHERE feed_id = feed AND listed.version = text.version ORDER BY 1) AS keys
        FROM loadgate.feed_versions text WHERE feed_id = feed AND (moment IS NULL OR applied_at <= moment)
    ), eras AS (
        SELECT version, applied_at AS began, lead(applied_at) OVER (ORDER BY version) AS ended
        FROM (SELECT *, lag(keys) OVER (ORDER BY version) AS earlier FROM lists) list WHERE keys IS DISTINCT FROM earlier
    ), owing AS (
        SELECT version, began, ended, vendor, vendor_key,
               CASE WHEN isfinite(first_day) THEN first_day
                    ELSE (SELECT loadgate.first_day_of(feed, last_moment)) END AS first_day
        FROM eras, coalesce(ended - interval '1 microsecond', moment) last_moment,
             loadgate.expected_vendors(feed, last_moment)
    )
    SELECT vendor, vendor_key,
           CASE WHEN version = min(version) OVER own THEN min(first_day) OVER own
                ELSE greatest(first_day, (began AT TIME ZONE 'UTC')::date) END,
           coalesce((ended AT TIME ZONE 'UTC')::date - 1, 'infinity')
    FROM owing WINDOW own AS (PARTITION BY vendor_key)
$$;

-- A deadline that has passed stays what it was, whatever later versions say.
CREATE FUNCTION loadgate.deadline(calendar loadgate.calendars, day date) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT due FROM loadgate.calendars earlier
        JOIN loadgate.feed_versions next ON (next.feed_id, next.version) = (earlier.feed_id, earlier.version + 1),
        loadgate.due_at(earlier, day) due
        WHERE earlier.feed_id = calendar.feed_id AND earlier.version < calendar.version
          AND next.applied_at > day - 1 AND due <= next.applied_at
        ORDER BY earlier.version LIMIT 1), loadgate.due_at(calendar, day))
$$;

-- Every day on which an open review's loads, or those that they would supersede, have rows.
CREATE FUNCTION loadgate.reviewed_days(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, day date, review_id bigint) LANGUAGE sql STABLE AS $$
    WITH open_review AS MATERIALIZED (
        SELECT id, load_id FROM loadgate.reviews WHERE moment IS NULL AND loadgate.is_open(state) AND feed_id = feed
        UNION ALL
        SELECT id, load_id FROM loadgate.reviews
        WHERE moment IS NOT NULL AND feed_id = feed AND opened_at <= moment AND loadgate.was_open(id, moment)
    ), pending AS MATERIALIZED (
        SELECT load.id, review_id FROM open_review JOIN loadgate.loads load ON review_id = open_review.id
    ), touched (id, review_id) AS (
        TABLE pending
        UNION ALL
        SELECT load_id, id FROM open_review
        UNION ALL
        -- An update takes the place of its keys' rows in other slots, whichever of the two came first.
        SELECT old.id, pending.review_id FROM pending JOIN loadgate.loads new USING (id), LATERAL (
            SELECT slot_id FROM loadgate.loads WHERE id = ANY (new.key_sharers)
            UNION
            SELECT slot_id FROM loadgate.loads
            WHERE (feed_id, vendor_key) = (feed, new.vendor_key) AND key_sharers IS NOT NULL
              AND (new.id = ANY (key_sharers) OR key_sharers && new.key_sharers)) shared
        JOIN loadgate.loads old ON old.slot_id = shared.slot_id
        WHERE new.pattern = 'increments' AND loadgate.counts(loadgate.status_at(old.id, old.status, moment))
        UNION ALL
        SELECT old_id, review_id FROM pending, LATERAL (
            SELECT old_id FROM loadgate.rivals
            WHERE new_id = pending.id AND loadgate.counts(loadgate.status_at(old_id, old_status, moment)) OFFSET 0) old
    )
    SELECT DISTINCT vendor, vendor_key, day, touched.review_id
    FROM touched JOIN loadgate.loads USING (id), unnest(loadgate.dates_of(first_row_date, business_date, row_dates)) day
    WHERE first_row_date <= last_day AND loadgate.last_day_of(business_date, row_dates) >= first_day
      AND day BETWEEN first_day AND last_day
$$;

-- The quarantines that nobody has acknowledged or had read again, on each day that they may be of. `vendor_key` is null
-- where the file may be any vendor's. One whose days are not known may be of the day on which it came, or the seven before.
CREATE FUNCTION loadgate.quarantined_on(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, day date, arrival_id bigint, is_certain boolean) LANGUAGE sql STABLE AS $$
    WITH sole AS (
        SELECT min(vendor) AS vendor, min(vendor_key) AS key FROM loadgate.expected_vendors(feed, moment)
        HAVING count(*) = 1
    ), filed AS (
        SELECT * FROM loadgate.quarantines
        WHERE feed_id = feed AND coalesce(business_date, received_on) BETWEEN first_day AND last_day + 7
    ), possible AS (
        SELECT load_id, vendor, vendor_key, day, true AS is_certain FROM loadgate.quarantined_days
        WHERE feed_id = feed AND day BETWEEN first_day AND last_day
        UNION ALL
        SELECT load_id, vendor, vendor_key, business_date, true FROM filed
        WHERE business_date <= last_day AND (vendor_key IS NOT NULL OR NOT EXISTS (
            SELECT FROM loadgate.quarantined_days WHERE load_id = filed.load_id AND day = business_date))
        UNION ALL
        SELECT load_id, vendor, vendor_key, received_on - back, false FROM filed, generate_series(0, 7) back
        WHERE business_date IS NULL AND NOT has_no_other_days AND received_on - back BETWEEN first_day AND last_day
    )
    SELECT min(coalesce(possible.vendor, (SELECT vendor FROM sole))),
           coalesce(possible.vendor_key, (SELECT key FROM sole)), day, arrival_id, bool_or(is_certain)
    FROM possible JOIN loadgate.quarantines held USING (load_id)
    WHERE (moment IS NULL OR loadgate.past_status(load_id, moment) IS NOT NULL)
      AND NOT EXISTS (SELECT FROM loadgate.acknowledgements
                      WHERE load_id = held.load_id AND (moment IS NULL OR at <= moment))
      AND NOT EXISTS (SELECT FROM loadgate.readings
                      WHERE arrival_id = held.arrival_id AND id > held.reading_id AND reopening_comment IS NOT NULL
                        AND (moment IS NULL OR read_at <= moment))
    GROUP BY 2, 3, 4
$$;

DROP FUNCTION loadgate.deliveries;

-- A day that is not expected, got no file and is not in doubt has no entry. Of several signs for a day, that of the
-- lowest rank gives its state. `doubts` is the one definition of what keeps a day from being relied on.
CREATE FUNCTION loadgate.deliveries(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, business_date date, state text, due_at timestamptz, arrival_id bigint,
               is_owed boolean, open_quarantines bigint, open_reviews bigint[], unusual_loads bigint, left_out bigint[],
               doubts text[], is_open boolean, follows_on boolean)
LANGUAGE sql STABLE AS $$
    WITH days AS MATERIALIZED (
        -- A later calendar can lift a past day's duty, but not impose one.
        SELECT day AS business_date, loadgate.deadline(calendar, day) AS due_at,
               schedule, max_gap_days, open_days,
               NOT EXISTS (SELECT FROM loadgate.archivings
                           WHERE feed_id = feed AND (moment IS NULL OR archived_at <= moment)
                             AND tstzrange(archived_at, restored_at, '(]') @> loadgate.deadline(calendar, day))
               AND loadgate.may_owe(calendar, day) AND (
                   SELECT loadgate.may_owe(earlier, day) AND earlier.schedule IN ('daily', calendar.schedule)
                   FROM loadgate.calendars earlier JOIN loadgate.feed_versions USING (feed_id, version)
                   WHERE feed_id = feed AND version <= calendar.version
                     AND (version = 1 OR (applied_at AT TIME ZONE calendar.time_zone)::date <= day)
                   ORDER BY version DESC LIMIT 1) AS is_expected
        FROM loadgate.calendars calendar, generate_series(0, last_day - first_day) step,
             LATERAL (SELECT first_day + step AS day) dated
        WHERE feed_id = feed AND version = (SELECT loadgate.version_at(feed, moment))
    ), excuse AS MATERIALIZED (
        -- A retired vendor whose file counts again is expected again.
        SELECT vendor_key, given_at, excuse.last_day IS NULL AS is_retirement, excuse.first_day AS since,
               coalesce(excuse.last_day, (
                   SELECT min(business_date) FROM loadgate.sent_loads
                   WHERE feed_id = feed AND vendor_key = excuse.vendor_key AND business_date >= excuse.first_day
                     AND loadgate.counts(loadgate.status_at(id, status, moment))), 'infinity') AS through
        FROM loadgate.excuses excuse
        WHERE feed_id = feed AND (moment IS NULL OR given_at <= moment) AND (revoked_at IS NULL OR revoked_at > moment)
    ), held AS MATERIALIZED (
        SELECT * FROM loadgate.quarantined_on(feed, first_day, last_day, moment)
    ), chained AS MATERIALIZED (
        SELECT * FROM loadgate.chain(feed, first_day, last_day, moment)
    ), unmet AS (
        SELECT vendor, vendor_key, business_date, arrival_id, received_at, is_open
        FROM loadgate.quarantines_of(feed, first_day, last_day, moment) WHERE vendor IS NOT NULL
        UNION ALL
        SELECT vendor, vendor_key, business_date, NULL, NULL, false
        FROM loadgate.owing_vendors(feed, moment) owing
        JOIN days ON is_expected AND business_date BETWEEN owing.first_day AND owing.last_day
        WHERE NOT EXISTS (SELECT FROM excuse WHERE is_retirement AND vendor_key = owing.vendor_key
                                               AND business_date BETWEEN since AND through)
          AND CASE schedule WHEN 'daily' THEN true
              WHEN 'gap' THEN business_date - max_gap_days = coalesce(greatest(
                  (SELECT load.business_date FROM loadgate.sent_loads load
                   WHERE feed_id = feed AND load.vendor_key = owing.vendor_key AND load.business_date < days.business_date
                     AND loadgate.may_count(loadgate.status_at(id, status, moment)) ORDER BY 1 DESC LIMIT 1),
                  (SELECT max(through) FROM excuse WHERE vendor_key = owing.vendor_key AND through < business_date)),
                  owing.first_day)
              ELSE (SELECT owing.first_day <= began AND NOT EXISTS (
                        SELECT FROM loadgate.sent_loads load
                        WHERE feed_id = feed AND load.vendor_key = owing.vendor_key AND load.business_date >= began
                          AND first_row_date <= days.business_date
                          AND loadgate.may_count(loadgate.status_at(id, status, moment))
                          AND EXISTS (SELECT FROM unnest(loadgate.dates_of(first_row_date, load.business_date, row_dates)) day
                                      WHERE day BETWEEN began AND days.business_date))
                    FROM CAST(date_trunc(CASE schedule WHEN 'weekly' THEN 'week' ELSE 'month' END,
                                         business_date::timestamp) AS date) began) END
    ), signs (vendor, vendor_key, business_date, rank, arrival_id, doubt, id) AS (
        SELECT vendor, vendor_key, business_date, CASE WHEN loadgate.counts(status_then) THEN 1 ELSE 2 END, arrival_id,
               CASE WHEN id IN (SELECT load_id FROM loadgate.unusual_volumes
                                WHERE NOT is_seen AND (moment IS NULL OR at <= moment)) AND NOT EXISTS (
                   SELECT FROM loadgate.acknowledgements WHERE load_id = loads.id AND (moment IS NULL OR at <= moment))
               THEN 'VOLUME' END, id
        FROM loadgate.sent_loads loads, LATERAL (SELECT loadgate.status_at(id, status, moment) AS status_then) past
        WHERE feed_id = feed AND business_date BETWEEN first_day AND last_day AND loadgate.may_count(status_then)
        UNION ALL
        -- An excuse does not cover a file that came after it, until someone has seen that too.
        SELECT vendor, unmet.vendor_key, business_date,
               CASE WHEN given_at IS NOT NULL THEN 4 WHEN arrival_id IS NOT NULL THEN 3 ELSE 5 END, arrival_id, NULL, NULL
        FROM unmet LEFT JOIN LATERAL (
            SELECT given_at FROM excuse
            WHERE NOT is_retirement AND vendor_key = unmet.vendor_key AND business_date BETWEEN since AND through
              AND (NOT is_open OR received_at <= given_at) LIMIT 1) excused ON true
        UNION ALL
        SELECT vendor, vendor_key, day, 6, NULL, 'REVIEW', review_id
        FROM loadgate.reviewed_days(feed, first_day, last_day, moment)
        UNION ALL
        SELECT vendor, vendor_key, day, 7, arrival_id, 'QUARANTINE', arrival_id FROM held
        WHERE is_certain AND vendor_key IS NOT NULL
        UNION ALL
        SELECT DISTINCT vendor, vendor_key, day, 8, NULL::bigint, 'LEFT_OUT', load.id
        FROM loadgate.open_gaps(moment) JOIN loadgate.loads load ON load.id = load_id,
             unnest(loadgate.dates_of(first_row_date, business_date, row_dates)) day
        WHERE feed_id = feed AND day BETWEEN first_day AND last_day
        UNION ALL
        SELECT vendor, vendor_key, greatest(least(previous_date + 1, business_date), first_day) + step, 9, NULL, 'BREAK',
               load_id
        FROM chained, generate_series(0, least(business_date, last_day)
                                         - greatest(least(previous_date + 1, business_date), first_day)) step
        WHERE state = 'BREAK'
        UNION ALL
        SELECT vendor, vendor_key, business_date, 9, NULL, CASE state WHEN 'FOLLOWS' THEN 'PROVEN' ELSE 'UNPROVEN' END,
               load_id
        FROM chained WHERE business_date <= last_day
    ), lines AS (
        SELECT business_date, vendor_key COLLATE "C", min(rank) AS rank,
               (array_agg(vendor ORDER BY rank, arrival_id DESC NULLS LAST))[1] AS vendor,
               (array_agg(arrival_id ORDER BY rank = 5, rank, arrival_id DESC NULLS LAST))[1] AS arrival_id,
               count(*) FILTER (WHERE doubt = 'QUARANTINE') AS quarantines,
               array_agg(id ORDER BY id) FILTER (WHERE doubt = 'REVIEW') AS reviews,
               count(*) FILTER (WHERE doubt = 'VOLUME') AS unusual,
               array_agg(id ORDER BY id) FILTER (WHERE doubt = 'LEFT_OUT') AS left_out,
               bool_or(doubt = 'REVIEW') AS is_reviewed, bool_or(doubt = 'LEFT_OUT') AS is_left_out,
               bool_or(doubt = 'BREAK') AS is_broken,
               bool_or(doubt = 'PROVEN') AND NOT bool_or(doubt = 'UNPROVEN') AS follows_on
        FROM signs GROUP BY 1, 2
    ), unplaced AS (
        SELECT day, array_agg(DISTINCT coalesce(vendor_key, '')) AS vendors FROM held
        WHERE NOT is_certain OR vendor_key IS NULL GROUP BY day
    )
    SELECT vendor, vendor_key, business_date, state, due_at, arrival_id, rank IN (3, 5), quarantines,
           coalesce(reviews, '{}'), unusual, coalesce(left_out, '{}'),
           array_remove(ARRAY[CASE WHEN rank IN (3, 5) AND state <> 'DUE' THEN 'ABSENT' END,
                              CASE WHEN is_reviewed THEN 'REVIEW' END,
                              CASE WHEN quarantines > 0 OR vendors && ARRAY['', vendor_key] THEN 'QUARANTINE' END,
                              CASE WHEN is_left_out THEN 'LEFT_OUT' END,
                              CASE WHEN is_broken THEN 'BREAK' END,
                              CASE WHEN unusual > 0 THEN 'VOLUME' END,
                              CASE WHEN state = 'DUE' THEN 'DUE' END], NULL),
           open_days IS NOT NULL
               AND loadgate.is_open_day(business_date, loadgate.latest_counted_date(feed, vendor_key, moment), open_days),
           coalesce(follows_on, false)
    FROM lines JOIN days USING (business_date) LEFT JOIN unplaced ON unplaced.day = business_date,
    LATERAL (SELECT CASE WHEN rank IN (1, 8) THEN 'COUNTED'
                         WHEN rank IN (2, 6) THEN 'AWAITING_REVIEW'
                         WHEN rank = 4 THEN 'EXCUSED'
                         WHEN rank IN (3, 7) OR quarantines > 0 THEN 'QUARANTINED'
                         WHEN rank = 5 AND (SELECT coalesce(moment, loadgate.clock())) < due_at THEN 'DUE'
                         ELSE 'MISSING' END AS state) judged
    ORDER BY business_date, vendor_key COLLATE "C"
$$;

-- The days that reports and packs show: from the feed's first to today in its time zone.
CREATE FUNCTION loadgate.known_days(feed bigint) RETURNS TABLE (first_day date, last_day date) LANGUAGE sql STABLE AS $$
    SELECT least((SELECT min(day) FROM loadgate.filed_loads WHERE feed_id = feed),
                 (SELECT min(first_row_date) FROM loadgate.loads WHERE feed_id = feed),
                 (SELECT min(day) FROM loadgate.quarantined_days WHERE feed_id = feed AND day >= '1900-01-01'),
                 (SELECT min(applied_at AT TIME ZONE time_zone)::date FROM loadgate.feed_versions WHERE feed_id = feed),
                 loadgate.first_day_of(feed, NULL)),
           (loadgate.clock() AT TIME ZONE time_zone)::date
    FROM loadgate.calendars WHERE feed_id = feed ORDER BY version DESC LIMIT 1
$$;

-- A view runs a function with its reader's rights, so this has its own.
CREATE FUNCTION loadgate.reported_deliveries()
RETURNS TABLE (feed text, vendor text, business_date date, state text, due_at timestamptz, arrival_id bigint,
               is_reliable boolean, doubts text[], is_open boolean)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT feed.name, vendor, business_date, state, due_at, arrival_id, doubts = '{}', doubts, is_open
    FROM loadgate.feeds feed, loadgate.known_days(feed.id), loadgate.deliveries(feed.id, first_day, last_day, NULL)
$$;
CREATE OR REPLACE VIEW reporting.deliveries AS SELECT * FROM loadgate.reported_deliveries();
DROP FUNCTION loadgate.all_deliveries;

-- The later arrival by which all days that a quarantined file is known to be of have come to count.
CREATE FUNCTION loadgate.settled_by(quarantine bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN bool_and(resend IS NOT NULL) THEN max(resend) END
    FROM loadgate.quarantines held, LATERAL (
        SELECT vendor_key, day FROM loadgate.quarantined_days WHERE load_id = quarantine
        UNION SELECT held.vendor_key, held.business_date WHERE held.business_date IS NOT NULL) its,
    LATERAL (SELECT max(arrival_id) AS resend FROM loadgate.sent_loads
             WHERE feed_id = held.feed_id AND arrival_id > held.arrival_id AND loadgate.counts(status)
               AND vendor_key = coalesce(its.vendor_key, (SELECT min(vendor_key) FROM loadgate.expected_vendors(held.feed_id, NULL)
                                                          HAVING count(*) = 1))
               AND business_date >= day AND first_row_date <= day
               AND day = ANY (loadgate.dates_of(first_row_date, business_date, row_dates))) later
    WHERE held.load_id = quarantine
$$;
