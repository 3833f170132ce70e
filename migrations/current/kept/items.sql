-- What `fresh_items` gives, from what is kept where that holds. Ties and days that are still open are never kept here.
CREATE OR REPLACE FUNCTION loadgate.items(feed bigint, since date, through date, moment timestamptz, kinds text[],
                                          owed_through date)
RETURNS SETOF loadgate.item LANGUAGE plpgsql STABLE SET jit = off AS $$
BEGIN
    IF moment IS NULL AND least(through, owed_through) <= loadgate.kept_through(feed) THEN
        RETURN QUERY
        SELECT (item).* FROM loadgate.kept_items
        WHERE feed_id = feed AND (item).last_day >= $2 AND (item).first_day <= $3 AND CASE
            WHEN (item).kind IN ('ABSENT', 'DUE') THEN coalesce(kinds && '{ABSENT,DUE}', true) AND (item).last_day <= owed_through
            WHEN (item).kind = 'QUARANTINE' AND (item).places <> '{}' THEN loadgate.is_among('QUARANTINE', kinds)
                 AND EXISTS (SELECT FROM unnest((item).places) WHERE day BETWEEN $2 AND $3)
            ELSE loadgate.is_among((item).kind, kinds) END;
        kinds := array(SELECT kind FROM unnest('{TIE,STILL_OPEN}'::text[]) kind WHERE loadgate.is_among(kind, kinds));
    END IF;
    IF kinds IS DISTINCT FROM '{}' THEN
        RETURN QUERY SELECT * FROM loadgate.fresh_items($1, $2, $3, $4, kinds, $6);
    END IF;
END $$;
