-- The one list: all that keeps these days from being relied on or closed, answered or not. Each kind is a file in `../items`,
-- and a line here. No `kinds` means all. Files are owed without end, so those are looked for only up to `owed_through`.
-- In PL/pgSQL the plan is kept, which takes longer to make than to run.
CREATE OR REPLACE FUNCTION loadgate.fresh_items(feed bigint, since date, through date, moment timestamptz, kinds text[],
                                                owed_through date)
RETURNS SETOF loadgate.item LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT * FROM loadgate.review_items($1, $2, $3, $4) WHERE loadgate.is_among('REVIEW', kinds)
    UNION ALL SELECT * FROM loadgate.absent_items($1, $2, least($3, owed_through), $4)
              WHERE coalesce(kinds && '{ABSENT,DUE}', true)
    UNION ALL SELECT * FROM loadgate.quarantine_items($1, $2, $3, $4) WHERE loadgate.is_among('QUARANTINE', kinds)
    UNION ALL SELECT * FROM loadgate.left_out_items($1, $2, $3, $4) WHERE loadgate.is_among('LEFT_OUT', kinds)
    UNION ALL SELECT * FROM loadgate.break_items($1, $2, $3, $4) WHERE loadgate.is_among('BREAK', kinds)
    UNION ALL SELECT * FROM loadgate.volume_items($1, $2, $3, $4) WHERE loadgate.is_among('VOLUME', kinds)
    UNION ALL SELECT * FROM loadgate.tie_items_of($1, $2, $3, $4) WHERE loadgate.is_among('TIE', kinds)
    UNION ALL SELECT * FROM loadgate.still_open_items($1, $2, $3, $4) WHERE loadgate.is_among('STILL_OPEN', kinds);
END $$;
