-- LEFT_OUT: a slot counts, though a later file covers it and lacks it.
CREATE OR REPLACE FUNCTION loadgate.left_out_items(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.item LANGUAGE sql STABLE AS $$
    SELECT 'LEFT_OUT', vendor, min, min, max, places, money,
           format('"%s" has no rows from %s for %s, though %s count. The vendor may have voided them.', filename, vendor,
                  loadgate.day_words(max), loadgate.money_words(money)),
           array(SELECT 'LEFT_OUT ' || id FROM unnest(load_ids) id), began, NULL::bigint, arrival.id, load_ids, answer_id,
           NULL::bigint
    FROM loadgate.standing_gaps(moment) gap JOIN loadgate.arrivals arrival ON arrival.id = gap.arrival_id, LATERAL (
        SELECT min(vendor) AS vendor, min(day), max(day),
               array_agg(DISTINCT (vendor, vendor_key, day, true)::loadgate.place) AS places
        FROM loadgate.loads, unnest(loadgate.dates_of(first_row_date, business_date, row_dates)) day
        WHERE id = ANY (load_ids)) days,
         loadgate.sum_of(array(SELECT totals FROM loadgate.loads WHERE id = ANY (load_ids))) money
    WHERE gap.feed_id = feed AND min <= $3 AND max >= $2
$$;
