-- VOLUME: a day is far from what is usual, and no reviewer has seen it. The item follows its rows when they are carried.
CREATE OR REPLACE FUNCTION loadgate.volume_items(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.item LANGUAGE sql STABLE AS $$
    WITH RECURSIVE lineage (id, message) AS (
        SELECT load_id, unusual.message FROM loadgate.unusual_volumes unusual JOIN loadgate.loads ON id = load_id
        WHERE feed_id = feed AND business_date >= $2 AND first_row_date <= $3 AND NOT is_seen
          AND (moment IS NULL OR at <= moment)
        UNION ALL
        SELECT heir.id, lineage.message FROM lineage JOIN loadgate.loads heir ON carried_from = lineage.id
    )
    SELECT 'VOLUME', vendor, first_row_date, first_row_date, business_date,
           ARRAY[(vendor, vendor_key, business_date, true)::loadgate.place], totals,
           format('%s sent an unusual volume for %s. %s', vendor, loadgate.day_words(business_date), lineage.message),
           ARRAY['VOLUME ' || id], NULL::bigint, NULL::bigint, arrival_id, ARRAY[id],
           coalesce((SELECT id FROM loadgate.answer_to('VOLUME ' || load.id, moment)),
                    (SELECT max(id) FROM loadgate.answers_at(moment) ahead
                     WHERE (ahead.feed_id, kind, marks) = (feed, 'VOLUME', '{}')
                       AND coalesce(ahead.vendor_key, load.vendor_key) = load.vendor_key
                       AND business_date >= ahead.first_day AND first_row_date <= ahead.last_day)),
           NULL::bigint
    FROM lineage JOIN loadgate.loads load USING (id)
    WHERE business_date >= $2 AND first_row_date <= $3 AND loadgate.counts_at(id, status, moment)
$$;
