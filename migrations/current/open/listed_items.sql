-- The items of these days that have not ended, each with its id. Null stands for no limit. A file that is owed is listed
-- once its days have begun. For a close, an item stands on all the days that it hinders.
CREATE OR REPLACE FUNCTION loadgate.listed_items(feed bigint, since date, through date, kinds text[], is_for_close boolean)
RETURNS TABLE (id text, item loadgate.item) LANGUAGE plpgsql STABLE SET jit = off AS $$
DECLARE
    today CONSTANT date := loadgate.today_in(feed, NULL);
    reach CONSTANT integer := (SELECT greatest(CASE schedule WHEN 'weekly' THEN 6 WHEN 'monthly' THEN 30 ELSE max_gap_days END,
                                               CASE WHEN is_booked THEN 14 END)
                               FROM loadgate.calendar_at(feed, NULL) WHERE is_for_close);
BEGIN
    RETURN QUERY
    WITH listed AS MATERIALIZED (
        SELECT * FROM loadgate.items(feed, coalesce($2, '0001-01-01'),
                                     least(coalesce($3, '9999-12-31') + coalesce(reach, 0), '9999-12-31'), NULL, kinds,
                                     today + coalesce(reach, 0)) own
        WHERE ended_by IS NULL AND loadgate.is_among(kind, kinds) AND (kind <> 'DUE' OR own.since <= today)
          AND CASE WHEN is_for_close THEN own.since <= $3 AND last_day >= $2 ELSE true END
    ), usual AS MATERIALIZED (
        -- A file that is owed has the money of its vendor's usual day.
        SELECT coalesce((SELECT usual_days FROM loadgate.kept_feeds WHERE feed_id = feed AND loadgate.kept_through(feed) IS NOT NULL),
                        (SELECT jsonb_object_agg(key, loadgate.usual_day(feed, key))
                         FROM (SELECT DISTINCT (places[1]).vendor_key AS key FROM listed WHERE kind IN ('ABSENT', 'DUE')) owing))
               AS by_vendor
    )
    -- An id says where to look for its item.
    SELECT CASE kind WHEN 'TIE' THEN marks[1] ELSE concat_ws('-', feed, to_char(first_day::timestamp, 'YYYYMMDD'),
               left(encode(sha256(convert_to(concat_ws(' ', kind, marks, version), 'UTF8')), 'hex'), 12)) END,
           (kind, vendor, listed.since, first_day, last_day, places,
            CASE WHEN kind IN ('ABSENT', 'DUE') THEN nullif(by_vendor -> (places[1]).vendor_key, 'null') ELSE money END,
            sentence, marks, version, review_id, arrival_id, load_ids, answer_id, ended_by)::loadgate.item
    FROM listed, usual;
END $$;
