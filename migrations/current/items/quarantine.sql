-- QUARANTINE: a file was refused. Its repeats are one item with it. The money is that of the rows that could be read.
CREATE OR REPLACE FUNCTION loadgate.quarantine_items(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.item LANGUAGE sql STABLE AS $$
    WITH sole AS MATERIALIZED (
        SELECT * FROM loadgate.sole_vendor(feed, moment)
    ), near AS MATERIALIZED (
        SELECT DISTINCT file_sha256 FROM loadgate.quarantines WHERE load_id = ANY (array(
            SELECT load_id FROM loadgate.quarantines
            WHERE feed_id = feed AND coalesce(business_date, received_on) BETWEEN $2 AND $3 + 7
            UNION SELECT load_id FROM loadgate.quarantined_days WHERE feed_id = feed AND day BETWEEN $2 AND $3))
    ), held AS MATERIALIZED (
        SELECT held.* FROM near, LATERAL (SELECT * FROM loadgate.standing_quarantines(moment)
                                          WHERE (feed_id, file_sha256) = (feed, near.file_sha256) OFFSET 0) held
    ), placed AS (
        SELECT file_sha256, reason, answer_id, load_id, arrival_id, day, is_certain,
               -- Card numbers keep it open even then, but put no day in doubt.
               EXISTS (SELECT FROM loadgate.settlements WHERE reason = 'CARD_NUMBERS' AND load_id = held.load_id
                         AND (moment IS NULL OR at <= moment)) AS is_settled,
               coalesce(possible.vendor, (SELECT vendor FROM sole)) AS vendor,
               coalesce(possible.vendor_key, (SELECT vendor_key FROM sole)) AS vendor_key
        FROM held, LATERAL (
            SELECT vendor, vendor_key, day, true AS is_certain FROM loadgate.quarantined_days WHERE load_id = held.load_id
            UNION ALL
            -- Where not all of its days are known: the one that it was sent for, or else that of its arrival and the seven before.
            SELECT held.vendor, held.vendor_key, coalesce(business_date, received_on - back), business_date IS NOT NULL
            FROM generate_series(0, CASE WHEN business_date IS NULL THEN 7 ELSE 0 END) back
            WHERE NOT has_no_other_days AND (held.vendor_key IS NOT NULL OR NOT EXISTS (
                SELECT FROM loadgate.quarantined_days WHERE load_id = held.load_id AND day = business_date))) possible
    ), repeats AS (
        SELECT answer_id, min(day), max(day), max(arrival_id) AS arrival_id, max(load_id) AS load_id,
               CASE WHEN count(DISTINCT vendor_key) = 1 AND bool_and(vendor_key IS NOT NULL) THEN min(vendor) END AS vendor,
               coalesce(array_agg(DISTINCT (vendor, vendor_key, day, is_certain)::loadgate.place) FILTER (WHERE NOT is_settled),
                        '{}') AS places,
               array_agg(DISTINCT load_id ORDER BY load_id) AS load_ids
        FROM placed GROUP BY file_sha256, reason, answer_id HAVING bool_or(day BETWEEN $2 AND $3)
    )
    SELECT 'QUARANTINE', repeats.vendor, min, min, max, places,
           nullif(loadgate.sum_of(coalesce((SELECT array_agg(totals) FROM loadgate.quarantined_rows WHERE load_id = load.id),
                                           ARRAY[load.totals])), '{}'),
           format(CASE load.reason WHEN 'CARD_NUMBERS' THEN '"%s" was refused%s for its card numbers, and waits to be erased.'
                  ELSE '"%s" was refused%s, and nothing in it counts.' END, filename,
                  CASE WHEN cardinality(load_ids) > 1 THEN format(' %s times', cardinality(load_ids)) END),
           array(SELECT 'QUARANTINE ' || id FROM unnest(load_ids) id), NULL::bigint, NULL::bigint, arrival.id, load_ids,
           answer_id, NULL::bigint
    FROM repeats JOIN loadgate.loads load ON load.id = load_id JOIN loadgate.arrivals arrival ON arrival.id = repeats.arrival_id
$$;
