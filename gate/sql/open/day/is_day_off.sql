-- The calendar leaves the day out, or it is proven quiet, though no file was owed.
SELECT EXISTS (
    SELECT FROM loadgate.feeds feed, loadgate.calendar_at(feed.id, NULL) calendar
    WHERE loadgate.is_among(name, $1)
      AND (NOT loadgate.expects(calendar, $2)
           AND ($3::text IS NULL OR $3 IN (SELECT vendor_key FROM loadgate.expected_vendors(feed.id, NULL)))
           OR EXISTS (SELECT FROM loadgate.quiet_days(feed.id, $2, $2, NULL) WHERE vendor_key = coalesce($3, vendor_key)))
) AS "is_day_off!"
