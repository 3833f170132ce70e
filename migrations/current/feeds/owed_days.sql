-- Each day on which a vendor owes a file, and has none that counts or waits. `since` is the first day that it was to bring.
CREATE OR REPLACE FUNCTION loadgate.owed_days(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, day date, since date, due_at timestamptz, excuse_id bigint)
LANGUAGE sql STABLE AS $$
    WITH owing AS MATERIALIZED (
        SELECT * FROM loadgate.owing_vendors(feed, moment)
    ), asked AS (
        SELECT greatest(min(first_day), $2) AS first_day FROM owing HAVING count(*) > 0
    ), days AS MATERIALIZED (
        SELECT day, due_at, schedule, max_gap_days, is_booked, loadgate.period_start(schedule, day) AS began
        FROM loadgate.calendar_at(feed, moment) calendar, asked, generate_series(0, $3 - asked.first_day) step,
             LATERAL (SELECT asked.first_day + step AS day) dated, loadgate.deadline(calendar, day) due_at
        WHERE loadgate.may_owe(calendar, day)
          AND NOT EXISTS (SELECT FROM loadgate.archivings
                          WHERE feed_id = feed AND (moment IS NULL OR archived_at <= moment)
                            AND tstzrange(archived_at, restored_at, '(]') @> due_at)
          -- A later calendar can lift a past day's duty, but not impose one.
          AND (SELECT loadgate.may_owe(earlier, day) AND earlier.schedule IN ('daily', calendar.schedule)
               FROM loadgate.calendars earlier JOIN loadgate.feed_versions USING (feed_id, version)
               WHERE feed_id = feed AND version <= calendar.version
                 AND (version = 1 OR (applied_at AT TIME ZONE calendar.time_zone)::date <= day)
               ORDER BY version DESC LIMIT 1)
    ), excuse AS MATERIALIZED (
        SELECT * FROM loadgate.excuses_at(feed, moment)
    )
    SELECT vendor, vendor_key, day, brings_from, due_at, (
               -- An excuse for most of a week or month is one for its file.
               SELECT CASE WHEN bool_or(back = 0) OR 2 * count(DISTINCT back) > day - began + 1 THEN max(id) END
               FROM excuse JOIN generate_series(0, coalesce(day - began, 0)) back ON day - back BETWEEN since AND through
               WHERE NOT is_retirement AND coalesce(excuse.vendor_key, owing.vendor_key) = owing.vendor_key)
    FROM owing JOIN days ON day BETWEEN owing.first_day AND owing.last_day,
         least(coalesce(began, day - max_gap_days + 1, day),
               CASE WHEN is_booked THEN loadgate.first_unsent_day(feed, owing.vendor_key, day, moment) END) brings_from
    WHERE (SELECT true FROM loadgate.sent_loads load
           WHERE (feed_id, load.vendor_key, business_date) = (feed, owing.vendor_key, day)
             AND loadgate.may_count(loadgate.status_at(id, status, moment)) LIMIT 1) IS NULL
      AND NOT EXISTS (SELECT FROM excuse WHERE is_retirement AND vendor_key = owing.vendor_key AND day BETWEEN since AND through)
      AND CASE schedule WHEN 'daily' THEN true
          WHEN 'gap' THEN day - max_gap_days = coalesce(greatest(
              (SELECT business_date FROM loadgate.sent_loads load
               WHERE feed_id = feed AND load.vendor_key = owing.vendor_key AND business_date < day
                 AND loadgate.may_count(loadgate.status_at(id, status, moment)) ORDER BY 1 DESC LIMIT 1),
              (SELECT max(through) FROM excuse
               WHERE coalesce(vendor_key, owing.vendor_key) = owing.vendor_key AND through < day)),
              owing.first_day)
          ELSE owing.first_day <= began AND NOT EXISTS (
              SELECT FROM loadgate.sent_loads load
              WHERE feed_id = feed AND load.vendor_key = owing.vendor_key AND business_date >= began AND first_row_date <= day
                AND loadgate.may_count(loadgate.status_at(id, status, moment))
                AND EXISTS (SELECT FROM unnest(loadgate.dates_of(first_row_date, business_date, row_dates)) own
                            WHERE own BETWEEN began AND day)) END
$$;
