-- A deadline that has passed stays what it was, whatever later versions say.
CREATE OR REPLACE FUNCTION loadgate.deadline(calendar loadgate.calendars, day date) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT due FROM loadgate.calendars earlier
        JOIN loadgate.feed_versions next ON (next.feed_id, next.version) = (earlier.feed_id, earlier.version + 1),
        loadgate.due_at(earlier, day) due
        WHERE earlier.feed_id = calendar.feed_id AND earlier.version < calendar.version
          AND next.applied_at > day - 1 AND due <= next.applied_at
        ORDER BY earlier.version LIMIT 1), loadgate.due_at(calendar, day))
$$;
