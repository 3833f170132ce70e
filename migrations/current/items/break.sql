-- BREAK: a load does not open where the one before closed. That one may be short, so its day is in doubt too.
CREATE OR REPLACE FUNCTION loadgate.break_items(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.item LANGUAGE sql STABLE AS $$
    SELECT 'BREAK', vendor, previous_date, previous_date, business_date,
           array(SELECT (vendor, vendor_key, previous_date + step, true)::loadgate.place
                 FROM generate_series(0, business_date - previous_date) step),
           jsonb_build_object(currency, loadgate.canonical(opening - previous_closing)),
           vendor || '. ' || loadgate.break_words(business_date, previous_date, opening - previous_closing, currency, true),
           ARRAY[mark], NULL::bigint, NULL::bigint, (SELECT arrival_id FROM loadgate.loads WHERE id = load_id), ARRAY[load_id],
           answer_id, NULL::bigint
    FROM loadgate.chain(feed, $2, $3, moment) WHERE opening <> previous_closing AND previous_date <= $3
$$;
