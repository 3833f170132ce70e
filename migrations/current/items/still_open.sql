-- STILL_OPEN: the next ordinary file may add rows to a day. It hinders only the close. The money is that of a usual day.
CREATE OR REPLACE FUNCTION loadgate.still_open_items(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.item LANGUAGE sql STABLE AS $$
    WITH growing AS (
        SELECT vendor, vendor_key, day, day AS passed, latest
        FROM loadgate.calendar_at(feed, moment), loadgate.expected_vendors(feed, moment),
             loadgate.latest_counted_date(feed, vendor_key, moment) latest,
             generate_series(0, least(loadgate.today_in(feed, moment), $3) - greatest(latest - open_days, $2)) step,
             LATERAL (SELECT greatest(latest - open_days, $2) + step AS day) dated
        WHERE open_days IS NOT NULL AND latest IS NOT NULL
    ), straddling AS (
        -- Where a file runs from one week or month into the next, the rest of that comes with the following one.
        SELECT vendor, vendor_key, latest + step, period_end, latest
        FROM loadgate.calendar_at(feed, moment), loadgate.expected_vendors(feed, moment) own,
             loadgate.latest_counted_date(feed, vendor_key, moment) latest, loadgate.period_start(schedule, latest) began,
             LATERAL (SELECT loadgate.period_start(schedule, began + CASE schedule WHEN 'weekly' THEN 7 ELSE 31 END) - 1
                          AS period_end) ended,
             generate_series(1, least(period_end, loadgate.today_in(feed, moment), $3) - latest) step
        WHERE open_days IS NULL AND schedule IN ('weekly', 'monthly') AND latest + step >= $2 AND EXISTS (
            SELECT FROM loadgate.sent_loads last JOIN loadgate.loads first USING (reading_id, vendor_key)
            WHERE (last.feed_id, vendor_key, last.business_date) = (feed, own.vendor_key, latest)
              AND loadgate.counts_at(last.id, last.status, moment) AND first.first_row_date < began)
    )
    SELECT 'STILL_OPEN', vendor, day, day, day, '{}'::loadgate.place[], loadgate.usual_day(feed, vendor_key),
           format('The next file from %s may still add rows to %s.', vendor, loadgate.day_words(day)), ARRAY[mark],
           NULL::bigint, NULL::bigint, NULL::bigint, '{}'::bigint[], (SELECT id FROM loadgate.answer_to(mark, moment)),
           NULL::bigint
    FROM (TABLE growing UNION ALL TABLE straddling) open, loadgate.calendar_at(feed, moment) calendar,
         concat_ws(' ', 'STILL_OPEN', feed, to_char(day::timestamp, 'YYYY-MM-DD'), vendor_key) mark
    WHERE day > loadgate.today_in(feed, moment) - 400
      AND coalesce(moment, loadgate.clock()) < make_interval(days => coalesce(open_days, 0)) + coalesce(
              (SELECT loadgate.deadline(calendar, passed + later) FROM generate_series(1, 400) later
               WHERE loadgate.may_owe(calendar, passed + later) AND passed + later >= latest + coalesce(max_gap_days, 0)
               LIMIT 1),
              (day + 1)::timestamp AT TIME ZONE time_zone)
      AND NOT EXISTS (SELECT FROM loadgate.archivings WHERE feed_id = feed AND restored_at IS NULL)
      AND NOT EXISTS (SELECT FROM loadgate.excuses_at(feed, moment) excuse
                      WHERE is_retirement AND excuse.vendor_key = open.vendor_key AND through = 'infinity')
$$;
