-- Every day on which an open review's loads, or those that they would supersede, have rows.
CREATE OR REPLACE FUNCTION loadgate.reviewed_days(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, day date, review_id bigint) LANGUAGE sql STABLE AS $$
    WITH open_review AS MATERIALIZED (
        SELECT id, load_id FROM loadgate.reviews WHERE moment IS NULL AND loadgate.is_open(state) AND feed_id = feed
        UNION ALL
        SELECT id, load_id FROM loadgate.reviews
        WHERE moment IS NOT NULL AND feed_id = feed AND opened_at <= moment AND loadgate.was_open(id, moment)
    ), pending AS MATERIALIZED (
        SELECT load.id, review_id FROM open_review JOIN loadgate.loads load ON review_id = open_review.id
        WHERE loadgate.is_pending(loadgate.status_at(load.id, load.status, moment))
    ), touched (id, review_id) AS (
        TABLE pending
        UNION ALL
        SELECT load_id, id FROM open_review
        UNION ALL
        -- An update takes the place of its keys' rows in other slots, whichever of the two came first.
        SELECT old.id, pending.review_id FROM pending JOIN loadgate.loads new USING (id), LATERAL (
            SELECT slot_id FROM loadgate.loads WHERE id = ANY (new.key_sharers)
            UNION
            SELECT slot_id FROM loadgate.loads
            WHERE (feed_id, vendor_key) = (feed, new.vendor_key) AND key_sharers IS NOT NULL
              AND (new.id = ANY (key_sharers) OR key_sharers && new.key_sharers)) shared
        JOIN loadgate.loads old ON old.slot_id = shared.slot_id
        WHERE new.pattern IS NOT NULL AND loadgate.counts_at(old.id, old.status, moment)
        UNION ALL
        SELECT old_id, review_id FROM pending, LATERAL (
            SELECT old_id FROM loadgate.rivals
            WHERE new_id = pending.id AND loadgate.counts_at(old_id, old_status, moment) OFFSET 0) old
    )
    SELECT DISTINCT vendor, vendor_key, day, touched.review_id
    FROM touched JOIN loadgate.loads USING (id), unnest(loadgate.dates_of(first_row_date, business_date, row_dates)) day
    WHERE first_row_date <= last_day AND loadgate.last_day_of(business_date, row_dates) >= first_day
      AND day BETWEEN first_day AND last_day
$$;
