-- How each vendor's day stands, by its loads and its items. A day that is not owed, got no file and is not in doubt has no
-- entry. Of several signs for a day, that of the lowest rank gives its state.
CREATE OR REPLACE FUNCTION loadgate.fresh_deliveries(feed bigint, since date, through date, moment timestamptz)
RETURNS SETOF loadgate.delivery LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET jit = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH placed AS MATERIALIZED (
        SELECT place.*, kind, review_id, arrival_id, load_ids, answer_id, ended_by,
               answer_id IS NULL AND ended_by IS NULL AS is_doubt
        FROM loadgate.fresh_items($1, $2, $3, $4, '{REVIEW,ABSENT,QUARANTINE,LEFT_OUT,BREAK,VOLUME}', $3) item, unnest(places) place
        WHERE day BETWEEN $2 AND $3
    ), signs (vendor, vendor_key, day, rank, arrival_id, doubt, ids) AS (
        SELECT vendor, vendor_key, business_date, CASE WHEN loadgate.counts(status_then) THEN 1 ELSE 2 END, arrival_id,
               NULL, NULL::bigint[]
        FROM loadgate.sent_loads, LATERAL (SELECT loadgate.status_at(id, status, moment) AS status_then) past
        WHERE feed_id = feed AND business_date BETWEEN $2 AND $3 AND loadgate.may_count(status_then)
        UNION ALL
        -- A refused file stands under the day that it was sent for. An excuse covers it unless it came later, and is open.
        SELECT vendor, vendor_key, day,
               CASE WHEN ended_by IS NOT NULL THEN 3
                    WHEN answer_id IS NOT NULL AND (refused.is_open AND refused.at > (
                        SELECT given_at FROM loadgate.answers WHERE id = answer_id) AND EXISTS (
                        SELECT FROM placed other WHERE (other.kind, other.day) = ('QUARANTINE', placed.day) AND is_doubt))
                        IS NOT TRUE THEN 4
                    WHEN refused.id IS NOT NULL THEN 5 ELSE 7 END,
               coalesce(ended_by, refused.id), CASE WHEN is_doubt THEN kind END, NULL
        FROM placed LEFT JOIN LATERAL (
            SELECT arrival_id AS id, received_at AS at, held.answer_id IS NULL AS is_open
            FROM loadgate.standing_quarantines(moment) held
            WHERE feed_id = feed AND coalesce(business_date, received_on) = day AND business_date IS NOT NULL
              AND coalesce(held.vendor_key, (SELECT vendor_key FROM loadgate.sole_vendor(feed, moment))) = placed.vendor_key
            ORDER BY 1 DESC LIMIT 1) refused ON true
        WHERE kind IN ('ABSENT', 'DUE')
        UNION ALL
        SELECT vendor, vendor_key, day,
               CASE kind WHEN 'QUARANTINE' THEN 6 WHEN 'REVIEW' THEN 8 WHEN 'BREAK' THEN 10 ELSE 9 END,
               CASE kind WHEN 'QUARANTINE' THEN arrival_id END, kind, CASE kind WHEN 'REVIEW' THEN ARRAY[review_id] ELSE load_ids END
        FROM placed WHERE is_doubt AND kind NOT IN ('ABSENT', 'DUE') AND is_certain AND vendor_key IS NOT NULL
        UNION ALL
        SELECT vendor, vendor_key, business_date, 10, NULL, CASE state WHEN 'FOLLOWS' THEN 'PROVEN' ELSE 'UNPROVEN' END, NULL
        FROM loadgate.chain($1, $2, $3, $4) WHERE business_date <= $3
    ), lines AS (
        SELECT day, vendor_key COLLATE "C", min(rank) AS rank,
               (array_agg(vendor ORDER BY rank, arrival_id DESC NULLS LAST, vendor))[1] AS vendor,
               (array_agg(arrival_id ORDER BY rank, arrival_id DESC NULLS LAST))[1] AS arrival_id,
               count(DISTINCT id) FILTER (WHERE doubt = 'QUARANTINE') AS quarantines,
               array_agg(DISTINCT id) FILTER (WHERE doubt = 'REVIEW') AS reviews,
               count(*) FILTER (WHERE doubt = 'VOLUME') AS unusual,
               array_agg(DISTINCT id) FILTER (WHERE doubt = 'LEFT_OUT') AS left_out,
               array_agg(doubt) AS signs
        FROM signs LEFT JOIN unnest(ids) id ON true GROUP BY 1, 2
    ), unplaced AS (
        SELECT day, array_agg(DISTINCT coalesce(vendor_key, '')) AS vendors FROM placed
        WHERE is_doubt AND (NOT is_certain OR vendor_key IS NULL) GROUP BY day
    ), deadlines AS MATERIALIZED (
        SELECT day, loadgate.deadline(calendar, day) AS due_at, open_days
        FROM loadgate.calendar_at(feed, moment) calendar, (SELECT DISTINCT day FROM lines) days
    )
    SELECT vendor, vendor_key COLLATE "default", day,
           CASE WHEN rank IN (1, 3, 9) THEN 'COUNTED' WHEN rank IN (2, 8) THEN 'AWAITING_REVIEW' WHEN rank = 4 THEN 'EXCUSED'
                WHEN rank IN (5, 6) THEN 'QUARANTINED' WHEN 'DUE' = ANY (signs) THEN 'DUE' ELSE 'MISSING' END,
           due_at, arrival_id, quarantines, coalesce(reviews, '{}'), unusual, coalesce(left_out, '{}'),
           array(SELECT doubt FROM unnest('{ABSENT,REVIEW,QUARANTINE,LEFT_OUT,BREAK,VOLUME,DUE}'::text[]) doubt
                 WHERE doubt = ANY (signs) OR doubt = 'QUARANTINE' AND vendors && ARRAY['', vendor_key COLLATE "default"]),
           open_days IS NOT NULL
               AND loadgate.is_open_day(day, loadgate.latest_counted_date(feed, vendor_key COLLATE "default", moment), open_days),
           signs && '{PROVEN}' AND NOT signs && '{UNPROVEN}', rank = 3
    FROM lines JOIN deadlines USING (day) LEFT JOIN unplaced USING (day)
    ORDER BY day, lines.vendor_key;
END $$;
