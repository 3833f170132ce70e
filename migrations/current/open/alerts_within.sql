CREATE OR REPLACE FUNCTION loadgate.alerts_within(feeds text[], hidden_ties text[]) RETURNS SETOF loadgate.alerts
LANGUAGE sql STABLE AS $$
    SELECT * FROM loadgate.alerts
    WHERE loadgate.is_among(feed, feeds) AND (kind <> 'TIE_BROKEN' OR feed <> ALL (hidden_ties))
$$;
