-- ABSENT, and DUE before its deadline: a file is owed. Only the list needs its money, and works that out.
CREATE OR REPLACE FUNCTION loadgate.absent_items(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.item LANGUAGE sql STABLE AS $$
    WITH owed AS MATERIALIZED (
        SELECT *, coalesce(moment, loadgate.clock()) < due_at AS is_early FROM loadgate.owed_days(feed, $2, $3, moment)
    ), quiet AS MATERIALIZED (
        SELECT proven.* FROM (SELECT min(day), max(day) FROM owed HAVING count(*) > 0) asked,
                             loadgate.quiet_days(feed, min, max, moment) proven
    )
    SELECT CASE WHEN is_early THEN 'DUE' ELSE 'ABSENT' END, vendor, since, day, day,
           ARRAY[(vendor, vendor_key, day, true)::loadgate.place], NULL::jsonb,
           format(CASE WHEN is_early THEN 'The file of %s for %s is still to come.'
                       ELSE 'No usable file has come from %s for %s.' END,
                  vendor, CASE WHEN since < day AND NOT (SELECT is_booked FROM loadgate.calendar_at(feed, moment))
                               THEN loadgate.day_words(since) || ' to ' ELSE '' END || loadgate.day_words(day)),
           ARRAY[concat_ws(' ', 'ABSENT', feed, to_char(day::timestamp, 'YYYY-MM-DD'), vendor_key)],
           NULL::bigint, NULL::bigint, NULL::bigint, '{}'::bigint[], excuse_id, arrival_id
    FROM owed LEFT JOIN quiet USING (vendor_key, day)
$$;
