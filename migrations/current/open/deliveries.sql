-- A day that is not expected, got no file and is not in doubt has no entry. Of several signs for a day, that of the
-- lowest rank gives its state. `doubts` is the one definition of what keeps a day from being relied on.
CREATE OR REPLACE FUNCTION loadgate.deliveries(feed bigint, first_day date, last_day date, moment timestamptz)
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
