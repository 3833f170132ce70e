-- The trail of 0.1.0 has none of the later settings, so they stand only where they are set.
CREATE OR REPLACE FUNCTION loadgate.expectations(feed bigint, number integer) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('weekdays', weekdays, 'holidays', holidays, 'due_by', due_by, 'time_zone', time_zone,
               'lag_days', lag_days, 'vendors', (SELECT jsonb_object_agg(vendor_key, since) FROM loadgate.listed_vendors
                                                 WHERE (feed_id, version) = (feed, number)))
        || jsonb_strip_nulls(jsonb_build_object('schedule', nullif(schedule, 'daily'), 'max_gap_days', max_gap_days,
                                                'open_days', open_days, 'covers_month', nullif(covers_month, false),
                                                'is_booked', nullif(is_booked, false)))
    FROM loadgate.calendars WHERE (feed_id, version) = (feed, number)
$$;
