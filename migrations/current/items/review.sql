-- REVIEW: a second person must decide. The money is that of the rows or the answer in question.
CREATE OR REPLACE FUNCTION loadgate.review_items(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.item LANGUAGE sql STABLE AS $$
    WITH touched AS (
        SELECT review_id, min(day), max(day), array_agg(DISTINCT (vendor, vendor_key, day, true)::loadgate.place) AS places,
               CASE WHEN count(DISTINCT vendor_key) = 1 THEN min(vendor) END AS vendor
        FROM loadgate.reviewed_days(feed, '-infinity', 'infinity', moment) GROUP BY 1
    ), open AS (
        SELECT * FROM touched
        UNION ALL
        SELECT id, NULL, NULL, '{}', NULL FROM loadgate.reviews
        WHERE moment IS NULL AND feed_id = feed AND loadgate.is_open(state) AND id NOT IN (SELECT review_id FROM touched)
    )
    SELECT 'REVIEW', open.vendor, min, coalesce(min, opened_on), coalesce(max, opened_on), places,
           coalesce(stake, answer.money, CASE WHEN load_ids IS NOT NULL THEN loadgate.sum_of(totals) END),
           format('Review %s awaits a decision on %s.', review.id, CASE review.kind
               WHEN 'CORRECTION' THEN format('"%s"', filename)
               WHEN 'WITHDRAWAL' THEN format('taking rows of "%s" out of reports', filename)
               WHEN 'ADJUSTMENT' THEN 'an adjustment' WHEN 'PERIOD_REOPENING' THEN 'reopening closed days'
               WHEN 'ANSWER' THEN 'an answer' WHEN 'ARCHIVING' THEN 'archiving the feed'
               WHEN 'ERASURE' THEN 'an erasure' ELSE 'a change to the feed' END),
           ARRAY['REVIEW ' || review.id], version::bigint, review.id, arrival_id, coalesce(load_ids, '{}'), NULL::bigint,
           NULL::bigint
    FROM open JOIN loadgate.reviews review ON review.id = review_id LEFT JOIN loadgate.answers answer ON answer.id = answer_id,
         CAST(opened_at AT TIME ZONE 'UTC' AS date) opened_on, LATERAL (
        SELECT array_agg(id ORDER BY id) AS load_ids, array_agg(totals) AS totals, max(arrival_id) AS arrival_id
        FROM loadgate.loads
        WHERE id = review.load_id OR review_id = review.id AND loadgate.is_pending(loadgate.status_at(id, status, moment))) own,
         LATERAL (SELECT (SELECT filename FROM loadgate.arrivals WHERE id = arrival_id)) file
    WHERE coalesce(min, opened_on) <= $3 AND coalesce(max, opened_on) >= $2
$$;
