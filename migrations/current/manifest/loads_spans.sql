-- What `spans` must hold. A date after a file's arrival covers nothing.
CREATE OR REPLACE VIEW loadgate.loads_spans AS
SELECT DISTINCT reading_id, load.feed_id, vendor_key, min(business_date) OVER file AS first_day,
       max(business_date) OVER file AS last_day
FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = arrival_id
JOIN loadgate.calendars calendar ON (calendar.feed_id, calendar.version) = (load.feed_id, feed_version)
WHERE pattern = 'growing' AND business_date <= (received_at AT TIME ZONE time_zone)::date
WINDOW file AS (PARTITION BY reading_id);
