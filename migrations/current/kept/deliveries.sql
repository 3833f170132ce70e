-- What `fresh_deliveries` gives, from what is kept where that holds.
CREATE OR REPLACE FUNCTION loadgate.deliveries(feed bigint, since date, through date, moment timestamptz)
RETURNS SETOF loadgate.delivery LANGUAGE plpgsql STABLE SET jit = off AS $$
BEGIN
    IF moment IS NULL AND through <= loadgate.kept_through(feed) THEN
        RETURN QUERY
        SELECT vendor, vendor_key, business_date, state, due_at, arrival_id, open_quarantines, open_reviews, unusual_loads,
               left_out, doubts, is_open, follows_on, is_quiet
        FROM loadgate.kept_deliveries WHERE feed_id = feed AND business_date BETWEEN since AND through
        ORDER BY business_date, vendor_key COLLATE "C";
    ELSE
        RETURN QUERY SELECT * FROM loadgate.fresh_deliveries($1, $2, $3, $4);
    END IF;
END $$;
