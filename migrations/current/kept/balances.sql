-- The links of these days, as `chain` gives them, from what is kept where that holds. No vendor or state means any.
CREATE OR REPLACE FUNCTION loadgate.balances(feed bigint, since date, through date, account text, states text[])
RETURNS SETOF loadgate.link LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF loadgate.kept_through(feed) IS NOT NULL THEN
        RETURN QUERY
        SELECT vendor, vendor_key, currency, business_date, load_id, opening, closing, previous_closing, state, previous_date,
               left_out, answer_id, first_row_date, place, mark
        FROM loadgate.kept_balances
        WHERE feed_id = feed AND business_date BETWEEN since AND through AND (account IS NULL OR vendor_key = account)
          AND (states = '{}' OR state = ANY (states));
    ELSE
        RETURN QUERY
        SELECT * FROM loadgate.chain(feed, since, through, NULL)
        WHERE business_date <= through AND (account IS NULL OR vendor_key = account) AND (states = '{}' OR state = ANY (states));
    END IF;
END $$;
